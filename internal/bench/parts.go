package main

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"strings"
)

// These workloads are large in the number of a campaign's parts, and not in bytes.
const partCount = 3000

// numbered writes text once for each part, with the part's number.
func numbered(text string, scale float64) string {
	var all strings.Builder
	for i := range scaled(partCount, scale) {
		fmt.Fprintf(&all, text, i)
	}
	return all.String()
}

func writeReports(evidence string, count int, cases string) error {
	return writeEach(evidence, "../report-%d.xml", count, func(dst io.Writer, _ int) error {
		_, err := io.WriteString(dst, `<testsuite><testcase name="starts"/>`+cases+"</testsuite>")
		return err
	})
}

func writeGates(evidence string, scale float64) error {
	return errors.Join(writeReports(evidence, scaled(partCount, scale), ""), addGates(evidence, numbered(`  - id: part-%d
    files: {results: {path: report-%[1]d.xml, format: junit}}
    checks: [{id: ran, title: A case ran, expr: size(results.cases) < %[1]d + 2}]
`, scale)))
}

func writeLegs(evidence string, scale float64) error {
	return errors.Join(writeReports(evidence, scaled(partCount, scale), ""), addGates(evidence,
		"  - {id: matrix, legs: ["+numbered("report-%d, ", scale)+"], files: {results: {path: '{leg}.xml', format: junit}}}\n"))
}

func writeWaivers(evidence string, scale float64) error {
	return errors.Join(writeReports(evidence, 1, numbered(`<testcase name="late_%d"><failure/></testcase>`+"\n", scale)),
		addGates(evidence, "  - {id: late, waivable: true, files: {results: {path: report-0.xml, format: junit}}}\n"),
		addTo(evidence, "release.yaml", "waived:\n  late:\n"+numbered("    late_%d: {why: Known., owner: Team, until: 2999-01-01}\n", scale)))
}

func writeArchives(evidence string, scale float64) error {
	block := logText(21)
	return writeEach(evidence, "trace-%d.zip", scaled(partCount, scale), func(dst io.Writer, i int) error {
		archive := zip.NewWriter(dst)
		log, err := archive.Create("node.log")
		if err != nil {
			return err
		}
		return errors.Join(writeLog(log, i, block, len(block)), archive.Close())
	})
}
