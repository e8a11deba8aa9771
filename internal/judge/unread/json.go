package unread

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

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
