package secrets

import (
	"encoding/json"
	"encoding/xml"
	"math/rand/v2"
	"strings"
	"testing"
)

// Keywords, secrets and punctuation are thrown together at random, and then written as JSON and XML.
func TestMaskedDocumentsStillParse(t *testing.T) {
	pieces := append(keyLines("PRIVATE KEY"), githubToken, opaque, "hunter2", "Authorization", "Bearer ", "pg://ci:", "@db", "?password=", "A_TOKEN", "ENV ",
		"--token ", `"Env":["`, `"created_by":"`, "eyJhIjoi", ":", "=", `"`, "'", `\`, "\n", " ", "&", "<", ">", "]", "}", ",", ";", "é", "n", "u00",
		"x22", "amp;", "value", "https://", "%2F%2F", "%40", "access_token", `"auths":{"auth":"`, "\x1b[", "(B", "token=",
		"--password", "--password ", "-Ddb.password=", "mysql ", "-p", "docker login -p ", "--creds ", "pass:", "-e ", "<password>", "</password>", "Server=a;", "Pwd", "{", "ci:", "@tcp(",
		"Cookie: sid=", `"cookies":[{"name":"sid","value":"`, "CVE-1", "+ ", "password", "DB_PASSWORD=", "machine a login b password ", "IDENTIFIED BY ", "PASSWORD ", "::add-mask::", ":5432:a:u:",
		"echo ", "|--password-stdin", ";base64,", encoded(githubToken), wrapped(opaque+" "+githubToken, 60, "\n"))
	rng := rand.New(rand.NewPCG(1, 1))
	text := func() string {
		var b strings.Builder
		for range rng.IntN(7) {
			b.WriteString(pieces[rng.IntN(len(pieces))])
		}
		return b.String()
	}
	type document struct {
		Key       string `xml:",attr"`
		Env       []string
		CreatedBy string
		Count     int
		Out       []string
	}
	for range 10_000 {
		d := document{text(), []string{text(), text()}, text(), 7, []string{text(), text()}}
		for _, format := range []struct {
			marshal   func(any) ([]byte, error)
			unmarshal func([]byte, any) error
		}{{json.Marshal, json.Unmarshal}, {xml.Marshal, xml.Unmarshal}} {
			original, _ := format.marshal(d)
			masked := new(Scanner).Mask(string(original))
			new(Scanner).Mask(d.Key + d.CreatedBy + d.Out[0]) // as plain text, where only a panic would show
			var back document
			if err := format.unmarshal([]byte(masked), &back); err != nil || back.Count != 7 || len(back.Env) != 2 || len(back.Out) != 2 {
				t.Fatalf("%s\nbecame\n%s\n%v", original, masked, err)
			}
		}
	}
}

// Seams are thrown among the same pieces, in each kind of file that has them.
func TestMaskingKeepsTheLines(t *testing.T) {
	pieces := []string{githubToken[:9], githubToken[9:], opaque, "Authorization:", "Bearer", "ENV A_TOKEN", "--token", "\u212aA", "pg://ci:", "@db", "%3A%2F%2F", "%40",
		"\\\n", "]]>", "<![CDATA[", "<!--", "-->", `"}` + "\n", `{"Action":"output","Output":"`, `"auths":{"auth":"`, `\x`, `\U000000`, "&amp;", "value", "=", " ", ",", `"`, "\n"}
	rng := rand.New(rand.NewPCG(2, 2))
	for i := range 10_000 {
		text := []string{"", "<a>", "a,b\n", `{"a":"`}[i%4]
		for range rng.IntN(12) {
			text += pieces[rng.IntN(len(pieces))]
		}
		masked := new(Scanner).Mask(text)
		if strings.Count(masked, "\n") != strings.Count(text, "\n") || strings.Contains(masked, " "+githubToken) {
			t.Fatalf("%q became %q", text, masked)
		}
	}
}
