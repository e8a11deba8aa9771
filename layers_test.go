package dossier_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/dossier/dossier"

// layers is the order in which packages may import each other: downwards only. A package is in the
// layer that has its longest prefix.
var layers = [][]string{
	{"cmd", "internal/bench"},
	{"viewer"},
	{"internal/hosting/viewer"},
	{"internal/hosting"},
	{"internal/oci"},
	{"site", "internal/site", "internal/current", "internal/verify", "internal/keyless", "internal/authority"},
	{"templates"},
	{"report", "internal/judge"},
	// The judge's stages, last to first.
	{"internal/judge/claim"},
	{"internal/judge/framework"},
	{"internal/judge/verdict"},
	{"internal/judge/account", "internal/judge/coverage", "internal/judge/history", "internal/judge/trace"},
	{"internal/judge/gate"},
	{"internal/judge/identity"},
	{"internal/judge/read"},
	{"internal/judge/attempts"},
	{"internal/judge/files"},
	{"internal/judge/finding"},
	{"internal/judge/rules"},
	{"internal/judge/record", "internal/judge/policy", "internal/judge/phrase", "internal/judge/unread"},
	{"internal/campaign"},
	{"internal/judge/expr"},
	{"evidence", "internal"},
}

// The verdict must not depend on anything but a record's files.
var impure = []string{"os", "os/exec", "net", "net/http", "math/rand", "math/rand/v2", "crypto/rand"}

func within(name, folder string) bool { return strings.HasPrefix(name+"/", folder+"/") }

func layerOf(name string) int {
	layer, longest := -1, 0
	for i, folders := range layers {
		for _, folder := range folders {
			if within(name, folder) && len(folder) > longest {
				layer, longest = i, len(folder)
			}
		}
	}
	return layer
}

func TestImportsPointDown(t *testing.T) {
	checked := 0
	err := fs.WalkDir(os.DirFS("."), ".", func(path string, _ fs.DirEntry, err error) error {
		layer := layerOf(path)
		if err != nil || layer < 0 || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil || file.Name.Name == "main" { // a program stands above every layer
			return err
		}
		checked++
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if folder, ours := strings.CutPrefix(imported, module+"/"); ours && layerOf(folder) < layer {
				t.Errorf("%s imports %s, which is above it", path, imported)
			}
			if (within(path, "report") || within(path, "internal/judge")) && slices.Contains(impure, imported) {
				t.Errorf("%s imports %s, and the judge reads only its input", path, imported)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d files: %v", checked, err)
	}
}
