package site_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/dossier/dossier/internal/signtest"
	"github.com/dossier/dossier/site"
)

// One key's signature is replaced while the others are still verifying.
func TestSigningAtOneTimeSpoilsNothing(t *testing.T) {
	dir, key := smallInput(t).build(t).write(t), signtest.NewKey(t, "security")
	var signing sync.WaitGroup
	for range 8 {
		signing.Go(func() {
			for range 6 {
				record, err := site.Open(t.Context(), dir, site.Policy{Unanchored: true})
				if err == nil {
					_, err = record.Sign(t.Context(), key)
					err = errors.Join(err, record.Close())
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	signing.Wait()
}
