package bag

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// NameError is a path that a bag cannot carry.
type NameError struct {
	Path   string
	Reason string
}

// Error quotes the name and says what is wrong with it.
func (e *NameError) Error() string { return fmt.Sprintf("the name %q %s", e.Path, e.Reason) }

// CheckName refuses, with a [*NameError], a path that is not clean and relative, or that checksum
// tools would read differently from one another: invalid UTF-8, a control character or line
// separator, white space at the end, or %0A, %0D or %25. A backslash is part of a name, but may not
// lead out of its folder where it is read as a separator.
func CheckName(path string) error {
	if reason := nameFault(path); reason != "" {
		return &NameError{path, reason}
	}
	return nil
}

func nameFault(path string) string {
	if !utf8.ValidString(path) {
		return "is not valid UTF-8"
	}
	for element := range strings.SplitSeq(path, "/") {
		if element == "" || element == "." || element == ".." {
			return "is not a clean relative path"
		}
	}
	for i, r := range path {
		switch {
		case r < ' ' && r != '\t', r >= 0x7f && (r <= 0x9f || r == '\u2028' || r == '\u2029'):
			return "has a control character or line break"
		case r == '\\' && (i == 0 || startsWithParent(path[i+1:]) || startsWithParent(path[strings.LastIndexAny(path[:i], `/\`)+1:])):
			return "has a backslash that would lead out of its folder on Windows"
		case r == '%' && len(path) >= i+3:
			if escape := strings.ToUpper(path[i : i+3]); escape == "%0A" || escape == "%0D" || escape == "%25" {
				return fmt.Sprintf("has %s, which BagIt tools read as an escape and sha256sum does not", path[i:i+3])
			}
		}
	}
	if last, _ := utf8.DecodeLastRuneInString(path); unicode.IsSpace(last) {
		return "ends in white space"
	}
	return ""
}

// startsWithParent allows for the dots and spaces that Windows drops from the end of a name.
func startsWithParent(rest string) bool {
	after := strings.TrimLeft(rest, ". ")
	return strings.HasPrefix(rest, "..") && (after == "" || after[0] == '/' || after[0] == '\\')
}

// CheckNames applies [CheckName] to each path. It also refuses two that could not stand side by
// side on every disk: a repeat, a file that is another's folder, and files or folders that differ
// only in letter case, Unicode normalisation or the direction of a slash.
// folders are any that exist besides those on the paths.
func CheckNames(paths []string, folders ...string) error {
	seen := nameSet{names: make(map[string]name, len(paths))}
	for _, path := range paths {
		if err := seen.add(path); err != nil {
			return err
		}
	}
	for _, folder := range folders {
		if err := seen.addFolder(folder + "/"); err != nil {
			return err
		}
	}
	return nil
}

// nameSet holds files and their folders under their folded spelling.
type nameSet struct {
	names      map[string]name
	lastFolder string
}

type name struct {
	spelling string
	folder   bool
}

func (s *nameSet) add(path string) error {
	if err := CheckName(path); err != nil {
		return err
	}
	if err := s.addFolder(path[:strings.LastIndexByte(path, '/')+1]); err != nil {
		return err
	}
	return s.claim(name{path, false})
}

// addFolder takes a folder with its slash, or "".
func (s *nameSet) addFolder(folder string) error {
	if s.names == nil {
		s.names = map[string]name{}
	}
	if folder != s.lastFolder {
		for i := range len(folder) {
			if folder[i] != '/' {
				continue
			}
			if err := s.claim(name{folder[:i], true}); err != nil {
				return err
			}
		}
		s.lastFolder = folder
	}
	return nil
}

func (s *nameSet) claim(wanted name) error {
	key := fold(wanted.spelling)
	earlier, taken := s.names[key]
	switch {
	case !taken:
		s.names[key] = wanted
	case earlier.spelling != wanted.spelling:
		return &NameError{wanted.spelling, fmt.Sprintf("is the same as %q on macOS or Windows", earlier.spelling)}
	case earlier.folder != wanted.folder:
		return &NameError{wanted.spelling, "is both a file and a folder"}
	case !wanted.folder:
		return &NameError{wanted.spelling, "is repeated"}
	}
	return nil
}

func fold(path string) string {
	if strings.Contains(path, `\`) {
		elements := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
		path = strings.Join(slices.DeleteFunc(elements, func(element string) bool { return element == "." }), "/")
	}
	for i := range len(path) {
		if path[i] >= utf8.RuneSelf {
			return strings.ToLower(strings.ToUpper(norm.NFD.String(path)))
		}
	}
	return strings.ToLower(path)
}
