package files

import (
	"regexp"
	"strings"
)

// Pattern is a path under evidence/ in which * is any text within a name and ** any text at
// all. Every other character stands for itself, so that test[1].xml needs no escapes.
type Pattern struct {
	Text   string
	prefix string         // the text before the first *
	rule   *regexp.Regexp // nil for a plain path
}

var wildcards = strings.NewReplacer(`\*\*/`, `(?:.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`)

// NewPattern reads a path of the campaign for one leg.
func NewPattern(text, leg string) Pattern {
	text = strings.ReplaceAll(text, "{leg}", leg)
	prefix, _, wild := strings.Cut(text, "*")
	p := Pattern{Text: text, prefix: prefix}
	if wild {
		p.rule = regexp.MustCompile("^" + wildcards.Replace(regexp.QuoteMeta(text)) + "$")
	}
	return p
}

// Wild reports whether the pattern can match more than one name.
func (p Pattern) Wild() bool { return p.rule != nil }

// Matches reports whether a name fits.
func (p Pattern) Matches(path string) bool {
	if !p.Wild() {
		return path == p.Text
	}
	return strings.HasPrefix(path, p.prefix) && p.rule.MatchString(path)
}
