package scaffold

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/fact"
)

const (
	imageID         = "artifact.image_id"
	byLayersComment = "it names layers of the image, but not the image itself"
)

// fileNames gives the variable for each format that is worth a place in a campaign even when corrupt.
var fileNames = map[string]string{
	"image": "image", "sarif": "analysis", "intoto": "attestation", "vex": "vex", "csaf": "vex",
	"spdx": "sbom", "cyclonedx": "sbom", "syft": "sbom", "coverage": "coverage", "clover": "coverage", "opencover": "coverage",
	"vulns": "scan", "npm-audit": "scan", "osv-scanner": "scan", "gitlab": "scan", "snyk": "scan", "pip-audit": "scan",
	"cargo-audit": "scan", "dependency-check": "scan",
}

// addFile adds one path, of which there is an item for each leg, with a check that reads it.
func (in *inference) addFile(g *gate, items []*item) {
	first := items[0]
	f := &file{name: fileNames[first.format], path: first.path, format: first.format}
	if f.name != "" {
		g.add(f)
	}
	if first.format != "sarif" && slices.ContainsFunc(items, func(it *item) bool { return fact.ScanOf(it.facts) != nil }) {
		g.scanned = true
	}
	if strings.Contains(f.path, "*") { // its variable would be a list
		return
	}
	switch facts := first.facts.(type) {
	case *fact.Images:
		in.addImage(g, f, items)
	case *fact.SBOM:
		in.subjects = append(in.subjects, placed[fact.Subject]{g, f, facts.Subject})
		if len(facts.Packages) > 0 || len(facts.VEX) == 0 {
			g.checks = append(g.checks, listsPackages(f.name))
		}
	case *fact.Scan:
		in.subjects = append(in.subjects, placed[fact.Subject]{g, f, facts.Subject})
		if first.format == "sarif" {
			g.checks = append(g.checks, check{id: f.name, title: "The analysis found no error and nothing critical",
				expr: f.name + ".findings.filter(f, !f.dismissed && (f.level == 'error' || f.severity == 'critical')) == []"})
		}
	case *fact.Attestation:
		in.subjects = append(in.subjects, placed[fact.Subject]{g, f, facts.Subject})
		addAttestation(g, f, items)
	case *fact.Coverage:
		floor := int64(100)
		for _, it := range items {
			if c, ok := it.facts.(*fact.Coverage); ok {
				floor = min(floor, c.Covered*100/max(c.Total, 1))
			}
		}
		g.checks = append(g.checks, check{id: f.name, title: fmt.Sprintf("At least %d%% of lines are covered", floor), expr: fmt.Sprintf("%s.total > 0 && %[1]s.percent >= %d", f.name, floor)})
	case *fact.Checksums:
		// A list of the evidence's own files is verified without being named.
		if !slices.ContainsFunc(facts.Entries, func(e fact.Checksum) bool { return in.has(path.Dir(first.stored), e.Name) || in.has(".", e.Name) }) {
			f.name, f.comment = "checksums", "of release files, which are not in the evidence"
			g.add(f)
			g.checks = append(g.checks, check{id: f.name, title: "The list names the release files", expr: fmt.Sprintf("size(%s) >= %d", f.name, len(facts.Entries))})
		}
	case *fact.Document:
		in.addDocument(g, f, items)
	}
}

// addAttestation checks the type, and what each statement says of itself unless that is read as tests or a scan.
func addAttestation(g *gate, f *file, items []*item) {
	attestation := items[0].facts.(*fact.Attestation)
	kind := fmt.Sprintf("%s.predicate_type == %q", f.name, attestation.PredicateType)
	if attestation.PredicateType == "" && len(attestation.Each) > 0 {
		kind = fmt.Sprintf("size(%s.statements) >= %d", f.name, len(attestation.Each))
	}
	g.checks = append(g.checks, check{id: f.name, title: "The attestation is of the expected type", expr: kind})
	var samples []any
	for _, it := range items {
		if a, ok := it.facts.(*fact.Attestation); ok && a.Inner == nil {
			samples = append(samples, a.View())
		}
	}
	g.addVerdicts(f, verdictsIn(f.name, samples, ""))
}

func (in *inference) has(dir, name string) bool {
	_, err := fs.Stat(in.files, path.Join(dir, name))
	return err == nil
}

