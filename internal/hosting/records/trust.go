package records

import (
	"maps"
	"slices"

	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/verify"
)

// Policy returns what records are now checked against.
func (s *Store) Policy() verify.Policy {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.policy
}

// reloadTrust has every record verified again if a trust file has changed. While one cannot be read, the old one
// holds and no answer is complete, since the change may have been a revocation.
func (s *Store) reloadTrust() {
	before := s.Policy().Trust
	files := slices.Clone(before)
	var failure error
	for i, file := range before {
		if reloaded, err := file.Reload(); err != nil {
			failure = err
		} else {
			files[i] = reloaded
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if unread := failure != nil; unread != s.trustUnread {
		if s.trustUnread, s.catalogue = unread, nil; unread {
			s.log.Error("trust file cannot be read", "error", failure, "fix", problem.FixOf(failure))
		}
	}
	if slices.Equal(files, before) {
		return
	}
	s.log.Info("trust file changed; verifying every record again")
	s.policy.Trust = files
	for _, e := range slices.Collect(maps.Values(s.entries)) {
		s.renew(e.item)
	}
}
