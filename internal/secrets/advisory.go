package secrets

import (
	"bytes"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/lazy"
)

// An advisory often shows the login that a flaw would leak. That text is public, and is the scanner's,
// not the gate's. A provider's token or a private key is found there all the same.

const (
	exampleRules = "authorization-header bearer-token api-key-header url-password url-token curl-login secret-variable image-secret" +
		" password-argument password-element secret-setting password-file sql-password cookie jwt"
	maxAdvisory = 64 << 10
)

func noteAdvisory(w *window, at, _ int) {
	if !w.writer.advisories && (w.writer.syntax == jsonSyntax || w.writer.syntax == xmlSyntax) {
		w.writer.advisories = advisoryID().Match(w.text[max(0, at-64):at])
	}
}

var (
	// advisoryID is what stands before an advisory's ID in a scanner's report.
	advisoryID = lazy.Regexp(`(?i)(?:"(?:vulnerability_?id|id|ruleid|cve|osv)":\s*"|github\.com/advisories/|<(?:id|name)>)$`)
	// advisoryText is what stands before its prose.
	advisoryText = lazy.Regexp(`(?:"(?i:description|details?|title|summary|overview|recommendation|advisory|markdown)"|` +
		`"(?:fullDescription|shortDescription|help)":\s*\{\s*"text"):\s*$|<(?:description|detail|recommendation)$`)
)

// remember keeps the text before the next window, in which an advisory may have begun.
func (w *Writer) remember(text []byte) {
	if w.advisories {
		kept := w.recent[min(len(w.recent), max(0, len(w.recent)+len(text)-maxAdvisory)):]
		w.recent = append(w.recent[:copy(w.recent, kept)], text[max(0, len(text)-maxAdvisory):]...)
	}
}

func (w *window) withoutExamples() []edit {
	if !w.writer.advisories {
		return w.edits
	}
	return slices.DeleteFunc(w.edits, func(e edit) bool {
		return !e.given && slices.Contains(strings.Fields(exampleRules), e.rule) && w.inAdvisory(e.start)
	})
}

func (w *window) inAdvisory(rawAt int) bool {
	before := w.raw[max(0, rawAt-maxAdvisory):rawAt]
	if len(before) < maxAdvisory {
		before = slices.Concat(w.writer.recent, before)
	}
	open := bytes.LastIndexByte(before, '>')
	if w.writer.syntax == jsonSyntax {
		for open = bytes.LastIndexByte(before, '"'); open > 0 && (open-len(bytes.TrimRight(before[:open], `\`)))%2 == 1; {
			open = bytes.LastIndexByte(before[:open], '"')
		}
	}
	return open > 0 && advisoryText().Match(before[max(0, open-128):open])
}
