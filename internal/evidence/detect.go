package evidence

import (
	"io"

	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/source"
)

// detectSize is how much of a file [Detect] reads.
const detectSize = 256 << 10

// Detect returns the likely format of a file, even of one that is cut short, or "" if there is none.
// It goes by the first 256 KiB of the content, with name as a hint, and never returns text.
func Detect(r io.Reader, name string) string {
	stream, err := source.Stream(r)
	if err != nil {
		return ""
	}
	// What came before an error still shows the format, and Read reports the error.
	head, _ := io.ReadAll(io.LimitReader(stream, detectSize))
	if f := claim(source.New(head).Data, name); f != nil {
		return f.name
	}
	return ""
}

// detect looks at all of a JSON document whose beginning says nothing, since its keys may be in any order.
func detect(text []byte, name string) *format {
	f := claim(text[:min(len(text), detectSize)], name)
	if len(text) > detectSize && f != nil && f.name == "json" {
		return claim(text, name)
	}
	return f
}

func claim(text []byte, name string) *format {
	head := sniff.New(text, name)
	for i := range formats {
		if f := &formats[i]; f.sniff != nil && f.sniff(head) {
			return f
		}
	}
	return nil
}

// claims reports whether the format recognises text by its content alone.
func (f *format) claims(text []byte) bool {
	return f.sniff == nil || f.sniff(sniff.New(text[:min(len(text), detectSize)], ""))
}
