// Package yamldoc reads one YAML document into the types of a view. A repeated key, a second document
// and aliases that multiply the document are refused. Every error is a [fact.Corrupt].
package yamldoc

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/source"
)

// Document is a parsed file.
type Document struct {
	Value any // with rows, if the source is large
	root  *yaml.Node
	lists map[int]*longList
	long  *longItems

	mu   sync.Mutex
	keys map[*yaml.Node]map[string]int // of the large mappings that Line has passed through
}

// Parse reads the one document of src, below any banner.
func Parse(src *source.Source) (*Document, error) {
	if len(src.Data) > source.MaxYAMLSize && !src.Earlier {
		return nil, source.TooLarge(source.MaxYAMLSize)
	}
	data, err := prepare(src)
	if err != nil {
		return nil, err
	}
	if !src.IsLarge() {
		return parse(src, data, nil)
	}
	fault := tooLarge()
	if lists := findLists(data); lists != nil {
		if rest, size, byLine := without(data, lists); fits(rest, size) {
			document, err := parse(src, rest, byLine)
			if err == nil {
				return document, nil
			}
			if own, ok := errors.AsType[*fact.Corrupt](err); ok && own.Line > 0 {
				fault = own
			}
		}
	}
	// Cutting may itself be the cause of a fault, so the whole has the last word where it can be parsed.
	if !src.Earlier && !fits(data, len(data)) {
		return nil, fault
	}
	return parse(src, data, nil)
}

// parse reads data, from which lists were cut out.
func parse(src *source.Source, data []byte, lists map[int]*longList) (*Document, error) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, explain(err)
		}
		if len(document.Content) == 0 || document.Content[0].Tag == "!!null" && document.Content[0].Value == "" {
			continue
		}
		if root != nil {
			return nil, source.Corrupt(document.Line, source.FixOneEach, "a second YAML document follows the first")
		}
		root = document.Content[0]
	}
	if root == nil {
		return nil, source.Corrupt(0, source.FixCutShort, "it holds no YAML document")
	}
	b := builder{allowance: minAllowance + 10*len(data), anchored: map[*yaml.Node]*built{}, src: src, lists: lists}
	top, err := b.build(root, 0)
	if err != nil {
		return nil, err
	}
	for _, list := range lists {
		if !list.found {
			return nil, errUncut
		}
	}
	return &Document{Value: top.value, root: root, lists: lists, long: &b.long, keys: map[*yaml.Node]map[string]int{}}, nil
}

var (
	versionDirective = lazy.Regexp(`^%YAML 1\.\d`)
	// An indicator, a list in brackets (not "[INFO] …"), or a key, even one with a slip in it.
	opensStructure = lazy.Regexp(`^(?:[-\s%{"'&!?|>*]|\[\s*(?:$|["'{\[]|[^\]]*\]\s*$|[^\]]*$))|^[\w.-]+:|:(?:[\s\x{a0}]|$)`)
)

// prepare blanks the lines of a banner and the version directive, of which the parser knows only 1.1.
// A banner is the lines above the first that could be part of a mapping or a list.
func prepare(src *source.Source) ([]byte, error) {
	banner := false
	for line := range source.Lines(src.Data) {
		switch text := bytes.TrimSpace(line.Text); {
		case line.Offset > source.MaxBanner:
			return src.Data, nil
		case len(text) == 0 || text[0] == '#':
		case versionDirective().Match(text) || !opensStructure().Match(line.Text):
			banner = true
		case banner:
			return append(bytes.Repeat([]byte{'\n'}, line.Number-1), src.Data[line.Offset:]...), src.CheckBanner(line.Offset)
		default:
			return src.Data, nil
		}
	}
	return src.Data, nil
}

var errorLine = lazy.Regexp(`^yaml: line (\d+):`)

func explain(err error) *fact.Corrupt {
	line := 0
	if m := errorLine().FindStringSubmatch(err.Error()); m != nil {
		line, _ = strconv.Atoi(m[1]) // 0 if it cannot be read
	}
	if strings.Contains(err.Error(), "exceeded max depth") {
		return source.TooDeep(line)
	}
	return source.Corrupt(line, "fix its indentation and quotes, or have the tool write it again", "it is not valid YAML")
}

// Line follows path, of string keys and int indexes, as far as it leads.
func (d *Document) Line(path []any) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	node, line := d.root, d.root.Line
	for ; len(path) > 0; path = path[1:] {
		if node.Kind == yaml.AliasNode {
			node = node.Alias
		}
		if list := in(d.lists, node); list != nil {
			if own, ok := d.long.lineOf(list, path); ok {
				return own
			}
		}
		name, next := d.member(node, path)
		if next == nil {
			break
		}
		node, line = next, name.Line
	}
	return line
}

// member takes the first step of path. In a list, a value is its own name.
func (d *Document) member(node *yaml.Node, path []any) (name, value *yaml.Node) {
	if i, ok := source.Index(path, len(node.Content)); ok && node.Kind == yaml.SequenceNode {
		return node.Content[i], node.Content[i]
	}
	key, isKey := path[0].(string)
	if !isKey || node.Kind != yaml.MappingNode {
		return nil, nil
	}
	if i, ok := d.keysOf(node)[key]; ok {
		return node.Content[i], node.Content[i+1]
	}
	return nil, nil
}

// keysOf spares a search for each of many keys.
func (d *Document) keysOf(mapping *yaml.Node) map[string]int {
	keys := d.keys[mapping]
	if keys == nil {
		keys = make(map[string]int, len(mapping.Content)/2)
		for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
			keys[mapping.Content[i].Value] = i
		}
		if len(keys) > 32 {
			d.keys[mapping] = keys
		}
	}
	return keys
}
