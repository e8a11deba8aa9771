package placement

import (
	"archive/zip"
	"crypto/x509"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/dossier/dossier/internal/dsse"
)

const signatures = "signatures/*.sigstore.json"

// LostSignatures returns the signatures in the record's folder old whose makers have not signed the one that would replace it.
func LostSignatures(old, replacement string) []string {
	return lost(os.DirFS(old), os.DirFS(replacement), signatures)
}

// lostFromExport looks only at a copy of the same record: to replace an export by another record's is the user's aim.
func lostFromExport(old, replacement string) []string {
	before, err := zip.OpenReader(old)
	if err != nil {
		return nil
	}
	defer before.Close()
	after, err := zip.OpenReader(replacement)
	if err != nil {
		return nil
	}
	defer after.Close()
	top, _ := fs.ReadDir(after, ".")
	if len(top) != 1 {
		return nil
	}
	return lost(before, after, path.Join(top[0].Name(), signatures))
}

func lost(before, after fs.FS, pattern string) []string {
	kept := map[string]bool{"": true} // what is no signature is no loss
	names, _ := fs.Glob(after, pattern)
	for _, name := range names {
		kept[maker(after, name)] = true
	}
	names, _ = fs.Glob(before, pattern)
	return slices.DeleteFunc(names, func(name string) bool { return kept[maker(before, name)] })
}

// maker tells a keyless signer by identity, since their key is new each time.
func maker(files fs.FS, name string) string {
	if info, err := fs.Stat(files, name); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return ""
	}
	content, _ := fs.ReadFile(files, name)
	bundle, err := dsse.ParseBundle(content)
	if err != nil {
		return ""
	}
	if certificate, err := x509.ParseCertificate(bundle.Certificate); err == nil {
		return fmt.Sprint(certificate.EmailAddresses, certificate.URIs)
	}
	return bundle.Hint
}
