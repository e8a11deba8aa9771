package files

import (
	"path"

	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/internal/tree"
)

// File is one evidence file.
type File struct {
	record.File
	Name     string // relative to evidence/
	Folder   string // the folder above that holds its receipt, if one does
	Alias    string // Name with the last element of Folder left out
	Original string // the digest before secrets were masked

	Amendment int           // the number of the amendment that brought it, or 0
	Members   []record.File // if it stands for the folder of a component's record, every file in there

	Restricted bool
	SetAside   bool // the release lists it as retained or historical
}

var attemptFolder = lazy.Regexp(`^\d{8}T\d{6}`)

// Place returns a line of the file.
func (f *File) Place(line int) record.Place { return record.Place{File: f.Path, Line: line} }

// InAttemptFolder reports whether the file's folder is named as `dossier run` names one.
func (f *File) InAttemptFolder() bool { return attemptFolder().MatchString(path.Base(f.Folder)) }

// IsReceipt reports whether the file is the receipt of its folder.
func (f *File) IsReceipt() bool { return f.is(receipt.FileName) }

// IsReceiptSignature reports whether the file stands where the signature of a receipt does.
func (f *File) IsReceiptSignature() bool { return f.is(receipt.SignatureName) }

// IsOutput reports whether the file is what a recorded command printed.
func (f *File) IsOutput() bool { return f.is(receipt.OutputName) || f.is(receipt.ErrorsName) }

func (f *File) is(name string) bool { return f.Folder != "" && f.Name[len(f.Folder)+1:] == name }

// IsSystemFile reports whether a file manager or git, and no gate, left a file of this name.
func IsSystemFile(name string) bool {
	base := path.Base(name)
	return tree.IsFileManagerFile(base) || base == ".gitkeep" || base == ".gitignore"
}

// Withheld stands for text of a restricted file.
const Withheld = "(the file is restricted, so the details are withheld)"

// Quote passes text that comes from the file, unless the file is restricted.
func (f *File) Quote(text string) string {
	if f.Restricted {
		return Withheld
	}
	return text
}
