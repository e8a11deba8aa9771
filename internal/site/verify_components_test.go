package site_test

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/certificate"
	"github.com/dossier/dossier/internal/signtest"
	"github.com/dossier/dossier/internal/sigstoretest"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/report"
	"github.com/dossier/dossier/site/trust"
)

func productOf(t *testing.T, component fileSet) string {
	return fileSet{
		"campaign.yaml": "dossier: 1\nname: product\ngates:\n- {id: part, files: {record: {path: part.zip, format: record, key: " +
			strconv.Quote(signtest.NewKey(t, "security").PEM) + "}}}\n",
		"evidence/part.zip": exported(t, component.remove("signatures/").sign(t, "security").write(t), site.ExportOptions{}),
	}.build(t).write(t)
}

func TestAComponentOfARevokedKeyIsRefused(t *testing.T) {
	product := productOf(t, smallInput(t).build(t))
	file, err := trust.Load(filepath.Join(fileSet{
		"release.pub": signtest.NewKey(t, "release").PEM, "security.pub": signtest.NewKey(t, "security").PEM,
		"trust.yaml": "signers: [{name: Release, key: release.pub}]\nrevoked: [{key: security.pub, why: It leaked.}]\n",
	}.write(t), "trust.yaml"))
	orFatal(t, err)
	if got := verified(t, product, verify.Policy{Trust: []*trust.File{file}}); !strings.Contains(fmt.Sprint(got.Problems), "It leaked.") {
		t.Errorf("%+v", got)
	}
}

func TestWhatNeedsCertificatesIsAnErrorWithoutThem(t *testing.T) {
	input := smallInput(t)
	input["campaign.yaml"] += "trusted_root: " + strconv.Quote(string(sigstoretest.Start(t).TrustedRoot(sigstoretest.Logs{}))) + "\n"
	record := input.build(t)
	for _, dir := range []string{record.write(t), productOf(t, record)} {
		if got := verified(t, dir, signedByRelease(t)); got.Result != report.Passed {
			t.Errorf("%+v", got)
		}
		source, err := verify.OpenSource(dir)
		orFatal(t, err)
		if found, err := verify.Run(t.Context(), source, signedByRelease(t), nil); !errors.Is(err, certificate.ErrUnsupported) {
			t.Errorf("got %+v, %v", found, err)
		}
	}
}

func TestAnOlderComponentsPagesAreWithheldIfTheyMayQuoteARestrictedFile(t *testing.T) {
	source, err := verify.OpenSource(filepath.Join(frozenDir, "restricted-v1.zip"))
	orFatal(t, err)
	defer source.Close()
	input := fileSet{"campaign.yaml": "dossier: 1\nname: product\ngates:\n- {id: part, files: {record: {path: part, format: record}}}\n"}
	for _, path := range source.Paths {
		content, err := fs.ReadFile(source, path)
		orFatal(t, err)
		input["evidence/part/"+path] = string(content)
	}
	for public, quoted := range map[bool]bool{false: true, true: false} {
		export := exported(t, input.build(t).write(t), site.ExportOptions{Public: public})
		files, err := zip.NewReader(strings.NewReader(export), int64(len(export)))
		orFatal(t, err)
		if slices.ContainsFunc(files.File, func(f *zip.File) bool {
			content, _ := fs.ReadFile(files, f.Name)
			return strings.Contains(string(content), "customer 4711")
		}) != quoted {
			t.Errorf("public: %v, and quoted: %v", public, !quoted)
		}
	}
}

func TestTooManyLevelsAreCalledThat(t *testing.T) {
	record := smallInput(t).build(t)
	for level := 1; level <= 5; level++ {
		input := fileSet{"campaign.yaml": "dossier: 1\nname: product\ngates:\n- {id: part, files: {record: {path: part, format: record}}}\n"}
		for path, content := range record {
			input["evidence/part/"+path] = content
		}
		record = input.build(t)
		if strings.Contains(record["record.json"], "more than 4 levels deep") != (level == 5) {
			t.Errorf("level %d: %s", level, record["record.json"])
		}
	}
}
