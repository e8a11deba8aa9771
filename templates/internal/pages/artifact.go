package pages

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/templates/internal/listing"
	"github.com/dossier/dossier/templates/internal/table"
)

func (v *view) artifactChapter(index int) chapter {
	a := v.artifacts[index]
	about := table.NewFacts()
	v.fileNotes(v.fileLink(about.Fact("File"), a.file.Path), a.file)
	v.gateLink(about.Fact("Gate"), a.gate, a.file.Leg)
	about.Fact("About").Prose(a.file.About)
	sections := []section{{id: "about", table: about}}
	if attestation, ok := a.file.Facts.(*fact.Attestation); ok {
		about.Fact("Predicate type").Code(attestation.PredicateType)
		sections = append(sections, section{id: "subjects", title: "Subjects",
			table: table.Of(attestation.Subjects, []string{"Name", "Digest"}, func(row *table.Row, s fact.Checksum) {
				row.Cell().Text(s.Name).Cell().Code(s.Digest)
			})})
	}
	switch f := a.facts().(type) {
	case *fact.Images:
		sections = append(sections, imageSections(f)...)
	case *fact.SBOM:
		about.Fact("Written by").Text(f.Tool + prefixed(", as ", f.Spec))
		describeSubject(about, f.Subject)
		sections = append(sections, v.sbomSections(a.file.Path, f)...)
	case *fact.Scan:
		about.Fact("Written by").Text(f.Tool)
		about.Fact("Scanned").Text(cmp.Or(timeText(f.Time), "The file does not say when."))
		describeSubject(about, f.Subject)
		if len(f.Ignored) > 0 {
			about.Fact("Left out").Text("The scanner's own settings left out " + counted(len(f.Ignored), "finding") + ".")
		}
		sections = append(sections, v.scanSections(a.file, f)...)
	case *fact.VEX:
		about.Fact("Author").Text(f.Author)
		sections = append(sections, v.vexSection(a.file.Path, f.Statements))
	case *fact.Coverage:
		about.Fact("Covered").Text(percent(f.Covered, f.Total) + ": " + number(f.Covered) + " of " + number(f.Total) + " " + f.Unit)
		sections = append(sections, section{id: "files", title: "By file",
			table: table.Of(f.Files, []string{"File", "Covered", "Share"}, func(row *table.Row, c fact.FileCoverage) {
				row.Cell().Text(c.Name).Word(number(c.Covered)+" of "+number(c.Total), table.Plain).Word(percent(c.Covered, c.Total), table.Plain)
			})})
	}
	if _, alone := a.facts().(*fact.Scan); !alone && fact.ScanOf(a.facts()) != nil {
		sections = slices.Insert(sections, 1, v.scanSections(a.file, fact.ScanOf(a.facts()))...)
	}
	return chapter{name: pageName("artifact", index), tab: "Supply chain", eyebrow: kindOf(a.file.Facts), title: label(shortPath(a.file.Path)), sections: sections}
}

func describeSubject(about *table.Table, subject fact.Subject) {
	row := about.Fact("Says it is of").Text(subject.Name)
	some(row, subject.Digests, 5, func(digest string) { row.Code(digest) })
}

func (v *view) sbomSections(file string, sbom *fact.SBOM) []section {
	packages := table.Of(sbom.Packages, []string{"Package", "Version", "Licence"}, func(row *table.Row, p fact.Package) {
		row.Cell().Link(cmp.Or(p.Name, "(no name)"), v.spotLink(file, packageSpot(&p))).Note().Text(p.PURL)
		row.Cell().Text(p.Version).Cell().Text(licence(&p))
	}).As(table.Stack)
	counts := map[string]int{}
	for i := range sbom.Packages {
		counts[licence(&sbom.Packages[i])]++
	}
	licences := table.Of(commonestFirst(counts), []string{"Packages", "Licence"}, func(row *table.Row, name string) {
		row.Word(number(counts[name]), table.Plain).Cell().Text(name)
	})
	return []section{
		{id: "decisions", title: "What was checked of these packages", note: whatAnSBOMIs,
			table: v.inventories(only(v.Inventories, func(i record.Inventory) bool { return i.File == file }))},
		{id: "licences", title: "Licences", table: licences, rows: 10},
		{id: "packages", title: "Packages", table: packages, empty: "It lists none.", search: &searchBox{kind: "packages", group: shortPath(file)}, csv: packagesCSV},
		v.vexSection(file, sbom.VEX),
	}
}

func licence(p *fact.Package) string { return cmp.Or(joined(p.Licenses), "none stated") }

func commonestFirst(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
}

// suppressedIn returns the indexes of the scan's findings that VEX sets aside.
func suppressedIn(file *record.GateFile) map[int]bool {
	setAside := map[int]bool{}
	for _, s := range file.Suppressed {
		setAside[s.Finding] = true
	}
	return setAside
}

