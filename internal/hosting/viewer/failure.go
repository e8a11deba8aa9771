package viewer

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/dossier/dossier/internal/hosting/page"
	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/internal/plain"
)

// failure is an answer that says what went wrong and what to do.
type failure struct {
	Status  int    `json:"-"`
	Message string `json:"error"`
	Fix     string `json:"fix"`
}

func (f *failure) Error() string { return f.Message }

func (v *Viewer) failureOf(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	if refusal, ok := errors.AsType[records.Refusal](err); ok {
		if refusal.State == records.Unavailable {
			return &failure{http.StatusServiceUnavailable, refusal.Error(), refusal.Problems[0].Fix}
		}
		return &failure{http.StatusConflict, refusal.Error(), refusal.Problems[0].Fix}
	}
	switch {
	case errors.Is(err, records.ErrNoRecord):
		return &failure{http.StatusNotFound, err.Error(), "look for it in the index"}
	case errors.Is(err, echo.ErrNotFound):
		return &failure{http.StatusNotFound, "there is nothing at this address", "start from " + v.links.Root}
	case errors.Is(err, echo.ErrMethodNotAllowed):
		return &failure{http.StatusMethodNotAllowed, "this address does not take that method", "records are read with GET, and added with `dossier publish`"}
	case errors.Is(err, context.Canceled):
		return &failure{http.StatusServiceUnavailable, "the request was cut short", "try again"}
	}
	v.log.Error("request failed", "error", err)
	return &failure{http.StatusInternalServerError, "the viewer could not answer", "its log gives the cause"}
}

// sendFailure answers in JSON under /api, with a page to a reader's browser, and otherwise in plain text.
func (v *Viewer) sendFailure(err error, c echo.Context) {
	if c.Response().Committed { // only a dropped connection can still say that the body is incomplete
		panic(http.ErrAbortHandler)
	}
	f, h := v.failureOf(err), c.Response().Header()
	for _, name := range []string{"Etag", "Content-Disposition", "Content-Type", "Content-Encoding", "Content-Length"} {
		h.Del(name)
	}
	h.Set("Cache-Control", "no-store")
	h.Set(policyHeader, sandboxPolicy)
	switch req := c.Request(); {
	case strings.HasPrefix(req.URL.Path, "/api/"):
		err = sendJSON(c, f.Status, f)
	case c.Get(readerKey) != nil && strings.Contains(req.Header.Get("Accept"), "text/html"):
		err = sendPage(c, f.Status, page.Failure(v.links, http.StatusText(f.Status), f.Message, f.Fix))
	default:
		err = c.String(f.Status, plain.Line(f.Message)+"\nfix: "+plain.Line(f.Fix)+"\n")
	}
	if err != nil {
		v.log.Debug("failure not delivered", "error", err)
	}
}
