// Package oci keeps records in an OCI registry.
//
// A record is an artifact of type application/vnd.dossier.record.v1 whose one layer is its export.
// It may be a referrer of the image that it qualifies. A registry is never trusted: what is pulled is
// verified like any other record. Credentials come from Docker's configuration and its helpers.
package oci

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/dossier/dossier/internal/lazy"

	"github.com/dossier/dossier/internal/site"
)

// DefaultMaxSize is the size of the largest export that is downloaded, unless another is set.
const DefaultMaxSize = 8 << 30

var notInTag = lazy.Regexp(`[^a-z0-9._]+`)

// Name returns a tag, also fit for a file name, that only this record has: its product, its version
// and twelve digits that depend on every file in it.
func Name(record *site.Record) string {
	sum := sha256.New()
	for _, file := range record.Files {
		fmt.Fprintf(sum, "%s  %s\n", file.Digest, file.Path)
	}
	label := record.Report.Name
	for _, value := range record.Report.Identity {
		if value.Name == "artifact.version" {
			label += "-" + value.Value
			break
		}
	}
	label = notInTag().ReplaceAllString(strings.ToLower(label), "-")
	if label = strings.Trim(label[:min(len(label), 100)], ".-"); label == "" {
		label = "record"
	}
	return fmt.Sprintf("%s-%x", label, sum.Sum(nil)[:6])
}
