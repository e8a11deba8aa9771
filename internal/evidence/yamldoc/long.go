package yamldoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"sort"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// The library builds a whole document at once, in over twenty times its size. So the long lists of a large
// file are cut out by their indentation and parsed a piece at a time, and their items are kept as JSON.
// That no cut is inside a text is shown by each piece parsing alone, and by the rest having a list there.

const (
	pieceSize = 32 << 10
	maxItem   = 1 << 20
	// standIn is the one item that is left of a list that was cut out.
	standIn = "dossier-long-list"
)

// errUncut says that the document has to be parsed whole.
var errUncut = errors.New("the document cannot be cut")

// longList is a list that was cut out.
type longList struct {
	indent int
	pieces []piece
	items  []any
	found  bool // its stand-in
}

type piece struct {
	text        []byte
	start, line int
	first       int // the index of its first item

	json   []byte
	starts []int32 // in json, of each item
}

// findLists returns the long lists in the order of the file.
func findLists(data []byte) (lists []*longList) {
	for _, other := range []string{"\u0085", "\u2028", "\u2029", "%TAG", standIn} {
		if bytes.Contains(data, []byte(other)) {
			return nil
		}
	}
	if bytes.Count(data, []byte("\r")) != bytes.Count(data, []byte("\r\n")) {
		return nil
	}
	refused := map[int]int{} // by indent, the end of a list that has a huge item
	for at, line := 0, 1; at < len(data); {
		indent, isItem, next := lineAt(data, at)
		if isItem && at >= refused[indent] {
			if list, end := measure(data, at, line, indent); list == nil {
				refused[indent] = end
			} else if next = end; end-at > source.RowSize {
				lists = append(lists, list)
			}
		}
		at, line = next, line+bytes.Count(data[at:next], []byte{'\n'})
	}
	return lists
}

// lineAt looks at the line that begins at at. The indent of a blank line or a comment is -1.
func lineAt(data []byte, at int) (indent int, isItem bool, next int) {
	text, _, _ := bytes.Cut(data[at:], []byte{'\n'})
	next = min(at+len(text)+1, len(data))
	rest := bytes.TrimLeft(text, " ")
	if content := bytes.TrimLeft(rest, " \t\r"); len(content) == 0 || content[0] == '#' {
		return -1, false, next
	}
	return len(text) - len(rest), rest[0] == '-' && (len(rest) == 1 || rest[1] == ' ' || rest[1] == '\r'), next
}

// measure finds the end of the list that begins at start, and cuts it into pieces unless an item is huge.
func measure(data []byte, start, line, indent int) (list *longList, end int) {
	list = &longList{indent: indent}
	huge, item := false, start
	for end = start; end < len(data); line++ {
		own, isItem, next := lineAt(data, end)
		if own >= 0 && (own < indent || own == indent && !isItem) {
			break
		}
		if own == indent {
			if item = end; end == start || end-list.pieces[len(list.pieces)-1].start > pieceSize {
				list.pieces = append(list.pieces, piece{start: end, line: line})
			}
		}
		last := &list.pieces[len(list.pieces)-1]
		end, last.text, huge = next, data[last.start:next], huge || next-item > maxItem
	}
	if huge {
		return nil, end
	}
	return list, end
}

// without returns data with a stand-in for each list, and the lists by the line that theirs is on.
func without(data []byte, lists []*longList) (rest []byte, size int, byLine map[int]*longList) {
	at, byLine := 0, map[int]*longList{}
	for _, list := range lists {
		first, last := list.pieces[0], list.pieces[len(list.pieces)-1]
		end := last.start + len(last.text)
		rest = append(rest, data[at:first.start+list.indent]...)
		rest = append(rest, "- "+standIn+" #"...) // the comment ends it, so that no blank line is kept as part of it
		rest = append(rest, bytes.Repeat([]byte{'\n'}, bytes.Count(data[first.start:end], []byte{'\n'}))...)
		size, at, byLine[first.line] = size+first.start-at, end, list
	}
	return append(rest, data[at:]...), size + len(data) - at, byLine
}

// in returns the list that node stands in for, if any.
func in(lists map[int]*longList, node *yaml.Node) *longList {
	if node.Kind != yaml.SequenceNode || node.Style&yaml.FlowStyle != 0 || len(node.Content) != 1 {
		return nil
	}
	if item := node.Content[0]; item.Kind == yaml.ScalarNode && item.Style == 0 && item.Value == standIn {
		return lists[item.Line]
	}
	return nil
}

