package verify

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/bag"
)

// renderAgain requires that the files outside data/ and reviews/ are exactly those that a build writes.
func (v *verifier) renderAgain() error {
	switch {
	case len(v.Withheld) > 0:
		v.notShown("That the pages and record.json follow from the evidence: they were not rendered again, because files are withheld.")
		return nil
	case !v.sameGenerator():
		v.notShown("That the pages and record.json follow from the evidence: they were not rendered again, because %q wrote them and this is %q.", v.Generator, Generator())
		return nil
	}
	unmatched := map[string]string{}
	for _, file := range v.tags {
		if file.Path != bag.ManifestName && !strings.HasPrefix(file.Path, ReviewDir) {
			unmatched[file.Path] = file.Digest
		}
	}
	var derived TagList
	err := Derive(v.judged, v.hashed.fs, func(path string, write func(io.Writer) error) error { return derived.Add(path, io.Discard, write) })
	if err != nil {
		return err
	}
	slices.SortFunc(derived.Entries, func(a, b bag.Entry) int {
		return cmp.Or(verdictFirst(a)-verdictFirst(b), strings.Compare(a.Path, b.Path))
	})
	for _, file := range derived.Entries {
		digest, listed := unmatched[file.Path]
		delete(unmatched, file.Path)
		switch {
		case digest == file.Digest:
		case !listed:
			v.refuse(classDerived, file.Path, fixDistrust, "the evidence gives this file, and the record leaves it out")
		case file.Path != RecordJSONName:
			v.refuse(classDerived, file.Path, fixDistrust, "it is not what the evidence gives when rendered again")
		case v.JudgedResult != v.RecordedResult:
			v.refuse(classVerdict, file.Path, fixDistrust, "it says %s, and the evidence gives %s", v.RecordedResult, v.JudgedResult)
		default:
			v.refuse(classVerdict, file.Path, fixDistrust, "it is not what the evidence gives when judged again")
		}
	}
	for _, file := range v.tags {
		if unmatched[file.Path] != "" {
			v.refuse(classDerived, file.Path, fixDistrust, "it is listed, and nothing in the evidence gives it")
		}
	}
	v.Rendered = true
	v.shown("Rendered again, record.json and the %d other derived files are the same, byte for byte.", len(derived.Entries)-1)
	return nil
}

// verdictFirst ranks record.json above the pages, since a false verdict is what a reader must hear first.
func verdictFirst(file bag.Entry) int {
	if file.Path == RecordJSONName {
		return 0
	}
	return 1
}
