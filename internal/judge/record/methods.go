package record

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/words"
)

// Withheld stands for an identity value that only restricted files state.
const Withheld = "a withheld value"

// JSON returns the content of record.json.
func (r *Record) JSON() ([]byte, error) {
	var b bytes.Buffer
	err := WriteJSON(&b, r)
	return b.Bytes(), err
}

// WriteJSON writes record.json.
func WriteJSON(w io.Writer, r *Record) error {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	head := *r
	head.Requirements = nil
	if err := encoder.Encode(&head); err != nil {
		return err
	}
	// A requirement takes one line, since indenting each of its cases would double the file and the time.
	encoder.SetIndent("", "")
	for i := range r.Requirements {
		if i == 0 {
			b.Truncate(b.Len() - len("\n}\n"))
			b.WriteString(",\n  \"requirements\": [\n    ")
		} else {
			b.WriteString(",\n    ")
		}
		if err := encoder.Encode(&r.Requirements[i]); err != nil {
			return err
		}
		if b.Truncate(b.Len() - len("\n")); i == len(r.Requirements)-1 {
			b.WriteString("\n  ]\n}\n")
		} else if b.Len() >= 128<<10 {
			if _, err := b.WriteTo(w); err != nil {
				return err
			}
		}
	}
	_, err := b.WriteTo(w)
	return err
}

// ArtifactDigests returns the values of class artifact that are whole digests.
func (r *Record) ArtifactDigests() []Value { return ArtifactDigests(r.Identity) }

// ArtifactDigests returns those of values that are whole digests of class artifact.
func ArtifactDigests(values []Value) []Value {
	return slices.DeleteFunc(slices.Clone(values), func(v Value) bool {
		return v.Kind != campaign.Digest || !strings.HasPrefix(v.Name, campaign.ArtifactClass) || v.Kind.Spell(v.Value).Form != campaign.Exact
	})
}

// Expect returns an error unless the identity set has this value under this name, for every gate that has one.
func (r *Record) Expect(name, value string) error {
	var names []string
	found := false
	for _, v := range r.Identity {
		if names = append(names, v.Name); v.Name != name {
			continue
		}
		found = true
		switch want := v.Kind.Spell(value); {
		case v.Value == "" || v.Value == Withheld:
			return fmt.Errorf("the record has no value for %s", name)
		case want.Form != campaign.Exact:
			return fmt.Errorf("%s is not a whole value of kind %s, so it cannot pin %s, which is %s", value, v.Kind, name, v.Value)
		case want.Text != v.Value:
			return fmt.Errorf("%s is %s, not %s", name, v.Value, value)
		}
	}
	if !found {
		return fmt.Errorf("the record has no identity value named %s; %s", name, words.Suggest(name, SortedSet(names)))
	}
	return nil
}

// Lapsed says what has run out between the building of the record and now: the claim, or its waivers.
func (r *Record) Lapsed(now time.Time) []string {
	var lapsed []string
	if until := r.Claim.ValidUntil; until != nil && until.Before(now) {
		lapsed = append(lapsed, "the claim was valid until "+words.Day(*until))
	}
	for _, gate := range r.Gates {
		for _, waiver := range gate.Waivers {
			if !gate.Excluded && waiver.Until.Before(now) {
				lapsed = append(lapsed, "the waiver of "+waiver.Name+" in "+gate.ID+" ran out on "+words.Day(waiver.Until))
			}
		}
	}
	return lapsed
}

// OrEmpty keeps a list in record.json from being null.
func OrEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// SortedSet sorts items in place and drops repeats.
func SortedSet(items []string) []string {
	slices.Sort(items)
	return OrEmpty(slices.Compact(items))
}
