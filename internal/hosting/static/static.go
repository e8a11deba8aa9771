// Package static writes the viewer's pages, and the records, as files for a static host.
package static

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/a-h/templ"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/hosting/disarm"
	"github.com/dossier/dossier/internal/hosting/page"
	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/internal/parallel"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/tree"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/report"
	"github.com/dossier/dossier/templates"
)

// hostHeaders asks the static hosts that read a _headers file to keep raw evidence from running.
const hostHeaders = `/*
  X-Content-Type-Options: nosniff
/r/:name/data/*
  Content-Security-Policy: default-src 'none'; img-src 'self'; sandbox
/r/:name/signatures/*
  Content-Security-Policy: default-src 'none'; sandbox
`

// Options are the choices of [Write].
type Options struct {
	Restricted bool   // include restricted files, though a static host lets every reader have them
	Force      bool   // replace an earlier index at the target, and nothing else
	Verifier   string // the path of a verifier.html to offer, or ""
}

// Index says what [Write] wrote.
type Index struct {
	Records int      `json:"records"`
	Refused []string `json:"refused"` // the records that are listed as not authentic, each with the reason
	// NoExport lists the records that are shown and cannot be downloaded, each with the reason and the fix.
	NoExport []string `json:"no_export,omitempty"`
}

// Write verifies every record of a source, and writes the index, the authentic records and
// their exports as files for a static host. The folder out appears whole or not at all.
func Write(ctx context.Context, from records.Origin, out string, o Options) (*Index, error) {
	source, err := from.Open()
	if err != nil {
		return nil, err
	}
	verifier, err := page.ReadVerifier(o.Verifier)
	if err != nil {
		return nil, err
	}
	dir, err := newIndexTarget(from.Location, out, o.Force)
	if err != nil {
		return nil, err
	}
	defer dir.Discard()
	w := &indexWriter{dir: dir.Path(), store: records.New(source, from.Policy, slog.New(slog.DiscardHandler)), public: !o.Restricted, verifier: verifier}
	defer w.store.Close()
	if w.catalogue, err = w.store.Settled(ctx); err != nil {
		return nil, err
	}
	index := &Index{Refused: []string{}}
	for _, row := range w.catalogue.Rows {
		switch {
		case row.Authentic:
			index.Records++
		case row.Cause != nil: // left out, it might be the newest and a failure
			return nil, row.Cause
		default:
			index.Refused = append(index.Refused, row.Name+": "+row.Problems[0].String())
		}
	}
	// The wrong key or the wrong folder must not empty a site.
	switch {
	case index.Records == 0 && len(index.Refused) > 0:
		first := w.catalogue.Rows[0]
		return nil, fmt.Errorf("no record is authentic, so no index was written: %w",
			&verify.NotAuthenticError{Path: first.Name, Verification: &verify.Verification{Problems: first.Problems}})
	case index.Records == 0 && !dir.isEmpty():
		return nil, problem.New("it holds no record, so the index at %s was left as it is", out).At(from.Location, 0).Hint("name the folder that holds the records")
	}
	rows := slices.Concat(w.catalogue.Rows, w.catalogue.Copies)
	w.noExport = map[string]error{}
	if err := parallel.Each(ctx, len(rows), func(i int) error { return w.writeRecord(ctx, rows[i]) }); err != nil {
		return nil, err
	}
	missing := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(w.noExport)) {
		missing[name] = true
		index.NoExport = append(index.NoExport, fmt.Sprintf("%v; %s", w.noExport[name], problem.FixOf(w.noExport[name])))
	}
	if err := w.writeShared(ctx, from.Policy.Unanchored, missing); err != nil {
		return nil, err
	}
	return index, dir.commit()
}

type indexWriter struct {
	dir       string
	store     *records.Store
	catalogue *records.Catalogue
	public    bool
	verifier  []byte

	mu       sync.Mutex
	noExport map[string]error // by record
}

// Every page but the first is one folder down.
var fromTop, fromBelow = page.Links{Static: true}, page.Links{Root: "../", Static: true}

