package spdx

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/spdx/tools-golang/spdx"
	parser "github.com/spdx/tools-golang/spdx/v2/v2_3/tagvalue/reader"
	"github.com/spdx/tools-golang/tagvalue/reader"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/source"
)

// section is the tags of a document's head, or of one package or file, which the library parses by itself.
// It gets only the tags that dossier uses: given all, it refuses the example of the 2.2 specification.
type section struct {
	tags []reader.TagValuePair
	id   string
	line int
}

func (s *section) add(tag, value string) {
	s.tags = append(s.tags, reader.TagValuePair{Tag: tag, Value: value})
}

// tagReader sorts tags into sections. A tag belongs to the package or file last named.
type tagReader struct {
	document
	head, creation, relationships, licenses section
	pkg, file                               section
	id                                      *string // where the next SPDXID goes
	err                                     error
}

var tagName = lazy.Regexp(`^[A-Za-z][A-Za-z0-9]*$`)

// parseTagValue splits the lines itself: the library's ReadTagValues gives no line numbers and refuses a line past 64 KiB.
func parseTagValue(src *source.Source) (fact.Facts, error) {
	r := &tagReader{}
	r.id = &r.head.id
	inText, started := false, false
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
		if !found || !tagName().Match(tag) {
			if !started && !source.ReportsFailure(text) {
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
		if string(tag) == "SPDXVersion" && started {
			return nil, source.Corrupt(line.Number, source.FixOneEach, "a second SPDX document follows the first")
		}
		started = started || string(tag) == "SPDXVersion"
		r.take(string(tag), strings.TrimSpace(value), line.Number)
	}
	if inText {
		return nil, src.CutShort("inside a <text>")
	}
	if r.finish(); r.err != nil {
		return nil, r.err
	}
	if where := r.unfinished(); where != "" {
		return nil, src.CutShort(where)
	}
	return r.sbom()
}

// take also puts right what the library would refuse the document for.
func (r *tagReader) take(tag, value string, line int) {
	switch words := strings.Fields(value); tag {
	case "SPDXID":
		*r.id, r.id = value, new(string)
	case "SPDXVersion", "DocumentName", "DocumentNamespace":
		r.head.add(tag, value)
	case "Creator":
		r.creation.add(tag, typed(value, "Tool"))
	case "Created", "CreatorComment":
		r.creation.add(tag, value)
	case "Relationship":
		if len(words) == 3 {
			r.relationships.add(tag, wellFormed(words[0])+" "+words[1]+" "+cmp.Or(special(words[2]), wellFormed(words[2])))
		}
	case "LicenseID", "LicenseName":
		if tag == "LicenseID" || r.licenses.tags != nil {
			r.licenses.add(tag, value)
		}
	case "FileName":
		r.endFile()
		r.file, r.id = section{line: line}, &r.file.id
		r.file.add(tag, value)
	case "FileComment":
		r.file.add(tag, value)
	case "FileChecksum":
		r.file.addChecksum(tag, value)
	case "PackageName":
		r.endPackage()
		r.pkg, r.id = section{line: line}, &r.pkg.id
		r.pkg.add(tag, value)
	case "PackageVersion", "PackageFileName", "PackageLicenseConcluded", "PackageLicenseDeclared", "PackageLicenseInfoFromFiles", "PrimaryPackagePurpose", "PackageAttributionText":
		r.pkg.add(tag, value)
	case "PackageSupplier", "PackageOriginator":
		r.pkg.add(tag, typed(value, "Person"))
	case "PackageChecksum":
		r.pkg.addChecksum(tag, value)
	case "ExternalRef":
		if len(words) == 3 {
			r.pkg.add(tag, strings.Join(words, " "))
		}
	}
}

// typed makes an organisation of a name whose kind is not stated.
func typed(value, also string) string {
	if kind, _, ok := strings.Cut(value, ":"); ok && slices.Contains([]string{"Person", "Organization", also}, strings.TrimSpace(kind)) {
		return value
	}
	return "Organization: " + value
}

const noID = "(none)"

func wellFormed(id string) string {
	return "SPDXRef-" + cmp.Or(strings.ReplaceAll(strings.TrimPrefix(id, "SPDXRef-"), ":", "/"), noID)
}

func special(id string) string {
	if artifact.Asserted(id) == "" {
		return id
	}
	return ""
}

func (s *section) addChecksum(tag, value string) {
	algorithm, sum, _ := strings.Cut(value, ":")
	algorithm = strings.Replace(strings.ToUpper(strings.TrimSpace(algorithm)), "SHA-", "SHA", 1)
	if slices.Contains([]string{"MD5", "SHA1", "SHA224", "SHA256", "SHA384", "SHA512", "SHA3-256", "SHA3-384", "SHA3-512", "BLAKE3"}, algorithm) {
		s.add(tag, algorithm+":"+sum)
	}
}

// parse gives a section to the library, with its ID after its first tag. It returns nil if that refuses it.
func (r *tagReader) parse(s *section) *spdx.Document {
	parsed, err := parser.ParseTagValues(slices.Insert(s.tags, min(1, len(s.tags)), reader.TagValuePair{Tag: "SPDXID", Value: wellFormed(s.id)}))
	if err != nil {
		r.err = cmp.Or[error](r.err, source.Corrupt(s.line, source.FixMalformed, "its tags are not those of an SPDX document"))
		return nil
	}
	return parsed
}

func (r *tagReader) endPackage() {
	if r.pkg.line == 0 {
		return
	}
	if parsed := r.parse(&r.pkg); parsed != nil && len(parsed.Packages) == 1 {
		listed := listPackage(parsed.Packages[0])
		listed.Line = r.pkg.line
		r.packages = append(r.packages, &listed)
	}
}

func (r *tagReader) endFile() {
	if r.file.line == 0 {
		return
	}
	if parsed := r.parse(&r.file); parsed != nil && len(parsed.Files) == 1 {
		r.files = append(r.files, listFile(parsed.Files[0]))
	}
}

func (r *tagReader) finish() {
	r.endPackage()
	r.endFile()
	whole := section{id: cmp.Or(r.head.id, "DOCUMENT"), tags: slices.Concat(r.head.tags, r.creation.tags, r.relationships.tags, r.licenses.tags)}
	if parsed := r.parse(&whole); parsed != nil {
		r.Document = *parsed
	}
}

// unfinished looks for signs of a cut, since the form has no closing mark.
func (r *tagReader) unfinished() string {
	if len(r.packages)+len(r.files) == 0 {
		return "before its first package"
	}
	if last := len(r.packages) - 1; last > 0 && r.packages[last].id == noID && r.packages[0].id != noID {
		return "inside a package"
	}
	// These tools always end with relationships.
	hasRoot := slices.ContainsFunc(r.packages, func(p *listedPackage) bool { return strings.HasPrefix(string(p.id), "DocumentRoot-") })
	byTool := slices.ContainsFunc(r.tools(), func(tool string) bool {
		return strings.HasPrefix(tool, "trivy") || strings.HasPrefix(tool, "syft-") && !strings.HasPrefix(tool, "syft-0.")
	})
	if (hasRoot || byTool) && len(r.Relationships) == 0 {
		return "before its relationships"
	}
	return ""
}
