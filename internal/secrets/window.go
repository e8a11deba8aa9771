package secrets

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/dossier/dossier/internal/sieve"
)

// window is one stretch of text under the rules. Positions are those of the view, except in edits.
type window struct {
	view
	writer    *Writer
	last      bool // no text follows
	trusted   int  // in the raw text; what ends after this may be cut short
	undecided int  // in the raw text; from here on a rule needs more text to decide
	edits     []edit
	seams     []seam // those that the view leaves out
	// How far the rules that read a whole region have come, so that none reads one twice.
	pastKey, pastWebKey, pastSettings, pastToken, pastCookies int
	encoded                                                   []int // where a keyword says that base64 starts
	runs                                                      []sieve.Run
}

// edit replaces a range of the raw text. It never holds a line break.
type edit struct {
	start, end int
	reach      int // where the secret ends, if it goes on past a seam
	rule       string
	with       []byte // nil for the usual mask
	given      bool
}

// continued is the rule of an edit that masks more of a secret already reported.
const continued = ""

// rewritten is the rule of an edit that masks no secret, but what would confirm a guess at one.
const rewritten = "rewritten"

// scan returns the edits in order, without overlaps, and the place from which to hold text back.
func (w *window) scan(writer *Writer, raw []byte, trusted int, last bool) ([]edit, int) {
	*w = window{view: w.view, writer: writer, last: last, trusted: trusted, undecided: len(raw), edits: w.edits[:0], runs: w.runs}
	w.read(raw)
	if isBinary(raw) {
		if writer.result.noteUnscanned(binaryData); hasWideText(raw) {
			w.scanWideText()
		}
	}
	return merge(w.withoutExamples()), w.undecided
}

func (w *window) read(raw []byte) {
	w.load(raw)
	w.applyRules()
	if w.seams = w.findSeams(); len(w.seams) > 0 {
		w.load(raw, w.seams...)
		w.applyRules()
		w.holdOpenSeam()
	}
}

func (w *window) applyRules() {
	w.pastKey, w.pastWebKey, w.pastSettings, w.pastToken, w.pastCookies, w.encoded = 0, 0, 0, 0, 0, nil
	options := &w.writer.scanner.options
	first := len(w.edits)
	for _, literal := range options.Literals {
		w.findLiteral(literal)
	}
	if literals := w.writer.scanner.literals; literals != nil {
		literals.search(w)
	}
	w.markGiven(first)
	if !options.NoBuiltIn {
		builtIn().search(w)
		w.findURLPasswords()
		first = len(w.edits)
		for _, value := range w.writer.announced {
			w.findLiteral(Literal{Name: "add-mask", Value: value})
		}
		w.markGiven(first)
	} else {
		noKeywords().search(w)
	}
	for _, pattern := range options.Patterns {
		w.findPattern(pattern)
	}
	digests := w.writer.scanner.digests
	if !options.NoBuiltIn || digests != nil {
		w.findBase64()
	}
	if digests != nil {
		digests.find(w)
	}
}

func merge(edits []edit) []edit {
	// Of two rules for one secret, that which knows its shape says more than those which know its place.
	vague := func(e edit) int { return slices.Index([]string{argumentRule, elementRule, settingRule}, e.rule) }
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, vague(a)-vague(b)) })
	merged := edits[:0]
	for _, e := range edits {
		if len(merged) == 0 || e.start >= merged[len(merged)-1].end {
			merged = append(merged, e)
			continue
		}
		previous := &merged[len(merged)-1]
		switch {
		case previous.rule == rewritten && e.rule != rewritten:
			previous.rule, previous.given, previous.with = e.rule, e.given, nil
		case e.given && !previous.given && previous.with == nil && previous.rule != continued:
			previous.rule, previous.given = e.rule, true
		}
		if previous.reach = max(previous.reach, e.reach); e.end > previous.end {
			previous.end, previous.with = e.end, nil
		}
	}
	return merged
}

// report masks a secret unless the campaign allows it.
func (w *window) report(start, end int, rule string) {
	for at := start; at < end; at++ {
		if w.endsElement(at) || w.endsField(at) {
			end = at
		}
	}
	if start < end && !w.allowed(start, end) {
		w.mask(start, end, rule, nil)
		if tell := w.writer.scanner.onCommand; tell != nil {
			tell(w.text[start:end], rule)
		}
	}
}

// endsElement reports whether an XML file's text ends at i; no secret goes on past that.
func (w *window) endsElement(i int) bool {
	return w.writer.syntax == xmlSyntax && (w.has(i, "</") || w.has(i, "]]>")) && !w.isEscaped(i) && (w.text[i] == '<' || !w.isEscaped(i+2))
}

// endsField reports whether a CSV file's field ends at i.
func (w *window) endsField(i int) bool {
	return w.writer.syntax == csvSyntax && w.text[i] == ',' && bytes.Count(w.lineBefore(i), []byte(`"`))%2 == 0
}

// lineBefore returns the line that leads up to i, or the end of a long one.
func (w *window) lineBefore(i int) []byte {
	line := w.text[max(0, i-maxValue):i]
	return line[bytes.LastIndexByte(line, '\n')+1:]
}

