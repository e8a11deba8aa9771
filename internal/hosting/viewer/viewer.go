// Package viewer is the HTTP server: its routes, its answers and its listener. The public package of that name is its front.
package viewer

import (
	"cmp"
	"log/slog"
	"net/http"
	"path"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/labstack/echo/v4"

	"github.com/dossier/dossier/internal/hosting/access"
	"github.com/dossier/dossier/internal/hosting/filecache"
	"github.com/dossier/dossier/internal/hosting/intake"
	"github.com/dossier/dossier/internal/hosting/page"
	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/problem"
)

const (
	fileCacheSize  = 64 << 20
	maxUploads     = 4 // at one time; others wait
	maxDiffs       = 4
	keptHighlights = 256 // products whose last comparison is remembered
)

// Options configure a [Viewer]. Only the source is required.
type Options struct {
	Source records.Origin
	Access access.Config
	// BasePath is the prefix of every address, for a reverse proxy that passes it on.
	BasePath string
	// Intake turns uploads on. Each entry is PRODUCT[,PRODUCT…]=env:NAME or …=file:PATH, and lets
	// the holder of that secret publish those products.
	Intake []string
	// Verifier is the path of a verifier.html to offer for download, or "".
	Verifier string
	Log      *slog.Logger // nil for none
}

// Viewer is an [http.Handler] for a set of records.
type Viewer struct {
	source     records.Origin
	store      *records.Store
	rules      *access.Rules
	grants     []intake.Grant
	base       string // empty, or with a slash before and none after
	links      page.Links
	log        *slog.Logger
	files      *filecache.Cache
	uploads    chan struct{}
	diffs      chan struct{}
	highlights *lru.Cache[[2]*records.Summary, *page.Highlights]
	router     *echo.Echo

	verifier []byte // nil unless it is offered
}

// New checks the options and starts to verify in the background. The caller closes the viewer.
func New(o Options) (*Viewer, error) {
	v := &Viewer{
		source: o.Source, log: cmp.Or(o.Log, slog.New(slog.DiscardHandler)), files: filecache.New(fileCacheSize),
		uploads: make(chan struct{}, maxUploads), diffs: make(chan struct{}, maxDiffs),
	}
	source, err := o.Source.Open()
	if err != nil {
		return nil, err
	}
	if v.rules, err = access.New(o.Access); err != nil {
		return nil, err
	}
	if v.base, err = cleanBasePath(o.BasePath); err != nil {
		return nil, err
	}
	for _, text := range o.Intake {
		grant, err := intake.ParseGrant(text)
		if err != nil {
			return nil, err
		}
		v.grants = append(v.grants, grant)
	}
	if len(v.grants) > 0 {
		if err := source.TakesUploads(); err != nil {
			return nil, err
		}
	}
	v.highlights, _ = lru.New[[2]*records.Summary, *page.Highlights](keptHighlights) // fails only for a size below 1
	if v.verifier, err = page.ReadVerifier(o.Verifier); err != nil {
		return nil, err
	}
	v.links = page.Links{Root: v.base + "/", OffersVerifier: v.verifier != nil}
	v.store = records.New(source, o.Source.Policy, v.log)
	v.router = v.routes()
	return v, nil
}

var plainPath = lazy.Regexp(`^[\w./~-]*$`)

func cleanBasePath(base string) (string, error) {
	if !plainPath().MatchString(base) {
		return "", problem.New("the base path %q holds more than letters, digits and / . _ ~ -", base).Hint("give the path alone, as in --base-path /records")
	}
	return strings.TrimSuffix(path.Clean("/"+base), "/"), nil
}

func (v *Viewer) routes() *echo.Echo {
	e := echo.New()
	e.HTTPErrorHandler = v.sendFailure
	e.Pre(v.prepare)
	read := func(route string, handler echo.HandlerFunc) {
		e.Match([]string{http.MethodGet, http.MethodHead}, route, handler, v.admit)
	}
	read("/", v.indexPage)
	read("/index.html", v.indexPage)
	read("/records/:name", v.entryPage)
	read("/view/*", v.viewPage)
	read("/diff", v.diffPage)
	read("/assets/:name", v.asset)
	read("/assets/"+page.VerifierName, v.offerVerifier)
	read("/r/*", v.recordFile)
	read("/exports/:name", v.export)
	read("/notices/:name", v.notice)
	read("/api/records", v.listRecords)
	read("/api/records/:name", v.getRecord)
	read("/api/diff", v.getDiff)
	read("/api/openapi.json", v.describeAPI)
	e.Match([]string{http.MethodGet, http.MethodHead}, "/healthz", v.health)
	e.POST("/api/intake/*", v.receive)
	return e
}

// ServeHTTP answers one request. Unlike [Viewer.Serve], it leaves timeouts and TLS to the caller's server.
func (v *Viewer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	url, request := *r.URL, *r // prepare rewrites the path, which is not ours to change
	request.URL = &url
	v.router.ServeHTTP(w, &request)
}

// Close stops the background work. Requests that come later fail.
func (v *Viewer) Close() error {
	v.store.Close()
	return nil
}
