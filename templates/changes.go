package templates

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/report/diff"
	"github.com/dossier/dossier/templates/internal/pages"
)

// Change is a difference between two records in a reader's words. Its text is the evidence's, and is not escaped.
type Change struct {
	Event   string // such as "test now fails"
	Subject string
	Values  string // before and after
	Tone    string // bad for a regression, warn for other bad news, ok or idle
	Href    string // of the evidence, if the records have addresses

	gate, why string
	ofResult  bool
}

// Highlights returns what got worse and what got better. Results come last, after what caused them.
func (c Comparison) Highlights() (worse, better []Change) {
	causesFirst := func(changes []Change) []Change {
		results := max(slices.IndexFunc(changes, func(c Change) bool { return !c.ofResult }), 0)
		return slices.Concat(changes[results:], changes[:results])
	}
	worse, better, _ = c.sorted()
	return causesFirst(worse), causesFirst(better)
}

// aspect says how one of a diff's lists reads.
type aspect struct {
	title, noun string
	changes     []diff.Change
	page        string // that shows such things, if their gate's does not
	searched    bool   // the page can be narrowed to one by its name
	reword      func(out *Change, in diff.Change, r *record.Record)
}

func (c Comparison) aspects() []aspect {
	return []aspect{
		{"Results", "gate", c.Results, "", false, rewordResult},
		{"Tests", "test", c.Cases, "", true, rewordTest},
		{"Checks", "check", c.Checks, "", false, rewordCheck},
		{"Exceptions and limits", "statement", c.Claim, "index.html", false, rewordClaim},
		{"Coverage", "capability", c.Coverage, "", false, rewordCoverage},
		{"Requirements", "requirement", c.Requirements, "pages/requirements.html", false, func(*Change, diff.Change, *record.Record) {}},
		{"Rules", "rule", c.Rules, "", false, rewordRule},
		{"Scan findings", "finding", c.Findings, "pages/search.html", true, c.rewordFinding},
		{"Packages", "package", c.Packages, "pages/supply-chain.html", true, func(*Change, diff.Change, *record.Record) {}},
		{"The build", "detail", c.Identity, "pages/identity.html", false, func(out *Change, in diff.Change, _ *record.Record) {
			out.Subject = pages.ValueLabel(in.Name)
		}},
	}
}

func (c Comparison) sorted() (worse, better []Change, others []changeList) {
	var alsoWorse []Change
	for _, a := range c.aspects() {
		rest := changeList{title: a.title, folded: true}
		for _, in := range a.changes {
			switch out := c.describe(a, in); out.Tone {
			case "bad":
				worse = append(worse, out)
			case "warn":
				alsoWorse = append(alsoWorse, out)
			case "ok":
				better = append(better, out)
			default:
				rest.changes = append(rest.changes, out)
			}
		}
		others = append(others, rest)
	}
	return append(worse, alsoWorse...), better, others
}

func (c Comparison) describe(a aspect, in diff.Change) Change {
	side := c.After
	if in.Kind == diff.Removed {
		side = c.Before
	}
	out := Change{Event: a.noun + " " + string(in.Kind), Subject: in.Name, Values: values(in.Old, in.New), Tone: "idle", gate: in.Gate, why: in.Why}
	page, fragment := "index.html", ""
	if i := slices.IndexFunc(side.Record.Gates, func(g *record.Gate) bool { return g.ID == in.Gate }); i >= 0 {
		page, out.gate = pages.GatePath(i), cmp.Or(side.Record.Gates[i].Title, in.Gate)
	}
	if in.Leg != "" {
		out.gate += " (" + in.Leg + ")"
	}
	if a.searched && len(side.Record.Files) > 0 {
		fragment = url.Values{"q": {in.Name}}.Encode()
	}
	out.Href = side.link(cmp.Or(a.page, page), fragment)
	if a.reword(&out, in, side.Record); in.Regression {
		out.Tone = "bad"
	}
	return out
}

func values(before, after string) string {
	switch {
	case before == "":
		return after
	case after == "":
		return "was " + before
	}
	return before + " → " + after
}

func spaced(s string) string { return strings.ReplaceAll(s, "_", " ") }

