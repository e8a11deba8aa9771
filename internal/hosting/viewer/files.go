package viewer

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/dossier/dossier/internal/hosting/filecache"
	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/report"
)

const (
	downloadType = "application/octet-stream"
	sniffSize    = 512
)

// errUnreadable marks a fault of the record, as opposed to one of the client's connection.
var errUnreadable = errors.New("a file is no longer as it was verified")

// withRecord runs send on an open record. If that finds the record changed, it is verified again,
// and if nothing was sent yet the request gets the answer that is now true.
func (v *Viewer) withRecord(c echo.Context, name string, send func(*records.OpenRecord) error) error {
	once := func() error {
		record, err := v.store.Open(c.Request().Context(), name)
		if err != nil {
			return err
		}
		defer record.Release()
		if err = send(record); errors.Is(err, errUnreadable) {
			v.log.Warn("record changed after it was verified", "record", name, "error", err)
			v.store.Recheck(record)
		}
		return err
	}
	err := once()
	if errors.Is(err, errUnreadable) && !c.Response().Committed {
		return once()
	}
	return err
}

func (v *Viewer) recordFile(c echo.Context) error {
	name, file, inside := strings.Cut(c.Param("*"), "/")
	if file == "" || strings.HasSuffix(file, "/") {
		file += "index.html"
	}
	return v.withRecord(c, name, func(record *records.OpenRecord) error {
		listed, files, present, err := record.ShownFile(file)
		switch {
		case err != nil:
			return fmt.Errorf("%w: %w", errUnreadable, err)
		case !inside:
			return c.Redirect(http.StatusFound, v.links.Record(name))
		case record.IsRestricted(file) && !present:
			return &failure{http.StatusNotFound, "this file is restricted, and was withheld from this copy of the record", "ask its publisher for the whole record"}
		case record.IsRestricted(file) && !readerOf(c).Restricted:
			return &failure{http.StatusForbidden, "this file is restricted", "ask whoever runs this viewer to name you in --restricted-to"}
		case !present:
			return &failure{http.StatusNotFound, "the record has no such file", "start from its first page, " + v.links.Record(name)}
		case listed.Size > filecache.MaxFile:
			return sendLarge(c, record, files, listed)
		}
		content, err := v.files.Load(files, listed)
		if err != nil {
			return fmt.Errorf("%w: %w", errUnreadable, err)
		}
		return sendContent(c, typeAndPolicy(c, record, file, content.Plain), listed.Digest, content)
	})
}

var pageTypes = map[string]string{
	".html": htmlType,
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// typeAndPolicy returns a file's media type, and sets the headers that go with it. Only a record's
// pages are told by their names; all else is plain text or a download.
func typeAndPolicy(c echo.Context, record *records.OpenRecord, file string, head []byte) string {
	h := c.Response().Header()
	if mediaType := pageTypes[path.Ext(file)]; mediaType != "" && (file == "index.html" || strings.HasPrefix(file, "pages/")) {
		switch {
		case record.Verification.JudgedResult != "":
			h.Set(policyHeader, recordPolicy)
		case path.Ext(file) == ".js": // nor may another record's page load it
			return textType
		default:
			h.Set(policyHeader, foreignPolicy)
		}
		return mediaType
	}
	if file == "record.json" {
		return jsonType
	}
	switch sniffed := http.DetectContentType(head); {
	case sniffed == "image/png", sniffed == "image/jpeg", sniffed == "image/gif", sniffed == "image/webp":
		// A browser shows a download in an <img> all the same.
	case strings.HasPrefix(sniffed, "text/plain; charset=utf-16"):
		return sniffed
	case isText(head):
		return textType
	}
	h.Set("Content-Disposition", attachment(path.Base(file)))
	return downloadType
}

// isText does not go by magic numbers, since a log may well begin with "BM" or "ID3".
func isText(head []byte) bool {
	head = head[:min(len(head), sniffSize)]
	for _, b := range head {
		if b < '\a' || b > '\r' && b < ' ' && b != '\x1b' {
			return false
		}
	}
	return !strings.HasPrefix(string(head[:min(len(head), 5)]), "%PDF-")
}

func attachment(name string) string {
	return mime.FormatMediaType("attachment", map[string]string{"filename": name})
}

// sendLarge streams from the record's file system, which checks each part before it yields it.
func sendLarge(c echo.Context, record *records.OpenRecord, files fs.FS, listed report.File) error {
	opened, err := files.Open(listed.Path)
	if err != nil {
		return fmt.Errorf("%w: %w", errUnreadable, err)
	}
	defer opened.Close()
	file, head := &watchedFile{ReadSeeker: opened.(io.ReadSeeker)}, make([]byte, sniffSize)
	if _, err := io.ReadFull(file, head); err != nil {
		return err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return fmt.Errorf("%w: %w", errUnreadable, err)
	}
	req, w := c.Request(), c.Response()
	mediaType := typeAndPolicy(c, record, listed.Path, head)
	gzipped := wantsGzip(req) && mediaType != downloadType && !strings.HasPrefix(mediaType, "image/")
	switch {
	case describe(c, mediaType, listed.Digest, gzipped):
		return c.NoContent(http.StatusNotModified)
	case isPartial(req):
		http.ServeContent(w, req, "", time.Time{}, file)
		return file.err
	case !gzipped:
		w.Header().Set("Content-Length", strconv.FormatInt(listed.Size, 10))
	}
	w.WriteHeader(http.StatusOK)
	if req.Method == http.MethodHead {
		return nil
	}
	if !gzipped {
		_, err := io.Copy(w, file)
		return err
	}
	packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // fails only for an unknown level
	if _, err := io.Copy(packed, file); err != nil {
		return err
	}
	return packed.Close()
}

// watchedFile marks its errors, and keeps the last because [http.ServeContent] drops them.
type watchedFile struct {
	io.ReadSeeker
	err error
}

func (f *watchedFile) Read(p []byte) (int, error) {
	n, err := f.ReadSeeker.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		f.err = fmt.Errorf("%w: %w", errUnreadable, err)
		return n, f.err
	}
	return n, err
}
