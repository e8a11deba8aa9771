package viewer

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/dossier/dossier/internal/hosting/page"
	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/templates"
)

// pair returns the two names of a comparison: old and new, or the records ticked in the index.
func pair(c echo.Context) (names []string, ticked, ok bool) {
	if names, ticked = c.QueryParams()["r"]; !ticked {
		names = []string{c.QueryParam("old"), c.QueryParam("new")}
	}
	return names, ticked, len(names) == 2 && names[0] != "" && names[1] != ""
}

func (v *Viewer) diffPage(c echo.Context) error {
	ctx := c.Request().Context()
	names, ticked, ok := pair(c)
	if !ok {
		return sendPage(c, http.StatusOK, page.ChoosePair(v.links, v.store.Catalogue(ctx), names))
	}
	comparison, err := v.compare(ctx, names[0], names[1], ticked)
	if err != nil {
		return err
	}
	return sendPage(c, http.StatusOK, page.Changes(v.links, comparison))
}

func (v *Viewer) getDiff(c echo.Context) error {
	names, ticked, ok := pair(c)
	if !ok {
		return badQuery("a comparison takes exactly two records", "give old=NAME&new=NAME")
	}
	comparison, err := v.compare(c.Request().Context(), names[0], names[1], ticked)
	if err != nil {
		return err
	}
	return sendJSON(c, http.StatusOK, comparison.Diff)
}

// compare puts the earlier record first if asked to order them.
func (v *Viewer) compare(ctx context.Context, oldName, newName string, order bool) (none templates.Comparison, err error) {
	select {
	case v.diffs <- struct{}{}:
		defer func() { <-v.diffs }()
	case <-ctx.Done():
		return none, ctx.Err()
	}
	before, err := v.store.Open(ctx, oldName)
	if err != nil {
		return none, err
	}
	defer before.Release()
	after, err := v.store.Open(ctx, newName)
	if err != nil {
		return none, err
	}
	defer after.Release()
	known := v.store.Snapshot()
	if order && records.NewestFirst(known.Place(before.Summary), known.Place(after.Summary)) < 0 {
		before, after = after, before
	}
	return page.Compare(v.links, known, before, after), nil
}
