package templates

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/report"
)

// Badge writes an SVG badge with the record's result. Beside the result it says whatever narrows
// it: made-up evidence, excluded gates, waivers and the day on which the claim runs out.
func Badge(w io.Writer, r *report.Record) error {
	message := badgeMessage(r)
	// XML forbids these two characters, which a line of text may hold.
	name := strings.NewReplacer("\ufffe", "", "\uffff", "").Replace(shortLine(r.Name))
	return badge("qualification", message, name+": "+message+". Evidence root "+r.EvidenceRoot, badgeColour(r)).Render(context.Background(), w)
}

func badgeMessage(r *report.Record) string {
	parts := []string{spaced(string(r.Result))}
	if r.Illustrative {
		parts[0] = "illustrative: " + parts[0]
	}
	var excluded, waived int
	for _, gate := range r.Gates {
		waived += len(gate.Waivers)
		if gate.Excluded {
			excluded++
		}
	}
	if excluded > 0 {
		parts = append(parts, fmt.Sprintf("%d excluded", excluded))
	}
	if waived > 0 {
		parts = append(parts, fmt.Sprintf("%d waived", waived))
	}
	if r.Claim.ValidUntil != nil && r.Result == report.Passed {
		parts = append(parts, "until "+words.Day(*r.Claim.ValidUntil))
	}
	return strings.Join(parts, ", ")
}

func badgeColour(r *report.Record) string {
	switch {
	case r.Result == report.Failed:
		return "#b3262b"
	case r.Result == report.Blocked:
		return "#8a5a00"
	case r.Result == report.Passed && !r.Illustrative:
		return "#1d7543"
	}
	return "#636b76"
}

// textWidth estimates pixels; textLength makes the text fit the estimate in any font.
func textWidth(s string) int {
	width := 0
	for _, r := range s {
		if strings.ContainsRune("fijlrt ,:-", r) {
			width += 4
		} else {
			width += 7
		}
	}
	return width
}
