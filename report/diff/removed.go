package diff

import (
	"strconv"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/report"
)

// removals are the cases that the newer release says it took out on purpose.
type removals struct {
	release *campaign.Release
	gone    map[string]map[string]bool // by gate, the names that had counted towards require.count
}

func newRemovals(r *report.Record) *removals {
	removed := &removals{&campaign.Release{}, map[string]map[string]bool{}}
	if r.Release != nil {
		removed.release = r.Release
	}
	return removed
}

func (r *removals) why(gate, name string) string {
	entries, _ := r.release.Removed.Get(gate)
	why, _ := campaign.Lookup(entries, name)
	return string(why)
}

// account returns the reason for a case that is gone, or "".
func (r *removals) account(k key, was tally) string {
	why := r.why(k.gate, k.name)
	if why != "" && was.Passed+was.Failed > was.implied {
		if r.gone[k.gate] == nil {
			r.gone[k.gate] = map[string]bool{}
		}
		r.gone[k.gate][k.name] = true
	}
	return why
}

// explain returns why a rule may ask for less, if it gives up no more than those cases.
func (r *removals) explain(pattern string, c Change) string {
	switch pattern {
	case "gates.*.require.cases.*":
		if r.gone[c.Gate][c.Old] {
			return r.why(c.Gate, c.Old)
		}
	case "gates.*.require.count":
		was, _ := strconv.Atoi(c.Old)
		is, _ := strconv.Atoi(c.New)
		if gone := len(r.gone[c.Gate]); is < was && was-is <= gone {
			return words.Count(gone, "case") + " removed on purpose"
		}
	}
	return ""
}
