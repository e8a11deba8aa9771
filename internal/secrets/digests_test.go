package secrets

import (
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type textFile struct{ *strings.Reader }

func (textFile) Close() error { return nil }

func sum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// follow copies a folder as build and run do.
func follow(t *testing.T, folder map[string]string, public ...string) map[string]string {
	kept := map[string]string{}
	var files []Copied
	for _, name := range slices.Sorted(maps.Keys(folder)) {
		file := Copied{Name: name, Open: func() (io.ReadSeekCloser, error) { return textFile{strings.NewReader(folder[name])}, nil }}
		kept[name], file.Result = scan(t, &Scanner{}, folder[name])
		files = append(files, file)
	}
	final, again, err := new(Scanner).FollowDigests(t.Context(), files, public)
	if err != nil {
		t.Fatal(err)
	}
	for _, i := range again {
		kept[files[i].Name], _ = scan(t, final, folder[files[i].Name])
	}
	for _, file := range files {
		if file.Result.LeftOut {
			delete(kept, file.Name)
		}
	}
	return kept
}

func TestDigestsFollowTheMasking(t *testing.T) {
	var many strings.Builder
	for i := range 5000 {
		many.WriteString(sum(fmt.Sprint(i)) + "\n")
	}
	folder := func(password, trace, signature string) map[string]string {
		log := "pg://ci:" + password + "@db\n"
		first := `{"digest": "sha256:` + sum(log) + `"}`
		second := `{"previous": "sha256:` + sum(first) + `"}`
		long := many.String() + sum(second)
		return map[string]string{
			"z.log": log, "c/receipt.json": first, "b/receipt.json": second, "a/long.log": long, "a/long.log.sha256": sum(long),
			"SHA512SUMS":  fmt.Sprintf("%X  z.log\n", sha512.Sum512([]byte(log))),
			"SHA256SUMS":  trace + "  trace.zip\n" + sum("another") + "  z.log\n",
			"intoto.json": `{"payload": "` + encoded(first) + `", "signatures": [{"sig": "` + signature + `"}]}`,
			"other.json":  `{"payload": "` + encoded(`{"a": "`+commit+`"}`) + `", "signatures": [{"sig": "` + opaque + opaque + `"}]}`,
		}
	}
	trace := zipped("a", githubToken)
	raw := folder("hunter2", sum(trace), opaque+opaque)
	raw["trace.zip"], raw["b/receipt.sigstore.json"], raw["z.log.sig"] = trace, "{}", "signature"
	if diff := cmp.Diff(folder(maskWord, strings.Repeat("0", 64), maskWord), follow(t, raw)); diff != "" {
		t.Error(diff)
	}
}

func TestPublicDigestStays(t *testing.T) {
	kept := follow(t, map[string]string{"app": githubToken, "SHA256SUMS": sum(githubToken)}, "sha256:"+sum(githubToken))
	if kept["app"] != maskWord || kept["SHA256SUMS"] != sum(githubToken) {
		t.Errorf("got %v", kept)
	}
}