func rewordResult(out *Change, in diff.Change, _ *record.Record) {
	noun := "gate"
	out.ofResult = true
	if out.Subject, out.gate, out.Values = out.gate, "", spaced(out.Values); in.Gate == "" {
		noun, out.Subject = "release", "The release as a whole"
	}
	switch after := record.Result(in.New); {
	case in.Kind != diff.Changed:
	case after == record.Passed:
		out.Event, out.Tone = noun+" now passes", "ok"
	case after == record.Failed:
		out.Event = noun + " now fails"
	default:
		out.Event = noun + " is incomplete"
	}
}

func rewordTest(out *Change, in diff.Change, _ *record.Record) {
	switch {
	case in.Kind == diff.Removed:
		out.Event = "test is gone"
	case in.New == "failed" && in.Kind == diff.Added:
		out.Event = "new test fails"
	case in.New == "failed":
		out.Event = "test now fails"
	case in.Kind == diff.Added:
	case in.New == "skipped":
		out.Event = "test now skipped"
	case in.New == "passed":
		out.Event, out.Tone = "test now passes", "ok"
	case in.New == "passed after a failure" && in.Old == "passed":
		out.Event, out.Tone = "test needed a retry", "warn"
	}
}

var outcomeWords = strings.NewReplacer("true", "passed", "false", "failed", "not_evaluated", "not run")

func rewordCheck(out *Change, in diff.Change, r *record.Record) {
	for _, gate := range r.Gates {
		if i := slices.IndexFunc(gate.Checks, func(c record.Check) bool { return c.ID == in.Name }); gate.ID == in.Gate && i >= 0 {
			out.Subject = cmp.Or(gate.Checks[i].Title, in.Name)
		}
	}
	switch out.Values = outcomeWords.Replace(out.Values); {
	case in.New == string(record.True):
		out.Event, out.Tone = "check now passes", "ok"
	case in.Kind != diff.Removed:
		out.Event, out.Tone = "check not met", "warn"
	}
}

// claimNouns are by how a diff begins the name of such a change.
var claimNouns = map[string]string{
	"waived": "waiver", "limit": "limit", "suppressed": "VEX statement", "not judged": "uncounted file", "excluded": "exclusion",
}

func rewordClaim(out *Change, in diff.Change, _ *record.Record) {
	kind, subject, _ := strings.Cut(in.Name, ": ")
	noun, known := claimNouns[kind]
	if !known {
		return
	}
	if out.Event, out.Subject = noun+" "+string(in.Kind), cmp.Or(subject, out.gate); kind == "limit" {
		out.Values = ""
	}
	if in.Kind == diff.Added && kind == "waived" {
		out.Event = "failure now accepted"
	} else if in.Kind == diff.Added && kind == "excluded" {
		out.Event, out.gate = "gate now left out", ""
	}
}

func rewordCoverage(out *Change, in diff.Change, _ *record.Record) {
	share := func(text string) (float64, bool) {
		number, _, found := strings.Cut(text, "%")
		n, err := strconv.ParseFloat(number, 64)
		return n, found && err == nil
	}
	before, was := share(in.Old)
	after, is := share(in.New)
	switch out.Values = strings.ReplaceAll(out.Values, "observed", "tested"); {
	case was && is && after < before:
		out.Event, out.Tone = "code coverage fell", "warn"
	case was && is && after > before:
		out.Event, out.Tone = "code coverage rose", "ok"
	case was || is:
		out.Event = "code coverage " + string(in.Kind)
	case in.Regression:
		out.Event = "no longer shown to work"
	case in.New == "observed":
		out.Event, out.Tone = "capability now tested", "ok"
	}
}

func rewordRule(out *Change, in diff.Change, _ *record.Record) {
	if in.Regression && in.Kind != diff.Removed {
		out.Event = "rule may accept more"
	}
}

func (c Comparison) rewordFinding(out *Change, in diff.Change, _ *record.Record) {
	switch in.Kind {
	case diff.Added:
		out.Event, out.Tone = "new scan finding", "warn"
	case diff.Removed:
		if out.Event, out.Tone = "finding is gone", "ok"; !hasScan(c.After.Record, in.Gate) {
			out.Event, out.Tone = "scan no longer shown", "warn"
		}
	case diff.Changed:
	}
}

func hasScan(r *record.Record, gate string) bool {
	return slices.ContainsFunc(r.Gates, func(g *record.Gate) bool {
		return g.ID == gate && slices.ContainsFunc(g.Files, func(file *record.GateFile) bool { return fact.ScanOf(file.Facts) != nil })
	})
}