// parse returns the piece as a list whose lines are those of the file.
func (p *piece) parse() (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(p.text, &document); err != nil {
		fault := explain(err)
		if fault.Line == 0 {
			return nil, errUncut // an alias of what is outside the piece
		}
		fault.Line += p.line - 1
		return nil, errors.Join(errUncut, fault)
	}
	if len(document.Content) != 1 || document.Content[0].Kind != yaml.SequenceNode || !shift(document.Content[0], p.line-1) {
		return nil, errUncut
	}
	return document.Content[0], nil
}

// shift reports false at an anchor, which may be meant for what is outside the piece.
func shift(node *yaml.Node, lines int) bool {
	node.Line += lines
	for _, child := range node.Content {
		if !shift(child, lines) {
			return false
		}
	}
	return node.Anchor == ""
}

// buildLong builds a list that was cut out.
func (b *builder) buildLong(list *longList, depth int, result *built) error {
	if b.rows.Read == nil {
		b.rows.Read, b.rows.Line = b.long.read, b.long.line
	}
	var text []byte
	for i := range list.pieces {
		p := &list.pieces[i]
		node, err := p.parse()
		if err != nil {
			return err
		}
		p.first, text = len(list.items), text[:0]
		b.long.pieces, b.long.firsts = append(b.long.pieces, p), append(b.long.firsts, b.long.count)
		for _, child := range node.Content {
			item, err := b.build(child, depth+1)
			if err != nil {
				return err
			}
			result.include(item)
			p.starts = append(p.starts, int32(len(text)))
			values := 1 + item.size/8
			if _, isMap := item.value.(map[string]any); isMap {
				text, item.value, values = appendJSON(text, item.value), b.rows.Row(b.long.count), 1
			}
			if err := b.src.Keep(&b.kept, values); err != nil {
				return err
			}
			list.items, b.long.count = append(list.items, item.value), b.long.count+1
		}
		p.json = bytes.Clone(text)
	}
	list.found, result.value = true, list.items
	return nil
}

// longItems numbers the items of all long lists.
type longItems struct {
	pieces []*piece
	firsts []int // the number of each one's first item
	count  int

	last   *piece // whose lines were asked for
	parsed *yaml.Node
}

func (l *longItems) find(number int) (*piece, int) {
	i := sort.SearchInts(l.firsts, number+1) - 1
	return l.pieces[i], number - l.firsts[i]
}

func (l *longItems) read(number int) map[string]any {
	p, i := l.find(number)
	return jsondoc.Object(p.json, int(p.starts[i]))
}

func (l *longItems) line(number int, within []any) int {
	p, i := l.find(number)
	return l.lineIn(p, i, within)
}

func (l *longItems) lineIn(p *piece, i int, within []any) int {
	if l.last != p {
		l.last = p
		l.parsed, _ = p.parse() // it was parsed before
	}
	return (&Document{root: l.parsed.Content[i], keys: map[*yaml.Node]map[string]int{}}).Line(within)
}

// lineOf follows path into a long list.
func (l *longItems) lineOf(list *longList, path []any) (int, bool) {
	i, ok := source.Index(path, len(list.items))
	if !ok {
		return 0, false
	}
	p := &list.pieces[sort.Search(len(list.pieces), func(n int) bool { return list.pieces[n].first > i })-1]
	return l.lineIn(p, i-p.first, path[1:]), true
}

// appendJSON writes a value so that it reads back in the same types.
func appendJSON(text []byte, value any) []byte {
	switch value := value.(type) {
	case string:
		text, _ = jsontext.AppendQuote(text, value) // the library gives valid UTF-8 alone
	case bool:
		text = strconv.AppendBool(text, value)
	case int64:
		text = strconv.AppendInt(text, value, 10)
	case float64:
		text = strconv.AppendFloat(text, value, 'e', -1, 64)
	case json.Number:
		text = append(text, value...)
	case []any:
		text = append(text, '[')
		for _, element := range value {
			text = append(appendJSON(text, element), ',')
		}
		text = append(bytes.TrimSuffix(text, []byte{','}), ']')
	case map[string]any:
		text = append(text, '{')
		for key, member := range value {
			text = append(appendJSON(append(appendJSON(text, key), ':'), member), ',')
		}
		text = append(bytes.TrimSuffix(text, []byte{','}), '}')
	default:
		text = append(text, "null"...)
	}
	return text
}

func tooLarge() *fact.Corrupt {
	return source.Corrupt(0, "have the tool write JSON, or split it into smaller files",
		"it holds more than 16 MiB or 1,500,000 values outside long lists with no anchors, the limit for YAML")
}

// fits reports whether text, of which size bytes are not left by cutting, may be parsed at once.
func fits(text []byte, size int) bool {
	const maxValues = 1_500_000
	values := 0
	for _, sign := range []string{":", ",", "- ", "? ", "[", "{"} {
		values += bytes.Count(text, []byte(sign))
	}
	return size <= source.MaxWholeYAML && values <= maxValues
}
