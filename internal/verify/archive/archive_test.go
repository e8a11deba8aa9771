package archive

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

var sample = fstest.MapFS{"a.txt": {Data: []byte("first")}, "data/50% #1 é.log": {Data: bytes.Repeat([]byte("line\n"), 100)}, "data/empty": {}}
var samplePaths = []string{"a.txt", "data/50% #1 é.log", "data/empty"}

func written(t testing.TB, files fs.FS, paths []string) []byte {
	var out bytes.Buffer
	if err := Write(&out, files, "top", paths, time.Unix(0, 0)); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func read(data []byte) (*Reader, error) { return Read(bytes.NewReader(data), int64(len(data))) }

func checkHoldsSample(t *testing.T, data []byte) {
	t.Helper()
	reader, err := read(data)
	if err != nil || !slices.Equal(reader.Paths, samplePaths) {
		t.Fatalf("got %+v, %v", reader, err)
	}
	for path, want := range sample {
		if got, err := fs.ReadFile(reader, path); err != nil || !bytes.Equal(got, want.Data) {
			t.Errorf("%s: %q, %v", path, got, err)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	data := written(t, sample, samplePaths)
	checkHoldsSample(t, data)
	if !bytes.Equal(data, written(t, sample, samplePaths)) {
		t.Error("two archives of the same files differ")
	}
}

func TestArchivesOfOtherPrograms(t *testing.T) {
	for _, command := range []string{"zip -qr out.zip top", "zip -qr -fd out.zip top", "zip -qr -fz out.zip top", "python3 -m zipfile -c out.zip top", "jar cMf out.zip top", "bsdtar -acf out.zip -C top ."} {
		t.Run(command, func(t *testing.T) {
			words := strings.Fields(command)
			if _, err := exec.LookPath(words[0]); err != nil {
				t.Skipf("needs %s on PATH", words[0])
			}
			t.Chdir(t.TempDir())
			t.Setenv("LC_ALL", "C.UTF-8")
			if err := errors.Join(os.CopyFS("top", sample), exec.CommandContext(t.Context(), words[0], words[1:]...).Run()); err != nil {
				t.Fatal(err)
			}
			data, _ := os.ReadFile("out.zip")
			checkHoldsSample(t, data)
		})
	}
}

func crafted(headers ...zip.FileHeader) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, header := range headers {
		_, _ = w.CreateRaw(&header)
	}
	_ = w.Close()
	return out.Bytes()
}

// withContent returns an archive of one entry whose packed bytes are given.
func withContent(header zip.FileHeader, content string, packed []byte) []byte {
	header.CRC32, header.UncompressedSize64, header.CompressedSize64 = crc32.ChecksumIEEE([]byte(content)), uint64(len(content)), uint64(len(packed))
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	raw, _ := w.CreateRaw(&header)
	_, _ = raw.Write(packed)
	_ = w.Close()
	return out.Bytes()
}

// withLocalSizes returns an archive of two stored bytes whose own header gives these sizes.
func withLocalSizes(compressed, uncompressed uint32, wide []uint64) []byte {
	extra := le.AppendUint16(le.AppendUint16(nil, zip64Field), uint16(8*len(wide)))
	for _, size := range wide {
		extra = le.AppendUint64(extra, size)
	}
	data := withContent(zip.FileHeader{Name: "a", Extra: extra}, "ab", []byte("ab"))
	le.PutUint32(data[18:], compressed)
	le.PutUint32(data[22:], uncompressed)
	return data
}

func TestNothingFollowsADeflateStream(t *testing.T) {
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, flate.BestSpeed)
	_, _ = w.Write([]byte("seen"))
	_ = w.Close()
	for _, hidden := range []string{"", localMagic} {
		reader, err := read(withContent(zip.FileHeader{Name: "a", Method: zip.Deflate, Flags: hasDescriptor}, "seen", slices.Concat(packed.Bytes(), []byte(hidden))))
		if err != nil {
			t.Fatal(err)
		}
		_, err = fs.ReadFile(reader, "a")
		if _, refused := errors.AsType[*Fault](err); refused != (hidden != "") {
			t.Errorf("followed by %q: %v", hidden, err)
		}
	}
}

func TestTheRecordIsFoundUnderAnyFolder(t *testing.T) {
	want := []string{"data/old/tagmanifest-sha256.txt", "tagmanifest-sha256.txt"}
	for _, top := range []string{"", "./", "r/", "./r/", "build/out/r/"} {
		headers := []zip.FileHeader{{Name: top + want[0]}, {Name: top + want[1]}, {Name: top + "data/"}}
		if top != "" {
			headers = append(headers, zip.FileHeader{Name: top})
		}
		if reader, err := read(crafted(headers...)); err != nil || !slices.Equal(reader.Paths, want) {
			t.Errorf("under %q: %+v, %v", top, reader, err)
		}
	}
	if _, err := read(withLocalSizes(math.MaxUint32, math.MaxUint32, []uint64{2, 2})); err != nil {
		t.Errorf("with 64-bit sizes: %v", err)
	}
}

func TestRefusals(t *testing.T) {
	named := func(names ...string) []byte {
		var headers []zip.FileHeader
		for _, name := range names {
			headers = append(headers, zip.FileHeader{Name: name})
		}
		return crafted(headers...)
	}
	link := zip.FileHeader{Name: "a"}
	link.SetMode(fs.ModeSymlink)
	plain := named("seen")
	for _, c := range []struct {
		data []byte
		want string
	}{
		{named("../a"), "clean"}, {named("/a"), "clean"}, {named("a/../../"), "clean"}, {named(`a\b`), "backslash"}, {named("C:a"), "drive"},
		{named("a", "a"), "repeated"}, {named("a", "A"), "macOS"}, {named("é", "e\u0301"), "macOS"}, {named("a", "a/b"), "both"},
		{named("a/", "a"), "both"}, {named("a/b", "A/"), "macOS"}, {named("a/", "a/"), "repeated"},
		{named("a", "./a"), "clean"}, {named("./../a"), "clean"}, {named(".//"), "clean"}, {named(""), "name"},
		{named("r/tagmanifest-sha256.txt", "__MACOSX/r/._a"), "outside r/"},
		{crafted(link), "regular"},
		{withLocalSizes(1, 1, nil), "disagrees"}, {withLocalSizes(2, 1, nil), "disagrees"},
		{withLocalSizes(math.MaxUint32, math.MaxUint32, []uint64{1, 1}), "disagrees"},
		{crafted(zip.FileHeader{Name: "a", Method: 12}), "method"},
		{crafted(zip.FileHeader{Name: "a", UncompressedSize64: 1 << 30}), "times its size"},
		{crafted(zip.FileHeader{Name: "a", UncompressedSize64: freeBytes}, zip.FileHeader{Name: "b", UncompressedSize64: freeBytes}), "times its size"},
		{crafted(zip.FileHeader{Name: "a", Extra: []byte("\x75\x70\x06\x00\x01crc!b")}), "second name"},
		{bytes.Replace(plain, []byte("seen"), []byte("else"), 1), "disagrees"},
		{append(named("hidden"), plain...), "disagrees"},
		{slices.Concat(plain, named("else")), "account for"},
		{slices.Concat(plain, []byte("more")), "account for"},
		{plain[:len(plain)-1], "damaged"},
	} {
		_, err := read(c.data)
		if fault, ok := errors.AsType[*Fault](err); !ok || !strings.Contains(fault.Reason, c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestMoreEntriesThanSixteenBitsCount(t *testing.T) {
	headers := make([]zip.FileHeader, 1<<16+1)
	for i := range headers {
		headers[i].Name = strconv.Itoa(i)
	}
	if reader, err := read(crafted(headers...)); err != nil || len(reader.Paths) != len(headers) {
		t.Error(err)
	}
}

func TestARepetitiveLogIsNoBomb(t *testing.T) {
	data := written(t, fstest.MapFS{"log": {Data: make([]byte, freeBytes+freeBytes/2)}}, []string{"log"})
	reader, err := read(data)
	if err != nil {
		t.Fatal(err)
	}
	file, _ := reader.Open("log")
	if n, err := io.Copy(io.Discard, file); err != nil || n != freeBytes+freeBytes/2 {
		t.Errorf("read %d bytes: %v", n, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(written(f, sample, samplePaths))
	f.Add(crafted(zip.FileHeader{Name: "a/"}, zip.FileHeader{Name: "a/b"}))
	f.Fuzz(func(t *testing.T, data []byte) {
		reader, err := read(data)
		if _, fault := errors.AsType[*Fault](err); err != nil && !fault {
			t.Fatalf("%v is not a Fault", err)
		}
		if err == nil && slices.ContainsFunc(reader.Paths, func(path string) bool { return !fs.ValidPath(path) }) {
			t.Fatalf("unsafe names in %q", reader.Paths)
		}
	})
}
