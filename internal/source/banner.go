package source

import (
	"bytes"

	"github.com/dossier/dossier/internal/lazy"
)

// MaxBanner is how many bytes of other text may stand above a document.
const MaxBanner = 64 << 10

// Syntax is the notation in which a document is written.
type Syntax int

// The notations that can be told from a banner by their first characters.
const (
	Plain Syntax = iota
	JSON
	XML
)

// Document finds the first line of data that opens a JSON or XML document. The lines above it are a banner.
func Document(data []byte) (syntax Syntax, offset int) { return find(data, Plain) }

// find looks for a document of the wanted syntax, or of either if that is Plain.
func find(data []byte, want Syntax) (syntax Syntax, offset int) {
	blank := len(data) - len(bytes.TrimLeft(data, " \t\r\n"))
	for line := range Lines(data[blank:]) {
		if line.Offset > MaxBanner {
			break
		}
		text := bytes.TrimLeft(line.Text, " \t")
		offset = blank + line.Offset + len(line.Text) - len(text)
		switch {
		case want != XML && OpensJSON(text):
			return JSON, offset
		case want != JSON && opensXML(text):
			return XML, offset
		}
	}
	return Plain, blank
}

// OpensJSON tells the first line of an object or a list from "[INFO] …", "[1/3] …" and "{worker} …".
func OpensJSON(line []byte) bool {
	if len(line) == 0 || line[0] != '{' && line[0] != '[' {
		return false
	}
	rest := bytes.TrimLeft(line[1:], " \t")
	if len(rest) == 0 || rest[0] == '"' {
		return true
	}
	if line[0] == '{' {
		return rest[0] == '}'
	}
	if rest[0] == '{' || rest[0] == '[' {
		return true
	}
	first := rest
	if end := bytes.IndexAny(rest, ",]"); end >= 0 {
		if rest[end] == ']' && len(bytes.TrimSpace(rest[end+1:])) > 0 {
			return false
		}
		first = bytes.TrimSpace(rest[:end])
	}
	switch string(first) {
	case "", "true", "false", "null":
		return true
	}
	return isNumber(first)
}

func isNumber(word []byte) bool {
	const digits = "0123456789"
	word = bytes.TrimPrefix(word, []byte("-"))
	rest := bytes.TrimLeft(word, digits)
	if len(rest) == len(word) {
		return false
	}
	rest = bytes.TrimLeft(bytes.TrimPrefix(rest, []byte(".")), digits)
	return len(rest) == 0 || rest[0]|0x20 == 'e' && len(bytes.TrimLeft(rest[1:], "+-"+digits)) == 0
}

func opensXML(line []byte) bool {
	if len(line) < 2 || line[0] != '<' {
		return false
	}
	c := line[1]
	return c == '?' || c == '!' || c == '_' || c >= 0x80 || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// Start returns the offset of the document of the wanted syntax, past any banner. If there is none it
// returns that of the first character, for the parser to refuse. A banner that may hold a result is refused.
func (s *Source) Start(want Syntax) (int, error) {
	_, offset := find(s.Data, want)
	return offset, s.CheckBanner(offset)
}

// CheckBanner refuses the text before offset if skipping it could hide a result or part of a document.
func (s *Source) CheckBanner(offset int) error {
	for line := range Lines(s.Data[:offset]) {
		text := bytes.TrimSpace(StripANSI(line.Text))
		if isFragment(text) {
			return Corrupt(line.Number, FixMalformed, "the text above the document looks like part of another: %s", Quote(text))
		}
		if ReportsFailure(text) || crash().Match(text) {
			return Corrupt(line.Number, "fix that failure and run again, with the tool's console output in a file of its own",
				"the text above the document reports a failure: %s", Quote(text))
		}
	}
	return nil
}

// crash matches how Python, Java, Node, .NET, Ruby, PHP and Rust report an error that nothing caught,
// and how a shell reports a signal.
var crash = lazy.Regexp(`^(?:Traceback \(most recent call last\):|(?:\+ )?Exception Group Traceback|Fatal Python error:|Exception in thread ` +
	`|Unhandled [Ee]xception[.:]|Uncaught \w|Node\.js v\d+\.\d+\.\d+$|(?:PHP )?Fatal error:|thread '.*' (?:\(\d+\) )?panicked at ` +
	`|\S+\.rb:\d+:in .*\([\w:]+\)$|terminate called |Segmentation fault|.*\(core dumped\))`)

var fragments = [][]byte{[]byte(`{"`), []byte(`":"`), []byte(`</`), []byte(`<?xml`), []byte(`<test`), []byte(`<failure`), []byte(`<error`)}

// isFragment reports whether a trimmed line that opens no document looks like a piece of JSON or XML.
func isFragment(text []byte) bool {
	if len(text) == 0 {
		return false
	}
	if text[0] == '}' || text[0] == ']' || text[0] == '"' && bytes.Contains(text, []byte(`":`)) {
		return true
	}
	// "{worker} started" is a banner; "{'status': 'failed'}" and the last bytes of a row are not.
	inBraces, _, closed := bytes.Cut(text, []byte("}"))
	if text[0] == '{' && (!closed || bytes.ContainsAny(inBraces, ":=")) || bytes.HasSuffix(text, []byte("/>")) ||
		closed && bytes.IndexByte(inBraces, '{') < 0 {
		return true
	}
	for _, fragment := range fragments {
		if bytes.Contains(text, fragment) {
			return true
		}
	}
	return false
}

var failureWords = []string{"not ok", "Bail out!", "--- FAIL", "FAIL", "FAILED", "panic:", "fatal error:", "test result: FAILED."}

// ReportsFailure reports whether a trimmed line is how a test runner announces a failure.
func ReportsFailure(text []byte) bool {
	for _, word := range failureWords {
		if n := len(word); len(text) >= n && string(text[:n]) == word && (len(text) == n || text[n] <= ' ' || text[n] == ':') {
			return true
		}
	}
	return bytes.HasPrefix(text, []byte("test ")) && bytes.HasSuffix(text, []byte("... FAILED"))
}