func (in *inference) addImage(g *gate, f *file, items []*item) {
	images := items[0].facts.(*fact.Images)
	in.images = append(in.images, placed[*fact.Images]{g, f, images})
	if len(images.List) != 1 {
		g.checks = append(g.checks, check{id: f.name, title: "No image or platform has gone",
			expr: fmt.Sprintf("size(%s.images) + size(%[1]s.platforms) >= %d", f.name, len(images.List)+len(images.Platforms))})
		if images.IndexDigest != "" {
			in.identify(g, f, "artifact.index_digest", ".index_digest", images.IndexDigest)
		}
		return
	}
	image := &images.List[0]
	if image.ID != "" {
		name := in.identify(g, f, imageID, ".image_id", image.ID)
		in.declare(member{name: name, kind: campaign.Digest, perGate: items[0].leg != "" && len(items) > 1})
	} else if len(image.ManifestDigests) > 0 && items[0].leg == "" {
		in.identify(g, f, "artifact.manifest_digest", ".manifest_digests[0]", image.ManifestDigests[0])
	}
	// A second image, such as a base, has a source of its own.
	if isCommit(image.Revision()) && (len(in.images) == 1 || image.Revision() == in.observed[campaign.SourceCommit]) {
		f.identity = append(f.identity, [2]string{campaign.SourceCommit, f.name + ".revision"})
		in.observe(g, campaign.SourceCommit, image.Revision())
	}
	user := notRoot(f.name)
	if account, _, _ := strings.Cut(image.User, ":"); slices.Contains([]string{"", "0", "root"}, account) {
		user.warning = true
		g.checks = append(g.checks, check{id: f.name, title: "The image has layers", expr: fmt.Sprintf("size(%s.layers) + size(%[1]s.blobs) > 0", f.name)})
	}
	g.checks = append(g.checks, user)
}

// identify has a file state a digest. Another file's different digest gets a name of its own,
// unless a receipt gave the name: then the two are meant to agree.
func (in *inference) identify(g *gate, f *file, stem, field, digest string) string {
	statedByFile := func(name string) bool {
		return slices.ContainsFunc(in.images, func(p placed[*fact.Images]) bool {
			return slices.ContainsFunc(p.file.identity, func(pair [2]string) bool { return pair[0] == name })
		})
	}
	name := firstFree(stem, "_", func(name string) bool { return cmp.Or(in.observed[name], digest) != digest && statedByFile(name) })
	f.identity = append(f.identity, [2]string{name, f.name + field})
	in.observed[name] = digest
	in.bind(g, member{name: name, kind: campaign.Digest})
	return name
}

// tieToImages has each SBOM, scan and attestation describe the image that it fits best. One that is
// of another image than the only one here is tied to it all the same, so that check says so.
func (in *inference) tieToImages() {
	for _, subject := range in.subjects {
		best := 0
		for _, image := range in.images {
			var others []*fact.Images
			for _, other := range in.images {
				if other.value != image.value {
					others = append(others, other.value)
				}
			}
			tie, fit := fact.Describes(subject.value, image.value, others...), 0
			switch {
			case image.gate != subject.gate && len(image.gate.legs) > 0 && !slices.Equal(image.gate.legs, subject.gate.legs):
			case tie.Answer == fact.ThisImage:
				fit = 3
			case tie.Answer == fact.NotShown && tie.ByLayers:
				fit = 2
			case tie.Answer == fact.AnotherImage && len(in.images) == 1:
				fit = 1
			}
			if fit > best || fit > 0 && fit == best && image.gate == subject.gate {
				best = fit
				subject.file.describes = strings.TrimPrefix(image.gate.id+"."+image.file.name, subject.gate.id+".")
			}
		}
		if best == 2 {
			subject.file.byLayers, subject.file.comment = true, byLayersComment
		} else if best == 0 && len(in.images) > 0 {
			subject.file.comment = "nothing in it shows which image it is about"
		}
	}
}

func notRoot(image string) check {
	return check{id: image + "-user", title: "The image does not run as root", expr: "!(" + image + ".user.split(':')[0] in ['', '0', 'root'])"}
}

func listsPackages(sbom string) check {
	return check{id: sbom, title: "The SBOM lists packages", expr: "size(" + sbom + ".packages) > 0"}
}
