// Package schema derives JSON Schemas (draft 2020-12) from the types that dossier itself reads and
// writes, so the two cannot drift apart.
package schema

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/problem"
)

// Names lists the documents that have a schema.
func Names() []string { return []string{"campaign", "release", "record"} }

// URL is where the schema of that name is published.
func URL(name string) string {
	return "https://raw.githubusercontent.com/dossier/dossier/main/docs/schema/" + name + ".schema.json"
}

// For returns the schema of campaign.yaml, release.yaml or record.json. The extension may be left out.
func For(name string) ([]byte, error) {
	var root *node
	switch name {
	case "campaign", "campaign.yaml":
		root = ofYAML(reflect.TypeFor[campaign.Campaign]())
		root.Title, root.Description = "campaign.yaml", "What must be shown before a release is qualified."
		root.Properties["dossier"].Const = 1
		root.Properties["gates"].MinItems = 1
	case "release", "release.yaml":
		root = ofYAML(reflect.TypeFor[campaign.Release]())
		root.Title, root.Description = "release.yaml", "Which artifact this is, and what is claimed of it."
	case "record", "record.json":
		root = ofJSON(reflect.TypeFor[record.Record]())
		root.Title, root.Description = "record.json", "A verdict with its grounds. Later versions may add fields."
		root.Properties["format"].Const = record.Format
	default:
		return nil, problem.New("there is no schema named %q", name).Hint("use one of %s", strings.Join(Names(), ", "))
	}
	stem, _, _ := strings.Cut(name, ".")
	root.Schema, root.ID = "https://json-schema.org/draft/2020-12/schema", URL(stem)
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(root)
	return out.Bytes(), err
}

type node struct {
	Schema      string           `json:"$schema,omitempty"`
	ID          string           `json:"$id,omitempty"`
	Title       string           `json:"title,omitempty"`
	Description string           `json:"description,omitempty"`
	Type        types            `json:"type,omitempty"`
	Format      string           `json:"format,omitempty"`
	Const       any              `json:"const,omitempty"`
	Enum        []string         `json:"enum,omitempty"`
	Minimum     *int             `json:"minimum,omitempty"`
	MinLength   int              `json:"minLength,omitempty"`
	MinItems    int              `json:"minItems,omitempty"`
	Items       *node            `json:"items,omitempty"`
	Required    []string         `json:"required,omitempty"`
	Properties  map[string]*node `json:"properties,omitempty"`
	Additional  any              `json:"additionalProperties,omitempty"` // false, or a *node
	AnyOf       []*node          `json:"anyOf,omitempty"`
}

type types []string

func (t types) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}
