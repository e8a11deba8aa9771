package placement

import (
	"archive/zip"
	"io/fs"
	"regexp"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/smallfile"
	"github.com/dossier/dossier/internal/textenc"
)

// Kind is a sort of file that dossier writes, told by its content.
type Kind struct {
	name       string
	recognises func(path string) bool
}

// The kinds of output. Each also recognises what earlier versions wrote.
var (
	Export  = Kind{"an export", isExport}
	Page    = Kind{"an exported page", begins(`(?i)<!doctype html>.*\(copy\)</title>`)}
	Summary = Kind{"a summary", begins(`# .*\s+(>.*\s+)*\*\*Result: `)}
	JUnit   = Kind{"a verdict", begins(`<\?xml[^>]*>\s*<testsuites[^>]*>\s*<testsuite [^>]*>\s*<testcase [^>]*name="claim"`)}
	Badge   = Kind{"a badge", begins(`<svg [^>]*aria-label="qualification: `)}
	Review  = Kind{"a review", states("urn:dossier:review:v1")}
	Notice  = Kind{"a notice", states("urn:dossier:withdrawal:v1")}
)

func head(path string) []byte {
	content, _ := smallfile.Read(path, 1<<20) // what cannot be read is not recognised
	return textenc.Decode(content)
}

func begins(pattern string) func(string) bool {
	return func(path string) bool { return regexp.MustCompile("^" + pattern).Match(head(path)) }
}

func states(predicateType string) func(string) bool {
	return func(path string) bool {
		envelope, err := dsse.Open(head(path))
		if err != nil {
			return false
		}
		statement, err := envelope.Statement()
		return err == nil && statement.PredicateType == predicateType
	}
}

// isExport wants the one top folder that dossier names, since a user's own zip of a record may hold more.
func isExport(path string) bool {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return false
	}
	defer archive.Close()
	top, _ := fs.ReadDir(archive, ".")
	manifests, _ := fs.Glob(archive, "record-*/"+bag.TagManifestName)
	return len(top) == 1 && len(manifests) == 1
}
