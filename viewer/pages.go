package viewer

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/dossier/dossier/viewer/internal/page"
	"github.com/dossier/dossier/viewer/internal/records"
)

func (v *Viewer) indexPage(c echo.Context) error {
	filter, filterErr := parseFilter(c.QueryParams())
	at, pageErr := number(c.QueryParams(), "page", 1, maxPage)
	if err := errors.Join(filterErr, pageErr); err != nil {
		return err
	}
	listing := page.NewListing(v.store.Catalogue(c.Request().Context()), filter, v.source.Policy.Unanchored)
	return sendPage(c, http.StatusOK, listing.Page(v.links, min(at, listing.Pages())))
}

func (v *Viewer) entryPage(c echo.Context) error {
	return v.withEntry(c, func(catalogue *records.Catalogue, row *records.Row, record *records.OpenRecord) error {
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
