package scaffold_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dossier/dossier/cmd/dossier/internal/starters"
	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/internal/site"
)

// project is an input folder by name. Evidence goes without "evidence/". A file GATE[/LEG]/attempts
// holds a receipt on each line; the files beside it are collected by the last of them, or with
// the prefix "N:" by the Nth.
type project map[string]string

func (p project) write(t *testing.T) string {
	t.Helper()
	dir, files := t.TempDir(), maps.Clone(p)
	for name := range p {
		if path.Base(name) == "attempts" {
			delete(files, name)
			p.seal(t, path.Dir(name), files)
		}
	}
	for name, content := range files {
		if !slices.Contains([]string{"campaign.yaml", "release.yaml", receipt.ContractName}, name) {
			name = "evidence/" + name
		}
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func (p project) seal(t *testing.T, chain string, files project) {
	lines, previous := strings.Split(strings.TrimSpace(p[chain+"/attempts"]), "\n"), ""
	for i, line := range lines {
		r := receipt.Receipt{Format: receipt.Format, Attempt: i + 1, Previous: previous}
		r.Gate, r.Leg, _ = strings.Cut(chain, "/")
		folder := fmt.Sprintf("%s/%d/", chain, i+1)
		keep := func(name, content string) {
			files[folder+name] = content
			r.Files = append(r.Files, receipt.File{Name: name, Digest: bag.Digest([]byte(content)), Size: int64(len(content))})
		}
		if contract, ok := p[receipt.ContractName]; ok {
			keep(receipt.ContractName, contract)
			r.Contract = r.Files[0].Digest
		}
		for _, name := range slices.Sorted(maps.Keys(p)) {
			inner, ok := strings.CutPrefix(name, chain+"/")
			inner, numbered := strings.CutPrefix(inner, fmt.Sprint(i+1, ":"))
			if ok && (numbered || inner != "attempts" && !strings.Contains(inner, ":") && i == len(lines)-1) {
				delete(files, name)
				keep(inner, p[name])
			}
		}
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatal(err)
		}
		data, _ := json.MarshalIndent(r, "", "  ")
		files[folder+receipt.FileName], previous = string(data), bag.Digest(data)
	}
}

var reseal = flag.Bool("reseal", false, "write the digests in the demo's receipts anew, after an edit of its evidence")

func demoSample(t *testing.T) project {
	const dir = "../demo/sample"
	p := project{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		if name = strings.Replace(strings.TrimPrefix(name, "evidence/"), "/1/", "/", 1); entry.Name() == receipt.FileName && err == nil {
			var fields map[string]json.RawMessage
			err = json.Unmarshal(data, &fields)
			delete(fields, "files")
			data, _ = json.Marshal(fields)
			name = path.Dir(name) + "/attempts"
		}
		p[name] = string(data)
		return err
	})
	if err == nil && *reseal {
		sealed := p.write(t)
		err = errors.Join(os.RemoveAll(dir), os.CopyFS(dir, os.DirFS(sealed)))
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func judge(t *testing.T, dir string) *record.Record {
	t.Helper()
	r, err := site.Check(t.Context(), dir, site.BuildOptions{At: time.Date(2026, 12, 2, 0, 0, 0, 0, time.UTC)})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func explain(r *record.Record) string {
	text := string(r.Result)
	for _, f := range r.Findings {
		text += fmt.Sprintf("\n%s %s:%s %s", f.Severity, f.Gate, f.Code, f.Message)
	}
	return text
}

// Each line of an archive's "spoils" is WANT | FILE | OLD | NEW, with as many edits as it needs; with
// no OLD the file is removed, and with "+" it is replaced.
// WANT is GATE.CHECK, GATE:CODE, :CODE, or "passed" for a harmless change.
func TestStarters(t *testing.T) {
	for _, name := range starters.Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
			if err != nil {
				t.Fatal(err)
			}
			good := project{}
			for file, data := range starters.Files(name) {
				good[file] = string(data)
			}
			if name == "hermes-connector" {
				maps.Copy(good, demoSample(t))
			}
			for _, file := range archive.Files {
				good[file.Name] = string(file.Data)
			}
			spoils := good["spoils"]
			delete(good, "spoils")
			clean := judge(t, good.write(t))
			if clean.Result != record.Passed {
				t.Fatal(explain(clean))
			}
			for _, gap := range clean.Claim.Gaps {
				if gap.Code == "files-unread" {
					t.Error(gap.Text)
				}
			}
			for _, gate := range clean.Gates {
				for _, check := range gate.Checks {
					if check.Outcome != record.True {
						t.Errorf("%s.%s is %s on good evidence", gate.ID, check.ID, check.Outcome)
					}
					if check.Expr != "" && !strings.Contains(spoils, "."+check.ID+" |") {
						t.Errorf("nothing shows that %s.%s can fail", gate.ID, check.ID)
					}
				}
			}
			for line := range strings.Lines(spoils) {
				want, spoiled := spoil(t, good, line)
				if r := judge(t, spoiled.write(t)); !shows(r, want) {
					t.Errorf("%s%s", line, explain(r))
				}
			}
		})
	}
}

func spoil(t *testing.T, good project, line string) (want string, spoiled project) {
	fields := append(strings.Split(line, "|"), "", "")
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	spoiled = maps.Clone(good)
	for edit := fields[1:]; len(edit) >= 3; edit = edit[3:] {
		content, ok := spoiled[edit[0]]
		if edit[1] == "+" {
			spoiled[edit[0]] = edit[2]
			continue
		}
		if !ok || !strings.Contains(content, edit[1]) {
			t.Fatalf("%q is not in %s", edit[1], edit[0])
		}
		if spoiled[edit[0]] = strings.Replace(content, edit[1], edit[2], 1); edit[1] == "" {
			delete(spoiled, edit[0])
		}
	}
	return fields[0], spoiled
}

func shows(r *record.Record, want string) bool {
	if want == "passed" {
		return r.Result == record.Passed
	}
	if gate, code, ok := strings.Cut(want, ":"); ok {
		return r.Result != record.Passed && slices.ContainsFunc(r.Findings, func(f record.Finding) bool {
			return string(f.Code) == code && (gate == "" || f.Gate == gate)
		})
	}
	for _, gate := range r.Gates {
		for _, check := range gate.Checks {
			if gate.ID+"."+check.ID == want && (check.Outcome == record.False || check.Outcome == record.Errored) {
				return (r.Result == record.Passed) == (check.Severity == record.Warning)
			}
		}
	}
	return false
}
