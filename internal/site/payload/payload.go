// Package payload turns an input folder or a draft record into the data/ folder of a record.
package payload

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/secrets"
	"github.com/dossier/dossier/internal/tree"
	"github.com/dossier/dossier/report"
)

// Input is what goes into data/. Its rules have been read and its files listed; Copy does the rest.
type Input struct {
	rules    *campaign.Campaign
	scanner  *secrets.Scanner
	small    map[string][]byte // the files that are made in memory, by their path in the record
	unmasked map[string][]byte // those of them that held a secret, as they were
	modeOf   map[string]string // those of them that are restricted, and the files whose modes they keep
	log      secrets.Log       // what is known before the copy
	items    []item            // the other files, sorted by path

	source   fs.FS
	evidence string // the folder that source reads; "" for a draft, whose files are masked already
	listed   []tree.Entry
}

type item struct {
	path   string // in the record
	source string // in Input.source

	// Set by Copy.
	file      report.File
	stamp     tree.Stamp
	found     secrets.Result
	original  string // the digest before masking, if that is public
	plainLogs bool   // it is an archive of nothing else
	nameRule  string // the rule that masked the name, if one did
}

// FromRecord takes the files under data/ of a verified record as they are. Values in set that the
// record does not already have give it another evidence root.
func FromRecord(source fs.FS, rules *campaign.Campaign, paths []string, set map[string]string) (*Input, error) {
	in := &Input{rules: rules, scanner: scannerFor(rules), small: map[string][]byte{}, source: source}
	kept := map[string]string{}
	if err := readJSON(source, record.SetPath, &kept); err != nil {
		return nil, err
	}
	if merged := override(kept, set); !maps.Equal(merged, kept) {
		if err := in.addSet(rules, merged); err != nil {
			return nil, err
		}
		if len(in.log.Redactions) > 0 {
			return nil, problem.New("a --set value holds a secret").Hint("revoke the secret, and leave it out")
		}
	}
	for _, path := range paths {
		if _, replaced := in.small[path]; !replaced {
			in.items = append(in.items, item{path: path, source: path})
		}
	}
	return in, nil
}

// Campaign returns the rules as the record will hold them.
func (in *Input) Campaign() *campaign.Campaign { return in.rules }

func override(kept, set map[string]string) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, kept)
	maps.Copy(merged, set)
	return merged
}

// HoldsSecret reports whether the campaign's rules find a secret in content.
func (in *Input) HoldsSecret(content []byte) bool {
	_, result := mask(in.scanner, content)
	return len(result.Finds) > 0
}

func mask(scanner *secrets.Scanner, content []byte) ([]byte, secrets.Result) {
	var masked bytes.Buffer
	result, _ := scanner.Copy(&masked, bytes.NewReader(content)) // memory does not fail
	return masked.Bytes(), result
}

// readJSON leaves value as it is if the file is absent.
func readJSON(files fs.FS, path string, value any) error {
	content, err := fs.ReadFile(files, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = json.Unmarshal(content, value)
	}
	if err != nil {
		return problem.New("%w", err).At(path, 0).Hint("build from the input folder that the record was made of")
	}
	return nil
}

func encodeJSON(value any) []byte {
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // strings and numbers always encode
	return content.Bytes()
}

// ReadSmall reads a regular file of at most limit bytes. It follows a link.
func ReadSmall(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is %w", path, tree.ErrIrregular)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err == nil && int64(len(content)) > limit {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, limit>>20)
	}
	return content, err
}

// HoldsSecret reports whether a campaign's rules, or the built-in ones if it is nil, find a secret in text.
func HoldsSecret(rules *campaign.Campaign, text string) bool {
	return (&Input{scanner: scannerFor(cmp.Or(rules, &campaign.Campaign{}))}).HoldsSecret([]byte(text))
}
