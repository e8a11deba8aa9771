package unread

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/source"
)

// documentStart returns the length of the banner above JSON or XML.
func documentStart(head []byte, format string) int {
	if format != "json" && format != "jsonl" && format != "xml" {
		return 0
	}
	text := bytes.TrimPrefix(head, []byte("\ufeff"))
	_, offset := source.Document(text)
	return len(head) - len(text) + offset
}

// readDocument streams a document of no known tool, so that it may be of any size, and what it says
// before a fault still counts.
func (f File) readDocument(format string, text io.Reader, banner int) (Content, bool, error) {
	in := &lineReader{Reader: text}
	_, _ = io.CopyN(io.Discard, in, int64(banner)) // in keeps the error
	s := statements{noLog: format == "json" && extension(f.Name) == ".json"}
	whole := false
	switch format {
	case "json", "jsonl":
		if hasDocumentName(f.Name) {
			in.Reader = &finite{Reader: text}
		}
		whole = s.readJSON(in)
	case "xml":
		var isPage bool
		if whole, isPage = s.readXML(in); isPage {
			return Content{}, false, in.err
		}
	case "yaml":
		whole = s.readYAML(in)
	case "ini":
		whole = s.readINI(in)
	}
	s.closeAll()
	switch {
	case !hasDocumentName(f.Name) && (!whole || s.onlyLog):
		return Content{}, false, in.err // a log in which some lines look like a document
	case s.said != nil && !scannerSettings.MatchString(f.Name):
		found := Content{Kind: DocumentFailure, Line: s.said.line, What: s.said.String()}
		if whole && s.records == 1 && (format == "json" || format == "yaml") {
			found.Check = s.said.check(Variable)
		}
		return found, whole && banner == 0, in.err
	}
	return Content{Kind: Document}, whole && banner == 0, in.err
}

// scannerSettings names the files in which `exit-code: 1` is an order. These tools write no report as YAML.
var scannerSettings = regexp.MustCompile(`(?:^|/)\.?(?:trivy|grype|golangci)\.ya?ml$`)

// lineReader counts the lines that were read, and keeps a failure to read apart from a fault in the text.
type lineReader struct {
	io.Reader
	lines int
	err   error
}

func (r *lineReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.lines += bytes.Count(p[:n], []byte{'\n'})
	if ignoreEOF(err) != nil {
		r.err = err
	}
	return n, err
}

