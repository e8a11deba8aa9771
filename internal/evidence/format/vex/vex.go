// Package vex reads OpenVEX, CycloneDX VEX and CSAF. One invalid statement makes a whole file corrupt,
// since it may have been meant to override another.
package vex

import (
	"strings"

	"github.com/dossier/dossier/internal/evidence/format/cyclonedx"
	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/evidence/statement"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/source"
)

// Sniff takes OpenVEX, and CycloneDX that analyses vulnerabilities and lists no components.
func Sniff(h *sniff.Head) bool {
	return strings.Contains(h.Value("@context"), "openvex.dev") ||
		cyclonedx.Sniff(h) && h.Has("vulnerabilities.[].analysis") && !h.Has("components.[]") && len(h.Text) < sniffedWhole
}

// A longer head may be only the beginning of a file whose components come later.
const sniffedWhole = 256 << 10

// Read returns a [fact.VEX] from a bare document or an attestation of one.
func Read(src *source.Source) (fact.Facts, error) {
	return statement.Read(src, Parse, statement.OpenVEX, statement.CycloneDX, statement.CSAF)
}

// Parse returns a [fact.VEX] from a bare document.
func Parse(src *source.Source) (fact.Facts, error) {
	if head := sniff.New(src.Data, ""); SniffCSAF(head) {
		return ReadCSAF(src)
	} else if !cyclonedx.Sniff(head) {
		return parseOpenVEX(src)
	}
	document, err := cyclonedx.ParseVEX(src)
	if err != nil {
		return nil, err
	}
	statements := document.Statements
	if len(statements) == 0 {
		return nil, source.Corrupt(0, "give each vulnerability an analysis with a state, or read the file as cyclonedx", "it analyses no vulnerability")
	}
	for _, s := range statements {
		if s.Status == "" || s.Vulnerability == "" {
			return nil, source.Corrupt(s.Line, "give it an id and a state such as not_affected, resolved, exploitable or in_triage",
				"a vulnerability lacks an id or a valid state")
		}
	}
	return document, nil
}
