// Package spdx reads SPDX 2 as JSON, YAML or tag-value, and SPDX 3 as JSON-LD.
//
// Every form is read into the model of spdx/tools-golang, from which one mapping gives the facts.
package spdx

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/statement"
	"github.com/dossier/dossier/internal/evidence/yamldoc"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// GitHub's dependency graph and `docker buildx imagetools inspect` put the document under one key.
var wrappers = []string{"sbom", "SPDX"}

// Sniff takes a file that states an SPDX version.
func Sniff(h *sniff.Head) bool {
	if h.Syntax == source.JSON && (h.Has("spdxVersion") || h.Has("sbom.spdxVersion") || h.Has("SPDX.spdxVersion") ||
		strings.Contains(h.Value("@context")+h.Value("@context.[]"), "spdx.org/rdf/3")) {
		return true
	}
	return isTagValue(h) || isYAML(h)
}

func isTagValue(h *sniff.Head) bool { return h.HasLine("SPDXVersion:") }

// YAML writers may sort their keys, which puts spdxVersion last and SPDXID first.
func isYAML(h *sniff.Head) bool {
	return h.HasLine("spdxVersion:") || h.HasLine("SPDXID:") && (h.HasLine("creationInfo:") || h.HasLine("annotations:"))
}

// Read returns a [fact.SBOM] from a bare document or an attestation of one.
func Read(src *source.Source) (fact.Facts, error) { return statement.Read(src, Parse, statement.SPDX) }

// Parse returns a [fact.SBOM] from a bare document.
func Parse(src *source.Source) (fact.Facts, error) {
	head := &sniff.Head{Text: src.Data}
	switch syntax, _ := source.Document(src.Data); {
	case isTagValue(head):
		return parseTagValue(src)
	case isYAML(head):
		return parseYAML(src)
	case syntax != source.JSON:
		return nil, source.Corrupt(0, "have the tool write SPDX as JSON, YAML or tag-value", "it is not an SPDX document in a form that dossier reads")
	}
	span, err := jsondoc.One(src)
	if err != nil {
		return nil, err
	}
	for key, offset := range jsondoc.Members(src.Data, span.Start) {
		if key == "@graph" {
			return parseGraph(src, span)
		}
		if key == "spdxVersion" {
			break
		}
		if slices.Contains(wrappers, key) {
			if err := span.Check(src); err != nil {
				return nil, err
			}
			span, _ = jsondoc.Measure(src, offset, span.End) // its depth was checked with the whole
			break
		}
	}
	d, err := decodeJSON(src, span)
	if err != nil {
		return nil, err
	}
	return d.sbom()
}

// parseYAML goes by way of JSON, as the library's own reader does. That one needs a second YAML library, and reads the version 1.10 as 1.1.
func parseYAML(src *source.Source) (fact.Facts, error) {
	parsed, err := yamldoc.Parse(src)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(parsed.Value, json.Deterministic(true))
	if err != nil {
		return nil, source.Corrupt(0, source.FixMalformed, "it holds text that is not valid UTF-8")
	}
	d, err := decodeJSON(&source.Source{Data: text}, jsondoc.Span{End: len(text)})
	if corrupt, ok := errors.AsType[*fact.Corrupt](err); ok {
		return nil, source.Corrupt(0, corrupt.Fix, "%s", corrupt.Reason)
	}
	for i := range d.packages {
		d.packages[i].Line, d.packages[i].Offset = parsed.Line([]any{"packages", i}), 0
	}
	return d.sbom()
}
