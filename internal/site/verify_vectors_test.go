package site_test

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/report"
	"github.com/dossier/dossier/site/keys"
	"github.com/dossier/dossier/site/trust"
)

var freeze = flag.Bool("freeze", false, "write testdata/vectors anew")

const (
	vectorDir = "../../testdata/vectors"
	frozenDir = "../../testdata/frozen"
)

// vector is one entry of vectors.json; testdata/vectors/README.md describes the fields.
type vector struct {
	Name    string                    `json:"name"`
	Class   verify.Class              `json:"class,omitempty"`
	Result  report.Result             `json:"result,omitempty"`
	Given   vectorPolicy              `json:"given"`
	Archive string                    `json:"archive,omitempty"`
	Remove  []string                  `json:"remove,omitempty"`
	Write   map[string]string         `json:"write,omitempty"`
	Lines   map[string]map[int]string `json:"lines,omitempty"`
	Link    map[string]string         `json:"link,omitempty"`
}

type vectorPolicy struct {
	Keys          []string `json:"keys,omitempty"`
	Trust         string   `json:"trust,omitempty"`
	Records       []string `json:"records,omitempty"`
	Roots         []string `json:"roots,omitempty"`
	Unanchored    bool     `json:"unanchored,omitempty"`
	AllowWithheld bool     `json:"allow_withheld,omitempty"`
	Campaign      string   `json:"campaign,omitempty"`
	Expect        []string `json:"expect,omitempty"`
	Artifact      string   `json:"artifact,omitempty"`
	MaxAgeDays    int      `json:"max_age_days,omitempty"`
}

func (given vectorPolicy) load(t *testing.T) verify.Policy {
	policy := verify.Policy{
		Records: given.Records, Roots: given.Roots, Unanchored: given.Unanchored, AllowWithheld: given.AllowWithheld,
		Campaign: given.Campaign, Expect: given.Expect, MaxAge: time.Duration(given.MaxAgeDays) * 24 * time.Hour,
		Now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC),
	}
	for _, name := range given.Keys {
		key, err := keys.LoadPublic(filepath.Join(vectorDir, "keys", name))
		orFatal(t, err)
		policy.Keys = append(policy.Keys, key)
	}
	if given.Trust != "" {
		beside := readFileSet(t, filepath.Join(vectorDir, "keys"))
		beside["trust.yaml"] = given.Trust
		file, err := trust.Load(filepath.Join(beside.write(t), "trust.yaml"))
		orFatal(t, err)
		policy.Trust = []*trust.File{file}
	}
	if given.Artifact != "" {
		policy.Artifacts = []string{filepath.Join(fileSet{"artifact": given.Artifact}.write(t), "artifact")}
	}
	return policy
}

func (v vector) materialise(t *testing.T, base fileSet) string {
	if v.Archive != "" {
		return filepath.Join(vectorDir, v.Archive)
	}
	files := maps.Clone(base)
	for _, path := range v.Remove {
		delete(files, path)
	}
	maps.Copy(files, v.Write)
	for path, changes := range v.Lines {
		lines := strings.Split(files[path], "\n")
		for number, text := range changes {
			lines[number-1] = text
		}
		files[path] = strings.Join(lines, "\n")
	}
	dir := files.write(t)
	for path, target := range v.Link {
		if err := os.Symlink(target, filepath.Join(dir, path)); err != nil {
			t.Skipf("needs symbolic links: %v", err)
		}
	}
	return dir
}

func TestVectors(t *testing.T) {
	if *freeze {
		writeVectors(t)
	}
	listing, err := os.ReadFile(filepath.Join(vectorDir, "vectors.json"))
	orFatal(t, err)
	var vectors []vector
	orFatal(t, json.Unmarshal(listing, &vectors))
	if len(vectors) < 60 {
		t.Fatalf("only %d vectors", len(vectors))
	}
	base := readFileSet(t, filepath.Join(vectorDir, "base"))
	for _, v := range vectors {
		t.Run(v.Name, func(t *testing.T) {
			got := verified(t, v.materialise(t, base), v.Given.load(t))
			ofClass := slices.ContainsFunc(got.Problems, func(p verify.Problem) bool { return p.Class == v.Class && p.Fix != "" })
			if got.Authentic != (v.Class == "") || got.Result != v.Result || !got.Authentic && !ofClass {
				t.Errorf("authentic %v, result %q, problems %+v; want the class %q and the result %q", got.Authentic, got.Result, got.Problems, v.Class, v.Result)
			}
		})
	}
}

// TestFrozenRecords holds every later version to the records that released versions wrote.
func TestFrozenRecords(t *testing.T) {
	t.Attr("requirement", "DOS-8")
	archives, _ := filepath.Glob(filepath.Join(frozenDir, "*.zip"))
	if len(archives) < 2 {
		t.Fatalf("the frozen records are %v", archives)
	}
	for _, archive := range archives {
		key, err := keys.LoadPublic(strings.TrimSuffix(archive, ".zip") + ".pub")
		orFatal(t, err)
		policy := verify.Policy{Expect: []string{"artifact.version=1.10"}}
		policy.Keys = append(policy.Keys, key)
		if got := verified(t, archive, policy); !got.Authentic || got.Result != report.Passed || got.JudgedResult != report.Passed {
			t.Errorf("%s: %+v", archive, got)
		}
	}
}

func exported(t *testing.T, path string, options site.ExportOptions) string {
	t.Helper()
	record, err := site.Open(t.Context(), path, verify.Policy{Unanchored: true})
	orFatal(t, err)
	defer record.Close()
	var archive strings.Builder
	orFatal(t, record.Export(&archive, options))
	return archive.String()
}
