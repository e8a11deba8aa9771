// Package viewer hosts records over HTTP.
//
// A [Viewer] verifies a record before it serves any of it, and never sends a byte that differs from
// what it verified. It keeps no state of its own, so any number of viewers over one source give the
// same answers.
package viewer

import (
	"log/slog"
	"net/http"

	"github.com/dossier/dossier/internal/hosting/access"
	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/internal/hosting/viewer"
	"github.com/dossier/dossier/internal/registry"
	"github.com/dossier/dossier/site"
)

// Source says which records are shown and what they are checked against.
type Source struct {
	// Location is a record, an export, a folder that holds either, or oci://HOST/REPOSITORY.
	Location string
	Policy   site.Policy
	Registry registry.Connection // has PlainHTTP and CAFile, as the command's flags
	// MaxSize bounds an export that is uploaded or downloaded; 0 means 8 GiB.
	MaxSize int64
}

// Access says who may read. The zero value lets in this machine only, and shows restricted evidence to nobody.
type Access struct {
	Htpasswd       string   // a file of users and bcrypt hashes
	ProxyHeader    string   // the header in which a proxy names the user
	TrustedProxies []string // the addresses or networks from which that header is believed
	Anonymous      bool     // let in everyone
	Restricted     []string // the users who may read restricted evidence; "*" for every reader
	Hosts          []string // the names that the viewer answers to, besides localhost and IP addresses
}

// Options configure a [Viewer]. Only the source is required.
type Options struct {
	Source
	Access Access
	// BasePath is the prefix of every address, for a reverse proxy that passes it on.
	BasePath string
	// Intake turns uploads on. Each entry is PRODUCT[,PRODUCT…]=env:NAME or …=file:PATH, and lets
	// the holder of that secret publish those products.
	Intake []string
	Log    *slog.Logger // nil for none
}

// Viewer is an [http.Handler] for a set of records.
type Viewer struct{ running *viewer.Viewer }

// New checks the options and starts to verify in the background. The caller closes the viewer.
func New(o Options) (*Viewer, error) {
	running, err := viewer.New(viewer.Options{
		Source: records.Origin(o.Source), Access: access.Config(o.Access), BasePath: o.BasePath, Intake: o.Intake, Log: o.Log,
	})
	if err != nil {
		return nil, err
	}
	return &Viewer{running}, nil
}

// ServeHTTP answers one request. It leaves timeouts and TLS to the caller's server.
func (v *Viewer) ServeHTTP(w http.ResponseWriter, r *http.Request) { v.running.ServeHTTP(w, r) }

// Close stops the background work. Requests that come later fail.
func (v *Viewer) Close() error { return v.running.Close() }
