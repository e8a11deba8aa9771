package yamldoc

import (
	"go.yaml.in/yaml/v3"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/source"
)

// minAllowance is how many bytes aliases may add to a document, however small it is.
const minAllowance = 4 << 20

type builder struct {
	allowance int
	anchored  map[*yaml.Node]*built // those that are complete

	src   *source.Source
	lists map[int]*longList // those that were cut out, by line
	long  longItems
	rows  fact.Rows
	kept  int
}

// built is a value with the size and depth that it would have with its aliases written out.
type built struct {
	value       any
	size, depth int
}

func (b *built) include(inner built) {
	b.size, b.depth = b.size+inner.size, max(b.depth, inner.depth+1)
}

func (b *builder) build(node *yaml.Node, depth int) (result built, err error) {
	const overhead = 4
	result.size = overhead + len(node.Value)
	switch {
	case node.Kind == yaml.AliasNode:
		return b.follow(node, depth)
	case node.Kind == yaml.ScalarNode:
		result.value = scalar(node)
	case depth >= source.MaxDepth:
		err = source.TooDeep(node.Line)
	case in(b.lists, node) != nil:
		err = b.buildLong(in(b.lists, node), depth, &result)
	case node.Kind == yaml.SequenceNode:
		err = b.buildList(node, depth, &result)
	default:
		err = b.buildMapping(node, depth, &result)
	}
	if node.Anchor != "" {
		kept := result
		b.anchored[node] = &kept
	}
	return result, err
}

func (b *builder) follow(alias *yaml.Node, depth int) (built, error) {
	const fix = "write the document out without aliases"
	target := b.anchored[alias.Alias]
	if target == nil {
		return built{}, source.Corrupt(alias.Line, fix, "the alias %s is inside what it names", source.Quote(alias.Value))
	}
	if b.allowance -= target.size; b.allowance < 0 {
		return built{}, source.Corrupt(alias.Line, fix, "its aliases expand it past the limit of ten times its size and 4 MiB")
	}
	if depth+target.depth > source.MaxDepth {
		return built{}, source.TooDeep(alias.Line)
	}
	return *target, nil
}

func (b *builder) buildList(node *yaml.Node, depth int, result *built) error {
	list := make([]any, len(node.Content))
	for i, child := range node.Content {
		element, err := b.build(child, depth+1)
		if err != nil {
			return err
		}
		list[i] = element.value
		result.include(element)
	}
	result.value = list
	return nil
}

func (b *builder) buildMapping(node *yaml.Node, depth int, result *built) error {
	mapping := make(map[string]any, len(node.Content)/2)
	var merged []any
	for i := 0; i+1 < len(node.Content); i += 2 {
		key := node.Content[i]
		name, err := b.build(key, depth+1)
		if err != nil {
			return err
		}
		value, err := b.build(node.Content[i+1], depth+1)
		if err != nil {
			return err
		}
		result.include(name)
		result.include(value)
		line := key.Line
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		_, repeated := mapping[key.Value]
		list, isList := value.value.([]any)
		switch {
		case key.Kind != yaml.ScalarNode:
			return source.Corrupt(line, "put the key in quotes", "a key is a list or a mapping")
		case repeated:
			return source.Corrupt(line, "keep one of them: readers disagree on which counts", "the key %s is repeated", source.Quote(key.Value))
		case key.Tag == "!!merge" && isList:
			merged = append(merged, list...)
		case key.Tag == "!!merge":
			merged = append(merged, value.value)
		default:
			mapping[key.Value] = value.value
		}
	}
	result.value = mapping
	return merge(mapping, merged, node.Line)
}

// merge adds the keys that mapping lacks, from the first of others that has each.
func merge(mapping map[string]any, others []any, line int) error {
	for _, other := range others {
		entries, ok := fact.Resolve(other).(map[string]any)
		if !ok {
			return source.Corrupt(line, "let << name a mapping, or put it in quotes", "what << merges is no mapping")
		}
		for key, value := range entries {
			if _, has := mapping[key]; !has {
				mapping[key] = value
			}
		}
	}
	return nil
}

// A number is one that is written as a program would write it. 1.10, 0123456 and 1e3 are more likely a
// version or a short hash, and reading them as numbers would change them.
var (
	number    = lazy.Regexp(`^-?(?:0|[1-9]\d*)(?:\.(?:0|\d*[1-9]))?(?:[eE][-+]\d+)?$`)
	anyNumber = lazy.Regexp(`^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?$`)
)

func scalar(node *yaml.Node) any {
	tagged := node.Style&yaml.TaggedStyle != 0
	switch {
	case tagged && (node.Tag == "!!int" || node.Tag == "!!float") && anyNumber().MatchString(node.Value):
		return jsondoc.Number(node.Value)
	case node.Tag == "!!null":
		return nil
	case node.Tag == "!!bool" && (node.Value == "true" || node.Value == "True" || node.Value == "TRUE"):
		return true
	case node.Tag == "!!bool" && (node.Value == "false" || node.Value == "False" || node.Value == "FALSE"):
		return false
	case node.Style == 0 && node.Value != "" && node.Value[0] <= '9' && number().MatchString(node.Value):
		return jsondoc.Number(node.Value)
	}
	return node.Value
}
