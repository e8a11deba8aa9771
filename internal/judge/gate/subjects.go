package gate

import (
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/policy"
	"github.com/dossier/dossier/internal/judge/read"
	"github.com/dossier/dossier/internal/words"
)

// Subject is what a file shows itself to be about. The zero value is that it does not show.
type Subject int

// The subjects.
const (
	Artifact Subject = iota + 1
	Other
)

// checkSubject fails a file that names another commit, or another file of the artifact's name.
// It reports whether the file has a subject and nothing ties that to this release.
func (j *judge) checkSubject(src *read.Source) (loose bool) {
	var subjects []fact.Subject
	switch facts := src.Parsed.Facts.(type) {
	case *fact.SBOM, *fact.Scan:
		subjects = []fact.Subject{subjectOf(facts)}
	case *fact.Attestation:
		subjects = []fact.Subject{facts.Subject}
		for _, each := range facts.Each {
			subjects = append(subjects, each.Subject)
		}
	default:
		return false
	}
	artifact := j.artifact()
	// What the campaign says is about something else, such as a base image, has a source of its own.
	if tied, ok := j.tiedDigests[src]; ok && !policy.NamesDigest(fact.Subject{Digests: tied}, artifact.digests) &&
		(len(artifact.digests) > 0 || j.Rules.Campaign.DescribesValue(j.Gate, src.Rule.Spec)) {
		j.out.About[src] = Other
		return false
	}
	named := policy.NamesDigest(subjects[0], artifact.digests)
	if _, tied := j.tiedDigests[src]; named || tied {
		j.out.About[src] = Artifact
	} else if len(artifact.digests) > 0 && len(subjects[0].Digests) > 0 {
		j.out.About[src] = Other
	}
	for _, subject := range subjects {
		commits := subject.Commits
		// An image inherits its base's label, so that counts only against a file that is not tied by digest.
		if revision := campaign.Git.Spell(subject.Revision); len(commits) == 0 && !named && src.Rule.Spec.Describes.Text == "" && revision.Form != campaign.Invalid {
			commits = []string{revision.Text}
		}
		if len(commits) > 0 && len(artifact.commits) > 0 && !policy.NamesCommit(commits, artifact.commits) {
			j.notes.Find(finding.IdentityMismatch, src.Place(0), "%s is of another commit than %s: %s", src.Name, campaign.SourceCommit, src.Quote("it names "+words.List(commits, 3))).
				Hint("make it again at this commit; if it is about something else, such as a base image, name that with `describes`")
			return false
		}
		if file, other := policy.OtherFile(subject, artifact.files); other && src.Rule.Spec.Describes.Text == "" {
			j.notes.Find(finding.IdentityMismatch, src.Place(0), "%s is of another file than the artifact: %s", src.Name, src.Quote("it gives "+file.Name+" the digest "+file.Digest)).
				Hint("make it again from the file that is being released")
			return false
		}
	}
	// The source is all that tests, an analysis of the code, or a release with no artifact can be tied to.
	scan := scanOf(src)
	ofSource := len(artifact.digests) == 0 || read.Holds[*fact.Results](src) || scan != nil && scan.Examines&fact.Packages == 0
	atSource := len(artifact.commits) > 0 && (len(subjects[0].Commits) > 0 || src.Attempt != nil)
	return !named && (!ofSource || !atSource || len(subjects[0].Digests) > 0)
}

// artifact is what a file may name to show that it is of this release.
type artifact struct {
	digests []string
	commits []string
	files   map[string][]string // the digests of the files that were built, by base name
}

func (j *judge) findArtifact() artifact {
	a := artifact{digests: j.Identity.ArtifactDigests(nil), files: map[string][]string{}}
	if commit, ok := j.Identity.Value(j.Leg, campaign.SourceCommit); ok && commit.Form != campaign.Invalid {
		a.commits = []string{commit.Text}
	}
	add := func(name, digest string) {
		if name = policy.BaseName(name); name != "" && slices.Contains(a.digests, digest) {
			a.files[name] = append(a.files[name], digest)
		}
	}
	for _, leg := range j.Evidence.Legs {
		for _, attempt := range leg.Current() {
			for _, file := range attempt.Receipt.Digested {
				add(file.File, attempt.Receipt.Identity[file.Name])
			}
			// A pull request is tested as a merge commit, and tools may name its head.
			if ci := attempt.Receipt.CI; ci != nil && ci.HeadCommit != "" && a.commits != nil {
				a.commits = append(a.commits, strings.ToLower(ci.HeadCommit))
			}
		}
		for _, src := range read.Holding[*fact.Checksums](leg) {
			for _, entry := range src.Facts().(*fact.Checksums).Entries {
				add(entry.Name, entry.Digest)
			}
		}
	}
	return a
}
