package secrets

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"sync"
)

// keyword is text that a secret cannot stand without, and the rule that looks closer at it.
type keyword struct {
	text    string // at least three bytes
	anyCase bool   // then text is in lower case
	inspect func(w *window, at int)
}

// index finds all keywords in one pass that looks at only every second position. A keyword holds a
// three-byte sequence at an even position and one at an odd one, so one of the two is always seen.
type index struct {
	slots   [1 << 16]uint8 // by hash of three bytes: 0, or a bucket
	buckets [256][]candidate
}

type candidate struct {
	*keyword
	offset int // of the three bytes in the keyword
	// The keyword's first and last bytes, folded, turn most candidates away at once.
	first, last byte
	length      int
}

var (
	indexOnce   sync.Once
	sharedIndex *index
)

// keywordIndex is built on first use, so that a verb that scans nothing does not pay for it.
func keywordIndex() *index {
	indexOnce.Do(func() {
		sharedIndex = newIndex(slices.Concat(tokenKeywords(), headerKeywords(), settingKeywords(), keyKeywords(), webKeyKeywords(), base64Keywords(),
			commandKeywords(), cookieKeywords(), advisoryKeywords()))
	})
	return sharedIndex
}

// slot hashes the low three bytes of a word without regard to case.
func slot(word uint32) uint16 { return uint16((word | 0x202020) * 0x9e3779_00 >> 16) }

func newIndex(keywords []keyword) *index {
	x := new(index)
	used := 0
	add := func(k *keyword, offset int, a, b, c byte) {
		s := &x.slots[slot(uint32(a)|uint32(b)<<8|uint32(c)<<16)]
		if *s == 0 {
			*s = uint8(1 + used%255)
			used++
		}
		if entry := (candidate{k, offset, k.text[0] | 0x20, k.text[len(k.text)-1] | 0x20, len(k.text)}); !slices.Contains(x.buckets[*s], entry) {
			x.buckets[*s] = append(x.buckets[*s], entry)
		}
	}
	for i := range keywords {
		k := &keywords[i]
		if t := k.text; len(t) == 3 {
			add(k, 0, t[0], t[1], t[2])
			for _, c := range []byte(digitChars + lowerChars + "_-") {
				add(k, 1, t[1], t[2], c)
			}
			continue
		}
		for parity := range 2 {
			offset := rarest(k.text, parity)
			add(k, offset, k.text[offset], k.text[offset+1], k.text[offset+2])
		}
	}
	return x
}

// rarest returns the even or odd offset of the three bytes that ordinary text is least likely to have.
func rarest(text string, parity int) (best int) {
	const byFrequency = " etaoinsrlcdupmhgfbywkvxjqz"
	highest := -1
	for offset := parity; offset+3 <= len(text); offset += 2 {
		rarity := 0
		for _, c := range []byte(text[offset : offset+3]) {
			if rank := strings.IndexByte(byFrequency, c|0x20); rank >= 0 {
				rarity += rank
			} else {
				rarity += len(byFrequency) / 2
			}
		}
		if rarity > highest {
			best, highest = offset, rarity
		}
	}
	return best
}

const stride = 16

func (x *index) search(w *window) {
	text := w.text
	at := 0
	for {
		var hits uint64
		if at, hits = x.nextHits(text, at); hits == 0 {
			break
		}
		for hits != 0 {
			shift := bits.TrailingZeros64(hits) &^ 7
			x.inspect(w, at+shift/4, uint8(hits>>shift))
			hits &^= 0xff << shift
		}
		at += stride
	}
	for ; at+3 <= len(text); at += 2 {
		x.inspect(w, at, x.slots[slot(uint32(text[at])|uint32(text[at+1])<<8|uint32(text[at+2])<<16)])
	}
}

func (x *index) inspect(w *window, at int, bucket uint8) {
	for i := range x.buckets[bucket] {
		c := &x.buckets[bucket][i]
		start := at - c.offset
		if start < 0 || start+c.length > len(w.text) || (w.text[start]|0x20^c.first)|(w.text[start+c.length-1]|0x20^c.last) != 0 {
			continue
		}
		if c.anyCase && w.hasFolded(start, c.text) || !c.anyCase && w.has(start, c.text) {
			c.inspect(w, start)
		}
	}
}

// nextHits skips the strides in which no keyword can be, and returns the buckets of the next that
// may have one, a byte for each position. Most of a scan's time is spent here.
func (x *index) nextHits(text []byte, at int) (int, uint64) {
	slots := &x.slots
	for ; at+stride+2 <= len(text); at += stride {
		block := (*[stride + 2]byte)(text[at:])
		hits := uint64(slots[slot(binary.LittleEndian.Uint32(block[0:]))]) |
			uint64(slots[slot(binary.LittleEndian.Uint32(block[2:]))])<<8 |
			uint64(slots[slot(binary.LittleEndian.Uint32(block[4:]))])<<16 |
			uint64(slots[slot(binary.LittleEndian.Uint32(block[6:]))])<<24 |
			uint64(slots[slot(binary.LittleEndian.Uint32(block[8:]))])<<32 |
			uint64(slots[slot(binary.LittleEndian.Uint32(block[10:]))])<<40 |
			uint64(slots[slot(binary.LittleEndian.Uint32(block[12:]))])<<48 |
			uint64(slots[slot(binary.LittleEndian.Uint32(block[14:]))])<<56
		if hits != 0 {
			return at, hits
		}
	}
	return at, 0
}
