package campaign

import (
	"strings"
)

// Framework is the content of a framework's file: its controls, and which evidence bears on each.
type Framework struct {
	ID       string     `key:"id,required" help:"A short name; release.yaml ties evidence to its controls under it."`
	Title    string     `key:"title,required" help:"The name that readers see."`
	Edition  string     `key:"edition,required" help:"The version of the framework."`
	Controls []*Control `key:"controls,required" help:"Every control, in order."`
}

// Control is one thing that a framework asks.
type Control struct {
	Line       int
	ID         string `key:"id,required" help:"The framework's own identifier."`
	Summary    string `key:"summary,required" help:"What it asks, in a line."`
	Evidence   []Ref  `key:"evidence" help:"The kinds of evidence that bear on it; a+b needs both."`
	Caveat     string `key:"caveat" help:"What that evidence leaves unshown."`
	OutOfScope bool   `key:"out_of_scope" help:"No evidence of a release could show it."`
}

// Stated is a person's word that some evidence bears on a control.
type Stated struct {
	Evidence []Ref  `key:"evidence,required" help:"Files, folders or patterns under evidence/."`
	Why      Reason `key:"why,required" help:"How they bear on the control."`
}

var evidenceKinds = []string{"tests", "receipts", "sbom", "licenses", "scan", "clean", "analysis", "vex", "fixed", "provenance", "signature", "checksums", "component"}

// ParseFramework reads and checks the framework in a file of that name.
func ParseFramework(data []byte, name string) (*Framework, error) {
	d, f := newDocument(name), &Framework{}
	if err := d.decodeAll(data, "the framework", f); err != nil {
		return nil, err
	}
	check, seen := &checker{document: d}, map[string]bool{}
	check.unique(map[string]bool{}, Ref{f.ID, 1}, "framework")
	for _, control := range f.Controls {
		if seen[control.ID] {
			check.fail(d.ErrorAt(control.Line, "there is already a control %s", control.ID).Hint("give each its own id"))
		}
		if seen[control.ID] = true; control.OutOfScope && len(control.Evidence) > 0 {
			check.fail(d.ErrorAt(control.Line, "%s is out of scope, and lists evidence", control.ID).Hint("remove one of the two"))
		}
		for i := range control.Evidence {
			alternative := &control.Evidence[i]
			alternative.Text = strings.ReplaceAll(alternative.Text, " ", "")
			for kind := range strings.SplitSeq(alternative.Text, "+") {
				check.known(Ref{kind, alternative.Line}, "a kind of evidence", evidenceKinds)
			}
		}
	}
	return f, check.err
}

func (c *checker) statedRules(r *Release) {
	for _, framework := range r.Controls {
		for _, tie := range framework.Value {
			for i := range tie.Value.Evidence {
				c.evidencePath(&tie.Value.Evidence[i])
			}
		}
	}
}
