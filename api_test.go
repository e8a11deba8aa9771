package dossier_test

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite testdata/api.txt")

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

// publicAPI returns a line for each name that another module can use, and requires comments on them.
func publicAPI(t *testing.T) []string {
	var lines []string
	described := map[string]bool{}
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		top, _, nested := strings.Cut(name, "/")
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "internal" || entry.Name() == "testdata" || nested && layerOf(top) < 0):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil || file.Name.Name == "main" {
			return err
		}
		folder := path.Dir(name)
		described[folder] = described[folder] || file.Doc != nil
		ast.FileExports(file)
		listFile(file, func(line string, documented bool) {
			lines = append(lines, folder+": "+line)
			if !documented {
				t.Errorf("%s: %s has no comment", name, line)
			}
		})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for folder, ok := range described {
		if !ok {
			t.Errorf("%s has no package comment", folder)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

var wellKnownMethods = []string{"Error", "Read", "String", "Write"}

func listFile(file *ast.File, add func(line string, documented bool)) {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil {
				add("func "+decl.Name.Name+signature(decl.Type), decl.Doc != nil)
			} else if receiver := spell(decl.Recv.List[0].Type); token.IsExported(strings.TrimPrefix(receiver, "*")) {
				add("method ("+receiver+") "+decl.Name.Name+signature(decl.Type), decl.Doc != nil || slices.Contains(wellKnownMethods, decl.Name.Name))
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					for _, line := range typeLines(spec) {
						add(line, decl.Doc != nil || spec.Doc != nil)
					}
				case *ast.ValueSpec:
					for i, name := range spec.Names {
						line := strings.TrimSpace(decl.Tok.String() + " " + name.Name + " " + spell(spec.Type))
						if decl.Tok == token.CONST && i < len(spec.Values) {
							line += " = " + spell(spec.Values[i])
						}
						add(line, decl.Doc != nil || spec.Doc != nil)
					}
				}
			}
		}
	}
}

func typeLines(spec *ast.TypeSpec) []string {
	head := "type " + spec.Name.Name
	var members *ast.FieldList
	switch shape := spec.Type.(type) {
	case *ast.StructType:
		head, members = head+" struct", shape.Fields
	case *ast.InterfaceType:
		head, members = head+" interface", shape.Methods
	default:
		return []string{head + " " + spell(shape)}
	}
	lines := []string{head}
	for _, member := range members.List {
		rest := spell(member.Type)
		if member.Tag != nil {
			if key, ok := reflect.StructTag(strings.Trim(member.Tag.Value, "`")).Lookup("json"); ok {
				rest += " json:" + key
			}
		}
		if len(member.Names) == 0 {
			lines = append(lines, head+", embeds "+rest)
		}
		for _, name := range member.Names {
			lines = append(lines, head+", "+name.Name+" "+rest)
		}
	}
	return lines
}

func spell(e ast.Expr) string {
	switch e := e.(type) {
	case nil:
		return ""
	case *ast.FuncType:
		return "func" + signature(e)
	}
	return types.ExprString(e)
}

// signature leaves out the names of parameters, which no caller depends on.
func signature(f *ast.FuncType) string {
	list := func(fields *ast.FieldList) string {
		var each []string
		for _, field := range fields.List {
			each = append(each, slices.Repeat([]string{spell(field.Type)}, max(len(field.Names), 1))...)
		}
		return "(" + strings.Join(each, ", ") + ")"
	}
	switch f.Results.NumFields() {
	case 0:
		return list(f.Params)
	case 1:
		return list(f.Params) + " " + spell(f.Results.List[0].Type)
	}
	return list(f.Params) + " " + list(f.Results)
}
