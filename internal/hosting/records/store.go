// Package records knows which records a source holds and which of them are authentic.
//
// Records are verified in the background, newest first, or at once when one is asked for. A small
// summary of each is kept, and only those last used stay open. A record is verified again when it
// changes, when it is reopened, and when time alone could change the answer.
package records

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/dossier/dossier/internal/verify"
)

const (
	maxOpen       = 128
	maxOpenWeight = 128 << 20
)

// Store is safe for concurrent use.
type Store struct {
	source Source
	log    *slog.Logger

	ctx      context.Context // ends with Close
	stop     context.CancelFunc
	running  sync.WaitGroup
	listed   chan struct{} // closed after the first listing
	wake     chan struct{}
	onDemand chan struct{} // bounds the verifications that requests start
	listing  sync.Mutex

	mu          sync.Mutex
	policy      verify.Policy
	trustUnread bool
	entries     map[string]*entry
	queue       []*entry // to verify, the most urgent last
	open        *simplelru.LRU[*entry, *OpenRecord]
	openWeight  int
	listings    int
	listErr     error
	catalogue   *Catalogue // nil when out of date
}

// entry is one version of one name: a change puts a new entry in its place.
type entry struct {
	item        item
	seen        time.Time
	listing     int           // the last that had it
	settled     chan struct{} // closed once there is a first answer, or the entry is replaced
	busy        chan struct{} // not nil while it is being verified
	wanted      bool          // a request waits for that
	summary     *Summary      // nil for what turned out to be no record
	notice      *Notice       // if it is one, and counts
	fingerprint string
	auditAfter  time.Time // when its fingerprint is next worth taking
	verifyAfter time.Time // when it is next verified even if unchanged
}

// Refusal is the error for a record that is there but is not served.
type Refusal struct{ *Summary }

func (r Refusal) Error() string { return r.Name + " is not served: " + r.Problems[0].String() }

// New starts to list and verify. The caller closes the store.
func New(source Source, policy verify.Policy, log *slog.Logger) *Store {
	workers := source.pace().workers
	s := &Store{
		source: source, policy: policy, log: log, entries: map[string]*entry{},
		listed: make(chan struct{}), wake: make(chan struct{}, workers), onDemand: make(chan struct{}, max(4, runtime.GOMAXPROCS(0))),
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.open, _ = simplelru.NewLRU(maxOpen, func(_ *entry, record *OpenRecord) { // fails only for a size below 1
		s.openWeight -= record.weight
		record.Release()
	})
	s.running.Go(s.watch)
	for range workers {
		s.running.Go(s.work)
	}
	return s
}

// Close stops the background work and closes the records that nobody holds.
func (s *Store) Close() {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	s.running.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open.Purge()
}

// Open returns a record once it is verified. The error is [ErrNoRecord], a [Refusal] or the context's.
func (s *Store) Open(ctx context.Context, name string) (*OpenRecord, error) {
	for tries := 0; ; tries++ {
		e := s.lookUp(ctx, name)
		if e == nil {
			return nil, s.absence(name)
		}
		record, summary := s.take(e)
		switch {
		case record != nil:
			return record, nil
		case summary != nil && (summary.Authentic || summary.State == Verifying):
			if tries > 8 {
				return nil, Refusal{unavailable(name, errors.New("it changes faster than it can be verified"))}
			}
			if err := s.verifyNow(ctx, e); err != nil {
				return nil, err
			}
		case tries == 0 && s.audit(ctx, e): // it may just have been fixed
		case summary == nil:
			return nil, ErrNoRecord
		default:
			return nil, Refusal{summary}
		}
	}
}

func (s *Store) lookUp(ctx context.Context, name string) *entry {
	s.mu.Lock()
	e := s.entries[name]
	s.mu.Unlock()
	if e != nil {
		return e
	}
	it, found := s.source.find(ctx, name)
	if !found && (!s.source.pace().local || wait(ctx, s.listed) != nil) {
		return nil
	}
	if !found { // one in a subfolder is known from a listing
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.entries[name]
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if e = s.entries[it.name]; e == nil || !e.item.same(it) {
		e = s.renew(it)
	}
	return e
}

// absence does not say that a record is not there while the source is not answering.
func (s *Store) absence(name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listErr != nil {
		return Refusal{unavailable(name, s.listErr)}
	}
	return ErrNoRecord
}

func (s *Store) take(e *entry) (*OpenRecord, *Summary) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.entries[e.item.name] != e {
		return nil, &Summary{State: Verifying}
	}
	record, ok := s.open.Get(e)
	if ok {
		record.users.Add(1)
	}
	return record, e.summary
}

// Recheck has a record verified again, because one of its files could not be read as it was verified.
func (s *Store) Recheck(record *OpenRecord) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.entries[record.Summary.Name]; e != nil && e.summary == record.Summary {
		s.renew(e.item)
	}
}

// renew forgets what was known of a name and queues it. The caller holds the lock.
func (s *Store) renew(it item) *entry {
	s.drop(it.name)
	e := &entry{item: it, seen: time.Now(), settled: make(chan struct{}), summary: &Summary{Name: it.name, State: Verifying}}
	s.entries[it.name] = e
	s.enqueue(e)
	return e
}

func (s *Store) enqueue(e *entry) {
	s.queue = append(s.queue, e)
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *Store) drop(name string) {
	if e := s.entries[name]; e != nil {
		s.open.Remove(e)
		delete(s.entries, name)
		e.settle()
	}
	s.catalogue = nil
}

func (e *entry) settle() {
	if !e.isSettled() {
		close(e.settled)
	}
}

func (e *entry) isSettled() bool {
	select {
	case <-e.settled:
		return true
	default:
		return false
	}
}

func wait(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
