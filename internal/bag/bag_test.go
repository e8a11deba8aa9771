package bag

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
)

const emptyHex = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

func TestFormatSortsByBytes(t *testing.T) {
	got := Format([]Entry{{"a/b", Digest(nil)}, {"a.b", Digest(nil)}, {"Z", Digest(nil)}})
	if want := emptyHex + "  Z\n" + emptyHex + "  a.b\n" + emptyHex + "  a/b\n"; string(got) != want {
		t.Fatalf("got\n%s", got)
	}
}

func TestParseRefusesOtherSpellings(t *testing.T) {
	first := emptyHex + "  b\n"
	for second, want := range map[string]string{
		emptyHex + "  c":                    "cut short",
		emptyHex + "  c\r\n":                "CRLF",
		emptyHex + " *c\n":                  "two spaces",
		strings.ToUpper(emptyHex) + "  c\n": "lower-case",
		"\n":                                "hex digits",
		emptyHex + "  a\n":                  "out of order",
		first:                               "repeated",
		emptyHex + "  c/../d\n":             "clean",
		emptyHex + "  b/c\n":                "both a file and a folder",
	} {
		_, err := Parse([]byte(first + second))
		if err == nil || !strings.HasPrefix(err.Error(), "line 2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want line 2 and %q", second, err, want)
		}
	}
}

func TestNames(t *testing.T) {
	good := []string{"a b", " a", "a\tb", "#1", "*", "~$", "-x", "50%", "%20", "測試", "café", "🙂", "t::x", "dir /f", "d/a", "d/b", `e\f`, `e\\x2d..g`}
	if err := CheckNames(good); err != nil {
		t.Error(err)
	}
	for _, bad := range [][]string{
		{""}, {"/a"}, {"a//b"}, {"./a"}, {"a\nb"}, {"a\rb"}, {"a\x1b"}, {"a\u0085b"}, {"a\u2028b"}, {"a "}, {"a\u00a0"},
		{"a\xff"}, {`\a`}, {`..\a`}, {`a\..\b`}, {`a/..\b`}, {`a\.. /b`}, {`a\b`, "a/b"}, {`a\.\\b`, "a/b"}, {"a%0a"}, {"%0D"}, {"%25"},
		{"a", "a"}, {"a", "A"}, {"d/a", "D/b"}, {"é", "e\u0301"}, {"É", "é"}, {"d/a", "d"}, {"d", "d/a"},
	} {
		if _, ok := errors.AsType[*NameError](CheckNames(bad)); !ok {
			t.Errorf("%q is accepted", bad)
		}
	}
}

type recorder struct {
	bytes.Buffer
	closed bool
}

func (r *recorder) Close() error { r.closed = true; return nil }

func TestHash(t *testing.T) {
	files := fstest.MapFS{"empty": {}, "exact": {Data: make([]byte, blockSize)}, "long": {Data: bytes.Repeat([]byte("x"), 2*blockSize+1)}}
	paths := []string{"empty", "exact", "long", "absent"}
	seen := make([]recorder, len(paths))
	sums, err := Hash(t.Context(), files, paths, func(i int) io.WriteCloser { return &seen[i] })
	if err != nil {
		t.Fatal(err)
	}
	for i, path := range paths[:3] {
		data := files[path].Data
		if want := (Sum{Digest: Digest(data), Size: int64(len(data)), marks: sums[i].marks}); sums[i] != want || !bytes.Equal(seen[i].Bytes(), data) || !seen[i].closed {
			t.Errorf("%s: got %+v after showing %d bytes", path, sums[i], seen[i].Len())
		}
	}
	if !errors.Is(sums[3].Err, fs.ErrNotExist) {
		t.Errorf("an absent file gave %+v", sums[3])
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(emptyHex + "  data/a\n" + emptyHex + "  data/b é\n"))
	f.Fuzz(func(t *testing.T, manifest []byte) {
		if entries, err := Parse(manifest); err == nil && !bytes.Equal(Format(entries), manifest) {
			t.Fatalf("%q parses but is written back differently", manifest)
		}
	})
}
