package coverage

import (
	"strings"

	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/xmldoc"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/source"
)

func readXML(src *source.Source) (fact.Facts, error) {
	s := xmldoc.NewScanner(src)
	if !s.Next() {
		return nil, s.Err()
	}
	switch root := s.Element(); root.Name {
	case "report":
		return readJaCoCo(s)
	case "CoverageSession":
		return readOpenCover(s)
	case "coverage":
		if !isCobertura(root) && SniffClover(sniff.New(src.Data, "")) {
			return readClover(s)
		}
		return readCobertura(s, root)
	}
	return nil, source.Corrupt(s.Line(), fixForm, "it is not a coverage report")
}

// readJaCoCo takes the report's own line counter, and that of each source file.
func readJaCoCo(s *xmldoc.Scanner) (fact.Facts, error) {
	var files []fact.FileCoverage
	var whole *fact.FileCoverage
	var folder, file string
	for s.Next() {
		switch name := string(s.Name()); {
		case s.Kind == xmldoc.End && name == "sourcefile":
			file = ""
		case s.Kind != xmldoc.Start:
		case name == "package":
			folder = s.Attr("name")
		case name == "sourcefile":
			file = strings.TrimPrefix(folder+"/"+s.Attr("name"), "/")
		case name == "counter" && s.Attr("type") == "LINE":
			missed, missedOK := count(s.Attr("missed"))
			covered, coveredOK := count(s.Attr("covered"))
			if !missedOK || !coveredOK {
				return nil, source.Corrupt(s.Line(), source.FixMalformed, "a counter's missed or covered is not a count")
			}
			counter := fact.FileCoverage{Name: file, Covered: int64(covered), Total: int64(covered) + int64(missed)}
			if file != "" {
				files = append(files, counter)
			} else if s.Depth() == 2 {
				whole = &counter
			}
		}
	}
	if s.Err() != nil {
		return nil, s.Err()
	}
	if whole == nil && len(files) == 0 {
		return nil, source.Corrupt(0, "compile with debug information, and check that JaCoCo was given the classes", "it counts no lines")
	}
	c := sum("lines", files)
	if whole != nil {
		if len(files) > 0 && whole.Total > c.Total {
			c.Stated = whole
		}
		c.Covered, c.Total = whole.Covered, whole.Total
	}
	return c, nil
}
