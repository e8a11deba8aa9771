package scaffold

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// yamlText is a YAML document that is edited as text, so that every other byte stays as it was.
// A path is keys (strings) and indexes (ints).
type yamlText struct{ text string }

// errShared stops an edit that would show in more than one place.
var errShared = errors.New("it is shared through a YAML anchor")

func (y *yamlText) find(path ...any) (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(y.text), &document); err != nil {
		return nil, err
	}
	node := document.Content[0]
	for _, step := range path {
		parent := node
		if i, ok := step.(int); ok {
			node = parent.Content[i]
		} else if node = valueOf(parent, step.(string)); node == nil && valueOf(parent, "<<") == nil {
			return nil, nil
		}
		if node == nil || node.Kind == yaml.AliasNode || node.Anchor != "" && strings.Contains(y.text, "*"+node.Anchor) {
			return nil, errShared
		}
	}
	return node, nil
}

func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping != nil && i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}

func textNode(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

func mappingOf(key string, value *yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{textNode(key), value}}
}

func listOf(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Content: items}
}

// extend adds the entries of more, a mapping or a list, to the one at path, which it makes if need be.
func (y *yamlText) extend(more *yaml.Node, path ...any) error {
	node, err := y.find(path...)
	switch {
	case err != nil:
		return err
	case node == nil:
		return y.extend(mappingOf(path[len(path)-1].(string), more), path[:len(path)-1]...)
	case node.Kind != more.Kind:
		return errors.New("it is not written as a list or a mapping")
	}
	flow := node.Style&yaml.FlowStyle != 0
	added, err := encode(more, flow)
	if err != nil {
		return err
	}
	if flow {
		at := y.flowEnd(y.offset(node))
		if added = strings.TrimSpace(added); !strings.ContainsRune("[{,", rune(y.text[at-1])) {
			added = "[, " + added[1:]
		}
		y.text = y.text[:at] + added[1:len(added)-1] + y.text[at:]
		return nil
	}
	at, indent := y.blockEnd(node)
	var b strings.Builder
	if y.text[at-1] != '\n' || len(path) > 0 && path[len(path)-1] == "gates" {
		b.WriteByte('\n')
	}
	for line := range strings.Lines(added) {
		b.WriteString(strings.Repeat(" ", indent) + line)
	}
	y.text = y.text[:at] + b.String() + y.text[at:]
	return nil
}

// setNumber replaces or adds the number under key in the mapping at path, and puts a comment above it.
func (y *yamlText) setNumber(key, number, comment string, path ...any) error {
	node, err := y.find(append(slices.Clip(path), key)...)
	if err != nil {
		return err
	} else if node == nil {
		return y.extend(mappingOf(key, textNode(number)), path...)
	}
	at := y.offset(node)
	at += strings.Index(y.text[at:], node.Value)
	line := strings.LastIndexByte(y.text[:at], '\n') + 1
	var above strings.Builder
	for text := range strings.Lines(comment) {
		above.WriteString(strings.Repeat(" ", indentOf(y.text[line:])) + "# " + text)
	}
	y.text = y.text[:line] + above.String() + y.text[line:at] + number + y.text[at+len(node.Value):]
	return nil
}

func encode(node *yaml.Node, flow bool) (string, error) {
	if flow {
		node = cloneNode(node, func(n *yaml.Node) { n.HeadComment, n.LineComment, n.FootComment = "", "", "" })
		node.Style = yaml.FlowStyle
	}
	var b bytes.Buffer
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(node), encoder.Close())
	return b.String(), err
}

func cloneNode(node *yaml.Node, edit func(*yaml.Node)) *yaml.Node {
	clone := *node
	clone.Content = nil
	for _, child := range node.Content {
		clone.Content = append(clone.Content, cloneNode(child, edit))
	}
	edit(&clone)
	return &clone
}

func (y *yamlText) offset(node *yaml.Node) int {
	lines := strings.SplitAfterN(y.text, "\n", node.Line)
	rest := lines[len(lines)-1]
	return len(y.text) - len(rest) + len(string([]rune(rest)[:node.Column-1]))
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// blockEnd returns the end of a block's last line, and the indentation of its entries.
func (y *yamlText) blockEnd(node *yaml.Node) (end, indent int) {
	last := node.Content[len(node.Content)-1]
	if node.Kind == yaml.MappingNode {
		last = node.Content[len(node.Content)-2]
	}
	at := y.offset(last)
	if node.Kind == yaml.SequenceNode {
		at = strings.LastIndexByte(y.text[:at], '-')
	}
	indent = at - strings.LastIndexByte(y.text[:at], '\n') - 1
	for line := range strings.Lines(y.text[at:]) {
		text := strings.TrimSpace(line)
		listItem := node.Kind == yaml.MappingNode && indentOf(line) == indent && (text == "-" || strings.HasPrefix(text, "- "))
		if at += len(line); end == 0 || text != "" && indentOf(line) > indent || listItem {
			end = at
		} else if text != "" && text[0] != '#' {
			break
		}
	}
	return end, indent
}

// flowEnd returns the end of the last token before the bracket that closes the one at or after start.
func (y *yamlText) flowEnd(start int) int {
	depth, end := 0, start
	for i := start; i < len(y.text); i++ {
		switch c := y.text[i]; {
		case c == ' ' || c == '\n' || c == '\t':
			continue
		case c == '#' && i > end:
			i += strings.IndexByte(y.text[i:]+"\n", '\n')
			continue
		case (c == '"' || c == '\'') && strings.ContainsRune("[{,:'", rune(y.text[end-1])):
			for i++; i < len(y.text)-1 && y.text[i] != c; i++ {
				if c == '"' && y.text[i] == '\\' {
					i++
				}
			}
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			if depth--; depth == 0 {
				return end
			}
		}
		end = min(i+1, len(y.text))
	}
	return end
}
