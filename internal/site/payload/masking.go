package payload

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/internal/secrets"
	"github.com/dossier/dossier/internal/tree"
)

// followDigests copies again the files that hold the digest of a masked file.
func (c *copier) followDigests() error {
	if len(c.unmasked) == 0 && !slices.ContainsFunc(c.items, func(it item) bool { return it.found.Changed() }) {
		return nil
	}
	var files []secrets.Copied
	for _, it := range c.items {
		files = append(files, secrets.Copied{Name: it.path, Result: it.found, Open: func() (io.ReadSeekCloser, error) {
			file, err := c.source.Open(it.source)
			if err != nil {
				return nil, err
			}
			return bounded{file.(*tree.File), c}, nil
		}})
	}
	for _, name := range slices.Sorted(maps.Keys(c.unmasked)) {
		files = append(files, secrets.Copied{Name: name, Result: secrets.Result{Rewritten: true}, Open: func() (io.ReadSeekCloser, error) {
			return inMemory{bytes.NewReader(c.unmasked[name])}, nil
		}})
	}
	scanner, again, err := c.scanner.FollowDigests(c.ctx, files, c.publicDigests())
	if err != nil {
		if c.ctx.Err() != nil {
			return err
		}
		return c.unreadable(err)
	}
	c.scanner = scanner
	for i := range c.items {
		it := &c.items[i]
		it.original = files[i].Original
		if _, changes := slices.BinarySearch(again, i); !changes {
			continue
		}
		stamp := it.stamp
		it.found = files[i].Result
		if err := c.remove(it); err != nil {
			return err
		}
		if err := c.copyItem(it); err != nil {
			return err
		}
		it.stamp = stamp // a change since the first reading counts
	}
	return nil
}

type inMemory struct{ *bytes.Reader }

func (inMemory) Close() error { return nil }

// publicDigests are those by which the release is named: in the two YAML files, by --set, or as a
// receipt's identity. To rewrite one would make the record speak of another artifact.
func (in *Input) publicDigests() (digests []string) {
	declared := slices.Collect(maps.Values(in.small))
	for _, it := range in.items {
		if path.Base(it.path) != receipt.FileName || it.file.Size > maxYAMLBytes {
			continue
		}
		content, _ := fs.ReadFile(in.source, it.source)
		if r, err := receipt.Parse(content); err == nil { // the judge reports one that is broken
			for _, value := range r.Identity {
				declared = append(declared, []byte(value))
			}
		}
	}
	for _, digest := range regexp.MustCompile(`\b[0-9a-fA-F]{64}\b`).FindAll(bytes.Join(declared, []byte(" ")), -1) {
		digests = append(digests, "sha256:"+strings.ToLower(string(digest)))
	}
	return digests
}

// addLog adds redactions.json, if the scan has anything to say.
func (in *Input) addLog() {
	log := in.log
	log.Redactions = append([]secrets.Redaction{}, log.Redactions...)
	for i := range in.items {
		it := &in.items[i]
		if it.nameRule != "" {
			note(&log, it.path, secrets.Result{Finds: []secrets.Find{{Rule: it.nameRule}}}, it.original)
		}
		note(&log, it.path, it.found, it.original)
	}
	slices.SortStableFunc(log.Redactions, func(a, b secrets.Redaction) int { return strings.Compare(a.File, b.File) })
	if len(log.Redactions)+len(log.Unscanned) > 0 {
		in.small[record.RedactionsPath] = encodeJSON(log)
	}
}

func note(log *secrets.Log, path string, result secrets.Result, original string) {
	for _, find := range result.Finds {
		log.Redactions = append(log.Redactions, secrets.Redaction{File: path, Line: find.Line, Rule: find.Rule, Member: find.Member, Original: original})
	}
	if result.Unscanned != "" {
		log.Unscanned = append(log.Unscanned, secrets.Unscanned{File: path, Kind: result.Unscanned})
	}
	if result.LeftOut {
		log.LeftOut = append(log.LeftOut, path)
	} else if result.Rewritten {
		log.Rewritten = append(log.Rewritten, path)
	}
}
