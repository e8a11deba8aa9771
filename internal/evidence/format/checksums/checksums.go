// Package checksums reads lists of SHA-256 and SHA-512 digests, as sha256sum, shasum and openssl write them.
package checksums

import (
	"bytes"
	"iter"
	"strings"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/evidence/sniff"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/source"
)

var (
	gnuForm = lazy.Regexp(`^((?i:sha(?:256|512):)?[0-9A-Fa-f]+)(?:(?: [ *]?|\t\*?)(.*))?$`)
	bsdForm = lazy.Regexp(`^([A-Za-z][A-Za-z0-9/-]*) ?\((.*)\) ?= ?([0-9A-Fa-f]+)$`)
	escapes = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r")
)

// Sniff takes a file whose first entry is a named digest, or any digest if the file's name says so.
func Sniff(h *sniff.Head) bool {
	for line := range entries(h.Text[:min(len(h.Text), 16<<10)]) {
		entry, err := parse(line)
		return err == nil && (entry.Name != "" || h.NameEnds(".sha256", ".sha512", ".sha256sum", ".sha512sum"))
	}
	return false
}

// Read returns [fact.Checksums].
func Read(src *source.Source) (fact.Facts, error) {
	var list fact.Checksums
	stated := map[[2]string]string{} // by name and algorithm
	for line := range entries(src.Data) {
		entry, err := parse(line)
		if err != nil {
			return nil, err
		}
		key := [2]string{entry.Name, entry.Digest[:len("sha256")]}
		if earlier, seen := stated[key]; seen && earlier != entry.Digest {
			return nil, source.Corrupt(line.Number, "write the list again, and do not append to an old one", "%s is listed with two different digests", source.Quote(entry.Name))
		}
		if len(list.Entries) > 0 && (entry.Name == "") != (list.Entries[0].Name == "") {
			return nil, source.Corrupt(line.Number, source.FixCutShort, "some of its digests have a name and some have none")
		}
		if len(list.Entries) == source.MaxEntries && !src.Earlier {
			return nil, source.TooWide(line.Number, source.MaxEntries, "digests")
		}
		stated[key], list.Entries = entry.Digest, append(list.Entries, entry)
	}
	if len(list.Entries) == 0 {
		return nil, source.Corrupt(0, fixList, "it lists no digest")
	}
	return &list, nil
}

// entries leaves out blank lines, comments and the armour of a list that is signed in the clear.
func entries(data []byte) iter.Seq[source.Line] {
	return func(yield func(source.Line) bool) {
		signed, inSignature := false, false
		for line := range source.Lines(data) {
			line.Text = bytes.Trim(line.Text, " \t\x1a")
			switch text := string(line.Text); {
			case text == "-----BEGIN PGP SIGNED MESSAGE-----":
				signed = true
			case signed && text == "-----BEGIN PGP SIGNATURE-----":
				inSignature = true
			case inSignature:
				inSignature = text != "-----END PGP SIGNATURE-----"
			case text == "" || text[0] == '#' || signed && strings.HasPrefix(text, "Hash: "):
			case !yield(line):
				return
			}
		}
	}
}

const fixList = "write the list with sha256sum or sha512sum"

func parse(line source.Line) (fact.Checksum, error) {
	text, escaped := strings.CutPrefix(string(line.Text), `\`)
	entry := fact.Checksum{Line: line.Number}
	if m := bsdForm().FindStringSubmatch(text); m != nil {
		entry.Name, entry.Digest = m[2], artifact.Hash(m[1], m[3])
	} else if m := gnuForm().FindStringSubmatch(text); m != nil {
		entry.Name, entry.Digest = m[2], artifact.Digest(m[1])
	}
	if entry.Digest == "" {
		return entry, source.Corrupt(line.Number, fixList, "%s is not a SHA-256 or SHA-512 digest and a name", source.Quote(line.Text))
	}
	if escaped {
		entry.Name = escapes.Replace(entry.Name)
	}
	for strings.HasPrefix(entry.Name, "./") || strings.HasPrefix(entry.Name, `.\`) {
		entry.Name = strings.TrimLeft(entry.Name[2:], "/")
	}
	// The tools' names for their standard input name no file.
	if entry.Name == "-" || entry.Name == "stdin" && strings.Contains(text, "(stdin)=") {
		entry.Name = ""
	}
	return entry, nil
}
