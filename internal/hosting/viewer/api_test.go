package viewer_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/internal/hosting/viewer"
)

func TestAnswersAreAsTheAPIDescribesThem(t *testing.T) {
	t.Parallel()
	m := mixedRecords(t)
	h, _, _ := m.withIntake(viewer.Options{Source: records.Origin{Location: m.dir}})
	// Closing every object makes a field that is not described a failure.
	text := strings.ReplaceAll(h.want(200, "/api/openapi.json").body, `"properties":`, `"additionalProperties": false, "properties":`)
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	must(t, err)
	compiler := jsonschema.NewCompiler()
	must(t, compiler.AddResource("urn:api", document))
	export := read(t, m.dir, "w3.zip")
	for _, c := range [][2]string{
		{"List", h.want(200, "/api/records").body},
		{"List", h.want(200, "/api/records?per_page=1").body},
		{"Record", h.want(200, "/api/records/w1").body},
		{"Record", h.want(200, "/api/records/edited").body},
		{"Failure", h.want(404, "/api/records/absent").body},
		{"Published", h.upload(uploadOf("widget", export), secret, export).body},
	} {
		schema, err := compiler.Compile("urn:api#/components/schemas/" + c[0])
		must(t, err)
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(c[1]))
		must(t, err)
		if err := schema.Validate(value); err != nil {
			t.Errorf("%v\n%s", err, c[1])
		}
	}

	var described struct{ Paths map[string]map[string]any }
	must(t, json.Unmarshal([]byte(text), &described))
	for path, methods := range described.Paths {
		if methods["get"] != nil {
			h.want(200, strings.NewReplacer("{name}", "w1", "/diff", "/diff?old=w1&new=w3").Replace(path))
		}
	}
}
