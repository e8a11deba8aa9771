package campaign

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/words"
)

// Identity values that have a meaning of their own.
const (
	SourceCommit    = "source.commit"
	SourceTree      = "source.tree"
	SourceDirty     = "source.dirty"
	SourceSnapshot  = "source.snapshot"
	RunStarted      = "run.started"
	RunFinished     = "run.finished"
	RunOperator     = "run.operator"
	ArtifactClass   = "artifact."
	ArtifactVersion = "artifact.version"
)

// SourceKinds are the values that receipts observe whether or not a campaign lists them.
var SourceKinds = Map[Kind]{
	{Name: SourceCommit, Value: Git}, {Name: SourceTree, Value: Git}, {Name: SourceDirty, Value: Bool}, {Name: SourceSnapshot, Value: Digest},
}

// Form says how well a text identifies something.
type Form int

// The forms of an identity value.
const (
	Invalid Form = iota // not of its kind, such as a tag for a digest
	Short               // the start of a hash
	Exact
)

// Spelling is an identity value in the one spelling by which it is compared.
type Spelling struct {
	Text string
	Form Form
}

// Agrees reports whether two values can be the same; a short hash agrees with any that it starts.
func (s Spelling) Agrees(other Spelling) bool {
	a, b := s.Text[strings.LastIndex(s.Text, ":")+1:], other.Text[strings.LastIndex(other.Text, ":")+1:]
	return s == other ||
		s.Form == Short && other.Form != Invalid && strings.HasPrefix(b, a) ||
		other.Form == Short && s.Form != Invalid && strings.HasPrefix(a, b)
}

// KindOf returns the kind of an identity value.
func (c *Campaign) KindOf(name string) (Kind, bool) {
	if member, ok := c.Identity.Get(name); ok {
		return member.Kind, true
	}
	return unlistedKinds.Get(name)
}

// unlistedKinds are the values that count in every campaign.
var unlistedKinds = append(slices.Clip(SourceKinds), Entry[Kind]{Name: ArtifactVersion, Value: Text})

// ValueNames lists the campaign's identity set, and then the values that count without being listed.
func (c *Campaign) ValueNames() []string {
	names := c.Identity.Names()
	for _, name := range unlistedKinds.Names() {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Declare checks a declared value. A mutable name for a hash is no error here: the judge finds it.
func (c *Campaign) Declare(name string, texts []string) (Spelling, error) {
	kind, ok := c.KindOf(name)
	if !ok {
		err := problem.New("%q is not in the campaign's identity set", name)
		if closest := words.Closest(name, c.Identity.Names()); closest != "" {
			return Spelling{}, err.Hint("did you mean %s?", closest)
		}
		return Spelling{}, err.Hint("list it with its kind under `identity:` in campaign.yaml")
	}
	if len(texts) == 0 || len(texts) > 1 && kind != Set || strings.TrimSpace(texts[0]) == "" {
		return Spelling{}, problem.New("%s needs one value", name).Hint("give it one, or remove it")
	}
	value := kind.Spell(texts...)
	switch {
	case value.Form == Invalid && kind == Bool:
		return value, problem.New("%s is %q", name, value.Text).Hint("write true or false")
	case value.Form == Invalid && kind == Time:
		return value, problem.New("%s is %q, which is not a time", name, value.Text).Hint("write it like 2027-03-01T09:30:00Z")
	}
	return value, nil
}

// Spell brings a value into its one spelling. Only a set has several texts; given one, it is
// read as a JSON list or split at commas.
func (k Kind) Spell(texts ...string) Spelling {
	text := strings.TrimSpace(texts[0])
	switch k {
	case Git:
		return spellHash(text, map[int]string{40: "", 64: ""})
	case Digest:
		return spellHash(text, map[int]string{64: "sha256:", 128: "sha512:"})
	case Set:
		return spellSet(texts)
	case Bool:
		if word := strings.ToLower(text); word == "true" || word == "false" {
			return Spelling{word, Exact}
		}
	case Time:
		if t, err := evidence.ParseTime(text); err == nil {
			return Spelling{t.UTC().Format(time.RFC3339Nano), Exact}
		}
	case Text:
		return Spelling{text, Exact}
	}
	return Spelling{text, Invalid}
}

func spellHash(text string, prefixByLength map[int]string) Spelling {
	const shortest = 4 // as for git
	digits, algorithm := strings.ToLower(text), ""
	if at := strings.LastIndex(digits, "@sha"); at >= 0 { // a reference by digest
		digits = digits[at+1:]
	}
	for _, prefix := range []string{"sha1:", "sha256:", "sha512:"} {
		if rest, ok := strings.CutPrefix(digits, prefix); ok {
			digits, algorithm = rest, prefix
			break
		}
	}
	if len(digits) < shortest || len(digits) > 128 || strings.Trim(digits, "0123456789abcdef") != "" {
		return Spelling{text, Invalid}
	}
	if prefix, whole := prefixByLength[len(digits)]; whole && (prefix == "" || algorithm == "" || algorithm == prefix) {
		return Spelling{prefix + digits, Exact}
	}
	return Spelling{digits, Short}
}

func spellSet(texts []string) Spelling {
	members := slices.Clone(texts)
	if len(texts) == 1 && (!strings.HasPrefix(texts[0], "[") || json.Unmarshal([]byte(texts[0]), &members) != nil) {
		members = strings.Split(texts[0], ",")
	}
	for i := range members {
		members[i] = strings.TrimSpace(members[i])
	}
	slices.Sort(members)
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(slices.Compact(members)) // strings always encode
	return Spelling{strings.TrimSpace(b.String()), Exact}
}

// ValidateSet checks values that are declared on the command line.
func (c *Campaign) ValidateSet(set map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if _, err := c.Declare(name, []string{set[name]}); err != nil {
			return fmt.Errorf("--set: %w", err)
		}
	}
	return nil
}
