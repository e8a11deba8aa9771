package campaign

import "strings"

// NameMatches reports whether a name fits a pattern in which * is any text.
func NameMatches(pattern, name string) bool {
	first, rest, wild := strings.Cut(pattern, "*")
	if !wild {
		return pattern == name
	}
	name, ok := strings.CutPrefix(name, first)
	for ok {
		var part string
		if part, rest, wild = strings.Cut(rest, "*"); !wild {
			return strings.HasSuffix(name, part)
		}
		_, name, ok = strings.Cut(name, part)
	}
	return false
}

// Lookup finds a name in a mapping whose keys are names or patterns; a name wins over a pattern.
func Lookup[V any](m Map[V], name string) (V, bool) {
	value, ok := m.Get(name)
	for i := 0; !ok && i < len(m); i++ {
		if NameMatches(m[i].Name, name) {
			value, ok = m[i].Value, true
		}
	}
	return value, ok
}
