package dossier_test

import (
	"flag"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite testdata/api.txt")

// public is the packages that other programs may import. The root and templates say that they are not for that.
var public = []string{
	"evidence", "evidence/bag", "evidence/dsse", "evidence/fact", "report", "report/campaign", "report/diff", "site", "site/keys", "site/trust", "viewer",
}

// A released line of the listing may never change or go, so every difference is shown to a person.
func TestAPIIsAsListed(t *testing.T) {
	const listing = "testdata/api.txt"
	have := publicAPI(t)
	if *update {
		if err := os.WriteFile(listing, []byte(strings.Join(have, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(listing)
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range listed {
		if !slices.Contains(have, line) {
			t.Errorf("gone or changed, which breaks callers: %s", line)
		}
	}
	for _, line := range have {
		if !slices.Contains(listed, line) {
			t.Errorf("new; if it is meant to stay, run go test . -update: %s", line)
		}
	}
}

// publicAPI returns a line for each exported name, field and method. It goes by the compiler's own
// account, so that an alias lists what it stands for.
func publicAPI(t *testing.T) (lines []string) {
	exports := map[string]string{}
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-export", "-f", "{{.ImportPath}}\t{{.Export}}", "./evidence/...", "./report/...", "./site/...", "./viewer/...").Output()
	if err != nil {
		t.Skipf("go list does not run here: %v", err)
	}
	for line := range strings.Lines(string(listed)) {
		name, file, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if exports[name] = file; !strings.Contains(name, "/internal/") && !slices.Contains(public, strings.TrimPrefix(name, module+"/")) {
			t.Errorf("%s can be imported; move it under internal, or list it here", name)
		}
	}
	load := importer.ForCompiler(token.NewFileSet(), "gc", func(name string) (io.ReadCloser, error) { return os.Open(exports[name]) })
	for _, folder := range public {
		pkg, err := load.Import(module + "/" + folder)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				for _, line := range describe(object) {
					lines = append(lines, folder+": "+line)
				}
			}
		}
	}
	return lines
}

func describe(object types.Object) []string {
	switch object := object.(type) {
	case *types.Const:
		return []string{"const " + object.Name() + " = " + object.Val().ExactString()}
	case *types.TypeName:
		return append([]string{"type " + object.Name()}, members(object)...)
	}
	return []string{object.Name() + " " + spell(object.Type())}
}

func members(named *types.TypeName) (lines []string) {
	if fields, ok := named.Type().Underlying().(*types.Struct); ok {
		for i := range fields.NumFields() {
			// What JSON leaves out of a record is the judge's own.
			if field, key := fields.Field(i), reflect.StructTag(fields.Tag(i)).Get("json"); field.Exported() && key != "-" {
				lines = append(lines, strings.TrimSpace(named.Name()+"."+field.Name()+" "+spell(field.Type())+" "+key))
			}
		}
	}
	receiver := named.Type()
	if !types.IsInterface(receiver) {
		receiver = types.NewPointer(receiver)
	}
	for method := range types.NewMethodSet(receiver).Methods() {
		if method.Obj().Exported() {
			lines = append(lines, named.Name()+"."+method.Obj().Name()+" "+spell(method.Type()))
		}
	}
	return lines
}

func spell(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }
