package viewer

import (
	"context"
	"io/fs"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/dossier/dossier/internal/hosting/page"
	"github.com/dossier/dossier/internal/hosting/records"
)

func (v *Viewer) indexPage(c echo.Context) error {
	ctx := c.Request().Context()
	at, _ := number(c.QueryParams(), "page", 1, maxPage)
	listing := page.NewListing(v.store.Catalogue(ctx), lenientFilter(c.QueryParams()), v.source.Policy.Unanchored)
	if at = max(1, min(at, listing.Pages())); at == 1 {
		listing.Highlights = v.highlightsOf(ctx, listing.Latest())
	}
	return sendPage(c, http.StatusOK, listing.Page(v.links, at))
}

// highlightsOf returns what changed in a release, or nil if there is none before it or one of them cannot be opened just now.
func (v *Viewer) highlightsOf(ctx context.Context, row *records.Row) *page.Highlights {
	if row == nil || row.Previous == "" {
		return nil
	}
	before := v.store.Snapshot().Named(row.Previous)
	if before == nil {
		return nil
	}
	key := [2]*records.Summary{before.Summary, row.Summary}
	highlights, known := v.highlights.Get(key)
	if !known {
		comparison, err := v.compare(ctx, row.Previous, row.Name, false)
		if err != nil {
			return nil
		}
		highlights = page.HighlightsOf(comparison)
		v.highlights.Add(key, highlights)
	}
	return highlights
}

// viewPage frames a file of a record. The parameter at is the fragment to show, which a browser would not send.
func (v *Viewer) viewPage(c echo.Context) error {
	name, file, _ := strings.Cut(c.Param("*"), "/")
	return v.withEntry(c, name, func(_ *records.Catalogue, row *records.Row, record *records.OpenRecord) error {
		if record == nil {
			return sendPage(c, http.StatusConflict, page.Refused(v.links, row))
		}
		if !fs.ValidPath(file) { // it might lead to another record, under this one's signer
			file = ""
		}
		return sendPage(c, http.StatusOK, page.View(v.links, row, file, c.QueryParam("at")))
	})
}

func (v *Viewer) entryPage(c echo.Context) error {
	return v.withEntry(c, c.Param("name"), func(catalogue *records.Catalogue, row *records.Row, record *records.OpenRecord) error {
		if record == nil {
			return sendPage(c, http.StatusOK, page.Refused(v.links, row))
		}
		return sendPage(c, http.StatusOK, page.Entry(v.links, catalogue, row, record, record.HasRestricted() && !readerOf(c).Restricted))
	})
}

func (v *Viewer) asset(c echo.Context) error {
	content, mediaType, ok := page.Asset(c.Param("name"))
	if !ok {
		return echo.ErrNotFound
	}
	return sendMade(c, http.StatusOK, mediaType, content)
}
