package unread

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/plain"
)

// step is one object or list on the way to a field.
type step struct {
	key  string
	list bool
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w{2,}$`)

// check returns an expression that is false while the field says this, of the document that at yields.
func (s *statement) check(at string) string {
	loops, closing := "", ""
	member := func(key string) {
		if identifier.MatchString(key) {
			at += "." + key
		} else if key != "" {
			at += "[" + celText(key) + "]"
		}
	}
	for i, step := range s.within {
		if member(step.key); step.list && s.value == "" && i == len(s.within)-1 {
			return loops + at + " == []" + closing
		} else if step.list {
			it := "it" + strings.Repeat("_", len(closing))
			at, loops, closing = it, loops+at+".all("+it+", ", closing+")"
		}
	}
	member(s.key)
	if _, err := strconv.ParseFloat(s.value, 64); err == nil {
		return loops + "int(" + at + ") == 0" + closing
	}
	return loops + "string(" + at + ") != " + celText(s.value) + closing
}

func celText(text string) string {
	return quoted(plain.Cut(plain.Line(strings.ToValidUTF8(text, "")), 200), "'")
}

// Literal returns text as a quoted scalar of YAML. Unlike strconv.Quote it depends on no Unicode table.
func Literal(text string) string { return quoted(text, `"`) }

func quoted(text, mark string) string {
	return mark + strings.NewReplacer(`\`, `\\`, mark, `\`+mark, "\n", `\n`).Replace(text) + mark
}
