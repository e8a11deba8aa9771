package verify

import (
	"fmt"
	"io"
	"io/fs"
	"sync"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/parallel"
	"github.com/dossier/dossier/report"
	"github.com/dossier/dossier/templates"
)

// Generator names the code that judges and renders. It changes with every change to that code, and
// is the same for every build of one source.
func Generator() string { return "dossier/" + dossier.SourceDigest()[:16] }

// Files at the top of a record, besides those of BagIt and the pages.
const (
	RecordJSONName    = "record.json"
	GitAttributesName = ".gitattributes"
	gitAttributes     = "# Digests cover exact bytes, so git must not convert anything in this record.\n* -text -ident -working-tree-encoding\n"
)

// Derive yields every file that follows from a verdict: all but data/, reviews/, signatures/ and the
// two manifests. A build writes them, and a verification compares them.
func Derive(r *report.Record, files fs.FS, emit templates.Emit) error {
	return parallel.Do(
		func() error { return emit(RecordJSONName, func(w io.Writer) error { return record.WriteJSON(w, r) }) },
		func() error { return emit.Bytes(bag.DeclarationName, []byte(bag.Declaration)) },
		func() error { return emit.Bytes(bag.InfoName, bagInfo(r)) },
		func() error { return emit.Bytes(GitAttributesName, []byte(gitAttributes)) },
		func() error { return templates.Render(r, files, emit) },
	)
}

// TagList takes the digests of files outside data/ as they are made.
type TagList struct {
	mutex   sync.Mutex
	Entries []bag.Entry
}

// Add passes what write writes on to w.
func (l *TagList) Add(path string, w io.Writer, write func(io.Writer) error) error {
	hasher := bag.NewHasher()
	if err := write(io.MultiWriter(hasher, w)); err != nil {
		return err
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.Entries = append(l.Entries, bag.Entry{Path: path, Digest: hasher.Digest()})
	return nil
}

func bagInfo(record *report.Record) []byte {
	var size int64
	for _, file := range record.Files {
		size += file.Size
	}
	return fmt.Appendf(nil, "Bag-Software-Agent: %s\nBagging-Date: %s\nExternal-Identifier: %s\nPayload-Oxum: %d.%d\n",
		record.Generator, record.Built.UTC().Format(time.DateOnly), record.EvidenceRoot, size, len(record.Files))
}
