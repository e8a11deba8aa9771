// Package secrets finds credentials in evidence and masks them as it is copied.
//
// A secret is replaced by the word REDACTED, which needs no quoting in JSON, XML, YAML, CSV, URLs or
// file names, so a masked file still parses. It keeps its line numbers and its encoding, and a file
// with no secret is copied byte for byte.
//
// Text is scanned a window at a time. Escapes are first undone in a view of the window, one pass
// over the view finds the keywords of all rules, and only there does a rule look closer.
package secrets

import (
	"bytes"
	"regexp"
	"strings"
)

// Options adds to the built-in rules.
type Options struct {
	// Allow matches text that is no secret: the secret itself, or a part of its line that holds it.
	Allow []*regexp.Regexp
	// Patterns match further secrets. The group named "secret", if there is one, is the part to mask.
	Patterns []*regexp.Regexp
	// Literals are values to mask wherever they stand.
	Literals []Literal
	// NoBuiltIn leaves only Patterns and Literals.
	NoBuiltIn bool
}

// Literal is a known secret. Its name is the rule that a [Find] reports.
type Literal struct{ Name, Value string }

// Find is a secret that was masked.
type Find struct {
	Line int
	Rule string
}

// Result is what a scan of one file met.
type Result struct {
	// Finds has one entry for each line and rule. Past 1,000, only a new rule adds one.
	Finds []Find
	// Unscanned says what the file is, such as "zip archive", if the scan could not see all of it.
	Unscanned string
}

const maxFinds = 1000

// Scanner is a set of rules. It is safe for concurrent use, and its zero value has the built-in rules.
type Scanner struct {
	options     Options
	sparedLines []int
}

// NewScanner returns a scanner with those options.
func NewScanner(options Options) *Scanner {
	var literals []Literal
	for _, literal := range options.Literals {
		for _, line := range tellingLines(literal.Value) {
			literals = append(literals, Literal{literal.Name, line})
		}
	}
	options.Literals = literals
	return &Scanner{options: options}
}

// tellingLines splits a value that programs may print a line at a time, and leaves out lines
// like "{" that would match everywhere.
func tellingLines(value string) []string {
	const enough = 8
	var lines []string
	longest := ""
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		if len(line) >= enough {
			lines = append(lines, line)
		}
		if len(line) > len(longest) {
			longest = line
		}
	}
	if lines == nil && longest != "" {
		return []string{longest}
	}
	return lines
}

// Mask returns text with its secrets masked. Use [Scanner.Copy] for a file in any encoding.
func (s *Scanner) Mask(text string) string {
	var masked bytes.Buffer
	w := s.NewWriter(&masked)
	// Neither a bytes.Buffer nor a strings.Reader fails.
	_, _ = w.ReadFrom(strings.NewReader(text))
	_ = w.Close()
	return masked.String()
}

// Sparing returns a scanner that does not apply Patterns on those lines. It is for the file that
// states the patterns, which may well match themselves.
func (s *Scanner) Sparing(lines []int) *Scanner {
	spared := *s
	spared.sparedLines = lines
	return &spared
}
