package main

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// A workload is the widget sample with one large, made-up part added. Each is judged passed.
var workloads = map[string]func(evidence string, scale float64) error{
	"logs": writeLogs, "files": writeFiles, "cases": writeCases, "sbom": writeSBOM,
	"onelog": writeOneLog, "zips": writeZips, "requirements": writeRequirements,
	"gates": writeGates, "legs": writeLegs, "waivers": writeWaivers, "archives": writeArchives,
	"rows": rowFormats["rows"].write, "rows-csv": rowFormats["rows-csv"].write, "rows-xml": rowFormats["rows-xml"].write, "rows-yaml": rowFormats["rows-yaml"].write,
}

const (
	logBytes     = 2 << 30
	logFiles     = 16
	smallFiles   = 50_000
	caseCount    = 100_000
	packageCount = 50_000
	zippedBytes  = 1 << 30
	rowCount     = 1_000_000
	printedBytes = 500_000_000
)

func scaled(n int, scale float64) int { return max(1, int(math.Round(float64(n)*scale))) }

func describe(kind string, scale float64) string {
	switch kind {
	case "logs":
		return fmt.Sprintf("%.3g GiB of logs", logBytes*scale/(1<<30))
	case "onelog":
		return fmt.Sprintf("%.3g GiB in one log", logBytes*scale/(1<<30))
	case "zips":
		return fmt.Sprintf("%.3g GiB of logs in zip files", zippedBytes*scale/(1<<30))
	case "rows", "rows-csv", "rows-xml", "rows-yaml":
		return fmt.Sprintf("%d rows of %s", scaled(rowCount, scale), strings.ToUpper(rowFormats[kind].format))
	case "files":
		return fmt.Sprintf("%d small files", scaled(smallFiles, scale))
	case "requirements":
		return fmt.Sprintf("%d requirements and %d cases", scaled(requirementCount, scale), scaled(caseCount, scale))
	case "gates", "legs", "waivers", "archives":
		return fmt.Sprint(scaled(partCount, scale), " ", kind)
	case "cases":
		return fmt.Sprintf("%d JUnit cases", scaled(caseCount, scale))
	}
	return fmt.Sprintf("an SBOM of %d packages", scaled(packageCount, scale))
}

func writeWorkload(kind, dir string, scale float64) error {
	write, known := workloads[kind]
	if !known {
		return fmt.Errorf("no workload %q", kind)
	}
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "widget"))); err != nil {
		return fmt.Errorf("%w; run from the repository's root, and name a new folder", err)
	}
	return write(filepath.Join(dir, "evidence"), scale)
}

// Several of these lines have a keyword of the secret scan, as real logs do, and none has a secret.
var logLines = []string{
	"INFO GET /v2/orders/%[1]d answered 200 in %[2]dms span=%[3]s",
	"DEBUG miss key=order:%[1]d, asking the store",
	"INFO renewed the token of worker-%[2]d for %[1]d seconds",
	"WARN https://queue.example.test/v2/poll timed out, try 3, id=%[3]s",
	"INFO blob sha256:%[3]s%[3]s is cached (%[2]d kB)",
	"DEBUG sending Accept: */* Authorization: Bearer [REDACTED] to shard %[2]d",
	"INFO --- PASS: TestOrders/totals_are_rounded_%[1]d (0.%[2]ds)",
	"INFO flushed batch %[1]d, %[2]d rows, to the primary",
}

func logText(lines int) []byte {
	rng := rand.New(rand.NewPCG(1, 1))
	var text []byte
	for i := range lines {
		text = fmt.Appendf(text, "2026-12-01T09:%02d:%02dZ node-%d ", i/60%60, i%60, i%5)
		text = fmt.Appendf(text, logLines[rng.IntN(len(logLines))]+"\n", rng.IntN(1e6), rng.IntN(1000), fmt.Sprintf("%016x%016x", rng.Uint64(), rng.Uint64()))
	}
	return text
}

// writeLog writes about size bytes, and no two logs are the same.
func writeLog(dst io.Writer, number int, block []byte, size int) error {
	_, err := fmt.Fprintf(dst, "log %d\n", number)
	for left := size; left > 0 && err == nil; left -= len(block) {
		_, err = dst.Write(block[:min(left, len(block))])
	}
	return err
}

