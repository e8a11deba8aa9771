package records

import (
	"context"
	"slices"
	"time"

	"github.com/dossier/dossier/internal/problem"
)

// auditShare keeps the fingerprints of one record to a fortieth of the time.
const auditShare = 40

// watch lists the source at its pace. Between listings it spends a fixed time on fingerprints, which
// show changes deep inside a record; on a large store one round of them spans many listings.
func (s *Store) watch() {
	s.list()
	close(s.listed)
	pace := s.source.pace()
	ticker := time.NewTicker(pace.every)
	defer ticker.Stop()
	var served, others []*entry // apart, so that a fixed record does not wait behind thousands
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-ticker.C:
		}
		s.list()
		if s.Listed(s.ctx) == nil {
			s.queueDue()
			others = s.auditSome(others, pace.budget, false)
			served = s.auditSome(served, pace.budget, true)
		}
	}
}

// list keeps what it knew if the source does not answer.
func (s *Store) list() {
	s.listing.Lock()
	defer s.listing.Unlock()
	s.reloadTrust()
	started := time.Now()
	items, err := s.source.list(s.ctx)
	slices.SortStableFunc(items, func(a, b item) int { return a.changed.Compare(b.changed) })

	s.mu.Lock()
	defer s.mu.Unlock()
	if (err == nil) != (s.listErr == nil) {
		s.catalogue = nil
		if err != nil && s.ctx.Err() == nil {
			s.log.Error("records cannot be listed", "error", err, "fix", problem.FixOf(err))
		}
	}
	if s.listErr = err; err != nil {
		return
	}
	s.listings++
	for _, it := range items {
		e := s.entries[it.name]
		// An entry that a request made during the listing is newer than the listing.
		if e == nil || !e.item.same(it) && e.seen.Before(started) {
			e = s.renew(it)
		}
		e.listing = s.listings
	}
	for name, e := range s.entries {
		if e.listing != s.listings && e.seen.Before(started) {
			s.drop(name)
		}
	}
}

// queueDue puts the records whose time has come behind those that were never verified.
func (s *Store) queueDue() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queue) > 0 {
		return
	}
	now := time.Now()
	for _, e := range s.entries {
		if e.busy == nil && !now.Before(e.verifyAfter) {
			s.enqueue(e)
		}
	}
}

// auditSome goes on with a round, or starts one, and returns what is left of it.
func (s *Store) auditSome(round []*entry, budget time.Duration, authentic bool) []*entry {
	if len(round) == 0 {
		s.mu.Lock()
		for _, e := range s.entries {
			if e.isSettled() && (e.summary != nil && e.summary.Authentic) == authentic {
				round = append(round, e)
			}
		}
		s.mu.Unlock()
	}
	for end := time.Now().Add(budget); len(round) > 0 && time.Now().Before(end); round = round[1:] {
		s.audit(s.ctx, round[0])
	}
	return round
}

// audit has a record verified again if it has changed, and reports whether it has.
func (s *Store) audit(ctx context.Context, e *entry) bool {
	started := time.Now()
	s.mu.Lock()
	due := s.entries[e.item.name] == e && e.busy == nil && !started.Before(e.auditAfter)
	s.mu.Unlock()
	if !due {
		return false
	}
	fingerprint, err := s.source.fingerprint(ctx, e.item)

	s.mu.Lock()
	defer s.mu.Unlock()
	e.auditAfter = time.Now().Add(min(auditShare*time.Since(started), 5*time.Second))
	if err != nil || fingerprint == e.fingerprint {
		return false
	}
	if s.entries[e.item.name] == e {
		s.renew(e.item)
	}
	return true
}
