package secrets

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func zipped(name, content string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	file, _ := w.Create(name)
	_, _ = io.WriteString(file, content)
	_ = w.Close()
	return out.String()
}

func tarred(name, content string) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	_ = w.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))})
	_, _ = io.WriteString(w, content)
	_ = w.Close()
	return out.String()
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func wrapped(text string, width int, separator string) string {
	var lines []string
	for line := range slices.Chunk([]byte(encoded(text)), width) {
		lines = append(lines, string(line))
	}
	return strings.Join(lines, separator)
}

func TestArchiveWithASecretIsLeftOut(t *testing.T) {
	log := "first\nusing " + githubToken
	for archive, want := range map[string]Find{
		zipped("a.log", log):                           {Line: 2, Rule: "github-token", Member: "a.log"},
		tarred("a.log", log):                           {Line: 2, Rule: "github-token", Member: "a.log"},
		gzipped(tarred("t.zip", zipped("a.log", log))): {Line: 2, Rule: "github-token", Member: "t.zip/a.log"},
		zipped("a.json", envelope(log)):                {Line: 1, Rule: "github-token", Member: "a.json"},
		"#!/bin/sh\n" + zipped("a.log", log):           {Line: 2, Rule: "github-token", Member: "a.log"},
		zipped(githubToken, ""):                        {Rule: "file-name"},
	} {
		if got, result := scan(t, &Scanner{}, archive); got != "" || !reflect.DeepEqual(result, Result{Finds: []Find{want}, LeftOut: true}) {
			t.Errorf("want %v, got %d bytes and %v", want, len(got), result)
		}
	}
}

func TestCleanArchiveIsKept(t *testing.T) {
	for archive, unscanned := range map[string]string{
		gzipped(tarred("t.zip", zipped("a.log", "ok"))):  "",
		zipped("a.png", "\x89PNG\r\n\x1a\n"):             "picture in a zip archive",
		zipped("a.png", "\x7fELF\x00"):                   "program in a zip archive",
		zipped("a.7z", "7z\xbc\xaf\x27\x1c"):             "7z archive that is packed in a way that dossier cannot open",
		`"` + encoded("7z\xbc\xaf\x27\x1c"+opaque) + `"`: "7z archive that is packed in a way that dossier cannot open in base64",
	} {
		if got, result := scan(t, &Scanner{}, archive); got != archive || !reflect.DeepEqual(result, Result{Unscanned: unscanned}) {
			t.Errorf("want %q, got %v", unscanned, result)
		}
	}
}

func TestBase64(t *testing.T) {
	log := func(secret string) string {
		return strings.Repeat("a line\n", 9) + secret + "\n" + strings.Repeat("more\n", 30)
	}
	for pad := range minBase64 {
		before := strings.Repeat(" ", pad) + `<a href="data:text/plain;base64,`
		if got, _ := scan(t, &Scanner{}, before+encoded(log(githubToken))+`">`); got != before+encoded(log(maskWord))+`">` {
			t.Errorf("got %s", got)
		}
		wantMasked(t, &Scanner{}, "github-token", before+"«"+encoded(zipped("a", githubToken))+`»">`)
		wantMasked(t, &Scanner{}, "github-token", before+"«"+encoded(tarred("a", zipped("b", githubToken)))+`»">`)
	}
	for _, c := range [][2]string{{"", "\n"}, {"", "\r\n"}, {"a: |\n  ", "\n  "}, {`{"a":"`, `\n`}, {"10:00:01 ", "\n10:00:02 "}, {"<a>", "\n"}} {
		for _, width := range []int{60, 64, 76} {
			got, result := scan(t, &Scanner{}, c[0]+wrapped(log(githubToken), width, c[1])+"\nFAIL\n")
			if got != c[0]+wrapped(log(strings.Repeat("X", 40)), width, c[1])+"\nFAIL\n" || len(result.Finds) != 1 {
				t.Errorf("%q, %d wide: got %s", c, width, got)
			}
		}
	}
	if got, _ := scan(t, &Scanner{}, `{"body": "`+encoded("pg://ci:hunter2@db/a")+`"}`); got != `{"body": "`+encoded("pg://ci:REDACTED@db/a")+`"}` {
		t.Errorf("a short attachment became %s", got)
	}
	if got, _ := scan(t, &Scanner{}, wrapped(zipped("a", githubToken), 76, "\n")); strings.Trim(strings.ReplaceAll(got, maskWord, ""), "\n") != "" {
		t.Errorf("a wrapped zip became %s", got)
	}
}

func TestBinaryKeys(t *testing.T) {
	must := func(der []byte, err error) string {
		if err != nil {
			t.Fatal(err)
		}
		return string(der)
	}
	ec, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	classic, _ := rsa.GenerateKey(rand.Reader, 1024)
	public, edwards, _ := ed25519.GenerateKey(rand.Reader)
	for _, key := range []string{
		must(x509.MarshalPKCS8PrivateKey(ec)), must(x509.MarshalECPrivateKey(ec)), must(x509.MarshalPKCS8PrivateKey(edwards)),
		must(x509.MarshalPKCS8PrivateKey(classic)), string(x509.MarshalPKCS1PrivateKey(classic)),
	} {
		for _, file := range []string{key, gzipped(key), zipped("k", key)} {
			if got, result := scan(t, &Scanner{}, file); got != "" || !result.LeftOut || result.Finds[0].Rule != keyRule {
				t.Errorf("%x: got %v", key[:12], result)
			}
		}
		wantMasked(t, &Scanner{}, keyRule, "key: «"+encoded(key)+"»\n")
	}
	certificate := must(x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, edwards))
	for _, file := range []string{certificate, must(x509.MarshalPKIXPublicKey(public)), string(x509.MarshalPKCS1PublicKey(&classic.PublicKey))} {
		if _, result := scan(t, &Scanner{}, file); result.Changed() {
			t.Errorf("%x: got %v", file[:12], result)
		}
	}
}
