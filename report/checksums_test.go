package report_test

import (
	"crypto/sha512"
	"fmt"
	"testing"

	"github.com/dossier/dossier/internal/bag"
)

func TestLongChecksumOfMaskedFile(t *testing.T) {
	const original = "as the gate wrote it\n"
	sum := func(text string) string { return fmt.Sprintf("%x", sha512.Sum512([]byte(text))) }
	listing := func(text string) *project {
		return gate().add(campaignYAML, "secrets: {on_find: redact}").ran("unit").write("a.log", "REDACTED\n").write("SHA512SUMS", sum(text)+"  a.log\n").
			write("redactions.json", `{"redactions": [{"file": "data/evidence/a.log", "line": 1, "rule": "r", "original": "`+bag.Digest([]byte(original))+
				`", "original_sha512": "sha512:`+sum(original)+`"}]}`)
	}
	run(t, []scenario{
		{"is checked against the original", listing(original), verdict{result: passed}},
		{"and refuses another file", listing("something else\n"), verdict{failed, "checksum-mismatch", "a.log has sha512:" + sum(original), ""}},
	})
}
