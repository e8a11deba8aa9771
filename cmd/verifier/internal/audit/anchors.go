package audit

import (
	"errors"
	"path"
	"regexp"
	"slices"

	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/textenc"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/internal/verify/quorum"
)

// A trust file may hold a key's text, so it is told from a key by what only it has.
var signersKey = regexp.MustCompile(`\bsigners["']?\s*:`)

// addAnchors makes an anchor of each trust file, and of each key that no trust file names.
func addAnchors(policy *verify.Policy, files []File) error {
	used := make([]bool, len(files))
	// A browser gives files without their folders, so a path is looked up by its last part.
	loader := quorum.Loader{ReadFile: func(name string) ([]byte, error) {
		i := slices.IndexFunc(files, func(f File) bool { return f.Name == path.Base(name) })
		if i < 0 {
			return nil, errors.New("it was not chosen; choose it together with the trust file")
		}
		if slices.ContainsFunc(files[i+1:], func(f File) bool { return f.Name == files[i].Name }) {
			return nil, errors.New("two of the chosen files have that name")
		}
		used[i] = true
		return files[i].Content, nil
	}}
	for _, file := range files {
		if signersKey.Match(textenc.Decode(file.Content)) {
			trusted, err := loader.Load(file.Name)
			if err != nil {
				return err
			}
			policy.Trust = append(policy.Trust, trusted)
		}
	}
	for i, file := range files {
		if used[i] {
			continue
		}
		key, err := dsse.ParsePublicKey(file.Content)
		if err != nil {
			return problem.New("%w", err).At(file.Name, 0).Hint("choose the signer's public key, NAME.pub, or a trust file. A keyless signer needs the dossier command")
		}
		policy.Keys = append(policy.Keys, key)
	}
	return nil
}

func fingerprints(policy verify.Policy) []string {
	keys := slices.Clone(policy.Keys)
	for _, file := range policy.Trust {
		keys = append(keys, file.Keys()...)
	}
	var ids []string
	for _, key := range keys {
		if id := dsse.KeyID(key); !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}
