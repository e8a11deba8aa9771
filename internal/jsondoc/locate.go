package jsondoc

import (
	"bytes"
	"iter"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/internal/source"
)

// Members yields the key and start of each member of the object or list that begins at start; a list's
// keys are "". It checks nothing, and stops where data does.
func Members(data []byte, start int) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		if start >= len(data) || data[start] != '{' && data[start] != '[' {
			return
		}
		for i := start; i < len(data) && (i == start || data[i] == ','); {
			i = skipSpace(data, i+1)
			key := ""
			if data[start] == '{' {
				if i == len(data) || data[i] != '"' {
					return
				}
				key = Scalar(data, i)
				if i = skipSpace(data, skipString(data, i+1)); i == len(data) || data[i] != ':' {
					return
				}
				i = skipSpace(data, i+1)
			}
			if i == len(data) || data[i] == ']' || !yield(key, i) {
				return
			}
			end, shallow := skipValue(data, i)
			if !shallow {
				return
			}
			i = skipSpace(data, end)
		}
	}
}

// Scalar returns the content of the string at start, or the number or word there. An object or list gives "".
func Scalar(data []byte, start int) string {
	if data[start] == '{' || data[start] == '[' {
		return ""
	}
	end, _ := skipValue(data, start)
	if data[start] != '"' {
		return string(data[start:end])
	}
	return unquote(data[start:end])
}

func unquote(quoted []byte) string {
	if n := len(quoted); n > 1 && quoted[n-1] == '"' && bytes.IndexByte(quoted, '\\') < 0 {
		return string(quoted[1 : n-1])
	}
	// What was read before a fault is as good a guess as any.
	text, _ := jsontext.AppendUnquote(nil, quoted)
	return string(text)
}

// Locator finds lines in well-formed JSON. It remembers long lists and large objects, so that finding
// each of their members does not take quadratic time.
type Locator struct {
	Source *source.Source

	mu      sync.Mutex
	indexes map[int]index
}

// index has where the members of an object, or the elements of a list, begin.
type index struct {
	members  map[string]int32
	elements []int32
}

// Line follows path, of string keys and int indexes, from the value at start, as far as it leads.
func (l *Locator) Line(start int, path []any) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, step := range path {
		next, ok := l.member(start, step)
		if !ok {
			break
		}
		start = next
	}
	return l.Source.Line(start)
}

func (l *Locator) member(start int, step any) (int, bool) {
	const worthKeeping = 4 << 10
	x, known := l.indexes[start]
	if !known {
		x.members = map[string]int32{}
		last := start
		for key, offset := range Members(l.Source.Data, start) {
			if last = offset; l.Source.Data[start] == '{' {
				x.members[key] = int32(offset)
			} else {
				x.elements = append(x.elements, int32(offset))
			}
		}
		if end, _ := skipValue(l.Source.Data, last); end-start > worthKeeping {
			if l.indexes == nil {
				l.indexes = map[int]index{}
			}
			l.indexes[start] = x
		}
	}
	if key, isKey := step.(string); isKey {
		offset, ok := x.members[key]
		return int(offset), ok
	}
	if i, ok := source.Index([]any{step}, len(x.elements)); ok {
		return int(x.elements[i]), true
	}
	return 0, false
}
