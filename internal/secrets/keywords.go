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
	// What may stand before and after the three bytes, by bucket. Most hits end at these.
	before, after [256]neighbours
}

// neighbours is a set of bytes by their low five bits, which are the same in either case.
type neighbours uint32

func neighbourAt(text string, i int) neighbours {
	if i < 0 || i >= len(text) {
		return ^neighbours(0)
	}
	return 1 << (text[i] & 31)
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
func slot(word uint32) uint32 { return (word | 0x202020) * 0x9e3779_00 >> 16 }

func newIndex(keywords []keyword) *index {
	x := new(index)
	used := 0
	add := func(k *keyword, offset int, a, b, c byte) {
		s := &x.slots[slot(uint32(a)|uint32(b)<<8|uint32(c)<<16)]
		if *s == 0 {
			*s = uint8(1 + used%255)
			used++
		}
		x.before[*s] |= neighbourAt(k.text, offset-1)
		x.after[*s] |= neighbourAt(k.text, offset+3)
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
		if offset > 0 && offset+3 < len(text) {
			rarity += len(byFrequency) / 2 // both neighbours are known
		}
		if rarity > highest {
			best, highest = offset, rarity
		}
	}
	return best
}

const (
	stride = 16
	batch  = 256 // strides
)

// search works through a batch in steps that hardly branch on the text, since the processor's wrong
// guesses would cost more than all else.
func (x *index) search(w *window) {
	text := w.text
	var buckets [batch][stride / 2]uint8
	var hit [batch]uint8
	var places [batch * stride / 2]int32
	at := 0
	for at+stride+2 <= len(text) {
		strides := buckets[:min(batch, (len(text)-at-2)/stride)]
		x.lookUp(strides, text[at:])
		hits, fitting := 0, 0
		for i := range strides {
			word := binary.LittleEndian.Uint64(strides[i][:])
			hit[uint8(hits)] = uint8(i)
			hits += int((word | -word) >> 63)
		}
		for _, i := range hit[:hits] {
			for word := binary.LittleEndian.Uint64(buckets[i][:]); word != 0; {
				shift := bits.TrailingZeros64(word) & 56
				place, bucket := at+int(i)*stride+shift/4, uint8(word>>shift)
				places[fitting] = int32(place)
				fitting += int(x.before[bucket] >> (text[max(place-1, 0)] & 31) & (x.after[bucket] >> (text[place+3] & 31)) & 1)
				word &^= 0xff << shift
			}
		}
		for _, place := range places[:fitting] {
			x.inspect(w, int(place), x.slots[slot(binary.LittleEndian.Uint32(text[place:]))])
		}
		at += len(strides) * stride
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

// lookUp gives the bucket of every second position. Most of a scan's time is spent here.
func (x *index) lookUp(strides [][stride / 2]uint8, text []byte) {
	slots := &x.slots
	for i := range strides {
		block, buckets := (*[stride + 2]byte)(text[i*stride:]), &strides[i]
		buckets[0] = slots[slot(binary.LittleEndian.Uint32(block[0:]))]
		buckets[1] = slots[slot(binary.LittleEndian.Uint32(block[2:]))]
		buckets[2] = slots[slot(binary.LittleEndian.Uint32(block[4:]))]
		buckets[3] = slots[slot(binary.LittleEndian.Uint32(block[6:]))]
		buckets[4] = slots[slot(binary.LittleEndian.Uint32(block[8:]))]
		buckets[5] = slots[slot(binary.LittleEndian.Uint32(block[10:]))]
		buckets[6] = slots[slot(binary.LittleEndian.Uint32(block[12:]))]
		buckets[7] = slots[slot(binary.LittleEndian.Uint32(block[14:]))]
	}
}