func (v *view) scanSections(file *record.GateFile, scan *fact.Scan) []section {
	setAside := suppressedIn(file)
	var standing []*fact.Finding
	for i := range scan.Findings {
		if !setAside[i] {
			standing = append(standing, &scan.Findings[i])
		}
	}
	slices.SortStableFunc(standing, func(a, b *fact.Finding) int {
		return slices.Index(severities, a.Severity) - slices.Index(severities, b.Severity)
	})
	findings := table.Of(standing, []string{"Severity", "Finding", "In", "Fixed in"}, func(row *table.Row, f *fact.Finding) {
		row.Word(f.Severity, findingTone(f.Severity))
		if row.Cell().Link(f.ID, v.spotLink(file.Path, scanSpot(f))).Note().Text(f.Title); f.Dismissed {
			row.Note().Text("The analyser reports it as dismissed.")
		}
		row.Cell().Text(f.Package + prefixed(" ", f.Version)).Note().Text(f.Location).Cell().Text(f.FixedIn)
	})
	suppressed := table.Of(file.Suppressed, []string{"Finding", "Package", "Why", "Statement"}, func(row *table.Row, s record.Suppressed) {
		var spot listing.Spot
		if s.Finding >= 0 && s.Finding < len(scan.Findings) {
			spot = scanSpot(&scan.Findings[s.Finding])
		}
		row.Cell().Link(s.ID, v.spotLink(file.Path, spot)).Cell().Text(s.Package).Cell().Text(s.Status).Note().Text(s.Justification)
		v.place(row.Cell(), s.By)
	})
	return []section{
		{id: "errors", title: "What the scanner could not examine", table: textList(scan.Errors, table.Warn)},
		{id: "findings", title: "Open findings", table: findings, empty: "None.", search: &searchBox{kind: "vulnerabilities", group: shortPath(file.Path)}},
		{id: "suppressed", title: "Set aside by a VEX statement", note: "VEX is a supplier's statement that a vulnerability does not affect the product.", table: suppressed},
	}
}

func textList(items []string, tone table.Tone) *table.Table {
	return table.ListOf(items, tone, func(row *table.Row, item string) { row.Text(item) })
}

func (v *view) vexSection(file string, statements []fact.VEXStatement) section {
	return section{id: "statements", title: "VEX statements",
		table: table.Of(statements, []string{"Vulnerability", "Status", "Products"}, func(row *table.Row, s fact.VEXStatement) {
			row.Cell().Link(s.Vulnerability, v.href(record.Place{File: file, Line: s.Line})).Cell().Text(s.Status).Note().Text(s.Justification).Cell()
			some(row, slices.Concat(s.Products, s.Subcomponents), 6, func(product string) { row.Code(product) })
		})}
}

func imageSections(images *fact.Images) []section {
	platforms := section{id: "platforms", title: "Platforms", note: prefixed("The index is ", label(images.IndexDigest)),
		table: table.Of(images.Platforms, []string{"Platform", "Digest"}, func(row *table.Row, p fact.Platform) {
			row.Cell().Text(p.OS + prefixed("/", p.Architecture) + prefixed("/", p.Variant)).Cell().Code(p.Digest)
		})}
	// An entry is a line of one image's settings, layers or history.
	type entry struct{ image, name, value string }
	var settings, layers, history []entry
	for i := range images.List {
		image, of := &images.List[i], ""
		if len(images.List) > 1 {
			of = "Image " + number(i+1)
		}
		for _, setting := range imageSettings(image) {
			settings = append(settings, entry{of, setting[0], setting[1]})
		}
		for n, layer := range image.Layers {
			layers = append(layers, entry{of, "Layer " + number(n+1), layer})
		}
		for n, blob := range image.Blobs {
			layers = append(layers, entry{of, "Blob " + number(n+1), blob})
		}
		for n, step := range image.History {
			name := "Step " + number(n+1) + prefixed(", ", step.Created)
			if step.EmptyLayer {
				name += " (no layer)"
			}
			history = append(history, entry{of, name, step.CreatedBy})
		}
	}
	list := func(entries []entry, columns ...string) *table.Table {
		return table.Of(entries, columns, func(row *table.Row, e entry) {
			row.Cell().Text(e.name).Note().Text(e.image).Cell().Code(e.value)
		})
	}
	return []section{platforms,
		{id: "settings", title: "Configuration", table: list(settings, "Setting", "Value")},
		{id: "layers", title: "Layers", note: "The lowest comes first.", table: list(layers, "Layer", "Digest")},
		{id: "history", title: "History", table: list(history, "Step", "Made by")},
	}
}

func imageSettings(image *fact.Image) [][2]string {
	settings := [][2]string{
		{"ID", image.ID}, {"Manifest digests", joined(image.ManifestDigests)}, {"Tags", joined(image.Tags)}, {"Created", image.Created},
		{"Platform", image.OS + prefixed("/", image.Architecture) + prefixed("/", image.Variant)},
		{"User", image.User}, {"Entrypoint", commandText(image.Entrypoint)}, {"Command", commandText(image.Command)},
	}
	for _, variable := range image.Env {
		settings = append(settings, [2]string{"Environment", variable})
	}
	for _, name := range slices.Sorted(maps.Keys(image.Labels)) {
		settings = append(settings, [2]string{"Label", name + "=" + image.Labels[name]})
	}
	return only(settings, func(setting [2]string) bool { return setting[1] != "" })
}
