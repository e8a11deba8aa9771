package spdx

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/dossier/dossier/evidence/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// tagReader fills a document from "Tag: value" lines. A tag belongs to the package or file last named.
type tagReader struct {
	document
	lines []int // of each package
	pkg   *spdxPackage
	file  *spdxFile
	id    *string // where the next SPDXID goes
}

var tagName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*$`)

func parseTagValue(src *source.Source) (fact.Facts, error) {
	r := &tagReader{pkg: &spdxPackage{}, file: &spdxFile{}}
	r.id = &r.ID
	inText := false
	for line := range source.Lines(src.Data) {
		text := bytes.TrimSpace(line.Text)
		if inText {
			inText = !bytes.Contains(text, []byte("</text>"))
			continue
		}
		if len(text) == 0 || text[0] == '#' {
			continue
		}
		tag, rest, found := bytes.Cut(text, []byte(":"))
		if !found || !tagName.Match(tag) {
			if r.Version == "" && !source.ReportsFailure(text) {
				continue // a banner
			}
			if line.Number == src.LastLine() {
				return nil, src.CutShort("inside a tag")
			}
			return nil, source.Corrupt(line.Number, source.FixMalformed, "%s is not a tag and its value", source.Quote(text))
		}
		// Of a text of several lines, the first is all that is ever needed.
		value, opened := strings.CutPrefix(string(bytes.TrimSpace(rest)), "<text>")
		if opened {
			var closed bool
			value, _, closed = strings.Cut(value, "</text>")
			inText = !closed
		}
		if string(tag) == "SPDXVersion" && r.Version != "" {
			return nil, source.Corrupt(line.Number, source.FixOneEach, "a second SPDX document follows the first")
		}
		r.take(string(tag), strings.TrimSpace(value), line.Number)
	}
	if inText {
		return nil, src.CutShort("inside a <text>")
	}
	if where := r.unfinished(); where != "" {
		return nil, src.CutShort(where)
	}
	return r.sbom(func(i int) int { return r.lines[i] })
}

// unfinished looks for signs of a cut, since the form has no closing mark.
func (r *tagReader) unfinished() string {
	if len(r.Packages)+len(r.Files) == 0 {
		return "before its first package"
	}
	last := len(r.Packages) - 1
	if last > 0 && r.Packages[last].Value.ID == "" && r.Packages[0].Value.ID != "" {
		return "inside a package"
	}
	// These tools always end with relationships.
	hasRoot := slices.ContainsFunc(r.Packages, func(p jsondoc.At[spdxPackage]) bool { return strings.HasPrefix(p.Value.ID, "SPDXRef-DocumentRoot-") })
	byTool := slices.ContainsFunc(r.tools(), func(tool string) bool {
		return strings.HasPrefix(tool, "trivy") || strings.HasPrefix(tool, "syft-") && !strings.HasPrefix(tool, "syft-0.")
	})
	if (hasRoot || byTool) && len(r.Relationships) == 0 {
		return "before its relationships"
	}
	return ""
}

func (r *tagReader) take(tag, value string, line int) {
	switch tag {
	case "SPDXVersion":
		r.Version = value
	case "DocumentName":
		r.Name = jsondoc.Text(value)
	case "Creator":
		r.Creation = cmp.Or(r.Creation, &creation{})
		r.Creation.Creators = append(r.Creation.Creators, value)
	case "SPDXID":
		*r.id, r.id = value, new(string)
	case "Relationship":
		if words := strings.Fields(value); len(words) == 3 {
			r.Relationships = append(r.Relationships, relationship{From: words[0], Type: words[1], To: words[2]})
		}
	case "FileName":
		r.Files = append(r.Files, spdxFile{Name: jsondoc.Text(value)})
		r.file = &r.Files[len(r.Files)-1]
		r.id = &r.file.ID
	case "FileComment":
		r.file.Comment = value
	case "FileChecksum":
		r.file.Checksums = append(r.file.Checksums, parseChecksum(value))
	case "PackageName":
		r.Packages, r.lines = append(r.Packages, jsondoc.At[spdxPackage]{}), append(r.lines, line)
		r.pkg = &r.Packages[len(r.Packages)-1].Value
		r.pkg.Name, r.id = jsondoc.Text(value), &r.pkg.ID
	default:
		r.pkg.take(tag, value)
	}
}

func (p *spdxPackage) take(tag, value string) {
	switch tag {
	case "PackageVersion":
		p.Version = jsondoc.Text(value)
	case "PackageLicenseConcluded":
		p.Concluded = value
	case "PackageLicenseDeclared":
		p.Declared = value
	case "PrimaryPackagePurpose":
		p.Purpose = value
	case "PackageChecksum":
		p.Checksums = append(p.Checksums, parseChecksum(value))
	case "PackageAttributionText":
		p.Attributions = append(p.Attributions, value)
	case "ExternalRef":
		if words := strings.Fields(value); len(words) == 3 {
			p.References = append(p.References, reference{Type: words[1], Locator: words[2]})
		}
	}
}

func parseChecksum(text string) checksum {
	algorithm, value, _ := strings.Cut(text, ":")
	return checksum{Algorithm: strings.TrimSpace(algorithm), Value: jsondoc.Text(value)}
}
