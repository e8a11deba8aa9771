package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// rowFormat spells the same rows in one format.
type rowFormat struct {
	format, head, row, tail, check string
	goal                           float64 // for memory, in times the file's size
}

var rowFormats = map[string]rowFormat{
	"rows": {"json", `{"orders": [`, `{"id": %d, "path": "/v2/order/%d", "status": 200, "ms": %d, "node": "node-%d"}, `, "]}",
		"load.orders.all(o, o.ms < 1000)", 3},
	"rows-csv": {"csv", "id,path,status,ms,node\n", "%d,/v2/order/%d,200,%d,node-%d\n", "",
		"load.all(o, int(o.ms) < 1000)", 5},
	"rows-xml": {"xml", "<orders>\n", `<order id="%d" path="/v2/order/%d" status="200" ms="%d" node="node-%d"/>` + "\n", "</orders>\n",
		"load.children.all(o, int(o.attributes.ms) < 1000)", 5},
	"rows-yaml": {"yaml", "orders:\n", "- id: %d\n  path: /v2/order/%d\n  status: 200\n  ms: %d\n  node: node-%d\n", "",
		"load.orders.all(o, o.ms < 1000)", 10},
}

func (f rowFormat) path(evidence string) string {
	return filepath.Join(evidence, "integration", "rows."+f.format)
}

func (f rowFormat) write(evidence string, scale float64) error {
	rng := rand.New(rand.NewPCG(1, 1))
	text := []byte(f.head)
	for i := range scaled(rowCount, scale) {
		text = fmt.Appendf(text, f.row, i, rng.IntN(1e6), rng.IntN(900), i%5)
	}
	text = append(bytes.TrimSuffix(text, []byte(", ")), f.tail...)
	return errors.Join(os.WriteFile(f.path(evidence), text, 0o666), addGates(evidence, fmt.Sprintf(`  - id: load
    files: {load: {path: integration/rows.%s, format: %[1]s}}
    checks: [{id: quick, title: No order took a second, expr: "%s"}]
`, f.format, f.check)))
}

func addGates(evidence, gates string) error { return addTo(evidence, "campaign.yaml", gates) }

func addTo(evidence, name, text string) error {
	path := filepath.Join(evidence, "..", name)
	before, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(before, text...), 0o666)
}

// rows measures memory, which varies so little that one run tells.
func (b *bench) rows(kind string) error {
	if err := b.writeInput(kind, b.scale); err != nil {
		return err
	}
	format, title := rowFormats[kind], describe(kind, b.scale)
	info, err := os.Stat(format.path(filepath.Join(b.dir, "input", "evidence")))
	if err != nil {
		return err
	}
	build := b.build()
	build.once = true
	built, err := b.compare([]command{build})
	if err == nil {
		b.table.add(title, built)
		b.table.atMost("build, "+title, built[0], result{name: "the file, " + megabytes(info.Size()), memory: info.Size()}, memory, format.goal)
	}
	return errors.Join(err, b.clear("input", "record"))
}
