package bag

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"testing"
	"testing/fstest"
	"testing/iotest"
)

// streamFS hides Seek, as an archive does.
type streamFS struct{ fs.FS }

func (s streamFS) Open(name string) (fs.File, error) {
	file, err := s.FS.Open(name)
	return struct{ fs.File }{file}, err
}

func checkedFixture(t *testing.T, files fs.FS, failed func(*fs.PathError)) fs.File {
	t.Helper()
	sums, err := Hash(t.Context(), files, []string{"f"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	file, err := Checked(files, []string{"f"}, sums, failed).Open("f")
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func TestCheckedReadsAndSeeks(t *testing.T) {
	for _, size := range []int{0, 1, blockSize - 1, blockSize, blockSize + 1, 2 * blockSize, 2*blockSize + 7} {
		files := fstest.MapFS{"f": {Data: noise(size)}}
		for _, source := range []fs.FS{files, streamFS{files}} {
			if err := iotest.TestReader(checkedFixture(t, source, nil), files["f"].Data); err != nil {
				t.Errorf("%d bytes from %T: %.200v", size, source, err)
			}
		}
	}
}

func TestCheckedNeverYieldsAChangedByte(t *testing.T) {
	const size = 2*blockSize + 7
	changes := map[string]func(fstest.MapFS){
		"first block":  func(files fstest.MapFS) { files["f"].Data[blockSize-1]++ },
		"middle block": func(files fstest.MapFS) { files["f"].Data[blockSize]++ },
		"last block":   func(files fstest.MapFS) { files["f"].Data[size-1]++ },
		"cut short":    func(files fstest.MapFS) { files["f"].Data = files["f"].Data[:size-1] },
		"removed":      func(files fstest.MapFS) { delete(files, "f") },
	}
	for name, change := range changes {
		files, told := fstest.MapFS{"f": {Data: noise(size)}}, false
		file := checkedFixture(t, files, func(*fs.PathError) { told = true })
		change(files)
		got, err := io.ReadAll(file)
		if !errors.Is(err, ErrChanged) || !told || !bytes.HasPrefix(noise(size), got) {
			t.Errorf("%s: read %d bytes, error %v, told %v", name, len(got), err, told)
		}
	}
}
