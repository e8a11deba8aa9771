package viewer

import (
	"bytes"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/hosting/filecache"
	"github.com/dossier/dossier/internal/hosting/page"
)

const (
	htmlType = "text/html; charset=utf-8"
	textType = "text/plain; charset=utf-8"
	jsonType = "application/json"
)

func sendPage(c echo.Context, status int, component templ.Component) error {
	var html bytes.Buffer
	if err := component.Render(c.Request().Context(), &html); err != nil {
		return err
	}
	c.Response().Header().Set(policyHeader, viewerPolicy)
	return sendMade(c, status, htmlType, html.Bytes())
}

func sendJSON(c echo.Context, status int, value any) error {
	data, err := page.JSON(value)
	if err != nil {
		return err
	}
	return sendMade(c, status, jsonType, data)
}

// sendMade sends what the viewer made itself.
func sendMade(c echo.Context, status int, mediaType string, data []byte) error {
	if status != http.StatusOK {
		return c.Blob(status, mediaType, data)
	}
	content := filecache.Content{Plain: data}
	if wantsGzip(c.Request()) {
		content = filecache.Pack(data)
	}
	return sendContent(c, mediaType, bag.Digest(data), content)
}

// sendContent answers from memory: not modified, a range, or all of it, compressed if that is wanted.
func sendContent(c echo.Context, mediaType, digest string, content filecache.Content) error {
	req, w := c.Request(), c.Response()
	gzipped := content.Gzipped != nil && wantsGzip(req)
	if describe(c, mediaType, digest, gzipped) {
		return c.NoContent(http.StatusNotModified)
	}
	if isPartial(req) {
		http.ServeContent(w, req, "", time.Time{}, bytes.NewReader(content.Plain))
		return nil
	}
	body := content.Plain
	if gzipped {
		body = content.Gzipped
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, err := w.Write(body)
	return err
}

// describe sets the headers of a body, and reports whether the client already has it.
func describe(c echo.Context, mediaType, digest string, gzipped bool) (unchanged bool) {
	h, tag := c.Response().Header(), `"`+digest+`"`
	if gzipped {
		tag = `W/"` + digest + `-gzip"` // weak: another build may compress differently
	}
	h.Set("Etag", tag)
	h.Set("Vary", "Accept-Encoding")
	for _, list := range c.Request().Header["If-None-Match"] {
		for known := range strings.SplitSeq(list, ",") {
			if known = strings.TrimSpace(known); known == "*" || strings.TrimPrefix(known, "W/") == strings.TrimPrefix(tag, "W/") {
				return true
			}
		}
	}
	h.Set("Content-Type", mediaType)
	h.Set("Accept-Ranges", "bytes")
	if gzipped {
		h.Set("Content-Encoding", "gzip")
	}
	return false
}

// isPartial reports a request for one range, or with a precondition. Several ranges are answered with the
// whole, as HTTP allows: going back and forth in an archive would cost a pass for each.
func isPartial(req *http.Request) bool {
	ranges := req.Header.Get("Range")
	return (ranges != "" || req.Header.Get("If-Match") != "") && !strings.Contains(ranges, ",")
}

func wantsGzip(req *http.Request) bool {
	for coding := range strings.SplitSeq(req.Header.Get("Accept-Encoding"), ",") {
		name, weight, weighed := strings.Cut(coding, ";")
		if strings.EqualFold(strings.TrimSpace(name), "gzip") {
			_, value, _ := strings.Cut(weight, "=")
			q, _ := strconv.ParseFloat(strings.TrimSpace(value), 64)
			return (!weighed || q > 0) && !isPartial(req)
		}
	}
	return false
}