// readJSON reads any number of documents. After a fault it goes on at the next line that opens one.
func (s *statements) readJSON(in *lineReader) (whole bool) {
	whole = true
	rest := &pushback{lineReader: in}
	d := jsontext.NewDecoder(rest, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	s.line = func() int {
		return 1 + in.lines - bytes.Count(rest.unread, []byte{'\n'}) - bytes.Count(d.UnreadBuffer(), []byte{'\n'})
	}
	for key := ""; ; {
		kind, length := d.StackIndex(d.StackDepth())
		token, err := d.ReadToken()
		switch {
		case errors.Is(err, io.EOF) || in.err != nil:
			return whole
		case err != nil:
			whole, key = false, ""
			rest.unread = append(bytes.Clone(d.UnreadBuffer()), rest.unread...)
			if !rest.toNextLine() {
				return false
			}
			s.closeAll()
			d.Reset(rest, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
			continue
		}
		switch k := token.Kind(); {
		case k == '}' || k == ']':
			s.close()
		case kind == '{' && length%2 == 0:
			key = token.String()
			continue
		case k == '{' || k == '[':
			s.open(key, k == '[')
		case k == '"':
			s.text(key, token.String())
		case k != 'n':
			s.field(key, token.String())
		}
		key = ""
	}
}

// finite turns the NaN and Infinity that Python writes into 0, so that the fields after them are read.
type finite struct {
	io.Reader
	inText, escaped, inWord bool
}

func (r *finite) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, c := range p[:n] {
		switch {
		case r.inText:
			r.inText, r.escaped = c != '\n' && (c != '"' || r.escaped), c == '\\' && !r.escaped
		case r.inWord && (c == 'N' || c >= 'a' && c <= 'z'):
			p[i] = ' '
		case c == 'N' || c == 'I':
			p[i], r.inWord = '0', true
		default:
			r.inText, r.inWord = c == '"', false
		}
	}
	return n, err
}

// pushback gives again what a decoder had read ahead.
type pushback struct {
	*lineReader
	unread []byte
	buffer [32 << 10]byte
}

func (r *pushback) fill() (err error) {
	for n := 0; len(r.unread) == 0 && err == nil; r.unread = r.buffer[:n] {
		n, err = r.lineReader.Read(r.buffer[:])
	}
	if len(r.unread) > 0 {
		return nil
	}
	return err
}

func (r *pushback) Read(p []byte) (int, error) {
	err := r.fill()
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, err
}

// toNextLine moves past the fault, to a line that begins with a brace.
func (r *pushback) toNextLine() bool {
	for previous, past := byte(0), false; r.fill() == nil; r.unread = r.unread[1:] {
		c := r.unread[0]
		if past && previous == '\n' && c == '{' {
			return true
		}
		previous, past = c, past || c > ' '
	}
	return false
}

// readXML takes the attributes and leaves of an element for its fields.
func (s *statements) readXML(in *lineReader) (whole, isPage bool) {
	banner := in.lines
	d := xml.NewDecoder(&printable{Reader: bufio.NewReader(in)})
	d.Strict, d.CharsetReader = false, func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	s.line = func() int { line, _ := d.InputPos(); return banner + line }
	var text []byte
	for leaf := false; ; {
		token, err := d.Token()
		if err != nil {
			return errors.Is(err, io.EOF), false
		}
		switch t := token.(type) {
		case xml.StartElement:
			if name := strings.ToLower(t.Name.Local); len(s.stack) == 0 && (name == "html" || name == "svg") {
				return false, true
			}
			if len(s.stack) > source.MaxDepth {
				return false, false
			}
			s.element(t)
			leaf, text = true, text[:0]
		case xml.CharData:
			if len(s.stack) == 0 && len(bytes.TrimSpace(t)) > 0 {
				return false, false
			}
			if value := bytes.TrimSpace(t); len(text) < maxValue {
				text = append(text, value[:min(len(value), maxValue)]...)
			}
		case xml.EndElement:
			if s.close(); leaf {
				s.field(t.Name.Local, string(text))
			}
			leaf = false
		case xml.Directive:
			if bytes.HasPrefix(bytes.ToLower(t), []byte("doctype html")) {
				return false, true
			}
		}
	}
}

func (s *statements) element(t xml.StartElement) {
	if t.Name.Local == "failure" && len(t.Attr) > 0 {
		s.field("failed", "true")
	}
	s.open(t.Name.Local, false)
	for _, a := range t.Attr {
		if a.Name.Local == "value" {
			s.field(t.Name.Local, a.Value)
		} else {
			s.field(a.Name.Local, a.Value)
		}
	}
}

// printable hides from encoding/xml the bytes that it would refuse. The words that matter are ASCII.
type printable struct {
	*bufio.Reader
	last           uint32 // the four bytes that came last
	inData, inNote bool   // CDATA, a comment
}

func (p *printable) ReadByte() (byte, error) {
	c, err := p.Reader.ReadByte()
	p.last = p.last<<8 | uint32(c)
	switch three := p.last & 0xffffff; {
	case p.inNote:
		if next, _ := p.Peek(2); c == '-' && string(next) == "->" {
			p.inNote = false
		} else if c == '-' {
			c = '_'
		}
	case three == ']'<<16|']'<<8|'>':
		if !p.inData {
			c = '_'
		}
		p.inData = false
	case p.inData:
	case three == '<'<<16|'!'<<8|'[':
		p.inData = true
	case p.last == '<'<<24|'!'<<16|'-'<<8|'-':
		p.inNote = true
	}
	if c > '~' || c < ' ' && c != '\n' && c != '\r' && c != '\t' {
		c = '_'
	}
	return c, err
}

func (s *statements) readYAML(in *lineReader) (whole bool) {
	data, _ := readParsable(in, 0) // in keeps the error
	if len(data) > source.MaxWholeYAML {
		if file, err := evidence.Read(source.InMemory(data), "", "yaml"); err == nil {
			s.value("", file.View())
			return true
		}
	}
	limited := &io.LimitedReader{R: io.MultiReader(bytes.NewReader(data), in)}
	for d := yaml.NewDecoder(limited); ; {
		var document yaml.Node
		limited.N = source.MaxWholeYAML + 1
		if err := d.Decode(&document); err != nil {
			return errors.Is(err, io.EOF) && limited.N > 0
		}
		if s.node("", &document); limited.N == 0 {
			return false
		}
	}
}

func (s *statements) node(key string, n *yaml.Node) {
	switch n.Kind {
	case yaml.ScalarNode:
		s.line = func() int { return n.Line }
		if n.Tag == "!!str" {
			s.text(key, n.Value)
		} else if n.Tag != "!!null" {
			s.field(key, n.Value)
		}
	case yaml.MappingNode:
		s.open(key, false)
		for i := 0; i+1 < len(n.Content); i += 2 {
			s.node(n.Content[i].Value, n.Content[i+1])
		}
		s.close()
	case yaml.DocumentNode:
		for _, root := range n.Content {
			s.node("", root)
		}
	case yaml.SequenceNode:
		s.open(key, true)
		for _, element := range n.Content {
			s.node("", element)
		}
		s.close()
	case yaml.AliasNode: // what it stands for was read where it is written
	}
}

// readINI takes the `key = value` lines of INI, TOML and Java properties, and each section for an object.
func (s *statements) readINI(in *lineReader) (whole bool) {
	number := 0
	s.line = func() int { return number }
	s.open("", false)
	for lines := bufio.NewScanner(in); lines.Scan(); {
		number++
		line := strings.TrimSpace(lines.Text())
		if key, value, isField := strings.Cut(line, "="); strings.HasPrefix(line, "[") {
			s.closeAll()
			s.open(strings.Trim(line, "[]"), false)
		} else if isField && line[0] != '#' && line[0] != ';' {
			s.field(strings.TrimSpace(key), strings.Trim(value, ` "'`))
		}
	}
	return false // so that it is searched as a log too
}

// Failure is a field of a view that plainly reports a failure or a critical finding.
type Failure struct {
	Field string // the keys that lead to it, between dots
	Check string // an expression that is false while it does
}

// FailureIn returns the first in the view that the expression at yields, or nil.
func FailureIn(at string, view any) *Failure {
	said := inValue(view)
	if said == nil {
		return nil
	}
	var keys []string
	for _, step := range said.within {
		keys = append(keys, step.key)
	}
	if said.value != "" {
		keys = append(keys, said.key)
	}
	return &Failure{strings.Join(slices.DeleteFunc(keys, func(key string) bool { return key == "" }), "."), said.check(at)}
}

// inValue looks in a view.
func inValue(value any) *statement {
	var s statements
	s.value("", value)
	return s.said
}

func (s *statements) value(key string, value any) {
	switch value := fact.Resolve(value).(type) {
	case nil:
	case map[string]any:
		s.open(key, false)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			s.value(key, value[key])
		}
		s.close()
	case []any:
		s.open(key, true)
		for _, element := range value {
			s.value("", element)
		}
		s.close()
	case string:
		s.text(key, value)
	default:
		s.field(key, fmt.Sprint(value))
	}
}
