package unread

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"github.com/dossier/dossier/internal/source"
)

// Every log is searched while it is hashed, so the search must be several times as fast as SHA-256.
// It looks at three bytes in every four, which meets each anchor of six, and only then at a line.
const (
	anchorSize = 6
	gramSize   = 3
	stride     = anchorSize - gramSize + 1
	hashBits   = 15
	maxLine    = 4 << 10 // of a longer line, only so much is read
)

// phrases finds the lines that may be one of a list.
type phrases struct {
	list     []phrase
	patterns []func() *pattern
	slots    [1 << hashBits]uint8 // by the hash of a gram: an index into anchors, or 0
	anchors  [][]anchor
}

// anchor is the beginning of a word, and where in it a gram lies.
type anchor struct {
	text   string
	offset int
}

// newPhrases puts off the index until a log is searched.
func newPhrases(list []phrase) func() *phrases {
	return sync.OnceValue(func() *phrases { return indexPhrases(list) })
}

func indexPhrases(list []phrase) *phrases {
	p := &phrases{list: list, anchors: make([][]anchor, 1)}
	for _, each := range list {
		p.patterns = append(p.patterns, sync.OnceValue(func() *pattern { return compile(each.pattern) }))
		for _, text := range anchorsOf(each.word) {
			p.add(text)
		}
	}
	return p
}

func anchorsOf(word string) []string {
	// PowerShell appends UTF-16 to a log of any encoding.
	wide := string([]byte{word[0], 0, word[1], 0, word[2], 0})
	switch word {
	case "Fail":
		return []string{wide, "Failed", "Failur", "Fail: "}
	case "FAIL":
		anchors := []string{wide, "FAILED", "FAILUR", " FAIL:", ": FAIL", "FAIL! ", "FAIL\x1b["}
		for _, before := range []string{"\n", "\r", "\t", " ", "m", "+"} {
			anchors = append(anchors, before+"FAIL\t", before+"FAIL ")
		}
		return anchors
	}
	return []string{wide, word[:anchorSize]}
}

func (p *phrases) add(text string) {
	for offset := range stride {
		a := anchor{text, offset}
		slot := &p.slots[hashGram(binary.LittleEndian.Uint32([]byte(text + " ")[offset:]))]
		if *slot == 0 && len(p.anchors) > math.MaxUint8 {
			*slot = math.MaxUint8 // the rest share the last list
		} else if *slot == 0 {
			*slot, p.anchors = uint8(len(p.anchors)), append(p.anchors, nil)
		}
		if !slices.Contains(p.anchors[*slot], a) {
			p.anchors[*slot] = append(p.anchors[*slot], a)
		}
	}
}

func hashGram(fourBytes uint32) uint32 {
	return fourBytes * (0x9e3779b1 << 8 & 0xffffffff) >> (32 - hashBits)
}

// nextAnchor returns the offset of an anchor in the first line of text that has one, or len(text).
func (p *phrases) nextAnchor(text []byte) int {
	for i := 0; i+gramSize <= len(text); i += stride {
		i += p.skip(text[i:])
		var gram [4]byte
		copy(gram[:], text[i:])
		for _, a := range p.anchors[p.slots[hashGram(binary.LittleEndian.Uint32(gram[:]))]] {
			if start := i - a.offset; start >= 0 && start+anchorSize <= len(text) && string(text[start:start+anchorSize]) == a.text {
				return start + 1 // past a line ending
			}
		}
	}
	return len(text)
}

// skip returns how many bytes hold no gram of an anchor, in whole strides.
func (p *phrases) skip(text []byte) int {
	slots, i := &p.slots, 0
	for ; i+16 <= len(text); i += 16 {
		b := text[i : i+16 : i+16]
		first, second := slots[hashGram(binary.LittleEndian.Uint32(b))], slots[hashGram(binary.LittleEndian.Uint32(b[4:]))]
		third, fourth := slots[hashGram(binary.LittleEndian.Uint32(b[8:]))], slots[hashGram(binary.LittleEndian.Uint32(b[12:]))]
		switch {
		case first|second|third|fourth == 0:
		case first != 0:
			return i
		case second != 0:
			return i + 4
		case third != 0:
			return i + 8
		default:
			return i + 12
		}
	}
	return i
}

// match is a line that is one of the phrases.
type match struct {
	text, test, format string
	line               int // only if the search counts lines
}

// search is a writer that looks for phrases. What it finds does not depend on how the text is cut into writes.
type search struct {
	phrases    *phrases
	found      func(match) (enough bool)
	countLines bool

	done  bool
	lines int
	open  []byte // the line that has not ended
}

func (s *search) Write(p []byte) (int, error) {
	text := p
	if s.done {
		return len(p), nil
	}
	if len(s.open) > 0 {
		end := lineEnd(text)
		if s.keep(text[:end]); end == len(text) {
			return len(p), nil
		}
		s.finish()
		text = text[end:]
	}
	whole := lineStart(text)
	s.scan(text[:whole])
	s.keep(text[whole:])
	return len(p), nil
}

func (s *search) keep(text []byte) {
	s.open = append(s.open, text[:min(len(text), maxLine-len(s.open))]...)
}

// finish ends the open line.
func (s *search) finish() {
	s.scan(s.open)
	s.open = s.open[:0]
}

// A carriage return ends a line too, since a progress bar leaves one before a summary.
func lineEnd(text []byte) int {
	if i := bytes.IndexAny(text, "\r\n"); i >= 0 {
		return i
	}
	return len(text)
}

func lineStart(text []byte) int { return bytes.LastIndexAny(text, "\r\n") + 1 }

// scan takes whole lines.
func (s *search) scan(text []byte) {
	for at := 0; !s.done; {
		hit := 0
		if at > 0 || !bytes.HasPrefix(text, []byte("FAIL")) { // its anchor begins with the line before
			hit = at + s.phrases.nextAnchor(text[at:])
		}
		if s.countLines {
			s.lines += bytes.Count(text[at:hit], []byte{'\n'})
		}
		if hit == len(text) {
			return
		}
		start := lineStart(text[:hit])
		at = hit + lineEnd(text[hit:])
		s.try(text[start:min(at, start+maxLine)])
	}
}

func (s *search) try(raw []byte) {
	if bytes.IndexByte(raw, 0) >= 0 {
		raw = bytes.ReplaceAll(raw, []byte{0}, nil)
	}
	line := bytes.TrimRight(source.StripANSI(raw), " \t")
	for i, each := range s.phrases.list {
		if !bytes.Contains(raw, []byte(each.word)) {
			continue
		}
		if m := s.phrases.patterns[i]().find(line); m != nil && !expected().Match(line) {
			s.done = s.found(match{text: string(bytes.TrimSpace(line)), test: string(bytes.Join(m[1:], nil)), format: each.format, line: s.lines + 1})
			return
		}
	}
}
