package site_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/certificate"
	"github.com/dossier/dossier/internal/signtest"
	"github.com/dossier/dossier/internal/sigstoretest"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/report"
	"github.com/dossier/dossier/site"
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
	if got := verified(t, product, site.Policy{Trust: []*trust.File{file}}); !strings.Contains(fmt.Sprint(got.Problems), "It leaked.") {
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