func (w *window) mask(start, end int, rule string, with []byte) {
	w.cutAtSeams(edit{start: w.rawStart(start), end: w.rawEnd(end), rule: rule, with: with})
}

// markGiven says of the edits from that one on that they mask a literal.
func (w *window) markGiven(first int) {
	for i := first; i < len(w.edits); i++ {
		w.edits[i].given = true
	}
}

// waitsFor reports whether the region from start to end may go on in text still to come. If so, and
// if it is under limit, it is held back for the next window.
func (w *window) waitsFor(start, end, limit int) bool {
	if w.last || end < len(w.text) && w.rawEnd(end) <= w.trusted || end-start > limit {
		return false
	}
	w.undecided = min(w.undecided, w.rawStart(start))
	return true
}

func (w *window) allowed(start, end int) bool {
	allow := w.writer.scanner.options.Allow
	if len(allow) == 0 {
		return false
	}
	const context = 512
	from, to := max(0, start-context), min(len(w.text), end+context)
	from += bytes.LastIndexByte(w.text[from:start], '\n') + 1
	if at := bytes.IndexAny(w.text[end:to], "\r\n"); at >= 0 {
		to = end + at
	}
	for _, pattern := range allow {
		if len(pattern.Find(w.text[start:end])) > 0 {
			return true
		}
		for _, match := range pattern.FindAllIndex(w.text[from:to], -1) {
			if from+match[0] < end && from+match[1] > start {
				return true
			}
		}
	}
	return false
}

// at returns the byte at i, and a line feed outside the window.
func (w *window) at(i int) byte {
	if i < 0 || i >= len(w.text) {
		return '\n'
	}
	return w.text[i]
}

// nextLine returns where the next line starts, if a line ends at i. The window's end is that of a line.
func (w *window) nextLine(i int) (start int, ok bool) {
	if w.at(i) == '\r' {
		i++
	}
	return i + 1, w.at(i) == '\n'
}

// skip returns the first place from i on whose byte is not in set.
func (w *window) skip(i int, set *byteSet) int {
	for i < len(w.text) && set[w.text[i]] {
		i++
	}
	return i
}

// maxValue bounds how far a rule reads from its keyword, which keeps the scan linear.
const maxValue = 8 << 10

// span is skip, for at most maxValue bytes.
func (w *window) span(i int, set *byteSet) int {
	for end := min(len(w.text), i+maxValue); i < end && set[w.text[i]]; {
		i++
	}
	return i
}

// spanBack returns the start of the run of bytes from set that ends at i, at most limit before it.
func (w *window) spanBack(i int, set *byteSet, limit int) int {
	for start := max(0, i-limit); i > start && set[w.text[i-1]]; {
		i--
	}
	return i
}

func (w *window) has(i int, word string) bool { return i >= 0 && hasAt(w.text, i, word) }

// hasFolded is has without regard to case; word is in lower case.
func (w *window) hasFolded(i int, word string) bool {
	if i < 0 || i+len(word) > len(w.text) {
		return false
	}
	for j := range len(word) {
		if c := w.text[i+j]; c != word[j] && (!uppers[c] || c|0x20 != word[j]) {
			return false
		}
	}
	return true
}

// startsWord reports whether no letter or digit leads up to i. An escape ends a word, and so does a
// colour code, however its ESC has been spelled.
func (w *window) startsWord(i int) bool {
	return !alphanumerics[w.at(i-1)] || w.at(i-2) == '\\' || w.at(i-3) == '%' ||
		w.at(i-1) == 'm' && w.at(w.spanBack(i-1, codeParameters, 32)-1) == '[' || w.rawEnd(i) != w.rawStart(i)
}

type byteSet [256]bool

func setOf(members string) *byteSet {
	var set byteSet
	for i := range len(members) {
		set[members[i]] = true
	}
	return &set
}

// allBut returns the printable bytes that are not excluded.
func allBut(excluded string) *byteSet {
	var set byteSet
	for c := '!'; c < 256; c++ {
		set[c] = true
	}
	for i := range len(excluded) {
		set[excluded[i]] = false
	}
	return &set
}

func (s *byteSet) hasAll(text []byte) bool {
	for _, c := range text {
		if !s[c] {
			return false
		}
	}
	return true
}

func (s *byteSet) hasAny(text []byte) bool {
	return slices.ContainsFunc(text, func(c byte) bool { return s[c] })
}

const (
	digitChars = "0123456789"
	upperChars = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lowerChars = "abcdefghijklmnopqrstuvwxyz"
	alnumChars = digitChars + upperChars + lowerChars
)

var (
	digits        = setOf(digitChars)
	uppers        = setOf(upperChars)
	lowers        = setOf(lowerChars)
	letters       = setOf(upperChars + lowerChars)
	hexDigits     = setOf(digitChars + "abcdefABCDEF")
	alphanumerics = setOf(alnumChars)
	wordChars     = setOf(alnumChars + "_")
	urlSafe       = setOf(alnumChars + "_-")
	dottedURLSafe = setOf(alnumChars + "_-.")
	base64Chars   = setOf(alnumChars + "+/=")
	anyBase64     = setOf(alnumChars + "+/=_-")
	blanks        = setOf(" \t")
	whiteSpace    = setOf(" \t\r\n")
)
