package unpack_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"

	"github.com/dossier/dossier/internal/unpack"
)

const log = "line one\nline two\n"

func zipped(flags uint16, pairs ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for pair := range slices.Chunk(pairs, 2) {
		file, _ := w.CreateHeader(&zip.FileHeader{Name: pair[0], Method: zip.Deflate, Flags: flags})
		_, _ = io.WriteString(file, pair[1])
	}
	_ = w.Close()
	return out.String()
}

func tarred(pairs ...string) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for pair := range slices.Chunk(pairs, 2) {
		_ = w.WriteHeader(&tar.Header{Name: pair[0], Size: int64(len(pair[1]))})
		_, _ = io.WriteString(w, pair[1])
	}
	_ = w.Close()
	return out.String()
}

func gzipped(content string, times int) string {
	for range times {
		var out bytes.Buffer
		w := gzip.NewWriter(&out)
		_, _ = io.WriteString(w, content)
		_ = w.Close()
		content = out.String()
	}
	return content
}

func zstded(content string) string {
	w, _ := zstd.NewWriter(nil)
	return string(w.EncodeAll([]byte(content), nil))
}

func fixture(t testing.TB, name string) string {
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func list(name string, src io.Reader, size int, shallow bool) (met []string, err error) {
	err = unpack.Walker{
		Shallow: shallow,
		File: func(m unpack.Member, content io.Reader) error {
			text, err := io.ReadAll(content)
			met = append(met, m.Path()+"="+string(text))
			return err
		},
		Unopened: func(e *unpack.Error) error { met = append(met, e.Error()); return nil },
	}.Walk(name, src, int64(size))
	return met, err
}

func TestWalk(t *testing.T) {
	whole, inner, two := gzipped(tarred("a", log), 1), zipped(0, "b", log), zipped(0, "a", "1", "b", "2")
	for _, c := range []struct {
		name, content string
		shallow       bool
		want          []string
	}{
		{"plain.txt", log, false, []string{"plain.txt=" + log}},
		{"job.log.xz", fixture(t, "job.log.xz"), false, []string{"job.log=" + log}},
		{"job.log.bz2", fixture(t, "job.log.bz2"), false, []string{"job.log=" + log}},
		{"job.log.zst", zstded(log), false, []string{"job.log=" + log}},
		{"empty.zip", zipped(0), false, nil},
		{"nested.tgz", gzipped(tarred("d/", "", "d/t.trace", inner, "c.gz", gzipped(log, 1)), 1), false, []string{"d/t.trace/b=" + log, "c=" + log}},
		{"shallow.tgz", gzipped(tarred("t.zip", inner), 1), true, []string{"t.zip=" + inner}},
		{"joined.tar", tarred("a", "1") + tarred("b", "2"), false, []string{"a=1", "b=2"}},
		{"deep", gzipped(log, unpack.MaxDepth), false, []string{"deep=" + log}},
		{"deeper", gzipped(log, unpack.MaxDepth+1), false, []string{"gzip archive that is nested more than 8 deep"}},
		{"locked.zip", zipped(1, "a", log), false, []string{"a: zip archive that is encrypted"}},
		{"cut.zip", inner[:len(inner)-9], false, []string{"b=" + log, "zip archive that is damaged or cut short"}},
		{"cut2.zip", two[:len(two)-30], false, []string{"a=1", "b=2", "zip archive that is damaged or cut short"}},
		{"cut.tgz", whole[:len(whole)-4], false, []string{"a=" + log, "gzip archive that is damaged or cut short"}},
		{"cut.tar", tarred("a", log)[:516], false, []string{"a=line", "tar archive that is damaged or cut short"}},
		{"some.zip", zipped(0, "a.7z", "7z\xbc\xaf\x27\x1c", "b", log), false, []string{"a.7z: 7z archive that is packed in a way that dossier cannot open", "b=" + log}},
	} {
		for _, src := range []io.Reader{strings.NewReader(c.content), iotest.HalfReader(strings.NewReader(c.content))} {
			if got, err := list(c.name, src, len(c.content), c.shallow); err != nil || !slices.Equal(got, c.want) {
				t.Errorf("%s from a %T: got %q, %v; want %q", c.name, src, got, err, c.want)
			}
		}
	}
}

func TestFailingDiskIsNoDamage(t *testing.T) {
	content, failure := gzipped(log, 1), errors.New("disk")
	_, err := list("a.gz", io.MultiReader(strings.NewReader(content[:15]), iotest.ErrReader(failure)), len(content), false)
	if !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}

func TestBombEndsAtTheLimit(t *testing.T) {
	bomb := zstded(strings.Repeat(zstded(strings.Repeat("\x00", 4<<20)), 1<<12))
	var read int64
	err := unpack.Walker{File: func(_ unpack.Member, content io.Reader) (err error) {
		read, err = io.Copy(io.Discard, content)
		return err
	}}.Walk("bomb", strings.NewReader(bomb), int64(len(bomb)))
	if e, ok := errors.AsType[*unpack.Error](err); !ok || e.Reason != unpack.TooLarge || read > unpack.BaseBytes+unpack.MaxRatio*int64(len(bomb)) {
		t.Errorf("read %d bytes: %v", read, err)
	}
}

func FuzzWalk(f *testing.F) {
	for _, seed := range []string{zipped(0, "a", tarred("b", log)), gzipped(log, 2), zstded(log), fixture(f, "job.log.xz"), fixture(f, "job.log.bz2")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		inPlace, err := list("f", strings.NewReader(content), len(content), false)
		streamed, _ := list("f", struct{ io.Reader }{strings.NewReader(content)}, len(content), false)
		if err != nil || !slices.Equal(inPlace, streamed) {
			t.Errorf("in place %q, %v; streamed %q", inPlace, err, streamed)
		}
	})
}
