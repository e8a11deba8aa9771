package capture

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/receipt"
)

const evidenceDir = "evidence"

// attempt is a receipt as it stands on disk.
type attempt struct {
	folder  string
	data    []byte
	digest  string
	receipt *receipt.Receipt // nil if it cannot be read; the judge reports that
}

// allAttempts returns those of the project in dir that can be read, of every gate and leg.
func allAttempts(dir string) []attempt {
	attempts, _ := readAttempts(filepath.Join(dir, evidenceDir), 3)
	return attempts
}

// readAttempts returns the attempts at most depth folders below dir, in the order of their names.
func readAttempts(dir string, depth int) ([]attempt, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var attempts []attempt
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		folder := filepath.Join(dir, entry.Name())
		data, err := os.ReadFile(filepath.Join(folder, receipt.FileName))
		switch {
		case err == nil:
			a := attempt{folder: folder, data: data, digest: bag.Digest(data), receipt: new(receipt.Receipt)}
			if json.Unmarshal(data, a.receipt) != nil || a.receipt.Format != receipt.Format {
				a.receipt = nil
			}
			if a.receipt != nil || isAttemptName(entry.Name()) {
				attempts = append(attempts, a)
			}
		case depth > 1:
			// Another gate's folder that cannot be read costs only the excuse for its reports.
			below, _ := readAttempts(folder, depth-1)
			attempts = append(attempts, below...)
		case !errors.Is(err, fs.ErrNotExist):
			return nil, err
		}
	}
	return attempts, err
}

// head returns the attempt that the next one follows: the newest that none follows yet. Links
// come before names because clocks can be set back, and merged folders have several heads.
func head(chain []attempt) *attempt {
	followed := map[string]bool{}
	for _, a := range chain {
		if a.receipt != nil {
			followed[a.receipt.Previous] = true
		}
	}
	for i, a := range slices.Backward(chain) {
		if !followed[a.digest] {
			return &chain[i]
		}
	}
	return nil
}

// subject is what an attempt runs on.
type subject struct {
	identity map[string]string
	content  string
}

// openFailures returns the failed attempts at this source and artifact (at any, if at is nil)
// since the last one that passed, newest first.
func openFailures(chain []attempt, at *subject) []attempt {
	var failures []attempt
	for _, a := range slices.Backward(chain) {
		switch {
		case a.receipt == nil || a.receipt.Blocked != "" || at != nil && !at.isOf(a.receipt):
		case a.receipt.Passed():
			return failures
		default:
			failures = append(failures, a)
		}
	}
	return failures
}

// isOf leaves the commit out where there are files to go by, so that committing changes nothing.
func (s *subject) isOf(r *receipt.Receipt) bool {
	for name, value := range s.identity {
		if old, stated := r.Identity[name]; strings.HasPrefix(name, "artifact.") && stated && old != value {
			return false
		}
	}
	return sameFiles(r, &receipt.Receipt{Identity: s.identity, Content: s.content})
}

// sameFiles is the judge's rule, and outside git takes all for the same.
func sameFiles(a, b *receipt.Receipt) bool {
	return a.SameSource(b) || len(a.SourceKeys())+len(b.SourceKeys()) == 0
}

func sameTree(a, b map[string]string) bool {
	return a["source.tree"] == b["source.tree"] && a["source.snapshot"] == b["source.snapshot"]
}

const attemptTime = "20060102T150405.000000Z"

// attemptName sorts by time. Its random end keeps apart the folders of different machines.
func attemptName(started time.Time) string {
	return started.Format(attemptTime) + "-" + strings.ToLower(rand.Text()[:8])
}

func isAttemptName(name string) bool {
	stamp, _, _ := strings.Cut(name, "-")
	_, err := time.Parse(attemptTime, stamp)
	return err == nil
}
