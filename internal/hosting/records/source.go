package records

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/oci"
	"github.com/dossier/dossier/internal/registry"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify"
)

// ErrNoRecord means that a name is not there, or is something other than a record.
var ErrNoRecord = errors.New("no record has this name")

// Source is where records are kept: a folder or an OCI repository.
type Source interface {
	// list names everything that may be a record, cheaply.
	list(ctx context.Context) ([]item, error)
	// find is list for one name. The item may have another name, of which this was an alias.
	find(ctx context.Context, name string) (item, bool)
	// fingerprint changes whenever anything in a record does. It costs less than verifying.
	fingerprint(ctx context.Context, it item) (string, error)
	// fetch returns a local path that holds the record until release is called. A notice's is named as one.
	fetch(ctx context.Context, it item, fingerprint string) (path string, release func(), err error)
	// add stores a record, or fails if the name is taken.
	add(ctx context.Context, name string, record *site.Record) error
	addNotice(ctx context.Context, notice *verify.Notice) error
	noticeName(notice *verify.Notice) string
	// TakesUploads returns why add cannot work, if that can be told in advance.
	TakesUploads() error
	scratchDir() string
	pace() pace
}

type item struct {
	name     string
	location string
	size     int64
	changed  time.Time // zero if unknown
}

func (a item) same(b item) bool {
	return a.location == b.location && a.size == b.size && a.changed.Equal(b.changed)
}

type pace struct {
	every   time.Duration // between listings
	budget  time.Duration // for fingerprints after each
	workers int           // that verify in the background
	local   bool          // listing is cheap enough to do for a request
}

// Origin says where records are kept and what they are checked against.
type Origin struct {
	Location string // a record, an export, a folder that holds either, or oci://HOST/REPOSITORY
	Policy   verify.Policy
	Registry registry.Connection
	MaxSize  int64
}

// Open checks the policy, and returns the folder or the repository.
func (o Origin) Open() (Source, error) {
	if err := o.Policy.Validate(); err != nil {
		return nil, err
	}
	if strings.HasPrefix(o.Location, registry.Scheme) {
		return newRepository(o.Location, o.Registry, o.Limit())
	}
	return newFolder(o.Location)
}

// Limit is the size of the largest export that is uploaded or downloaded.
func (o Origin) Limit() int64 { return cmp.Or(o.MaxSize, oci.DefaultMaxSize) }
