package source

import "bytes"

// StripANSI removes the sequences that colour a terminal, move its cursor or make a link.
func StripANSI(text []byte) []byte {
	before, rest, found := bytes.Cut(text, []byte{0x1b})
	if !found {
		return text
	}
	plain := make([]byte, 0, len(text))
	for found {
		plain = append(plain, before...)
		before, rest, found = bytes.Cut(rest[escapeLength(rest):], []byte{0x1b})
	}
	return append(plain, before...)
}

// escapeLength measures the sequence that follows an ESC. It never reaches past the line.
func escapeLength(rest []byte) int {
	if len(rest) == 0 {
		return 0
	}
	switch rest[0] {
	case '[':
		i := 1
		for i < len(rest) && rest[i] >= ' ' && rest[i] < '@' {
			i++
		}
		if i < len(rest) && rest[i] >= '@' && rest[i] <= '~' {
			return i + 1
		}
	case ']', '_': // Buildkite puts each line's time in the second
		if end := bytes.IndexAny(rest, "\a\x1b\n"); end > 0 && rest[end] == '\a' {
			return end + 1
		} else if end > 0 && rest[end] == 0x1b {
			return end
		}
	case '(', ')':
		if len(rest) > 1 && rest[1] > ' ' && rest[1] <= '~' {
			return 2
		}
	case '\\':
		return 1
	}
	return 0
}
