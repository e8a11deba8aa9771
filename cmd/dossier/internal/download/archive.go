package download

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path"
	"strings"

	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/unpack"
)

func archiveFiles(archive, spool string) ([]File, error) {
	file, err := os.Open(archive)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	// It is read once without writing, so that one past the limits never fills the disk.
	if _, err := members(archive, file, info.Size(), func(content io.Reader) (string, error) {
		_, err := io.Copy(io.Discard, content)
		return "", err
	}); err != nil {
		return nil, err
	}
	return members(archive, file, info.Size(), func(content io.Reader) (string, error) {
		out, err := os.CreateTemp(spool, "")
		if err != nil {
			return "", err
		}
		_, err = io.Copy(out, content)
		return out.Name(), cmp.Or(err, out.Close())
	})
}

var absolute = lazy.Regexp(`^([A-Za-z]:)?/`)

// members gives each file of an archive to store, which returns where it put it.
func members(archive string, src io.ReaderAt, size int64, store func(io.Reader) (string, error)) ([]File, error) {
	const hintAgain = "download it again; a page that asks you to log in is sometimes saved under the archive's name"
	var files []File
	walker := unpack.Walker{Shallow: true, File: func(m unpack.Member, content io.Reader) (err error) {
		file := File{Name: path.Clean(strings.ReplaceAll(m.Name, `\`, "/"))}
		switch {
		case m.Within == nil:
			return problem.New("it is no zip or tar archive").At(archive, 0).Hint(hintAgain)
		case absolute().MatchString(file.Name) || strings.HasPrefix(file.Name+"/", "../") || file.Name == ".":
			return problem.New("it holds %q, which would lie outside it", m.Name).At(archive, 0).Hint("if you trust it, unpack it yourself and import the folder")
		case isBystander(file.Name):
			return nil
		case len(files) == MaxFiles:
			return tooMany(archive)
		case m.Mode.IsRegular():
			file.Path, err = store(content)
		}
		files = append(files, file)
		return err
	}}
	err := walker.Walk(archive, io.NewSectionReader(src, 0, size), size)
	if fault, ok := errors.AsType[*unpack.Error](err); ok {
		hint := "unpack it yourself, and import the folder"
		if fault.Reason == unpack.Damaged {
			hint = hintAgain
		}
		return nil, problem.New("it is %s", fault.Reason).At(archive, 0).Hint("%s", hint)
	}
	return files, err
}
