package report_test

import (
	"encoding/json"
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/dossier/dossier/internal/judge"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/judge/unread"
	"github.com/dossier/dossier/report"
)

// TestMain keeps the properties quick and repeatable; -rapid.checks and -rapid.seed still override it.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.checks", "30")
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

func judged(t *rapid.T, in record.Input) *report.Record {
	record, err := judge.Judge(in)
	if err != nil {
		t.Fatal(err)
	}
	return record
}

// required lists the files that the gates of a passing project judge as data.
func required(t *testing.T, p *project) []string {
	var names []string
	for _, gate := range p.expect(t, verdict{result: passed}).Gates {
		for _, file := range gate.Files {
			if file.Format != "text" {
				names = append(names, strings.TrimPrefix(file.Path, report.EvidenceDir))
			}
		}
	}
	return names
}

var failures = strings.NewReplacer(`"passed": true`, `"passed": false`, `"status": "passed"`, `"status": "failed"`,
	`"exit_code": 0`, `"exit_code": 1`, `"completed"`, `"error"`, `"pass"`, `"fail"`, `time="0.02"/>`, `time="0.02"><failure/></testcase>`)

// spoil removes a file, cuts it in the middle of a value, or makes its results fail.
func spoil(t *rapid.T, p *project, names []string) {
	name := rapid.SampledFrom(names).Draw(t, "file")
	content, present := p.files[name]
	switch how := rapid.IntRange(0, 2).Draw(t, "how"); {
	case !present:
	case how == 0 && failures.Replace(content) != content:
		p.write(name, failures.Replace(content))
	case how == 1 && content != "":
		cut := rapid.IntRange(0, max(len(strings.TrimSpace(content))-1, 0)).Draw(t, "cut")
		p.write(name, strings.TrimRight(content[:cut], "}\n")) // a list of rows that ends at a row is whole
	default:
		delete(p.files, name)
	}
}

func TestSpoiledEvidenceNeverPasses(t *testing.T) {
	t.Attr("requirement", "DOS-1")
	for _, name := range []string{"widget", "hermes"} {
		whole := sample(t, name)
		names := required(t, whole)
		rapid.Check(t, func(t *rapid.T) {
			p := whole.clone()
			before := judged(t, p.input())
			for range rapid.IntRange(1, 4).Draw(t, "faults") {
				spoil(t, p, names)
				after := judged(t, p.input())
				if after.Result == passed {
					t.Fatal("the record passed")
				}
				for i, gate := range after.Gates {
					if gate.Result == passed && before.Gates[i].Result != passed {
						t.Fatalf("gate %s went from %s to passed", gate.ID, before.Gates[i].Result)
					}
				}
				before = after
			}
		})
	}
}

// shuffled writes JSON on one line with its keys in a drawn order.
func shuffled(t *rapid.T, raw json.RawMessage) string {
	var fields map[string]json.RawMessage
	var items []json.RawMessage
	var parts []string
	switch {
	case raw[0] == '{' && json.Unmarshal(raw, &fields) == nil:
		for _, name := range rapid.Permutation(slices.Sorted(maps.Keys(fields))).Draw(t, "keys") {
			parts = append(parts, `"`+name+`":`+shuffled(t, fields[name]))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case raw[0] == '[' && json.Unmarshal(raw, &items) == nil:
		for _, item := range items {
			parts = append(parts, shuffled(t, item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	return string(raw)
}

func TestOrderAndHintsNeverChangeTheRecord(t *testing.T) {
	t.Attr("requirement", "DOS-3")
	whole := sample(t, "hermes").remove("q2/SHA256SUMS").write("old.xml", junit("a:fail")).
		replace(campaignYAML, "expr: size(sbom.packages) > 0", `expr: "process.map(k, k) + {'b': 1, 'a': 2}.map(k, k) == [] && process.all(k, k == '')"`)
	rapid.Check(t, func(rt *rapid.T) {
		var records [2]string
		for i := range records {
			p := whole.clone() // a Go map, so its files come in a new order each time
			for _, name := range []string{"q1/report.json", "q2/process.json", "q4/mcp-smoke.json", "q5/campaign.json"} {
				p.write(name, shuffled(rt, json.RawMessage(p.files[name])))
			}
			in := p.input()
			for at, f := range in.Files {
				content := p.files[strings.TrimPrefix(f.Path, report.EvidenceDir)]
				var w unread.Watcher
				w.Reset(f.Path)
				_, _ = w.Write([]byte(content))
				in.Files[at].PlainLog = i == 0 && !w.MayHoldResults()
			}
			records[i] = encoded(t, judged(rt, in))
		}
		if records[0] != records[1] {
			rt.Fatal("two judgements of the same facts differ")
		}
	})
}
