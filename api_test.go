package dossier_test

import (
	"flag"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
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

func TestEveryPublicNameIsShownOrNeeded(t *testing.T) {
	api := loadAPI(t)
	for _, name := range api.names {
		if !api.shown[name] && !api.needs(name) {
			t.Errorf("no example shows or needs %s.%s: move it under internal", name.Pkg().Name(), name.Name())
		}
		if named, ok := name.Type().(*types.Named); ok && named.Obj() == name {
			for _, method := range methods(named) {
				if !api.promises(method) {
					t.Errorf("no example shows %s: move it under internal", method.FullName())
				}
			}
		}
	}
}

// A released line of the listing may never change or go, so every difference is shown to a person.
func TestAPIIsAsListed(t *testing.T) {
	const listing = "testdata/api.txt"
	var have []string
	api := loadAPI(t)
	for _, name := range api.names {
		for _, line := range api.describe(name) {
			have = append(have, strings.TrimPrefix(name.Pkg().Path(), module+"/")+": "+line)
		}
	}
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

// api goes by the compiler's own account, so that an alias has what it stands for.
type api struct {
	names  []types.Object // exported, at the top of a public package
	shown  map[types.Object]bool
	needed map[*types.TypeName]bool // the types of what the examples handle
}

func loadAPI(t *testing.T) *api {
	exports := map[string]string{}
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-export", "-f", "{{.ImportPath}}\t{{.Export}}",
		"./evidence/...", "./report/...", "./site/...", "./viewer/...", "net/http/httptest").Output()
	if err != nil {
		t.Skipf("go list does not run here: %v", err)
	}
	for line := range strings.Lines(string(listed)) {
		name, file, _ := strings.Cut(strings.TrimSpace(line), "\t")
		folder, ours := strings.CutPrefix(name, module+"/")
		if exports[name] = file; ours && !strings.Contains(name, "/internal/") && folder != "templates" && !slices.Contains(public, folder) {
			t.Errorf("%s can be imported; move it under internal", name)
		}
	}
	files := token.NewFileSet()
	config := types.Config{Importer: importer.ForCompiler(files, "gc", func(name string) (io.ReadCloser, error) { return os.Open(exports[name]) })}
	a := &api{shown: map[types.Object]bool{}, needed: map[*types.TypeName]bool{}}
	for _, folder := range public {
		pkg, err := config.Importer.Import(module + "/" + folder)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				a.names = append(a.names, pkg.Scope().Lookup(name))
			}
		}
		examples, _ := filepath.Glob(folder + "/example*_test.go")
		for _, path := range examples {
			info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
			file, err := parser.ParseFile(files, path, nil, 0)
			if err == nil {
				_, err = config.Check("example", files, []*ast.File{file}, info)
			}
			if err != nil {
				t.Fatal(err)
			}
			for _, used := range info.Uses {
				a.shown[used] = true
				a.need(used.Type())
			}
		}
	}
	return a
}

// need follows what a caller fills in or implements. It does not follow the fields of an alias, which
// lead to all of record.json, and which can be read without naming their types.
func (a *api) need(t types.Type) {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		if a.needed[t.Obj()] || t.Obj().Pkg() == nil {
			return
		}
		if a.needed[t.Obj()] = true; types.IsInterface(t) || slices.Contains(public, strings.TrimPrefix(t.Obj().Pkg().Path(), module+"/")) {
			a.need(t.Underlying())
		}
	case interface{ Elem() types.Type }:
		a.need(t.Elem())
	case *types.Signature:
		for _, value := range slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()) {
			a.need(value.Type())
		}
	case *types.Interface:
		for method := range t.Methods() {
			a.need(method.Type())
		}
	case *types.Struct:
		for field := range t.Fields() {
			if field.Exported() {
				a.need(field.Type())
			}
		}
	}
}

// needs holds for a needed type and for its constants.
func (a *api) needs(name types.Object) bool {
	_, isVariable := name.(*types.Var)
	named, ok := types.Unalias(name.Type()).(*types.Named)
	return ok && !isVariable && a.needed[named.Obj()]
}

// promises leaves out the methods that an internal type has for dossier's own use.
func (a *api) promises(method *types.Func) bool {
	return a.shown[method] || types.IsInterface(method.Signature().Recv().Type()) || method.Name() == "String" || method.Name() == "ServeHTTP"
}

func (a *api) describe(object types.Object) []string {
	switch object := object.(type) {
	case *types.Const:
		return []string{"const " + object.Name() + " = " + object.Val().ExactString()}
	case *types.TypeName:
		return append([]string{"type " + object.Name()}, a.members(object)...)
	}
	return []string{object.Name() + " " + spell(object.Type())}
}

func (a *api) members(named *types.TypeName) (lines []string) {
	if fields, ok := named.Type().Underlying().(*types.Struct); ok {
		for i := range fields.NumFields() {
			// What JSON leaves out of a record is the judge's own.
			if field, key := fields.Field(i), reflect.StructTag(fields.Tag(i)).Get("json"); field.Exported() && key != "-" {
				lines = append(lines, strings.TrimSpace(named.Name()+"."+field.Name()+" "+spell(field.Type())+" "+key))
			}
		}
	}
	for _, method := range methods(named.Type()) {
		if a.promises(method) {
			lines = append(lines, named.Name()+"."+method.Name()+" "+spell(method.Type()))
		}
	}
	return lines
}

func methods(t types.Type) (exported []*types.Func) {
	if !types.IsInterface(t) {
		t = types.NewPointer(t)
	}
	for method := range types.NewMethodSet(t).Methods() {
		if method.Obj().Exported() {
			exported = append(exported, method.Obj().(*types.Func))
		}
	}
	return exported
}

func spell(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }
