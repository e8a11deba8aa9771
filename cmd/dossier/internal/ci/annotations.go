// Package ci restates a verdict in the forms that CI systems show.
package ci

import (
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/report"
)

const (
	maxAnnotations = 10 // of each level: the runner drops a step's further ones
	maxMessage     = 2000
)

var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotations writes a GitHub workflow command for each finding. dir is the input folder as the
// repository names it, with slashes, so that a finding in campaign.yaml shows on that file.
func Annotations(w io.Writer, r *report.Record, dir string) error {
	var b strings.Builder
	written, more := map[string]int{}, 0
	for _, f := range r.Findings {
		level := "error"
		if f.Severity == report.Warning {
			level = "warning"
		}
		if written[level]++; written[level] > maxAnnotations {
			more++
			continue
		}
		fmt.Fprintf(&b, "::%s title=%s", level, escapeProperty.Replace(plain.Line(title(f))))
		if name, ok := strings.CutPrefix(f.File, "data/"); ok {
			fmt.Fprintf(&b, ",file=%s", escapeProperty.Replace(plain.Line(path.Join(dir, name))))
			if f.Line > 0 {
				fmt.Fprintf(&b, ",line=%d", f.Line)
			}
		}
		fmt.Fprintf(&b, "::%s\n", escapeMessage.Replace(plain.Text(plain.Cut(f.Message, maxMessage)+"\nfix: "+f.Fix)))
	}
	if more > 0 {
		fmt.Fprintf(&b, "::notice::%d more findings are in the record\n", more)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func title(f report.Finding) string {
	if f.Gate == "" {
		return string(f.Code)
	}
	return fmt.Sprintf("%s (%s)", f.Code, path.Join(f.Gate, f.Leg))
}
