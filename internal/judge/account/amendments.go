package account

import (
	"path"
	"slices"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/policy"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/judge/record"
)

// checkAmendments requires that an amendment brought only scans of this artifact and VEX, and that a gate judges them.
func (ac *account) checkAmendments() {
	for _, a := range ac.Evidence.Amended {
		refuse := func(why, fix string) {
			ac.notes.Add(nil, finding.AmendmentInvalid, a.Place(0), "%s %s", path.Base(a.Name), why).Hint("%s", fix)
		}
		scan, sources := a.Scan(), ac.Evidence.Uses(a.File)
		switch {
		case a.Corrupt != nil:
			refuse("cannot be read: "+a.Quote(a.Corrupt.Reason), "give the whole file, as the tool wrote it")
		case scan == nil && !a.IsVEX():
			refuse("is neither a scan nor VEX", "for any other evidence, build a new record")
		case ac.Rules.Own && (len(sources) == 0 || len(record.ArtifactDigests(ac.Identity.Values)) == 0):
			// A reader's rules need not have a use for it, nor list the artifact.
		case scan != nil && !ac.namesArtifact(a.ScanSubject(), sources):
			refuse("does not name this artifact by a digest", "scan the released artifact by its digest, with a tool whose report states it")
		case scan != nil && !slices.ContainsFunc(sources, ac.isJudged), len(sources) == 0:
			refuse("would change nothing: no claimed gate that ran has a `vulnerabilities` rule or a check for it", "if the release must not be used, `dossier withdraw` it")
		}
	}
}

// isJudged also holds in a leg that lacks a file, whose rules are not evaluated and which cannot pass.
func (ac *account) isJudged(src *read.Source) bool {
	return src.Leg.Gate.Vulnerabilities != nil || ac.outcomes[src.Leg.Leg].Read[src.Rule]
}

// namesArtifact goes by the commit only for a release that has no digest.
func (ac *account) namesArtifact(subject fact.Subject, sources []*read.Source) bool {
	digests := ac.Identity.ArtifactDigests(nil)
	commit, _ := ac.Identity.Value(nil, campaign.SourceCommit)
	namesCommit := commit.Text != "" && (subject.Revision == commit.Text || slices.Contains(subject.Commits, commit.Text))
	// The gate itself checks a scan against what its rule `describes`.
	return len(digests) == 0 && namesCommit || policy.NamesDigest(subject, digests) ||
		slices.ContainsFunc(sources, func(src *read.Source) bool { return src.Rule.Spec.Describes.Text != "" })
}
