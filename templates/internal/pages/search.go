package pages

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/templates/internal/markup"
	"github.com/dossier/dossier/templates/internal/table"
)

// searchBox asks for a search over one index, or over one group of it.
type searchBox struct{ kind, group string }

// searchIndex is a list that script.js can search. That file describes the format.
type searchIndex struct {
	kind    string
	noun    string
	columns string
	states  map[string]int
	choices []string // the commonest states, to filter by; the script adds the rest
	parts   int
	emit    Emit
	err     error

	text  []byte    // of the part, as the inside of a JavaScript string
	above [5][]byte // the fields of the last row
	field []byte
}

const (
	indexPartBytes = 600 << 10
	sharedBase     = '#' // stands for no shared characters
	maxShared      = '~' - sharedBase
	maxChoices     = 30
)

// entry is a row of an index. It is found by its alias too, which is not shown.
type entry struct {
	state, name, group, href string
	line                     int
	alias                    string
}

func (x *searchIndex) add(e entry) {
	if len(x.text) > 0 {
		x.text = append(x.text, `\n`...)
	}
	state := label(e.state)
	x.states[state]++
	const address, alias = 3, 4
	for i, text := range [...]string{state, indexText(e.name), label(e.group), address: table.Folder(pagesFolder).Reach(e.href), alias: indexText(e.alias)} {
		if i == alias && text == "" && len(x.above[alias]) == 0 {
			break
		}
		if x.field = append(x.field[:0], text...); i == address {
			x.field = table.AppendAnchor(x.field, e.line)
		}
		field, above := x.field, x.above[i]
		shared := sharedASCII(field[:min(len(field), maxShared)], above)
		if i > 0 {
			x.text = append(x.text, `\t`...)
		}
		x.text = markup.AppendScript(markup.AppendScript(x.text, []byte{byte(sharedBase + shared)}), field[shared:])
		x.above[i], x.field = field, above
	}
	if len(x.text) >= indexPartBytes {
		x.flush()
	}
}

// sharedASCII counts the characters with which a and b begin alike. A script counts in UTF-16, so it stops at any but ASCII.
func sharedASCII(a, b []byte) int {
	const highBits = 0x8080808080808080
	n, most := 0, min(len(a), len(b))
	for ; n+8 <= most; n += 8 {
		if word := binary.LittleEndian.Uint64(a[n:]); word != binary.LittleEndian.Uint64(b[n:]) || word&highBits != 0 {
			break
		}
	}
	for n < most && a[n] == b[n] && a[n] < utf8.RuneSelf {
		n++
	}
	return n
}

func indexText(s string) string { return markup.Line(plain.Cut(s, 1000)) }

func (x *searchIndex) flush() {
	if len(x.text) > 0 && x.err == nil {
		x.parts++
		x.err = x.emit(fmt.Sprintf("%ssearch-%s-%d.js", pagesFolder, x.kind, x.parts), x.writePart)
	}
	x.text, x.above = x.text[:0], [5][]byte{}
}

func (x *searchIndex) writePart(w io.Writer) error {
	_, opening := fmt.Fprintf(w, `dossierIndex(%q, %d, "`, x.kind, x.parts)
	_, text := w.Write(x.text)
	_, closing := io.WriteString(w, "\");\n")
	return cmp.Or(opening, text, closing)
}

var searchChapter = chapter{name: "search", tab: "Search", title: "Search this record",
	sections: []section{{id: "all", picture: searchEverything}}}

func (s *site) writeSearch() error {
	for _, index := range []struct {
		kind, noun, columns string
		fill                func(*searchIndex)
	}{
		{"cases", "tests", "Result,Test,Gate", s.indexCases},
		{"packages", "packages", "Licence,Package,SBOM", s.indexPackages},
		{"vulnerabilities", "findings", "Severity,Finding,Scan", s.indexScans},
		{"files", "files", "Role,File,Gate", s.indexFiles},
	} {
		x := &searchIndex{kind: index.kind, noun: index.noun, columns: index.columns, states: map[string]int{}, emit: s.emit}
		index.fill(x)
		if x.flush(); x.err != nil {
			return x.err
		}
		if x.parts > 0 {
			if n := x.states[standings[waived].word]; n > 0 { // the filter for failures has these too
				x.states[standings[failed].word] += n
			}
			x.choices = commonestFirst(x.states)
			x.choices = x.choices[:min(len(x.choices), maxChoices)]
			s.indexList = append(s.indexList, x)
		}
	}
	return nil
}

func (s *site) indexCases(x *searchIndex) {
	for _, gate := range s.Gates {
		for _, c := range s.caseOrders[gate].worstFirst {
			name := c.Name
			if c.Leg != "" {
				name += " (" + c.Leg + ")"
			}
			href, line := s.spotHref(c.File, caseSpot(c))
			x.add(entry{state: standings[standingOf(c)].word, name: name, group: gate.ID, href: href, line: line})
		}
	}
}

func (a artifact) packages() []fact.Package {
	if sbom, ok := a.facts().(*fact.SBOM); ok {
		return sbom.Packages
	}
	return nil
}

func (v *view) eachPackage(visit func(a artifact, p *fact.Package)) {
	for _, a := range v.artifacts {
		packages := a.packages()
		for i := range packages {
			visit(a, &packages[i])
		}
	}
}

func (s *site) indexPackages(x *searchIndex) {
	s.eachPackage(func(a artifact, p *fact.Package) {
		href, line := s.spotHref(a.file.Path, packageSpot(p))
		x.add(entry{licence(p), p.Name + prefixed(" ", p.Version), shortPath(a.file.Path), href, line, p.PURL})
	})
}

func (s *site) indexScans(x *searchIndex) {
	for _, a := range s.artifacts {
		scan := fact.ScanOf(a.file.Facts)
		if scan == nil {
			continue
		}
		setAside := suppressedIn(a.file)
		for i := range scan.Findings {
			f := &scan.Findings[i]
			e := entry{state: f.Severity, name: f.ID + prefixed(" in ", f.Package) + prefixed(" ", f.Version), group: shortPath(a.file.Path), alias: strings.Join(f.Aliases, " ") + prefixed(" ", f.PURL)}
			if e.href, e.line = s.spotHref(a.file.Path, scanSpot(f)); setAside[i] {
				e.state = "set aside by VEX"
			}
			x.add(e)
		}
	}
}

func (s *site) indexFiles(x *searchIndex) {
	for _, file := range s.Files {
		x.add(entry{state: s.roleText(file.Path), name: shortPath(file.Path), group: s.roles[file.Path].gate, href: s.fileHref(&file)})
	}
}

// index returns the index that a section's search box uses, if the page can have one.
func (s *sheet) index(sec section) *searchIndex {
	if s.site == nil || sec.search == nil || sec.length() == 0 {
		return nil
	}
	for _, x := range s.site.indexList {
		if x.kind == sec.search.kind {
			return x
		}
	}
	return nil
}
