package secrets

import (
	"bytes"

	"github.com/dossier/dossier/internal/lazy"
)

// privateMembers are those that RFC 7518 gives only to private and symmetric keys.
var privateMembers = lazy.Regexp(`"(?:d|p|q|dp|dq|qi|k)"\s*:\s*"([\w-]{22,}=*)"`)

// inspectWebKey masks the private members of the JSON Web Key around at.
func inspectWebKey(w *window, at, _ int) {
	if at < w.pastWebKey {
		return
	}
	end := min(len(w.text), at+maxValue)
	if closing := bytes.IndexByte(w.text[at:end], '}'); closing >= 0 {
		end = at + closing
	}
	start := max(w.pastWebKey, at-maxValue)
	start += bytes.LastIndexByte(w.text[start:at], '{') + 1
	if w.pastWebKey = end; w.waitsFor(start, end, 2*maxValue) || !bytes.Contains(w.text[start:end], []byte(`"kty"`)) {
		return
	}
	for _, member := range privateMembers().FindAllSubmatchIndex(w.text[start:end], -1) {
		w.report(start+member[2], start+member[3], keyRule)
	}
}
