package site_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/signtest"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify"
)

// One key's signature is replaced while the others are still verifying.
func TestSigningAtOneTimeSpoilsNothing(t *testing.T) {
	dir, key := smallInput(t).build(t).write(t), signtest.NewKey(t, "security")
	var signing sync.WaitGroup
	for range 8 {
		signing.Go(func() {
			for range 6 {
				record, err := site.Open(t.Context(), dir, verify.Policy{Unanchored: true})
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

func TestAnExportSignedAtOneTimeKeepsEverySignature(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot replace an export that another signer has open")
	}
	dir := smallInput(t).build(t).write(t)
	export := filepath.Join(fileSet{"r.zip": exported(t, dir, site.ExportOptions{})}.write(t), "r.zip")
	policy := verify.Policy{Records: []string{verified(t, dir, verify.Policy{Unanchored: true}).RecordDigest}}
	all := policy
	var signing sync.WaitGroup
	for n := range 6 {
		key := signtest.NewKey(t, fmt.Sprint("signer ", n))
		public, err := dsse.ParsePublicKey([]byte(key.PEM))
		orFatal(t, err)
		all.Keys = append(all.Keys, public)
		record, err := site.Open(t.Context(), export, policy)
		orFatal(t, err)
		signing.Go(func() {
			defer record.Close()
			if _, err := record.Sign(t.Context(), key); err != nil {
				t.Error(err)
			}
		})
	}
	signing.Wait()
	if got := verified(t, export, all); !got.Authentic {
		t.Errorf("%+v", got.Problems)
	}
}
