package opinion

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/record"
	stage "github.com/dossier/dossier/internal/judge/rules"
	"github.com/dossier/dossier/internal/words"
)

// Exception is something that the supplier's release.yaml excuses.
type Exception struct {
	Text    string
	Counted bool
	Unless  string // why the reader's rules do not let it count, though they asked
}

// release is what carries over of release.yaml. It is written as JSON, which is YAML too.
type release struct {
	Illustrative bool                `json:"illustrative"`
	Identity     map[string][]string `json:"identity"`
	Claim        struct {
		Exclude map[string]campaign.Reason `json:"exclude"`
	} `json:"claim"`
	Explained  map[string]map[string]entry `json:"explained"`
	Waived     map[string]map[string]entry `json:"waived"`
	Historical []entry                     `json:"historical"`
	Retained   map[string]campaign.Reason  `json:"retained"`
	Decisions  map[string]entry            `json:"decisions"`
}

type entry map[string]string

// restating takes over a supplier's release.yaml, for the reader's rules.
type restating struct {
	release
	rules      *campaign.Campaign
	accept     bool
	exceptions []Exception
}

// restate returns a release.yaml with the supplier's identity values and, if the reader accepts them,
// with those exceptions that the reader's rules allow.
func restate(supplied fs.FS, rules *campaign.Campaign, o Options) ([]byte, []Exception, error) {
	content, err := fs.ReadFile(supplied, record.ReleasePath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	theirs, err := campaign.ParseRelease(content, nil)
	if err != nil {
		return nil, nil, err
	}
	if err := renew(theirs, supplied); err != nil {
		return nil, nil, err
	}
	r := &restating{rules: rules, accept: o.AcceptExceptions, release: release{
		Illustrative: theirs.Illustrative, Identity: map[string][]string{}, Retained: map[string]campaign.Reason{},
		Explained: map[string]map[string]entry{}, Waived: map[string]map[string]entry{}, Decisions: map[string]entry{},
	}}
	r.Claim.Exclude = map[string]campaign.Reason{}
	for _, declared := range theirs.Identity {
		if _, known := rules.KindOf(declared.Name); known {
			r.Identity[declared.Name] = declared.Value
		}
	}
	r.takeGates(theirs)
	r.takeFiles(theirs)
	content, err = json.MarshalIndent(r.release, "", " ")
	return content, r.exceptions, err
}

// renew gives each waiver the terms of its latest renewal, which are the ones to show.
func renew(theirs *campaign.Release, supplied fs.FS) error {
	for n := 1; ; n++ {
		content, err := fs.ReadFile(supplied, stage.AmendmentPath(n))
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		var amendment stage.Amendment
		if err = cmp.Or(err, json.Unmarshal(content, &amendment)); err != nil {
			return err
		}
		for _, renewal := range amendment.Renewed {
			renewal.Apply(theirs)
		}
	}
}

// counts lists an exception, and reports whether it counts. unless is "" if the rules allow it.
func (r *restating) counts(unless, format string, args ...any) bool {
	exception := Exception{Text: fmt.Sprintf(format, args...), Counted: r.accept && unless == ""}
	if r.accept {
		exception.Unless = unless
	}
	r.exceptions = append(r.exceptions, exception)
	return exception.Counted
}

// lacks says why the reader's gate of that ID cannot take an exception, or returns "".
func (r *restating) lacks(id, permission string) string {
	switch gate := r.rules.Gate(id); {
	case gate == nil:
		return "your rules have no gate " + id
	case permission == "optional" && !gate.Optional, permission == "waivable" && !gate.Waivable:
		return "your gate " + id + " is not " + permission
	}
	return ""
}

func (r *restating) takeGates(theirs *campaign.Release) {
	add := func(to map[string]map[string]entry, gate, name string, value entry) {
		if to[gate] == nil {
			to[gate] = map[string]entry{}
		}
		to[gate][name] = value
	}
	for _, gate := range theirs.Claim.Exclude {
		if r.counts(r.lacks(gate.Name, "optional"), "%s is excluded: %s", gate.Name, gate.Value) {
			r.Claim.Exclude[gate.Name] = gate.Value
		}
	}
	for _, gate := range theirs.Waived {
		for _, waived := range gate.Value {
			w := waived.Value
			if r.counts(r.lacks(gate.Name, "waivable"), "%s: %s is waived by %s until %s: %s", gate.Name, waived.Name, w.Owner, words.Day(w.Until.Time), w.Why) {
				add(r.Waived, gate.Name, waived.Name, entry{"why": string(w.Why), "owner": string(w.Owner), "until": w.Until.Time.Format(time.RFC3339)})
			}
		}
	}
	for _, gate := range theirs.Explained {
		for _, explained := range gate.Value {
			if e := explained.Value; r.counts(r.lacks(gate.Name, ""), "%s: %s failed before it passed: %s", gate.Name, explained.Name, e.Why) {
				add(r.Explained, gate.Name, explained.Name, entry{"why": string(e.Why), "commit": e.Commit.Text})
			}
		}
	}
}

func (r *restating) takeFiles(theirs *campaign.Release) {
	for _, h := range theirs.Historical {
		if r.counts(r.lacks(h.Gate.Text, ""), "%s is set aside as historical: %s", h.Path.Text, h.Why) {
			r.Historical = append(r.Historical, entry{"gate": h.Gate.Text, "path": h.Path.Text, "why": string(h.Why)})
		}
	}
	for _, kept := range theirs.Retained {
		if r.counts("", "%s is retained, and not judged: %s", kept.Name, kept.Value) {
			r.Retained[kept.Name] = kept.Value
		}
	}
	unless := ""
	if r.rules.Coverage == nil {
		unless = "your rules have no coverage"
	}
	for _, row := range theirs.Decisions {
		if d := row.Value; r.counts(unless, "the coverage row %s is accepted: %s", row.Name, d.Scope) {
			r.Decisions[row.Name] = entry{"scope": d.Scope, "limitation": d.Limitation, "owner": d.Owner}
		}
	}
}
