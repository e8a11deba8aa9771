package policy

import (
	"slices"
	"strings"
)

// expression is an SPDX licence expression: one licence, or terms joined by AND or by OR.
//
// go-spdx judges the single licences. The tree is ours because the library has no deny list and
// multiplies an expression out, which takes exponential time on a distribution's long ones.
type expression struct {
	license string
	terms   []*expression
	choice  bool // OR
}

const deepestExpression = 64

var spacedBrackets = strings.NewReplacer("(", " ( ", ")", " ) ")

func parseExpression(text string) (*expression, bool) {
	p := expressionParser{words: strings.Fields(spacedBrackets.Replace(text))}
	e := p.joined("OR", 0)
	return e, e != nil && len(p.words) == 0
}

// expressionParser's methods return nil for malformed text.
type expressionParser struct{ words []string }

func (p *expressionParser) take(word string) bool {
	if len(p.words) == 0 || !strings.EqualFold(p.words[0], word) {
		return false
	}
	p.words = p.words[1:]
	return true
}

func (p *expressionParser) joined(operator string, depth int) *expression {
	e := &expression{choice: operator == "OR"}
	for more := true; more; more = p.take(operator) {
		var term *expression
		if e.choice {
			term = p.joined("AND", depth)
		} else {
			term = p.term(depth)
		}
		if term == nil {
			return nil
		}
		e.terms = append(e.terms, term)
	}
	if len(e.terms) == 1 {
		return e.terms[0]
	}
	return e
}

func (p *expressionParser) term(depth int) *expression {
	if depth < deepestExpression && p.take("(") {
		if e := p.joined("OR", depth+1); p.take(")") {
			return e
		}
		return nil
	}
	license := p.name()
	if license == "" {
		return nil
	}
	if p.take("WITH") {
		exception := p.name()
		if exception == "" {
			return nil
		}
		license += " WITH " + exception
	}
	return &expression{license: license}
}

// name takes one word, or several if together they are a licence's name, as "Apache License 2.0" is.
func (p *expressionParser) name() string {
	n := slices.IndexFunc(p.words, func(word string) bool {
		return slices.Contains([]string{"(", ")", "AND", "OR", "WITH"}, strings.ToUpper(word))
	})
	if n < 0 {
		n = len(p.words)
	}
	name := strings.Join(p.words[:n], " ")
	// "GPL-2.0 or later" is prose, and offers no licence called "later".
	if n > 1 && identify(name) == "" || slices.Contains([]string{"LATER", "NEWER", "HIGHER", "GREATER", "ABOVE"}, strings.ToUpper(name)) {
		return ""
	}
	p.words = p.words[n:]
	return name
}

// offers reports whether the expression names a licence anywhere.
func (e *expression) offers(match func(license string) bool) bool {
	return e.license != "" && match(e.license) || slices.ContainsFunc(e.terms, func(term *expression) bool { return term.offers(match) })
}
