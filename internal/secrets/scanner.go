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
	"slices"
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

// Compile turns one of a campaign's expressions, which its reader has checked, into one for [Options].
func Compile(expression string) *regexp.Regexp {
	return regexp.MustCompile("(?m)" + expression) // the scan gives it many lines at once
}

// Literal is a known secret. Its name is the rule that a [Find] reports.
type Literal struct {
	Name, Value string
	// BesideName is for a value so short that other text could hold it: it is masked only after its name.
	BesideName bool
}

// Find is a secret that was masked.
type Find struct {
	Line int // of the member, if there is one
	Rule string
	// Member is the file that holds it, within an archive.
	Member string
	// Given says that it is a [Literal], whatever else it looks like.
	Given bool
}

// Result is what a scan of one file met.
type Result struct {
	// Finds has one entry for each line and rule. Past 1,000, only a new rule adds one.
	Finds []Find
	// Unscanned says what the scan could not see, such as "program" or "zip archive that is encrypted".
	Unscanned string
	// LeftOut says that the file cannot be masked in place, so nothing of it was written.
	LeftOut bool
	// Rewritten says that it held the digest of a masked file, or a signature of what was masked.
	Rewritten bool
}

// Changed reports whether the copy differs from the file.
func (r Result) Changed() bool { return len(r.Finds) > 0 || r.Rewritten || r.LeftOut }

// noteUnscanned keeps the first kind, but lets no picture hide what matters more.
func (r *Result) noteUnscanned(kind string) {
	if r.Unscanned == "" || kind != "" && IsMedia(r.Unscanned) && !IsMedia(kind) {
		r.Unscanned = kind
	}
}

func (r *Result) note(find Find) {
	for _, earlier := range slices.Backward(r.Finds) {
		if (earlier.Line != find.Line || earlier.Member != find.Member) && len(r.Finds) < maxFinds {
			break
		}
		if earlier.Rule == find.Rule {
			return
		}
	}
	r.Finds = append(r.Finds, find)
}

const maxFinds = 1000

// Scanner is a set of rules. It is safe for concurrent use, and its zero value has the built-in rules.
type Scanner struct {
	options     Options
	literals    *index   // those that are not left in options
	values      []string // of the literals that are masked anywhere
	sparedLines []int
	depth       int // of the base64 around the text

	onCommand func(secret []byte, rule string) // set for a command line, where a secret is known by its place
	onlooker  Onlooker
	digests   *digests // set by FollowDigests
}

// NewScanner returns a scanner with those options.
func NewScanner(options Options) *Scanner {
	s := &Scanner{options: options}
	var literals []Literal
	for _, literal := range options.Literals {
		for _, line := range tellingLines(literal.Value) {
			literals = append(literals, Literal{literal.Name, line, literal.BesideName})
			if !literal.BesideName {
				s.values = append(s.values, line)
			}
		}
	}
	s.literals, s.options.Literals = indexLiterals(literals)
	return s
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
