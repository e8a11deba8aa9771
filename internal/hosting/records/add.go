package records

import (
	"context"
	"errors"

	"github.com/dossier/dossier/internal/site"
)

// ErrTaken means that something else has the name under which a record would be stored.
var ErrTaken = errors.New("the name is taken")

// ScratchDir is where an upload may wait to be verified.
func (s *Store) ScratchDir() string { return s.source.scratchDir() }

// Add stores a verified record under name, unless it is there already, and returns what the store then
// makes of the stored copy. Nothing is ever replaced.
func (s *Store) Add(ctx context.Context, name string, record *site.Record) (summary *Summary, added bool, err error) {
	if _, taken := s.source.find(ctx, name); !taken {
		s.mu.Lock()
		s.drop(name) // it may have been removed since the last listing
		s.mu.Unlock()
		err = s.source.add(ctx, name, record)
		added = err == nil
	}
	stored, openErr := s.Open(ctx, name) // after an error too: another upload of it may have won
	if openErr == nil {
		defer stored.Release()
	}
	refusal, _ := errors.AsType[Refusal](openErr)
	switch {
	case openErr == nil && stored.Summary.RecordDigest == record.Verification.RecordDigest:
		return stored.Summary, added, nil
	case err != nil:
		return nil, false, err
	case openErr != nil && (added || ctx.Err() != nil || refusal.Summary != nil && refusal.State == Unavailable):
		return nil, false, openErr
	}
	return nil, false, ErrTaken
}
