package campaign

import (
	"github.com/dossier/dossier/internal/problem"
)

// ParseRelease reads release.yaml and checks it against its campaign. Empty data is an empty release.
// With no campaign, only its form is checked.
func ParseRelease(data []byte, c *Campaign) (*Release, error) {
	d, r := newDocument("release.yaml"), &Release{}
	if err := d.decodeAll(data, "the release", r); err != nil {
		return nil, err
	}
	if c == nil {
		return r, nil
	}
	check := &checker{document: d, campaign: c}
	check.releaseRules(r)
	if check.err != nil {
		return nil, check.err
	}
	return r, nil
}

func (c *checker) releaseRules(r *Release) {
	c.statedRules(r)
	for _, declared := range r.Identity {
		if _, err := c.campaign.Declare(declared.Name, declared.Value); err != nil {
			c.fail(c.ErrorAt(declared.Line, "%w", err).Hint("%s", problem.FixOf(err)))
		}
	}
	for _, excluded := range r.Claim.Exclude {
		if gate := c.gate(Ref{excluded.Name, excluded.Line}); gate != nil && !gate.Optional {
			c.fail(c.ErrorAt(excluded.Line, "gate %s is not optional, so the claim cannot exclude it", gate.ID).Hint("run the gate, or say under `blocked:` what stopped it"))
		}
	}
	if len(r.Claim.Exclude) == len(c.campaign.Gates) {
		c.fail(c.ErrorAt(r.Claim.Exclude[0].Line, "the claim excludes every gate, so it claims nothing").Hint("keep at least one gate in the claim"))
	}
	for _, blocked := range r.Blocked {
		c.gate(Ref{blocked.Name, blocked.Line})
	}
	for _, explained := range r.Explained {
		c.gate(Ref{explained.Name, explained.Line})
		for _, entry := range explained.Value {
			if commit := entry.Value.Commit; commit.Text != "" && Git.Spell(commit.Text).Form == Invalid {
				c.fail(c.ErrorAt(commit.Line, "%q is not the hash of a commit", commit.Text).Hint("give what `git rev-parse HEAD` printed where the gate failed"))
			}
		}
	}
	for _, removed := range r.Removed {
		c.gate(Ref{removed.Name, removed.Line})
	}
	for _, history := range r.Historical {
		c.gate(history.Gate)
		c.evidencePath(&history.Path)
	}
	for i, retained := range r.Retained {
		path := Ref{retained.Name, retained.Line}
		c.evidencePath(&path)
		r.Retained[i].Name = path.Text
	}
	for _, waived := range r.Waived {
		if gate := c.gate(Ref{waived.Name, waived.Line}); gate != nil && !gate.Waivable {
			c.fail(c.ErrorAt(waived.Line, "gate %s is not waivable", gate.ID).Hint("fix the failure, or have the campaign's owner set `waivable: true` on the gate"))
		}
	}
	if len(r.Decisions) > 0 && c.campaign.Coverage == nil {
		c.fail(c.ErrorAt(r.Decisions[0].Line, "decisions are on coverage rows, and the campaign has none").Hint("remove them, or add `coverage:` to campaign.yaml"))
	}
}
