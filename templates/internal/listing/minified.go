package listing

import (
	"bytes"
	"unicode/utf8"
)

const (
	longLine = 1000
	deepest  = "                        " // the most that a piece is indented
)

// splitter breaks a long line of minified JSON or XML into pieces, a member or an element each. The line
// may be cut short or malformed, which rules out a real parser; only white space is added.
type splitter struct {
	json              bool
	depth             int
	inString, escaped bool
	last              byte // outside strings, and not a space
	piece             []byte
	offset            int // in the file, of the next byte
	emit              func(piece []byte, end int)
}

// minified reports whether a line that begins with head is worth splitting, and whether it is JSON.
// In an XML file any long line is: it may begin within the text of an element.
func minified(head []byte, xmlFile bool) (split, json bool) {
	if len(head) < longLine || bytes.IndexByte(head[:longLine], '\n') >= 0 {
		return false, false
	}
	for _, opening := range []string{`{"`, `[{`, `["`} {
		if !xmlFile && bytes.HasPrefix(head, []byte(opening)) {
			return true, true
		}
	}
	return xmlFile || head[0] == '<' && bytes.Contains(head[:longLine], []byte("><")), false
}

func (s *splitter) write(chunk []byte) {
	for len(chunk) > 0 {
		if len(s.piece) >= pieceBytes && (utf8.RuneStart(chunk[0]) || len(s.piece) >= pieceBytes+utf8.UTFMax) {
			s.flush()
		}
		n, part := 1, chunk[:min(len(chunk), max(pieceBytes-len(s.piece), 1))]
		switch {
		case s.inString:
			n = s.stringPart(part)
			s.piece = append(s.piece, part[:n]...)
		case s.json:
			s.jsonByte(part[0])
		case bytes.HasSuffix(s.piece, []byte("<")):
			s.xmlByte(part[0])
		default:
			if n = bytes.IndexByte(part, '<') + 1; n == 0 {
				n = len(part)
			}
			s.piece = append(s.piece, part[:n]...)
		}
		chunk, s.offset = chunk[n:], s.offset+n
	}
}

// stringPart counts the first bytes of text that belong to the open string, with its closing quote.
func (s *splitter) stringPart(text []byte) int {
	escaped := s.escaped
	for i, c := range text {
		if c != '"' && c != '\\' || escaped {
			escaped = false
		} else if escaped = c == '\\'; !escaped {
			s.inString, s.escaped = false, false
			return i + 1
		}
	}
	s.escaped = escaped
	return len(text)
}

func (s *splitter) xmlByte(c byte) {
	if c != '/' && c != '!' && bytes.HasSuffix(s.piece, []byte("><")) { // an end tag and CDATA stay with their element
		s.piece = s.piece[:len(s.piece)-1]
		s.flush()
		s.piece = append(s.piece, '<')
	}
	s.piece = append(s.piece, c)
}

func (s *splitter) jsonByte(c byte) {
	if c == ' ' {
		return
	}
	opened, closes := s.last == '{' || s.last == '[', c == '}' || c == ']'
	if closes {
		s.depth--
	}
	if opened != closes || s.last == ',' {
		s.flush()
		s.piece = append(s.piece, deepest[:min(2*max(s.depth, 0), len(deepest))]...)
	}
	s.piece, s.last, s.inString = append(s.piece, c), c, c == '"'
	switch c {
	case '{', '[':
		s.depth++
	case ':':
		s.piece = append(s.piece, ' ')
	}
}

func (s *splitter) flush() {
	if len(s.piece) > 0 {
		s.emit(s.piece, s.offset)
	}
	s.piece = s.piece[:0]
}

// Around a marked spot this many pieces are shown.
const piecesBefore, piecesAfter = 4, 12

// Of an object that is not marked, this many.
const piecesOfAnObject = 6

// splitLine shows a minified line: its first bytes, each spot, and the surroundings of the marked ones.
type splitLine struct {
	*writer
	number  int
	head    int // bytes left to show from its start
	finder  *finder
	before  [piecesBefore][]byte
	skipped int  // pieces since the last one shown
	after   int  // pieces still to show after a mark
	item    int  // bytes in the open item; 0 if the next piece needs its own
	fresh   bool // the line's own item is still empty
	marked  int
}

// minifiedLine writes the next line, and returns how much of it counts as shown.
func (w *writer) minifiedLine(lines *lineReader, json bool, head int) int {
	l := &splitLine{writer: w, number: lines.number + 1, head: head}
	if w.Targets != nil {
		l.finder = newFinder(w.Targets(l.number), json)
	}
	w.turnIfFull()
	w.gap(l.number)
	mark := w.Marks[l.number]
	w.open(l.number, "", lineAnchor)
	w.anchor(l.number)
	if l.finder.done() { // or else the notes stand at their spots
		for _, note := range mark.Notes {
			w.note(note)
		}
	}
	if !w.explained {
		w.explained = true
		w.note("Long lines are broken up here for reading. Their parts share a number.")
	}
	l.fresh = !bytes.HasSuffix(w.page.HTML, []byte("</small>"))
	s := &splitter{json: json, offset: lines.offset(), emit: l.piece}
	lines.stream(func(chunk []byte) {
		if l.head > 0 || l.after > 0 || !l.finder.done() {
			s.write(chunk)
		} else {
			l.skipped++
		}
	})
	if s.flush(); l.skipped > 0 {
		w.cut = true
		w.note("The rest of the line is not shown.")
	}
	return head - l.head
}

func (l *splitLine) piece(text []byte, end int) {
	text = bytes.TrimSuffix(text, []byte("\r"))
	target := l.finder.match(text, end)
	switch marked := target != nil && target.Mark.Class != ""; {
	case marked && l.marked < marksInContext:
		l.marked++
		kept := min(l.skipped, piecesBefore)
		first := l.skipped - kept
		l.skipped = first
		for i := range kept {
			l.show(l.before[(first+i)%piecesBefore])
		}
		l.after = piecesAfter
		l.spot(text, target)
	case target != nil && (marked || !l.Sparse):
		if l.spot(text, target); target.Offset > 0 && !target.AtName { // the piece only opens it
			l.after = max(l.after, piecesOfAnObject)
		}
	case l.head > 0 || l.after > 0:
		l.after--
		l.show(text)
	default:
		slot := &l.before[l.skipped%piecesBefore]
		*slot = append((*slot)[:0], text...)
		l.skipped++
	}
	if l.head > 0 {
		l.head -= len(bytes.TrimLeft(text, " "))
	}
}

func (l *splitLine) show(text []byte) {
	const itemBytes = 4 << 10
	if l.skipped > 0 {
		l.cut, l.skipped, text = true, 0, append([]byte("…\n"), text...)
	}
	switch {
	case l.fresh:
		l.fresh = false
	case l.item == 0 || l.item > itemBytes:
		l.turnIfFull()
		l.open(l.number, "", noAnchor)
		l.item = 0
	default:
		l.page.HTML = append(l.page.HTML, '\n')
	}
	l.item += len(text) + 1
	l.text(string(text))
}

func (l *splitLine) spot(text []byte, target *Target) {
	l.turnIfFull()
	l.cut, l.skipped, l.item, l.fresh = l.cut || l.skipped > 0, 0, 0, false
	l.spots++
	l.open(l.number, target.Mark.Class, l.spots)
	l.text(string(text))
	for _, note := range target.Mark.Notes {
		l.note(note)
	}
	l.listing.addSpot(target.Spot, l.spots)
	for _, spot := range target.Also {
		l.listing.addSpot(spot, l.spots)
	}
}
