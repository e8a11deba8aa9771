package spdx

import (
	"cmp"
	"strings"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/source"
)

// Sets of licences can nest and refer to themselves. One that does so, or grows past this, is unreadable.
const (
	longestLicense    = 16 << 10
	unreadableLicense = "LicenseRef-unreadable"
)

// license returns an element as a licence expression.
func (g *graph) license(e *element) string {
	if text, known := g.licenses[e]; known {
		return text
	}
	if g.depth == source.MaxDepth {
		return unreadableLicense
	}
	g.depth++
	defer func() { g.depth-- }()
	g.licenses[e] = unreadableLicense
	text := e.Expression
	switch kind := strings.TrimPrefix(e.kind(), "expandedlicensing_"); {
	case text != "":
	case kind == "ConjunctiveLicenseSet":
		text = g.licenseSet(e.Members, "AND")
	case kind == "DisjunctiveLicenseSet":
		text = g.licenseSet(e.Members, "OR")
	case kind == "OrLaterOperator":
		text = g.license(g.follow(e.Licensed)) + "+"
	case kind == "WithAdditionOperator":
		text = g.license(g.follow(e.Extended)) + " WITH " + g.license(g.follow(e.Addition))
	default:
		text = namedLicense(e)
	}
	if len(text) <= longestLicense {
		g.licenses[e] = text
	}
	return g.licenses[e]
}

func (g *graph) licenseSet(members []link, operator string) string {
	texts := make([]string, len(members))
	for i := range members {
		texts[i] = g.license(g.follow(&members[i]))
	}
	return joinLicenses(texts, operator)
}

// noLicense matches the end of each short name and IRI that stands for no licence.
var noLicense = lazy.Regexp(`(?i)(^|[_:])(NoAssertion|None)(License|Element)?$`)

func namedLicense(e *element) string {
	id := e.id()
	last := id[strings.LastIndexAny(id, "/#")+1:]
	switch {
	case noLicense().MatchString(last):
		return "NOASSERTION"
	case strings.Contains(id, "spdx.org/licenses/"), strings.HasPrefix(last, "LicenseRef-"):
		return last
	}
	return cmp.Or(string(e.Name), unreadableLicense)
}

func joinLicenses(texts []string, operator string) string {
	texts = artifact.Distinct(texts)
	for i, text := range texts {
		if len(texts) > 1 && strings.Contains(text, " ") {
			texts[i] = "(" + text + ")"
		}
	}
	return strings.Join(texts, " "+operator+" ")
}