func (w *indexWriter) writeShared(ctx context.Context, unanchored bool, noExport map[string]bool) error {
	fromTop, fromBelow := fromTop, fromBelow
	fromTop.NoExport, fromBelow.NoExport = noExport, noExport
	list, err := page.JSON(page.ListOf(w.catalogue, records.Filter{}, w.catalogue.Rows, len(w.catalogue.Rows), fromBelow))
	if err != nil {
		return err
	}
	files := map[string][]byte{fromTop.API(): list, "_headers": []byte(hostHeaders), ".nojekyll": nil}
	for name, notice := range w.catalogue.Notices {
		files[fromTop.Notice(name)] = notice.Encoded
	}
	if w.verifier != nil {
		files[fromTop.Verifier()] = w.verifier
	}
	for _, name := range page.Assets {
		files["assets/"+name], _, _ = page.Asset(name)
	}
	for address, content := range files {
		if err := w.write(address, func(out io.Writer) error { _, err := out.Write(content); return err }); err != nil {
			return err
		}
	}
	seen := map[records.Filter]bool{{}: true}
	for queue := []records.Filter{{}}; len(queue) > 0; queue = queue[1:] {
		listing := page.NewListing(w.catalogue, queue[0], unanchored)
		for at := 1; at <= listing.Pages(); at++ {
			address, links := fromTop.List(queue[0], at), fromBelow
			if address == fromTop.Home() {
				links = fromTop
			}
			if latest := listing.Latest(); at == 1 && latest != nil && latest.Previous != "" {
				comparison, err := w.compare(ctx, links, latest)
				if err != nil {
					return err
				}
				listing.Highlights = page.HighlightsOf(comparison)
			}
			if err := w.render(ctx, address, listing.Page(links, at)); err != nil {
				return err
			}
		}
		for _, filter := range listing.Related() {
			if !seen[filter] {
				seen[filter], queue = true, append(queue, filter)
			}
		}
	}
	return nil
}

func (w *indexWriter) writeRecord(ctx context.Context, row *records.Row) error {
	if !row.Authentic {
		return w.render(ctx, fromTop.Entry(row.Name), page.Refused(fromBelow, row))
	}
	record, err := w.store.Open(ctx, row.Name)
	if err == nil {
		defer record.Release()
	}
	if err != nil || record.Summary.RecordDigest != row.RecordDigest {
		return errors.Join(ctx.Err(), problem.New("%s changed while the index was being written", row.Name).Hint("run it again"))
	}
	public := w.public && record.HasRestricted()
	exported, err := w.copyRecord(ctx, row.Name, record, public)
	if err != nil {
		return err
	}
	links := fromBelow
	links.OffersVerifier, links.NoExport = w.verifier != nil, map[string]bool{row.Name: !exported}
	if err := disarmEvidence(record, filepath.Join(w.dir, "r", row.Name), public); err != nil {
		return err
	}
	if err := w.render(ctx, fromTop.View(row.Name), page.View(links, row, "index.html", "")); err != nil {
		return err
	}
	if err := w.render(ctx, fromTop.Entry(row.Name), page.Entry(links, w.catalogue, row, record, public)); err != nil || row.Previous == "" {
		return err
	}
	comparison, err := w.compare(ctx, fromBelow, row)
	if err != nil {
		return err
	}
	return w.render(ctx, fromTop.Changes(row), page.Changes(fromBelow, comparison))
}

// copyRecord writes a record's files and, if it can have one, its export. One that cannot is shown all the
// same: left out, it would let an older record seem current.
func (w *indexWriter) copyRecord(ctx context.Context, name string, record *records.OpenRecord, public bool) (exported bool, err error) {
	shown, err := record.Shown()
	if err != nil {
		return false, err
	}
	dir, options := filepath.Join(w.dir, "r", name), site.ExportOptions{Public: public}
	switch err = shown.CopyTo(ctx, dir, options); {
	case err == nil:
		return true, w.write(fromTop.Export(name), func(out io.Writer) error { return record.Export(out, options) })
	case !errors.Is(err, verify.ErrNoPublicExport):
		return false, err
	}
	w.mu.Lock()
	w.noExport[name] = err
	w.mu.Unlock()
	open := *shown
	open.Files = slices.DeleteFunc(slices.Clone(shown.Files), func(f report.File) bool {
		return record.IsRestricted(f.Path) || f.Path == verify.RecordJSONName // which may quote what its version left open
	})
	return false, open.CopyTo(ctx, dir, site.ExportOptions{})
}

// compare compares a record with the release before it.
func (w *indexWriter) compare(ctx context.Context, links page.Links, row *records.Row) (none templates.Comparison, err error) {
	before, err := w.store.Open(ctx, row.Previous)
	if err != nil {
		return none, err
	}
	defer before.Release()
	after, err := w.store.Open(ctx, row.Name)
	if err != nil {
		return none, err
	}
	defer after.Release()
	return page.Compare(links, w.catalogue, before, after), nil
}

// disarmEvidence replaces, in the copy at dir, each file of the evidence that a browser might run.
func disarmEvidence(record *records.OpenRecord, dir string, public bool) error {
	for _, file := range record.Files {
		if strings.HasPrefix(file.Path, bag.PayloadDir) && (!public || !record.IsRestricted(file.Path)) {
			if err := disarm.Copy(record.FS, file.Path, filepath.Join(dir, filepath.FromSlash(file.Path))); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *indexWriter) render(ctx context.Context, address string, component templ.Component) error {
	return w.write(address, func(out io.Writer) error { return component.Render(ctx, out) })
}

// write makes the file that a link from the first page leads to.
func (w *indexWriter) write(address string, fill func(io.Writer) error) error {
	name, err := url.PathUnescape(address)
	if err != nil {
		return err
	}
	return tree.WriteNew(filepath.Join(w.dir, filepath.FromSlash(name)), fill)
}
