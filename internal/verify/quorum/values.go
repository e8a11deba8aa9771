package quorum

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/internal/yamltree"
)

// reader takes values from YAML nodes as they were typed, and keeps the first complaint. Nothing is
// passed over: a rule that is lost in a trust file would let a record through.
type reader struct {
	Loader
	path string
	err  *problem.Error
}

func (r *reader) fail(node *yamltree.Node, complaint *problem.Error) {
	line := 0
	if node != nil {
		line = node.Line
	}
	r.failAt(line, complaint)
}

func (r *reader) failAt(line int, complaint *problem.Error) {
	if r.err == nil {
		r.err = complaint.At(r.path, line)
	}
}

// mapping returns the values of a mapping by key. With no known keys, any is allowed.
func (r *reader) mapping(node *yamltree.Node, known ...string) map[string]*yamltree.Node {
	values := map[string]*yamltree.Node{}
	if node == nil {
		return values
	}
	if node.Shape != yamltree.Mapping {
		r.fail(node, problem.New("expected keys and values").Hint("write each as `key: value`; docs/verify.md has an example"))
	}
	for _, field := range node.Fields {
		if len(known) > 0 && !slices.Contains(known, field.Name) {
			r.failAt(field.Line, problem.New("unknown key %q", field.Name).Hint("%s", words.Suggest(field.Name, known)))
		}
		values[field.Name] = field.Value
	}
	return values
}

// list returns the elements of a sequence. Anything else is a list of one.
func (r *reader) list(node *yamltree.Node) []*yamltree.Node {
	switch {
	case node == nil || node.Shape == yamltree.Null:
		return nil
	case node.Shape == yamltree.Sequence:
		return node.Items
	}
	return []*yamltree.Node{node}
}

func (r *reader) text(node *yamltree.Node) string {
	if node == nil {
		return ""
	}
	text := strings.TrimSpace(node.Text)
	if text == "" {
		r.fail(node, problem.New("expected a value").Hint("write one plain or quoted value"))
	}
	return text
}

func (r *reader) count(node *yamltree.Node) int {
	if node == nil {
		return 1
	}
	n, err := strconv.Atoi(r.text(node))
	if err != nil || n < 1 {
		r.fail(node, problem.New("%q is not a number of signers", r.text(node)).Hint("write a whole number from 1"))
	}
	return n
}

func (r *reader) flag(node *yamltree.Node) bool {
	word := strings.ToLower(r.text(node))
	if node != nil && word != "true" && word != "false" {
		r.fail(node, problem.New("%q is not true or false", word).Hint("write true or false"))
	}
	return word == "true"
}

func (r *reader) start(node *yamltree.Node) time.Time {
	if node == nil {
		return time.Time{}
	}
	when, err := evidence.ParseTime(r.text(node))
	// A year alone would be read as Unix seconds, and so as a time that has always passed.
	if err != nil || when.Year() == 1970 && !strings.HasPrefix(r.text(node), "1970-") {
		r.fail(node, problem.New("%q is not a date or time", r.text(node)).Hint("write it as 2027-12-31 or 2027-12-31T12:00:00Z"))
	}
	return when.UTC()
}

// end is start, but a date alone lasts until its last second.
func (r *reader) end(node *yamltree.Node) time.Time {
	when := r.start(node)
	if node != nil && !strings.Contains(r.text(node), ":") && when.Equal(when.Truncate(24*time.Hour)) {
		return when.Add(24*time.Hour - time.Second)
	}
	return when
}
