package records

import (
	"context"
	"time"
)

// A listing waits this long for this many records, so that a small store never shows half done.
const (
	smallStore  = 200
	listingWait = 5 * time.Second
)

// Catalogue returns what is in the store. It waits a little if few records are left to verify.
func (s *Store) Catalogue(ctx context.Context) *Catalogue {
	ctx, cancel := context.WithTimeout(ctx, listingWait)
	defer cancel()
	if wait(ctx, s.listed) != nil {
		return &Catalogue{Unlisted: true}
	}
	if s.source.pace().local && s.size() <= smallStore {
		s.list()
	}
	if pending := s.pending(); len(pending) <= smallStore {
		for _, e := range pending {
			patience, cancel := context.WithDeadline(ctx, e.seen.Add(listingWait))
			_ = wait(patience, e.settled) // one that takes longer is shown as being verified
			cancel()
		}
	}
	return s.Snapshot()
}

// Settled waits until every record has been verified, and returns what is in the store.
func (s *Store) Settled(ctx context.Context) (*Catalogue, error) {
	if err := s.Listed(ctx); err != nil {
		return nil, err
	}
	for {
		for _, e := range s.pending() {
			if err := s.verifyNow(ctx, e); err != nil {
				return nil, err
			}
		}
		if c := s.Snapshot(); c.Verifying == 0 {
			return c, nil
		}
	}
}

// Listed waits for the first listing, and returns what went wrong with the latest.
func (s *Store) Listed(ctx context.Context) error {
	if err := wait(ctx, s.listed); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.listErr
}

func (s *Store) size() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.entries)
}

func (s *Store) pending() (entries []*entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.catalogue != nil && s.catalogue.Verifying == 0 {
		return nil
	}
	for _, e := range s.entries {
		if !e.isSettled() {
			entries = append(entries, e)
		}
	}
	return entries
}

// Snapshot returns what is in the store without waiting.
func (s *Store) Snapshot() *Catalogue {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.catalogue == nil {
		summaries := make([]*Summary, 0, len(s.entries))
		notices := map[string]*Notice{}
		for name, e := range s.entries {
			if e.notice != nil {
				notices[name] = e.notice
			}
			if e.summary != nil {
				summaries = append(summaries, e.summary)
			}
		}
		s.catalogue = newCatalogue(summaries, notices)
		s.catalogue.Unlisted, s.catalogue.TrustUnread = s.listErr != nil, s.trustUnread
	}
	return s.catalogue
}
