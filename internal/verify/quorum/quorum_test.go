package quorum

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dossier/dossier/internal/authority"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/keyless"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/signtest"
	"github.com/dossier/dossier/internal/sigstoretest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t testing.TB, name, content string) {
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// setUp moves to a folder with a.pub, b.pub and c.pub.
func setUp(t testing.TB) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a", "b", "c"} {
		write(t, name+".pub", signtest.NewKey(t, name).PEM)
	}
}

func load(t testing.TB, text string) (*File, error) {
	write(t, "trust.yaml", text)
	return Loader{ParseRoot: authority.ParseRoot}.Load("trust.yaml")
}

func TestEvaluate(t *testing.T) {
	setUp(t)
	services := sigstoretest.Start(t)
	write(t, "root.json", string(services.TrustedRoot(sigstoretest.Logs{})))
	signers := map[string]dsse.Signer{}
	for _, name := range []string{"a", "b", "c"} {
		signers[name] = signtest.NewKey(t, name)
		signers[name+"+stamp"] = must(keyless.WithTimestamp(signers[name], services.TimestampURL))
	}
	for name, certifier := range map[string]*sigstoretest.Services{"ci": services, "impostor": sigstoretest.Start(t)} {
		signers[name] = must(keyless.NewSigner(keyless.Services{Fulcio: certifier.URL, Timestamp: services.TimestampURL}, keyless.Fixed(sigstoretest.Token("ci@example.com"))))
	}
	statement := must(dsse.NewStatement("urn:example:test", struct{}{}, dsse.NewSubject("a", "sha256:"+strings.Repeat("0", 64))))

	// Verification takes place a year after signing.
	now := time.Now().AddDate(1, 0, 0)
	dates := strings.NewReplacer("EARLIER", time.Now().AddDate(0, -1, 0).Format(time.DateOnly), "BETWEEN", time.Now().AddDate(0, 1, 0).Format(time.DateOnly), "TODAY", now.UTC().Format(time.DateOnly))
	const (
		one   = "trusted_root: root.json\nsigners: [{name: A, key: a.pub}]\n"
		two   = "threshold: 2\nsigners: [{name: A, key: a.pub}, {name: B, key: b.pub}]\n"
		roles = "roles: {release: 1, security: 1}\nsigners: [{name: A, key: a.pub, roles: [release, security]}, {name: B, key: b.pub, roles: release}, {name: C, key: c.pub}]"
		ci    = "trusted_root: root.json\nsigners: [{name: CI, identity: ci@example.com, issuer: '" + sigstoretest.Issuer + "'}, {name: A, key: a.pub}]\n"
	)
	period := func(bound string) string { return strings.Replace(one, "a.pub", "a.pub, "+bound, 1) }
	for _, c := range []struct {
		file, signed string
		want         bool
	}{
		{one, "a", true}, {one, "b a", true}, {one, "b", false}, {one, "", false},
		{two, "a b", true}, {two, "a a", false}, {two, "a c", false},
		{strings.Replace(two, "}]", "}, {name: A, key: c.pub}]", 1), "a c", false},
		{roles, "a b", true}, {roles, "a", false}, {roles, "a c", false},
		{period("valid_until: TODAY"), "a", true},
		{period("valid_until: BETWEEN"), "a", false},
		{period("valid_until: BETWEEN"), "a+stamp", true},
		{period("valid_until: EARLIER"), "a+stamp", false},
		{period("valid_from: BETWEEN"), "a+stamp", false},
		{period("valid_from: EARLIER"), "a+stamp", true},
		{one + "revoked: [a.pub]", "a+stamp", false},
		{one + "revoked: ['" + signers["a"].ID() + "']", "a", false},
		{one + "revoked: [b.pub]", "a b", true},
		{one + "revoked: [{key: a.pub, since: BETWEEN}]", "a", false},
		{one + "revoked: [{key: a.pub, since: BETWEEN}]", "a+stamp", true},
		{one + "revoked: [a.pub, {key: a.pub, since: BETWEEN}]", "a+stamp", false},
		{one + "require_timestamp: true", "a", false},
		{one + "require_timestamp: true", "a+stamp", true},
		{"signers:\r- &first {name: A, key: &a a.pub}\r- {<<: *first, key: b.pub}\rrevoked: [*a]\r", "b", true},
		{ci, "ci", true}, {ci, "impostor", false},
		{ci + "threshold: 2", "ci a", true}, {ci + "threshold: 2", "ci ci", false},
		{"\ufeff# Who may sign.\r\n---\r\nsigners:\r\n- name: 007\r\n  key: |\r\n    " + strings.ReplaceAll(signtest.NewKey(t, "a").PEM, "\n", "\r\n    "), "a", true},
	} {
		file, err := load(t, dates.Replace(c.file))
		if err != nil {
			t.Fatalf("%s\n%v", c.file, err)
		}
		var signatures []Signature
		for name := range strings.FieldsSeq(c.signed) {
			encoded := must(signers[name].Sign(t.Context(), statement))
			signatures = append(signatures, Signature{name, encoded, must(dsse.ParseBundle(encoded))})
		}
		if matches, unmet := file.Evaluate(signatures, now); (len(unmet) == 0) != c.want {
			t.Errorf("%s\nsigned by %q: unmet %q, matches %+v", c.file, c.signed, unmet, matches)
		}
	}
	if _, unmet := new(File).Evaluate(nil, now); len(unmet) == 0 {
		t.Error("the zero File is satisfied by nobody")
	}
}

