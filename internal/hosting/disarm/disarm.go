// Package disarm keeps evidence from running on a static host, whose headers nobody here controls.
//
// A host takes a file's type from its name, and failing that a browser takes it from its first bytes.
// A file that either could take for a page is replaced by a page that shows it as text.
package disarm

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"html"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"strings"

	"github.com/dossier/dossier/internal/lazy"
)

// Any part of a name counts, since Apache serves page.html.bak as a page too.
var activeName = lazy.Regexp(`(?i)\.([a-z]?html?|xht|hta|htaccess|svgz?|mht|php\d?|aspx?|jsp|cgi)(\.|$)`)

// The namespaces in which an element of any XML document can run a script.
var activeNamespace = lazy.Regexp(`^http://www\.w3\.org/(1999/xhtml|2000/svg|1998/Math/MathML|1999/XSL/Transform)`)

// Copy replaces the copy of a file, at copied, if the file is active.
func Copy(files fs.FS, name, copied string) error {
	read := func(use func(io.Reader) error) error {
		file, err := files.Open(name)
		if err != nil {
			return err
		}
		return errors.Join(use(file), file.Close())
	}
	active := false
	err := read(func(content io.Reader) (err error) {
		active, err = IsActive(name, content)
		return err
	})
	if err != nil || !active {
		return err
	}
	page, err := os.Create(copied)
	if err != nil {
		return err
	}
	return errors.Join(read(func(content io.Reader) error { return AsText(page, content) }), page.Close())
}

// IsActive reports whether a browser might run something in a file of this name and content.
func IsActive(name string, content io.Reader) (bool, error) {
	if activeName().MatchString(path.Base(name)) {
		return true, nil
	}
	buffered := bufio.NewReader(content)
	head, err := buffered.Peek(buffered.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return false, err
	}
	// Without byte order marks and zeros, UTF-16 shows too.
	start := bytes.TrimLeft(head, " \t\r\n\f\x00\ufeff\ufffd")
	if len(start) == 0 && err == nil {
		return strings.HasSuffix(strings.ToLower(name), "ml"), nil // XML may follow any amount of white space
	}
	if !bytes.HasPrefix(start, []byte("<")) {
		return false, nil
	}
	return strings.HasPrefix(http.DetectContentType(head), "text/html") || !isPlainXML(buffered), nil
}

// isPlainXML refuses what it cannot read, since a browser shows XML up to its first error.
func isPlainXML(content io.Reader) bool {
	for decoder := xml.NewDecoder(content); ; {
		token, err := decoder.Token()
		switch token := token.(type) {
		case nil:
			return errors.Is(err, io.EOF)
		case xml.Directive:
			return false
		case xml.ProcInst:
			if token.Target != "xml" {
				return false
			}
		case xml.StartElement:
			if activeNamespace().MatchString(token.Name.Space) {
				return false
			}
		}
	}
}

// AsText writes a page that shows content as text. It is both HTML and XML, so it suits any name.
func AsText(w io.Writer, content io.Reader) error {
	out := bufio.NewWriter(w)
	_, _ = out.WriteString(`<html xmlns="http://www.w3.org/1999/xhtml" lang="en"><head><meta charset="utf-8"/><title>Evidence as text</title></head><body>` +
		`<p>This file could run in a browser, so it is shown as text. The record's export has the file itself.</p><pre>`)
	for in := bufio.NewReader(content); ; {
		r, _, err := in.ReadRune()
		switch {
		case errors.Is(err, io.EOF):
			_, _ = out.WriteString("</pre></body></html>\n")
			return out.Flush() // which reports any error of a write
		case err != nil:
			return err
		case r == '<' || r == '>' || r == '&':
			_, _ = out.WriteString(html.EscapeString(string(r)))
		case r >= ' ' || r == '\n' || r == '\t':
			_, _ = out.WriteRune(r)
		}
	}
}
