package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const (
	requirementCount = 10_000
	tracing          = "requirements: {path: requirements.csv, required: true}\n"
)

func writeRequirements(dir string, scale float64) error {
	const files = 100
	rows, cases := scaled(requirementCount, scale), scaled(caseCount, scale)
	list := []byte("ID,Title\n")
	for i := range rows {
		list = fmt.Appendf(list, "REQ-%d,Order %[1]d is totalled and rounded\n", i)
	}
	err := os.WriteFile(filepath.Join(dir, "requirements.csv"), list, 0o666)
	for file := range files {
		report := []byte("<testsuite>\n")
		for i := file; i < cases; i += files {
			report = fmt.Appendf(report, `<testcase classname="orders.suite%d" name="totals_%d" time="0.01">`+
				`<properties><property name="requirement" value="REQ-%d"/></properties></testcase>`+"\n", file, i, i%rows)
		}
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, "unit", fmt.Sprintf("traced-%d.xml", file)), append(report, "</testsuite>\n"...), 0o666))
	}
	return errors.Join(err, addGates(dir, tracing))
}

// requirements times a build that traces them against the same build that does not.
func (b *bench) requirements() error {
	if err := b.writeInput("requirements", b.scale); err != nil {
		return err
	}
	input, plain := filepath.Join(b.dir, "input"), filepath.Join(b.dir, "plain")
	campaign, err := os.ReadFile(filepath.Join(input, "campaign.yaml"))
	if err = errors.Join(err, os.CopyFS(plain, os.DirFS(input))); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(plain, "campaign.yaml"), bytes.TrimSuffix(campaign, []byte(tracing)), 0o666); err != nil {
		return err
	}
	untraced := b.build()
	untraced.name, untraced.args[2] = "dossier build, not tracing", "plain"
	results, err := b.compare([]command{b.build(), untraced})
	if err == nil {
		title := describe("requirements", b.scale)
		b.table.add(title, results)
		b.table.atMost("build, "+title, results[0], results[1], wall, 1.5)
	}
	return errors.Join(err, b.clear("input", "plain", "record"))
}
