package records

import (
	"slices"
	"strings"
	"unique"

	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/plain"
)

// Contents is what charts and search need of a record's evidence. It holds nothing from a restricted file.
type Contents struct {
	Tests        fact.Counts
	Code         Share // lines or statements that tests reached
	Capabilities Share
	Scanned      bool
	OpenFindings int
	// Partial says that a package list or a scan is restricted, withheld or in a component that was not read, so that a search may miss what it holds.
	Partial bool

	imageDigests []string // that are the artifact's own
	otherNames   []string // tags, and digests of other images in the evidence
	// Releases share most of these, so each is in memory once.
	packages []unique.Handle[component]
	findings []unique.Handle[finding]
}

// Share is a part of a whole.
type Share struct{ Part, Whole int64 }

type finding struct {
	id, in   string
	names    string // its ID and aliases in lower case, each between spaces
	setAside bool
}

func contentsOf(r *record.Record, artifact []string, restricted func(path string) bool) Contents {
	var c Contents
	var images []*fact.Images
	seen := map[string]bool{} // legs and gates may share a file
	for _, gate := range r.Gates {
		c.Tests = fact.Counts{Passed: c.Tests.Passed + gate.Counts.Passed, Failed: c.Tests.Failed + gate.Counts.Failed, Skipped: c.Tests.Skipped + gate.Counts.Skipped}
		for _, file := range gate.Files {
			facts := file.Facts
			unread := restricted(file.Path) || file.Corrupt || len(r.Files) == 0 // a public export is not judged again
			unopened := file.Format == "record" && !slices.ContainsFunc(r.Components, func(part record.Component) bool { return part.File == file.Path })
			c.Partial = c.Partial || unopened || unread && mayListPackages(file.Format)
			if facts == nil || unread {
				continue
			}
			if seen[file.Path] {
				continue
			}
			seen[file.Path] = true
			if attestation, ok := facts.(*fact.Attestation); ok {
				facts = attestation.Inner
			}
			switch f := facts.(type) {
			case *fact.Images:
				images = append(images, f)
			case *fact.Coverage:
				c.Code = Share{c.Code.Part + f.Covered, c.Code.Whole + f.Total}
			case *fact.SBOM:
				for i := range f.Packages {
					c.packages = append(c.packages, unique.Make(componentOf(&f.Packages[i])))
				}
			}
			if scan := fact.ScanOf(file.Facts); scan != nil {
				c.addScan(scan, file.Suppressed)
			}
		}
	}
	for _, part := range r.Components {
		if part.Record == nil {
			c.Partial = true
			continue
		}
		theirs := contentsOf(part.Record, nil, func(path string) bool { return slices.Contains(part.Record.Restricted, path) })
		c.packages, c.findings, c.otherNames = append(c.packages, theirs.packages...), append(c.findings, theirs.findings...), append(c.otherNames, theirs.otherNames...)
		c.Partial, c.Scanned, c.OpenFindings = c.Partial || theirs.Partial, c.Scanned || theirs.Scanned, c.OpenFindings+theirs.OpenFindings
	}
	for _, row := range r.Coverage.Rows {
		if c.Capabilities.Whole++; row.Observed {
			c.Capabilities.Part++
		}
	}
	c.addImages(images, artifact)
	return c
}

// mayListPackages is true of a format that it does not know, so that no new one makes a search look complete.
func mayListPackages(format string) bool {
	others := []string{"checksums", "clover", "coverage", "csv", "image", "json", "jsonl", "markdown", "opencover", "receipt", "requirements", "text", "xml", "yaml"}
	return !evidence.GivesCases(format) && !slices.Contains(others, format)
}

func (c *Contents) addScan(scan *fact.Scan, suppressed []record.Suppressed) {
	setAside := map[int]bool{}
	for _, s := range suppressed {
		setAside[s.Finding] = true
	}
	c.Scanned = true
	for i, f := range scan.Findings {
		if !setAside[i] && !f.Dismissed {
			c.OpenFindings++
		}
		names := " " + strings.ToLower(plain.Cut(f.ID+" "+strings.Join(f.Aliases, " "), 5*maxLabel)) + " "
		c.findings = append(c.findings, unique.Make(finding{plain.Cut(f.ID, maxLabel), plain.Cut(f.Package, maxLabel), names, setAside[i] || f.Dismissed}))
	}
}

// addImages finds the artifact's other digests. Scripts gate on them, so they are only those of the very image that
// the record names, or of the platforms of the index that it names: one platform's pass is not another's.
func (c *Contents) addImages(files []*fact.Images, artifact []string) {
	add := func(ours bool, names ...string) {
		for _, name := range names {
			if name != "" && ours {
				c.imageDigests = append(c.imageDigests, strings.Clone(name))
			} else if name != "" {
				c.otherNames = append(c.otherNames, strings.ToLower(plain.Cut(name, maxLabel)))
			}
		}
	}
	named := func(digest string) bool { return slices.Contains(artifact, digest) }
	for _, file := range files {
		all := len(file.Platforms) > 0
		for _, p := range file.Platforms {
			add(named(file.IndexDigest), p.Digest)
			all = all && named(p.Digest)
		}
		add(all, file.IndexDigest)
	}
	artifact = slices.Concat(artifact, c.imageDigests)
	for _, file := range files {
		for _, image := range file.List {
			digests := slices.Concat([]string{image.ID, image.ConfigDigest}, image.ManifestDigests, image.Possible)
			add(slices.ContainsFunc(digests, named), digests...)
			add(false, image.Tags...)
		}
	}
}
