package capture

import (
	"os"
	"path/filepath"
	"strconv"

	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/internal/words"
)

// backup lets the earlier attempts outlive a command that removes them, as `git clean -fdx` does.
type backup struct {
	attempts []attempt
	links    map[string]string // a file of an attempt → a hard link to it
}

// backUp copies nothing. Where links cannot reach dir, only the receipts will be put back.
func (r *run) backUp(dir string) backup {
	b := backup{links: map[string]string{}}
	b.attempts = allAttempts(r.dir)
	for _, a := range b.attempts {
		for _, file := range a.files() {
			if link := filepath.Join(dir, strconv.Itoa(len(b.links))); os.Link(file, link) == nil {
				b.links[file] = link
			}
		}
	}
	return b
}

// files lists what belongs in the attempt's folder besides its receipt.
func (a attempt) files() []string {
	files := []string{filepath.Join(a.folder, receipt.SignatureName)}
	for i := 0; a.receipt != nil && i < len(a.receipt.Files); i++ {
		if name := filepath.FromSlash(a.receipt.Files[i].Name); filepath.IsLocal(name) {
			files = append(files, filepath.Join(a.folder, name))
		}
	}
	return files
}

// restore puts back what is gone. A receipt whose files are lost shows that in the record.
func (r *run) restore(b backup) {
	restored := 0
	for _, a := range b.attempts {
		for _, file := range a.files() {
			if link := b.links[file]; link != "" && !exists(file) && os.MkdirAll(filepath.Dir(file), 0o700) == nil {
				_ = os.Link(link, file)
			}
		}
		if file := filepath.Join(a.folder, receipt.FileName); !exists(file) {
			if restored++; r.put(file, a.data) != nil {
				r.fail("the command removed an earlier attempt, which could not be put back")
			}
		}
	}
	if restored > 0 {
		r.notify("the command removed %s from evidence/, which dossier has put back; spare that folder, as with `git clean -e evidence`", words.Count(restored, "earlier attempt"))
	}
	if file := filepath.Join(r.folder, receipt.ContractName); r.contract != nil && !exists(file) && r.put(file, r.contract.data) != nil {
		r.fail("the command removed the attempt's copy of the contract")
	}
}
