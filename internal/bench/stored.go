package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// export times `dossier verify` of a zip file against unpacking its logs, which are nearly all of it.
func (b *bench) export() error {
	scale := b.scale * zippedBytes / logBytes
	if err := b.writeInput("logs", scale); err != nil {
		return err
	}
	for _, args := range [][]string{b.build().args, {b.binary, "export", "record", "-o", "record.zip"}} {
		if _, err := b.once(b.dir, args...); err != nil {
			return err
		}
	}
	verify := b.verify()
	verify.args[2] = "record.zip"
	results, err := b.compare([]command{verify, shell("unzip -t on all cores", "unzip", "",
		fmt.Sprintf("seq 0 %d | xargs -P %d -I N unzip -tq record.zip '*/node-N.log'", logFiles-1, runtime.NumCPU()))})
	if err == nil {
		title := "an export of " + describe("logs", scale)
		b.table.add(title, results)
		b.table.atMost("verify, "+title, results[0], results[1], wall, 1.2)
	}
	return errors.Join(err, b.clear("input", "record", "record.zip"))
}

const componentCount, casesOfComponent = 50, 2000

// components times `dossier verify` of a product against that of each of its components.
func (b *bench) components() error {
	if err := b.writeInput("cases", b.scale*casesOfComponent/caseCount); err != nil {
		return err
	}
	partCampaign := filepath.Join(b.dir, "input", "campaign.yaml")
	widget, err := os.ReadFile(partCampaign)
	key, keyErr := os.ReadFile(filepath.Join(b.dir, "bench.pub"))
	if err = errors.Join(err, keyErr, os.MkdirAll(filepath.Join(b.dir, "product", "evidence"), 0o777)); err != nil {
		return err
	}
	product, alone := []byte("dossier: 1\nname: product\ntitle: Product release\ngates:\n"), []string{}
	for i := range componentCount {
		name := fmt.Sprint("part-", i)
		record := "product/evidence/" + name
		if err := os.WriteFile(partCampaign, bytes.Replace(widget, []byte("name: widget"), []byte("name: "+name), 1), 0o666); err != nil {
			return err
		}
		if _, err := b.once(b.dir, b.binary, "build", "input", "-o", "record", "--key", "bench.key"); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(b.dir, "record"), filepath.Join(b.dir, record)); err != nil {
			return err
		}
		product = fmt.Appendf(product, "  - id: %s\n    files: {record: {path: %[1]s, format: record, key: %q}}\n", name, key)
		alone = append(alone, `"$0" verify `+record+" --key bench.pub")
	}
	if err := os.WriteFile(filepath.Join(b.dir, "product", "campaign.yaml"), product, 0o666); err != nil {
		return err
	}
	if _, err := b.once(b.dir, b.binary, "build", "product", "-o", "record", "--key", "bench.key"); err != nil {
		return err
	}
	results, err := b.compare([]command{b.verify(), {name: "verifying each alone", args: []string{"sh", "-c", strings.Join(alone, " && "), b.binary}}})
	if err == nil {
		title := fmt.Sprintf("%d components", componentCount)
		b.table.add(title, results)
		b.table.atMost("verify, "+title, results[0], results[1], wall, 1.2)
	}
	return errors.Join(err, b.clear("input", "product", "record"))
}