// writeEach makes count files, whose names hold their numbers.
func writeEach(evidence, name string, count int, write func(dst io.Writer, number int) error) error {
	for i := range count {
		file, err := os.Create(filepath.Join(evidence, "unit", fmt.Sprintf(name, i)))
		if err != nil {
			return err
		}
		if err := errors.Join(write(file, i), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

func writeLogs(evidence string, scale float64) error { return writeLogsIn(evidence, logFiles, scale) }

func writeOneLog(evidence string, scale float64) error { return writeLogsIn(evidence, 1, scale) }

func writeLogsIn(evidence string, files int, scale float64) error {
	block := logText(100_000)
	return writeEach(evidence, "node-%d.log", files, func(dst io.Writer, i int) error {
		return writeLog(dst, i, block, scaled(logBytes/logFiles, scale)*logFiles/files)
	})
}

func writeZips(evidence string, scale float64) error {
	block := logText(100_000)
	return writeEach(evidence, "trace-%d.zip", logFiles, func(dst io.Writer, i int) error {
		archive := zip.NewWriter(dst)
		archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
		log, err := archive.Create("node.log")
		if err != nil {
			return err
		}
		return errors.Join(writeLog(log, i, block, scaled(zippedBytes/logFiles, scale)), archive.Close())
	})
}

func writeFiles(evidence string, scale float64) error {
	block := logText(21)
	for i := range scaled(smallFiles, scale) {
		folder := filepath.Join(evidence, "unit", "spans", fmt.Sprint(i/500))
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".log")), fmt.Appendf(nil, "span %d\n%s", i, block), 0o666); err != nil {
			return err
		}
	}
	return nil
}

func writeCases(evidence string, scale float64) error {
	const perFile = 1000
	rng := rand.New(rand.NewPCG(1, 1))
	total := scaled(caseCount, scale)
	for suite := 0; suite*perFile < total; suite++ {
		count := min(perFile, total-suite*perFile)
		var xml bytes.Buffer
		fmt.Fprintf(&xml, "<testsuite name=\"part%d\" tests=\"%d\" failures=\"0\" skipped=\"%d\">\n", suite, count, count/100)
		for i := range count {
			ending := "/>"
			if i%100 == 99 {
				ending = `><skipped message="needs another system"/></testcase>`
			}
			fmt.Fprintf(&xml, "  <testcase classname=\"org.example.part%d.Order%dTest\" name=\"accepts_order_%d\" time=\"%.3f\"%s\n", suite, i/20, i, rng.Float64(), ending)
		}
		xml.WriteString("</testsuite>\n")
		if err := os.WriteFile(filepath.Join(evidence, "unit", fmt.Sprintf("part-%d.xml", suite)), xml.Bytes(), 0o666); err != nil {
			return err
		}
	}
	return nil
}

func writeSBOM(evidence string, scale float64) error {
	path := filepath.Join(evidence, "container", "sbom.spdx.json")
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var document map[string]any
	var lists struct{ Packages, Relationships []map[string]any }
	if err := errors.Join(json.Unmarshal(content, &document), json.Unmarshal(content, &lists)); err != nil {
		return err
	}
	for i := range scaled(packageCount, scale) {
		added, contains := maps.Clone(lists.Packages[0]), maps.Clone(lists.Relationships[0])
		added["name"], added["SPDXID"] = fmt.Sprint("library-", i), fmt.Sprint("SPDXRef-Library-", i)
		added["externalRefs"] = []map[string]string{{
			"referenceCategory": "PACKAGE-MANAGER", "referenceType": "purl", "referenceLocator": fmt.Sprintf("pkg:npm/library-%d@1.4.2", i),
		}}
		contains["relatedSpdxElement"] = added["SPDXID"]
		lists.Packages, lists.Relationships = append(lists.Packages, added), append(lists.Relationships, contains)
	}
	document["packages"], document["relationships"] = lists.Packages, lists.Relationships
	if content, err = json.Marshal(document); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o666)
}
