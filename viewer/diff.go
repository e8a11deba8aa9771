package viewer

import (
	"bytes"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/dossier/dossier/report/diff"
	"github.com/dossier/dossier/site"
	"github.com/dossier/dossier/templates"
	"github.com/dossier/dossier/viewer/internal/records"
)

func (v *Viewer) diffPage(c echo.Context) error {
	return v.withDiff(c, func(changes *diff.Diff) error {
		var html bytes.Buffer
		if err := templates.DiffHTML(&html, changes); err != nil {
			return err
		}
		c.Response().Header().Set(policyHeader, diffPolicy)
		return sendMade(c, http.StatusOK, htmlType, html.Bytes())
	})
}

func (v *Viewer) getDiff(c echo.Context) error {
	return v.withDiff(c, func(changes *diff.Diff) error { return sendJSON(c, http.StatusOK, changes) })
}

// withDiff compares old with new, or the two records ticked in the index, the earlier first.
func (v *Viewer) withDiff(c echo.Context, send func(*diff.Diff) error) error {
	names, ticked := c.QueryParams()["r"]
	if !ticked {
		names = []string{c.QueryParam("old"), c.QueryParam("new")}
	}
	if len(names) != 2 || names[0] == "" || names[1] == "" {
		return badQuery("a comparison takes exactly two records", "tick two in the index, or give old=NAME&new=NAME")
	}
	changes, err := v.compare(c, names[0], names[1], ticked)
	if err != nil {
		return err
	}
	return send(changes)
}

func (v *Viewer) compare(c echo.Context, oldName, newName string, byTime bool) (*diff.Diff, error) {
	ctx := c.Request().Context()
	select {
	case v.diffs <- struct{}{}:
		defer func() { <-v.diffs }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	before, err := v.store.Open(ctx, oldName)
	if err != nil {
		return nil, err
	}
	defer before.Release()
	after, err := v.store.Open(ctx, newName)
	if err != nil {
		return nil, err
	}
	defer after.Release()
	if known := v.store.Snapshot(); byTime && records.NewestFirst(known.Place(before.Summary), known.Place(after.Summary)) < 0 {
		before, after = after, before
	}
	return site.Compare(before.Record, after.Record), nil
}
