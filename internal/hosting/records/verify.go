package records

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify"
)

const (
	retryUnavailable = 5 * time.Second
	retryRefused     = 10 * time.Minute // unless it changes sooner
)

// work verifies what is queued until the store is closed.
func (s *Store) work() {
	for s.ctx.Err() == nil {
		if e := s.next(); e != nil {
			s.verify(e)
		} else {
			_ = wait(s.ctx, s.wake)
		}
	}
}

func (s *Store) next() *entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.queue) > 0 {
		last := len(s.queue) - 1
		e := s.queue[last]
		s.queue[last], s.queue = nil, s.queue[:last]
		if s.entries[e.item.name] == e && e.busy == nil && !time.Now().Before(e.verifyAfter) {
			e.busy = make(chan struct{})
			return e
		}
	}
	return nil
}

// verifyNow waits for a verification of e, which goes on for the next request if this one gives up.
func (s *Store) verifyNow(ctx context.Context, e *entry) error {
	s.mu.Lock()
	if s.ctx.Err() != nil || s.entries[e.item.name] != e || s.open.Contains(e) {
		s.mu.Unlock()
		return s.ctx.Err()
	}
	if e.busy == nil {
		e.busy = make(chan struct{})
		s.running.Go(func() {
			s.onDemand <- struct{}{}
			defer func() { <-s.onDemand }()
			s.verify(e)
		})
	}
	busy := e.busy
	e.wanted = true
	s.mu.Unlock()
	return wait(ctx, busy)
}

func (s *Store) verify(e *entry) {
	started, policy := time.Now(), s.Policy()
	found, err := s.fetchAndOpen(e.item, policy)
	fingerprint, opened := found.fingerprint, found.record
	name, now := e.item.name, time.Now()
	var summary *Summary
	again := now.Add(day)
	refusal, isRefusal := errors.AsType[*verify.NotAuthenticError](err)
	switch {
	case err == nil && opened == nil:
		if summary = found.unreadNotice; found.notice == nil {
			s.log.Warn("notice does not count: it is damaged, or no trusted key signed it", "notice", name)
		}
	case err == nil:
		summary, again = opened.Summary, nextChange(opened.Report, policy, started)
		s.log.Debug("record verified", "record", name, "result", summary.Result, "seconds", now.Sub(started).Seconds())
	case isRefusal:
		summary, again = refused(name, refusal.Verification), earliest(nil, policy, started, retryRefused)
		s.log.Warn("record is not authentic", "record", name, "problem", summary.Problems[0].String())
	case errors.Is(err, ErrNoRecord):
		s.log.Debug("not a record", "name", name)
	default:
		summary, again = unavailable(name, err), now.Add(max(retryUnavailable, 10*now.Sub(started)))
		if s.ctx.Err() == nil {
			s.log.Error("record cannot be read", "record", name, "error", err, "fix", problem.FixOf(err))
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	close(e.busy)
	e.settle()
	wanted := e.wanted
	e.busy, e.wanted, e.summary, e.fingerprint, e.verifyAfter = nil, false, summary, fingerprint, again
	e.notice, s.catalogue = found.notice, nil
	wasOpen := s.open.Remove(e)
	switch {
	case opened == nil:
	case s.entries[name] == e && (wanted || wasOpen || s.open.Len() < maxOpen && s.openWeight+opened.weight <= maxOpenWeight):
		s.keepOpen(e, opened)
	default: // background work does not push out what readers use
		opened.Release()
	}
}

func (s *Store) keepOpen(e *entry, opened *OpenRecord) {
	s.openWeight += opened.weight
	s.open.Add(e, opened)
	for s.openWeight > maxOpenWeight && s.open.Len() > 2 { // a diff needs two
		s.open.RemoveOldest()
	}
}

// content is what an item turned out to be.
type content struct {
	fingerprint  string
	record       *OpenRecord
	notice       *Notice
	unreadNotice *Summary
}

// fetchAndOpen takes the fingerprint first, so that a change during verification shows at the next audit.
func (s *Store) fetchAndOpen(it item, policy verify.Policy) (found content, err error) {
	release := func() {}
	defer func() {
		if cause := recover(); cause != nil { // one record must not take the others down
			err = fmt.Errorf("internal error: %v", cause)
		}
		if found.record == nil && release != nil {
			release()
		}
	}()
	if found.fingerprint, err = s.source.fingerprint(s.ctx, it); err != nil {
		return content{}, err
	}
	path, release, err := s.source.fetch(s.ctx, it, found.fingerprint)
	if err != nil {
		return found, err
	}
	if verify.IsNoticeName(filepath.Base(path)) && !IsRecord(path) {
		found.notice, found.unreadNotice = s.readNotice(it.name, path, policy)
		return found, nil
	}
	record, err := site.Open(s.ctx, path, policy)
	if err == nil {
		found.record = newOpenRecord(it.name, record, release)
	}
	return found, err
}