func TestLoadRefusesWithPlaceAndRemedy(t *testing.T) {
	setUp(t)
	const start = "signers:\n- {name: A, key: a.pub}\n"
	for text, want := range map[string]string{
		"":                                      ":1: expected keys",
		"- a.pub":                               ":1: expected keys",
		start + "treshold: 2":                   `:3: unknown key "treshold"`,
		start + "threshold: 0":                  ":3: \"0\" is not a number",
		start + "threshold:":                    ":3: expected a value",
		start + "threshold: 2":                  ":3: the threshold is 2",
		start + "roles: {release: 1}":           ":3: too few signers",
		start + "- {name: B, key: a.pub}":       ":3: B has the same key or identity as A",
		start + "- {name: B, key: absent.pub}":  ":3: cannot read absent.pub",
		start + "- {name: B, key: trust.yaml}":  ":3: not a public key",
		start + "- {key: b.pub}":                ":3: a signer has no name",
		start + "- {name: B, identity: b}":      ":3: an identity means nothing",
		start + "- {name: B, key: !x b.pub}":    ":3: !x is read as a YAML tag",
		start + "revoked: [{why: lost}]":        ":3: a revocation names no key",
		start + "independent_review: maybe":     ":3: \"maybe\" is not true or false",
		start + "require_timestamp: true":       ":3: no timestamp authority",
		start + "trusted_root: a.pub":           ":3: a.pub: neither",
		start + "---\nrevoked: [a.pub]":         ":4: a second YAML document",
		start + "revoked: [a.pub]\nrevoked: []": ":4: ",
		start + "revoked: [a.pub":               ":3: ",

		start + "- {name: B, key: b.pub, valid_from: 2099}":       ":3: \"2099\" is not a date",
		start + "- {name: B, key: b.pub, valid_from: 2099.01}":    ":3: \"2099.01\" is not a date",
		start + "- {name: B, identity: b, issuer: i}":             ":3: no certificate authority",
		start + "- {name: B, key: b.pub, valid_until: next week}": ":3: \"next week\" is not a date",
	} {
		if _, err := load(t, text); !strings.Contains(fmt.Sprint(err), want) || problem.FixOf(err) == "" {
			t.Errorf("%s\ngot %v, want %q and a fix", text, err, want)
		}
	}
}

func FuzzDocument(f *testing.F) {
	f.Add([]byte("threshold: 1\nroles: {r: 1}\nsigners:\n- {name: A, key: '-----', roles: [r], valid_until: 2030-01-01}\nrevoked: [{key: '-----', since: 2030-01-01}]\n"))
	path := filepath.Join(f.TempDir(), "trust.yaml")
	f.Fuzz(func(t *testing.T, data []byte) {
		if strings.ContainsAny(string(data), `/\`) {
			t.Skip("a path could lead out of the empty folder")
		}
		if file, err := (Loader{}).parse(path, data); err == nil && len(file.signers) < file.threshold {
			t.Error("a file that nobody can satisfy is accepted")
		}
	})
}
