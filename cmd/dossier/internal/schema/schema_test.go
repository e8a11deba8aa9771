package schema_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/dossier/dossier/cmd/dossier/internal/schema"
	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/site"
)

var update = flag.Bool("update", false, "write the schemas under docs/schema")

func TestPublishedSchemasAreFresh(t *testing.T) {
	for _, name := range schema.Names() {
		want, err := schema.For(name)
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join("..", "..", "..", "..", "docs", "schema", name+".schema.json")
		if *update {
			if err := os.WriteFile(path, want, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(path); !bytes.Equal(got, want) {
			t.Errorf("%s is stale; run go test ./cmd/dossier/internal/schema -update", path)
		}
	}
}

func validate(t *testing.T, name string, document []byte) error {
	t.Helper()
	data, _ := schema.For(name)
	parsed, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource(schema.URL(name), parsed); err != nil {
		t.Fatal(err)
	}
	if name != "record" {
		var tree yaml.Node
		if err := yaml.Unmarshal(document, &tree); err != nil {
			t.Fatal(err)
		}
		keepDates(&tree)
		var value any
		if err := tree.Decode(&value); err != nil {
			t.Fatal(err)
		}
		if document, err = json.Marshal(value); err != nil {
			t.Fatal(err)
		}
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	if err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile(schema.URL(name)).Validate(value)
}

// keepDates leaves dates as text, as an editor's YAML 1.2 does.
func keepDates(n *yaml.Node) {
	if n.Tag == "!!timestamp" {
		n.Tag = "!!str"
	}
	for _, child := range n.Content {
		keepDates(child)
	}
}

func TestSamplesAndStartersAreValid(t *testing.T) {
	for _, name := range []string{"campaign", "release"} {
		samples, _ := filepath.Glob("../../../../testdata/*/" + name + ".yaml")
		starters, _ := filepath.Glob("../starters/*/" + name + ".yaml")
		if len(samples) == 0 || len(starters) == 0 {
			t.Fatalf("no %s.yaml found", name)
		}
		for _, path := range append(samples, starters...) {
			data, _ := os.ReadFile(path)
			if err := validate(t, name, data); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestSchemaAndReaderAgree(t *testing.T) {
	const good = "dossier: 1\nname: 1.10\nidentity: {source.commit: git}\ngates:\n- {id: a, retries: fail, optional: true, files: {f: a.xml, g: {path: b, format: tap}}, require: {count: 1}}\n"
	for _, edit := range [][2]string{
		{"", ""}, {"dossier: 1", "dossier: 2"}, {"name:", "nme:"}, {": git", ": sha"}, {"id: a, ", ""}, {"fail", "never"},
		{"true", "[]"}, {"tap", "tapp"}, {"path: b, ", ""}, {"count: 1", "count: -1"}, {"f: a.xml", "f: [a.xml]"},
	} {
		document := []byte(strings.Replace(good, edit[0], edit[1], 1))
		_, readErr := campaign.Parse(document)
		schemaErr := validate(t, "campaign", document)
		if valid := edit[0] == ""; (readErr == nil) != valid || (schemaErr == nil) != valid {
			t.Errorf("%q → %q: the reader says %v, the schema %v", edit[0], edit[1], readErr, schemaErr)
		}
	}
}

func TestRecordsAreValid(t *testing.T) {
	for _, sample := range []string{"widget", "hermes"} {
		judged, err := site.Check(t.Context(), "../../../../testdata/"+sample, site.BuildOptions{})
		if err != nil {
			t.Fatal(err)
		}
		data, _ := judged.JSON()
		if err := validate(t, "record", data); err != nil {
			t.Errorf("%s: %v", sample, err)
		}
		for _, edit := range [][2]string{{`"result": "passed"`, `"result": "fine"`}, {`"evidence_root"`, `"root"`}} {
			if validate(t, "record", bytes.Replace(data, []byte(edit[0]), []byte(edit[1]), 1)) == nil {
				t.Errorf("%s is valid with %s", sample, edit[1])
			}
		}
	}
}
