package capture

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/dossier/dossier/internal/receipt"
)

// pattern is a file, a folder or a wildcard, as given to --collect or --digest.
type pattern struct {
	text string // as typed
	path string // absolute, the text taken literally
	base string // absolute, the part before any wildcard
	glob string // the rest, with slashes; empty when there is no wildcard
}

func parsePattern(from, text string) pattern {
	absolute := func(name string) string {
		if name = filepath.FromSlash(name); !filepath.IsAbs(name) {
			return filepath.Join(from, name)
		}
		return resolve(name)
	}
	p := pattern{text: text, path: absolute(text)}
	p.base = p.path
	if slashed := path.Clean(filepath.ToSlash(text)); strings.ContainsAny(slashed, "*?[{") && doublestar.ValidatePattern(slashed) {
		base, glob := doublestar.SplitPattern(slashed)
		p.base, p.glob = absolute(base), glob
	}
	return p
}

// resolve follows the links in the folders of an absolute path, as git does in what it reports.
func resolve(name string) string {
	dir := filepath.Dir(name)
	if dir == name {
		return name
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return filepath.Join(resolved, filepath.Base(name))
	}
	return filepath.Join(resolve(dir), filepath.Base(name))
}

func (p pattern) namesOneFile() bool {
	info, err := os.Stat(p.path)
	return err == nil && !info.IsDir()
}

// matches reports whether the pattern names the file or a folder above it.
func (p pattern) matches(file string) bool {
	if _, ok := within(p.path, file); ok {
		return true
	}
	name, ok := within(p.base, file)
	for ; ok && p.glob != "" && name != "."; name = path.Dir(name) {
		if doublestar.MatchUnvalidated(p.glob, name) {
			return true
		}
	}
	return false
}

// overlaps reports whether one file could match both patterns. It errs towards yes.
func (p pattern) overlaps(q pattern) bool {
	_, pAbove := within(p.base, q.base)
	_, qAbove := within(q.base, p.base)
	switch {
	case !pAbove && !qAbove:
		return false
	case p.glob == "" && q.glob == "":
		return true
	case p.glob == "":
		return q.overlaps(p)
	case q.glob == "": // a name with an extension is taken for a file, and any other for a folder
		return qAbove || p.matches(q.path) || filepath.Ext(q.path) == "" && strings.Contains(p.glob, "/")
	}
	const wild = `*?[]{}\`
	start := func(p pattern) string {
		return filepath.ToSlash(p.base) + "/" + p.glob[:max(0, strings.IndexAny(p.glob, wild))]
	}
	end := func(p pattern) string { return p.glob[strings.LastIndexAny(p.glob, wild)+1:] }
	files := path.Ext(end(p)) != "" && path.Ext(end(q)) != ""
	return (strings.HasPrefix(start(p), start(q)) || strings.HasPrefix(start(q), start(p))) &&
		(!files || strings.HasSuffix(end(p), end(q)) || strings.HasSuffix(end(q), end(p)))
}

// find lists the files that match now. It never takes from git's folder, from records or from
// earlier attempts, and looks in the evidence folder only when the pattern starts there.
func (p pattern) find(evidence string) (map[string]fs.FileInfo, error) {
	found := map[string]fs.FileInfo{}
	root, depth := p.base, -1
	if exists(p.path) {
		root = p.path
	} else if !strings.Contains(p.glob, "**") {
		depth = strings.Count(p.glob, "/") + 1
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		if err == nil && info.Mode().IsRegular() && root == p.path {
			found[root] = info
		}
		return found, nil
	}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		file := filepath.Join(root, filepath.FromSlash(name))
		switch {
		case err != nil && p.matches(file):
			return err
		case err != nil || name == ".":
			return nil //nolint:nilerr // a folder that cannot be listed and is not asked for
		case entry.IsDir():
			tooDeep := depth >= 0 && strings.Count(name, "/")+1 >= depth && !p.matches(file)
			if tooDeep || entry.Name() == ".git" || file == evidence || isOurs(file) {
				return fs.SkipDir
			}
		case p.matches(file):
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
				found[file] = info
			}
		}
		return nil
	})
	return found, err
}

func isOurs(dir string) bool {
	return smallFileHolds(filepath.Join(dir, receipt.FileName), receipt.Format) || isRecord(dir)
}

// within returns file's name below dir, with slashes, or "." for dir itself.
func within(dir, file string) (string, bool) {
	name, err := filepath.Rel(dir, file)
	if err != nil || name != "." && !filepath.IsLocal(name) {
		return "", false
	}
	return filepath.ToSlash(name), true
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
