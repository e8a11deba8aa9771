package payload

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/judge"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/receipt"
)

// Preflight lets the judge look at the attempts of an input folder. Unless keepHistory is set, what
// those at another source printed and collected stays out of the record: it may be of another branch.
func (in *Input) Preflight(keepHistory bool) error {
	if !slices.ContainsFunc(in.items, func(it item) bool { return strings.HasSuffix(it.path, "/"+receipt.FileName) }) {
		return nil
	}
	var files []record.File
	for _, it := range in.items {
		info, err := os.Lstat(filepath.Join(in.evidence, it.source))
		if err != nil {
			return in.unreadable(err)
		}
		files = append(files, record.File{Path: it.path, Size: info.Size()})
	}
	for name := range in.small {
		files = append(files, record.File{Path: name, Size: int64(len(in.small[name]))})
	}
	slices.SortFunc(files, func(a, b record.File) int { return strings.Compare(a.Path, b.Path) })
	plan, err := judge.Preflight(record.Input{FS: in.FS(), Files: files, Campaign: in.rules}, keepHistory)
	if err != nil || len(plan.Omit) == 0 {
		return err
	}
	in.items = slices.DeleteFunc(in.items, func(it item) bool { return plan.Omit[it.path] })
	in.small[record.HistoryPath] = encodeJSON(plan.History)
	return nil
}
