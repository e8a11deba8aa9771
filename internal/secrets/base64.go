package secrets

import (
	"bytes"
	"cmp"
	"encoding/base64"
)

// These are the ways in which JSON and PEM begin once encoded. Attestations, image configurations
// in SBOMs and kubeconfig keys all stand in other files that way.
func base64Keywords() []keyword {
	keywords := []keyword{
		{text: "LS0tLS1CRUdJT", inspect: inspectBase64},
		{text: `"payload"`, anyCase: true, inspect: func(w *window, at int) {
			if quote, ok := w.jsonValue(at+len(`"payload"`), '"'); ok {
				inspectBase64(w, quote+1)
			}
		}},
	}
	for _, start := range []string{`"eyJ`, `"ewo`, `"ew0`, `"eyA`, `'eyJ`, ` eyJ`, `=eyJ`, `>eyJ`, ` ewo`, `=ewo`} {
		keywords = append(keywords, keyword{text: start, inspect: func(w *window, at int) { inspectBase64(w, at+1) }})
	}
	return keywords
}

const (
	maxPayload = 64 << 20
	maxDepth   = 3
)

// inspectBase64 scans what a run of base64 holds, and encodes it again if anything was masked.
func inspectBase64(w *window, start int) {
	if start < w.pastBase64 || anyBase64[w.at(start-1)] && w.at(start-1) != '=' {
		return
	}
	end := w.skip(start, anyBase64)
	for w.at(start-1) == '"' && (w.at(end) == '\n' || w.at(end) == '\r') && end < len(w.text) && w.isEscaped(end) {
		end = w.skip(end+1, anyBase64)
	}
	if w.pastBase64 = end; end-start < 24 || w.at(end) == '.' || w.waitsFor(start, end, maxPayload) {
		return
	}
	outer := w.writer
	if end-start > maxPayload || outer.depth >= maxDepth {
		outer.result.Unscanned = cmp.Or(outer.result.Unscanned, "base64 that is over 64 MiB or nested too deep")
		return
	}
	encoded := w.text[start:end]
	encoding := base64.RawStdEncoding
	if bytes.IndexByte(encoded, '-') >= 0 || bytes.IndexByte(encoded, '_') >= 0 {
		encoding = base64.RawURLEncoding
	}
	// What was cut short is scanned as far as it goes.
	decoded, _ := encoding.AppendDecode(nil, bytes.TrimRight(encoded, "=\r\n"))
	var masked bytes.Buffer
	inner := outer.scanner.Sparing(nil).NewWriter(&masked)
	inner.depth = outer.depth + 1
	_, _ = inner.ReadFrom(bytes.NewReader(decoded))
	_ = inner.Close()
	if finds := inner.result.Finds; len(finds) > 0 {
		w.mask(start, end, finds[0].Rule, encoding.WithPadding(base64.StdPadding).AppendEncode(nil, masked.Bytes()))
	}
}
