package page

import (
	"bytes"

	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/smallfile"
)

// VerifierName is the asset that verifies a record in a browser.
const VerifierName = "verifier.html"

const maxVerifierBytes = 32 << 20

// Verifier is the download of that page.
func (l Links) Verifier() string { return l.Root + "assets/" + VerifierName }

// ReadVerifier returns the page that cmd/verifier wrote, or nil if path is "". It refuses any other
// file, since every reader is given it.
func ReadVerifier(path string) ([]byte, error) {
	if path == "" {
		return nil, nil
	}
	const fix = "name the verifier.html of dossier's release archive"
	content, err := smallfile.Read(path, maxVerifierBytes)
	if err != nil {
		return nil, problem.New("%w", err).Hint(fix)
	}
	if len(content) > maxVerifierBytes || !bytes.Contains(content, []byte("<title>Verify a dossier record</title>")) {
		return nil, problem.New("it is not the page that verifies a record").At(path, 0).Hint(fix)
	}
	return content, nil
}
