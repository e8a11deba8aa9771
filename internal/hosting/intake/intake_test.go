package intake

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var (
	now          = time.Unix(1800000000, 0)
	upload       = Upload{Time: now, Product: "widget", Digest: "sha256:" + strings.Repeat("ab", 32)}
	widgetSecret = strings.Repeat("w", 32)
	gadgetSecret = strings.Repeat("g", 32)
)

func signed(u Upload, secret string) http.Header {
	h := http.Header{}
	u.Sign(h, []byte(secret))
	return h
}

func TestSignatureMatchesOpenSSL(t *testing.T) {
	if got := signed(upload, widgetSecret).Get(signatureHeader); got != "v1=bbe7458001f7bcc7cb8329796e6bfcda1d58e567edf6e7ada9edec8c15a1d947" {
		t.Error(got)
	}
}

func TestCheck(t *testing.T) {
	t.Setenv("WIDGET", widgetSecret)
	t.Setenv("GADGET", gadgetSecret)
	grants := []Grant{{[]string{"widget"}, "env:RETIRED"}, {[]string{"gadget"}, "env:GADGET"}, {[]string{"widget", "gizmo"}, "env:WIDGET"}}
	edited := func(name, value string) http.Header {
		h := signed(upload, widgetSecret)
		h.Set(name, value)
		return h
	}
	for name, c := range map[string]struct {
		header  http.Header
		product string
		age     time.Duration
		want    int
	}{
		"fresh":            {signed(upload, widgetSecret), "widget", 0, 0},
		"at the limit":     {signed(upload, widgetSecret), "widget", Freshness, 0},
		"stale":            {signed(upload, widgetSecret), "widget", Freshness + time.Second, 401},
		"from the future":  {signed(upload, widgetSecret), "widget", -Freshness - time.Second, 401},
		"unsigned":         {http.Header{}, "widget", 0, 401},
		"an empty secret":  {signed(upload, ""), "widget", 0, 401},
		"out of its scope": {signed(upload, gadgetSecret), "widget", 0, 403},
		"another product":  {signed(upload, widgetSecret), "gizmo", 0, 401},
		"another time":     {edited(timeHeader, "1800000001"), "widget", 0, 401},
		"another body":     {edited(digestHeader, "sha256:"+strings.Repeat("cd", 32)), "widget", 0, 401},
		"no signature":     {edited(signatureHeader, "v1="), "widget", 0, 401},
	} {
		got, refusal := Check(c.header, c.product, grants, now.Add(c.age), func(error) {})
		if c.want == 0 && (refusal != nil || got != upload) || c.want != 0 && (refusal == nil || refusal.Status != c.want || refusal.Fix == "") {
			t.Errorf("%s: %+v, %+v", name, got, refusal)
		}
	}
}

func TestSecretsAreGivenByReference(t *testing.T) {
	path := filepath.Join(t.TempDir(), "secret")
	_ = os.WriteFile(path, []byte("\ufeff"+widgetSecret+"\r\n"), 0o600)
	grant, err := ParseGrant("widget, gadget=file:" + path)
	if secret, _ := grant.Secret.Read(); err != nil || string(secret) != widgetSecret || grant.Products[1] != "gadget" {
		t.Errorf("%+v, %v", grant, err)
	}
	t.Setenv("SHORT", "hunter2")
	for _, text := range []string{"widget=" + widgetSecret, widgetSecret, "widget=env:SHORT", "widget=env:UNSET", "*=file:" + path, "=file:" + path} {
		if _, err := ParseGrant(text); err == nil || strings.Contains(err.Error(), widgetSecret) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Setenv("WIDGET", widgetSecret)
	good := signed(upload, widgetSecret)
	f.Add(good.Get(timeHeader), good.Get(digestHeader), good.Get(signatureHeader), "widget")
	f.Fuzz(func(t *testing.T, at, digest, signature, product string) {
		h := http.Header{timeHeader: {at}, digestHeader: {digest}, signatureHeader: {signature}}
		if got, refusal := Check(h, product, []Grant{{[]string{product}, "env:WIDGET"}}, now, nil); refusal == nil && got != upload {
			t.Fatalf("one signature also admits %+v", got)
		}
	})
}

func TestIntakeURL(t *testing.T) {
	for address, want := range map[string]string{
		"https://records.example":       "https://records.example/api/intake/a%20b",
		"https://records.example/qa/":   "https://records.example/qa/api/intake/a%20b",
		"http://[::1]:8080":             "http://[::1]:8080/api/intake/a%20b",
		"http://records.example":        "",
		"https://me:pw@records.example": "",
		"records.example":               "",
	} {
		if got, err := intakeURL(address, "a b", false); (err != nil) != (want == "") || err == nil && got.String() != want {
			t.Errorf("%s: %v, %v", address, got, err)
		}
	}
}
