package viewer

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/dossier/dossier/internal/hosting/page"
	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/internal/oci"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/site"
)

// export writes the archive as it is sent, and leaves out restricted files unless the reader may have them.
func (v *Viewer) export(c echo.Context) error {
	name, ok := strings.CutSuffix(c.Param("name"), ".zip")
	if !ok {
		return echo.ErrNotFound
	}
	return v.withRecord(c, name, func(record *records.OpenRecord) error {
		w, public := c.Response(), record.HasRestricted() && !readerOf(c).Restricted
		fileName, tag := strings.TrimSuffix(record.Summary.Name, ".zip"), record.Summary.RecordDigest+"-"+oci.Name(record.Record)
		if public {
			fileName, tag = fileName+"-public", tag+"-public"
		}
		if describe(c, "application/zip", tag, false) {
			return c.NoContent(http.StatusNotModified)
		}
		w.Header().Set("Accept-Ranges", "none")
		w.Header().Set("Content-Disposition", attachment(fileName+".zip"))
		if c.Request().Method == http.MethodHead {
			return c.NoContent(http.StatusOK)
		}
		client := &watchedWriter{Writer: w}
		err := record.Export(client, site.ExportOptions{Public: public})
		if refusal, ok := errors.AsType[*problem.Error](err); ok {
			return &failure{http.StatusConflict, refusal.Err.Error(), refusal.Fix}
		}
		if err != nil && !client.failed {
			return fmt.Errorf("%w: %w", errUnreadable, err)
		}
		return err
	})
}

type watchedWriter struct {
	io.Writer
	failed bool
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.failed = w.failed || err != nil
	return n, err
}

// offerVerifier sends the page as a download, so that it never runs with this site's logins.
func (v *Viewer) offerVerifier(c echo.Context) error {
	if v.verifier == nil {
		return echo.ErrNotFound
	}
	c.Response().Header().Set("Content-Disposition", attachment(page.VerifierName))
	return c.Blob(http.StatusOK, downloadType, v.verifier)
}
