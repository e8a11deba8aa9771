package viewer

import (
	_ "embed"
	"errors"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/dossier/dossier/internal/hosting/page"
	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/internal/verify"
)

const (
	defaultPerPage = 200
	maxPerPage     = 1000
	maxPage        = 1_000_000
)

//go:embed openapi.json
var openAPI []byte

type apiEntry struct {
	page.Record
	Claim        string               `json:"claim,omitempty"`
	Verification *verify.Verification `json:"verification,omitempty"`
}

func (v *Viewer) listRecords(c echo.Context) error {
	query, err := strictQuery(c.Request().URL, append([]string{"page", "per_page"}, filterNames...)...)
	if err != nil {
		return err
	}
	filter, filterErr := parseFilter(query)
	at, pageErr := number(query, "page", 1, maxPage)
	size, sizeErr := number(query, "per_page", defaultPerPage, maxPerPage)
	if err := errors.Join(filterErr, pageErr, sizeErr); err != nil {
		return err
	}
	catalogue := v.store.Catalogue(c.Request().Context())
	rows := catalogue.Select(filter)
	list := page.ListOf(catalogue, filter, rows[min((at-1)*size, len(rows)):min(at*size, len(rows))], len(rows), v.links)
	list.Complete = list.Complete && (filter.Package == "" || catalogue.Unsearchable(filter.Product) == 0)
	if at*size < len(rows) {
		query.Set("page", strconv.Itoa(at+1))
		list.Next = v.links.Root + "api/records?" + query.Encode()
	}
	return sendJSON(c, http.StatusOK, list)
}

// withEntry runs show on a record's row, with the open record if it is authentic.
func (v *Viewer) withEntry(c echo.Context, name string, show func(*records.Catalogue, *records.Row, *records.OpenRecord) error) error {
	ctx := c.Request().Context()
	record, err := v.store.Open(ctx, name)
	if refusal, ok := errors.AsType[records.Refusal](err); ok {
		return show(nil, &records.Row{Summary: refusal.Summary, State: refusal.State}, nil)
	}
	if err != nil {
		return err
	}
	defer record.Release()
	catalogue := v.store.Catalogue(ctx)
	return show(catalogue, catalogue.Place(record.Summary), record)
}

func (v *Viewer) getRecord(c echo.Context) error {
	return v.withEntry(c, c.Param("name"), func(_ *records.Catalogue, row *records.Row, record *records.OpenRecord) error {
		entry := apiEntry{Record: page.RecordOf(row, v.links)}
		if record != nil {
			entry.Claim, entry.Verification = record.Report.Claim.Text, row.Verification(record)
			if row.Withheld > 0 {
				entry.Claim = "This is the signer's word, which could not be checked. " + entry.Claim
			}
		}
		return sendJSON(c, http.StatusOK, entry)
	})
}

func (v *Viewer) notice(c echo.Context) error {
	notice := v.store.Catalogue(c.Request().Context()).Notices[c.Param("name")]
	if notice == nil {
		return &failure{http.StatusNotFound, "no notice has this name", "take its address from the record's notice_url"}
	}
	return sendMade(c, http.StatusOK, jsonType, notice.Encoded)
}

func (v *Viewer) describeAPI(c echo.Context) error {
	return sendMade(c, http.StatusOK, jsonType, openAPI)
}

// health needs no login, so it says nothing about the records.
func (v *Viewer) health(c echo.Context) error {
	return c.JSONBlob(http.StatusOK, []byte(`{"status":"ok"}`+"\n"))
}
