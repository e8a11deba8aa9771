package read

import (
	"path"
	"slices"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/files"
	"github.com/dossier/dossier/internal/judge/record"
)

// largestExport bounds a component's export, which is held in memory. A folder has no bound.
const largestExport = 512 << 20

// Component is the facts of a file of format record.
type Component struct{ record.Verified }

// View returns {name, result, evidence_root, campaign_digest, identity, counts, gaps}.
func (c *Component) View() any {
	values, gaps := map[string]any{}, []any{}
	for _, v := range c.Record.Identity {
		if v.Gate == "" && v.Value != "" && v.Value != record.Withheld {
			values[v.Name] = v.Value
		}
	}
	for _, gap := range c.Record.Claim.Gaps {
		gaps = append(gaps, map[string]any{"code": gap.Code, "gate": gap.Gate, "text": gap.Text})
	}
	var passed, failed, skipped int64
	for _, g := range c.Record.Gates {
		if !g.Excluded {
			passed, failed, skipped = passed+int64(g.Counts.Passed), failed+int64(g.Counts.Failed), skipped+int64(g.Counts.Skipped)
		}
	}
	return map[string]any{
		"name": c.Record.Name, "result": string(c.Result), "evidence_root": c.Record.EvidenceRoot, "campaign_digest": c.Record.CampaignDigest,
		"identity": values, "gaps": gaps, "counts": map[string]any{"passed": passed, "failed": failed, "skipped": skipped},
	}
}

func (r *Reader) loadComponent(reading *Reading) {
	f := reading.key.file
	switch {
	case r.Verify == nil:
		reading.Corrupt = &fact.Corrupt{Reason: "this judge was given no way to verify a record", Fix: "use site.Check or site.Build"}
	case f.Members == nil && f.Size > largestExport:
		reading.Corrupt = &fact.Corrupt{Reason: "an export may have up to 512 MiB", Fix: "unpack it, and name the record's folder"}
	default:
		if verified := r.Verify(r.Index.Nested(f)); verified.Fault != "" {
			reading.Corrupt = &fact.Corrupt{Reason: verified.Fault, Fix: verified.Fix}
		} else {
			reading.Parsed = &evidence.File{Format: campaign.RecordFormat, Facts: &Component{verified}}
		}
	}
}

// RestrictedInComponents returns the paths that a public export withholds for the components' sake. An
// export goes whole if it has one restricted file, and so does a record that could not be read.
func (e *Evidence) RestrictedInComponents(components []*files.File) (paths []string) {
	for _, f := range components {
		at := slices.IndexFunc(e.uses[f], Holds[*Component])
		if at < 0 {
			paths = append(paths, f.Paths()...)
			continue
		}
		for _, own := range e.uses[f][at].Facts().(*Component).Restricted {
			if f.Members == nil {
				paths = append(paths, f.Path)
			} else {
				paths = append(paths, path.Dir(f.Path)+"/"+own)
			}
		}
	}
	return paths
}
