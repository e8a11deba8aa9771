package yamltree

import (
	"io"
	"slices"
	"sort"
	"strings"

	"github.com/dossier/dossier/internal/lazy"

	"go.yaml.in/yaml/v3"
)

func (d *Document) tooDeep(line int) error {
	return d.ErrorAt(line, "values are nested more than %d deep", deepestNest).Hint("check the brackets and the indentation")
}

func (d *Document) tagError(line int, tag string) error {
	return d.ErrorAt(line, "%s is read as a YAML tag", tag).Hint("put the whole value in double quotes")
}

func (d *Document) aliasError(line int, name string) error {
	return d.ErrorAt(line, "*%s is read as a YAML alias, and no &%s comes before it", name, name).Hint("put a value that starts with * in double quotes")
}

var (
	errorPrefix = lazy.Regexp(`^yaml: (?:line \d+: )?`)
	indicator   = lazy.Regexp(`(?:^\s*-|:|[\[,])\s+(?:(!\S*)|\*([^\s,\]}]*))`)
)

// faultyLine returns the first line up to which the text gives err. The library names the line on
// which the surrounding block begins, or none.
func faultyLine(text string, err error) int {
	lines := strings.SplitAfter(text, "\n")
	return min(len(lines), 1+sort.Search(len(lines), func(i int) bool {
		var again error
		for decoder := yaml.NewDecoder(strings.NewReader(strings.Join(lines[:i+1], ""))); again == nil; {
			again = decoder.Decode(new(yaml.Node))
		}
		return again != io.EOF && again.Error() == err.Error() //nolint:errorlint // the library returns it bare
	}))
}

func (d *Document) syntaxError(text string, err error) error {
	message := errorPrefix().ReplaceAllString(err.Error(), "")
	line := faultyLine(text, err)
	if strings.Contains(message, "max depth") {
		return d.tooDeep(line)
	}
	// These cannot be seen, or come with text that was pasted, and the parser trips some lines later.
	for i, text := range d.lines[:min(len(d.lines), line+1)] {
		switch indent := text[:len(text)-len(strings.TrimLeft(text, " \t\u00a0"))]; {
		case strings.HasPrefix(text, "```"):
			return d.ErrorAt(i+1, "not valid YAML: this is a Markdown fence").Hint("remove the ``` lines")
		case strings.Contains(indent, "\u00a0") || strings.Contains(text, ":\u00a0"):
			return d.ErrorAt(i+1, "not valid YAML: the line has a no-break space").Hint("type an ordinary space in its place")
		case strings.Contains(indent, "\t") && i+1 >= line-1:
			return d.ErrorAt(i+1, "not valid YAML: the line is indented with a tab").Hint("indent with spaces")
		}
	}
	switch m := indicator().FindStringSubmatch(d.lines[line-1]); {
	case m != nil && m[1] != "":
		return d.tagError(line, m[1])
	case m != nil && slices.ContainsFunc([]string{"anchor", "alphabetic"}, func(word string) bool { return strings.Contains(message, word) }):
		return d.aliasError(line, m[2])
	}
	return d.ErrorAt(line, "not valid YAML: %s", message).
		Hint("check the brackets and the indentation, and put a value that holds any of : # [ ] { } , * in double quotes")
}
