package secrets

import (
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// wideForm is UTF-16 or UTF-32. Unlike the usual decoders it loses nothing: a byte that is part of no
// character is carried as a private character, and encoded as that byte again.
type wideForm struct {
	transform.NopResetter
	unit      int // in bytes
	bigEndian bool
}

// firstCarrier stands for the byte 0. Text that has these last 256 characters is itself carried as bytes.
const firstCarrier = utf8.MaxRune - 0xff

// sniffWide returns the form of text that begins with head, and false for UTF-8. It knows more than the
// readers of evidence do, since a secret leaves in a file that nobody could read just as well.
func sniffWide(head []byte) (wideForm, bool) {
	const byteOrderMark, telling = 0xfeff, 8
	// UTF-32 comes first because its little-endian mark begins with that of UTF-16.
	for _, f := range []wideForm{{unit: 4}, {unit: 4, bigEndian: true}, {unit: 2}, {unit: 2, bigEndian: true}} {
		ascii := 0
		for f.unit == 2 && ascii < min(telling, len(head)-1) && f.unitAt(head[ascii:]) >= '\t' && f.unitAt(head[ascii:]) <= '~' {
			ascii += f.unit
		}
		if ascii == telling || len(head) >= f.unit && f.unitAt(head) == byteOrderMark {
			return f, true
		}
	}
	return wideForm{}, false
}

func (f wideForm) unitAt(src []byte) rune {
	switch {
	case f.unit == 2 && f.bigEndian:
		return rune(binary.BigEndian.Uint16(src))
	case f.unit == 2:
		return rune(binary.LittleEndian.Uint16(src))
	case f.bigEndian:
		return rune(binary.BigEndian.Uint32(src))
	}
	return rune(binary.LittleEndian.Uint32(src))
}

func (f wideForm) appendUnit(dst []byte, unit rune) []byte {
	switch {
	case f.unit == 2 && f.bigEndian:
		return binary.BigEndian.AppendUint16(dst, uint16(unit))
	case f.unit == 2:
		return binary.LittleEndian.AppendUint16(dst, uint16(unit))
	case f.bigEndian:
		return binary.BigEndian.AppendUint32(dst, uint32(unit))
	}
	return binary.LittleEndian.AppendUint32(dst, uint32(unit))
}

// longestCharacter is in bytes, in any of the encodings.
const longestCharacter = 4

// next returns the character that src begins with and its size, or -1 and the size of what is none.
func (f wideForm) next(src []byte) (r rune, size int) {
	if len(src) < f.unit {
		return -1, len(src)
	}
	r, size = f.unitAt(src), f.unit
	if f.unit == 2 && utf16.IsSurrogate(r) && len(src) >= longestCharacter {
		if pair := utf16.DecodeRune(r, f.unitAt(src[2:])); pair != utf8.RuneError {
			r, size = pair, longestCharacter
		}
	}
	if !utf8.ValidRune(r) || r >= firstCarrier {
		return -1, size
	}
	return r, size
}

type wideDecoder struct{ wideForm }

func (d wideDecoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		switch {
		case len(src)-read < longestCharacter && !atEOF:
			return written, read, transform.ErrShortSrc
		case len(dst)-written < longestCharacter*utf8.UTFMax:
			return written, read, transform.ErrShortDst
		}
		r, size := d.next(src[read:])
		if r >= 0 {
			written += utf8.EncodeRune(dst[written:], r)
		} else {
			for _, c := range src[read : read+size] {
				written += utf8.EncodeRune(dst[written:], firstCarrier+rune(c))
			}
		}
		read += size
	}
	return written, read, nil
}

type wideEncoder struct{ wideForm }

func (e wideEncoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	out := dst[:0]
	for read < len(src) {
		switch {
		case !atEOF && !utf8.FullRune(src[read:]):
			return len(out), read, transform.ErrShortSrc
		case len(dst)-len(out) < longestCharacter:
			return len(out), read, transform.ErrShortDst
		}
		r, size := utf8.DecodeRune(src[read:])
		switch read += size; {
		case r >= firstCarrier:
			out = append(out, byte(r-firstCarrier))
		case e.unit == 2 && utf16.RuneLen(r) == 2:
			high, low := utf16.EncodeRune(r)
			out = e.appendUnit(e.appendUnit(out, high), low)
		default:
			out = e.appendUnit(out, r)
		}
	}
	return len(out), read, nil
}
