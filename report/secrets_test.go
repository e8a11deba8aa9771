package report_test

import (
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/receipt"
)

func TestSecrets(t *testing.T) {
	leaked := edit(func(r *receipt.Receipt) { r.Leaks = []receipt.Leak{{File: receipt.OutputName, Line: 1, Rule: "jwt"}} })
	unscanned := func(kind string) *project {
		return gate().ran("unit").write("shot", "?").write("redactions.json", `{"redactions": [], "unscanned": [{"file": "data/evidence/shot", "kind": "`+kind+`"}]}`)
	}
	zeros, other := strings.Repeat("0", 64), strings.TrimPrefix(bag.Digest([]byte("other")), "sha256:")
	zip := "data/evidence/" + folder("unit", 1) + "/t.zip"
	leftOut := func(inReceipt, inList string) *project {
		listed := edit(func(r *receipt.Receipt) { r.Files = []receipt.File{{Name: "t.zip", Digest: "sha256:" + inReceipt}} })
		return gate().add(campaignYAML, "secrets: {on_find: redact}").ran("unit", listed, collecting("SHA256SUMS", inList+"  t.zip\n")).
			write("redactions.json", `{"redactions": [{"file": "`+zip+`", "line": 3, "rule": "jwt", "member": "a.log"}], "left_out": ["`+zip+`"]}`)
	}
	omitted := edit(func(r *receipt.Receipt) { r.Omitted = []receipt.Omission{{File: "t.zip", Why: receipt.OmittedSecret}} })
	run(t, []scenario{
		{"a leak in a receipt", gate().ran("unit", leaked), verdict{failed, "secret-leak", "then commit", "output.log:1"}},
		{"a leak in history", gate().ran("unit", leaked, atB).ran("unit"), verdict{result: passed}},
		{"a secret that build masked in history", gate().ran("unit", atB).ran("unit").
			write("redactions.json", `{"redactions": [{"file": "data/evidence/`+folder("unit", 1)+`/receipt.json", "line": 1, "rule": "jwt"}]}`), verdict{passed, "", "secrets-masked", ""}},
		{"an unscanned program is a gap", unscanned("program"), verdict{passed, "", "files-unscanned", ""}},
		{"an unscanned picture is none", unscanned("picture in a zip archive"), verdict{result: passed}},
		{"a file left out with its digests masked", leftOut(zeros, zeros), verdict{passed, "", "(jwt) in a.log, so the record leaves it out", ""}},
		{"a file left out that its receipt did not match", leftOut(other, zeros), verdict{failed, "checksum-mismatch", "is gone", ""}},
		{"a file left out that its list did not match", leftOut(zeros, other), verdict{failed, "checksum-mismatch", "not in the evidence", ""}},
		{"a file that run left out", gate().ran("unit", omitted, collecting("SHA256SUMS", zeros+"  t.zip\n")), verdict{result: passed}},
		{"zeros for a file that nothing left out", gate().ran("unit", collecting("SHA256SUMS", zeros+"  t.zip\n")), verdict{failed, "checksum-mismatch", "not in the evidence", ""}},
	})
	if record := unscanned("picture").expect(t, verdict{result: passed}); strings.Contains(encoded(t, record), "files-unscanned") {
		t.Error("a picture is a gap")
	}
}
