package payload

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/secrets"
	"github.com/dossier/dossier/internal/textenc"
)

const maxYAMLBytes = 16 << 20

// FromFolder reads the two YAML files of an input folder and lists its evidence. Every mistake that
// shows without opening the evidence is reported here, before anything is written.
func FromFolder(dir string, set map[string]string) (*Input, error) {
	switch info, err := os.Stat(dir); {
	case err != nil:
		return nil, problem.New("%w", errors.Unwrap(err)).At(dir, 0).Hint("name the folder that holds campaign.yaml")
	case !info.IsDir():
		return nil, problem.New("not a folder").At(dir, 0).Hint("name the folder that holds campaign.yaml: %s", filepath.Dir(dir))
	}
	in := &Input{small: map[string][]byte{}, unmasked: map[string][]byte{}}
	rules, err := in.addCampaign(dir)
	if in.rules = rules; err == nil {
		err = in.addRelease(dir, rules)
	}
	if err == nil {
		set, err = in.inherit(dir, set)
	}
	if err == nil {
		err = in.addSet(rules, set)
	}
	if err == nil {
		err = in.listEvidence(filepath.Join(dir, "evidence"))
	}
	if err != nil {
		return nil, err
	}
	return in, nil
}

// readYAML returns nil for a file that is absent.
func readYAML(dir, name string) ([]byte, error) {
	path := filepath.Join(dir, name)
	content, err := ReadSmall(path, maxYAMLBytes)
	if err == nil {
		return content, nil
	}
	if _, linkErr := os.Lstat(path); !errors.Is(linkErr, fs.ErrNotExist) {
		return nil, problem.New("%w", err).Hint("make it a readable file")
	}
	// To pass over a release file would drop its declarations in silence.
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if lower := strings.ToLower(entry.Name()); lower == name || lower == strings.Replace(name, ".yaml", ".yml", 1) {
			if near := filepath.Join(dir, entry.Name()); name == "campaign.yaml" || isRelease(near) {
				return nil, problem.New("dossier reads only the name %s", name).At(near, 0).Hint("rename it to %s", name)
			}
		}
	}
	return nil, nil
}

// isRelease tells a misnamed release file from another tool's release.yml.
func isRelease(path string) bool {
	content, _ := ReadSmall(path, maxYAMLBytes)
	return regexp.MustCompile(`(?m)^(illustrative|identity|claim|blocked|explained|historical|retained|waived|decisions):`).Match(textenc.Decode(content))
}

func (in *Input) addCampaign(dir string) (*campaign.Campaign, error) {
	content, err := readYAML(dir, "campaign.yaml")
	if err != nil {
		return nil, err
	}
	if content == nil {
		return nil, problem.New("no campaign.yaml in %s", dir).Hint("run `dossier init` there to write one, or `dossier demo` to see an example")
	}
	rules, err := campaign.Parse(content)
	if err != nil {
		return nil, locate(dir, campaignError(content, err))
	}
	in.scanner = scannerFor(rules)
	masked := in.addSmall(record.CampaignPath, content, ownScanner(rules).Sparing(patternLines(rules, content)))
	if !bytes.Equal(masked, content) {
		if rules, err = campaign.Parse(masked); err != nil {
			return nil, locate(dir, afterMasking(err))
		}
	}
	return rules, nil
}

// campaignError finds the mistake again in the masked text, because an error quotes its line.
func campaignError(content []byte, err error) error {
	masked, result := mask(new(secrets.Scanner), content)
	if len(result.Finds) == 0 {
		return err
	}
	if _, err := campaign.Parse(masked); err != nil {
		return err
	}
	return problem.New("a secret stands where it cannot be read").At("campaign.yaml", result.Finds[0].Line).Hint("revoke the secret, and take it out of the file")
}

// patternLines are the lines on which the campaign states its own patterns.
func patternLines(rules *campaign.Campaign, content []byte) []int {
	var lines []int
	text := strings.Split(string(textenc.Decode(content)), "\n")
	for _, pattern := range slices.Concat(rules.Secrets.Patterns, rules.Secrets.Allow) {
		lines = append(lines, pattern.Line)
		// A block scalar starts on the line after its mark.
		if pattern.Line < len(text) && strings.TrimSpace(text[pattern.Line]) == strings.TrimSpace(pattern.Text) {
			lines = append(lines, pattern.Line+1)
		}
	}
	return lines
}

func (in *Input) addRelease(dir string, rules *campaign.Campaign) error {
	content, err := readYAML(dir, "release.yaml")
	if content == nil {
		return err
	}
	masked := in.addSmall(record.ReleasePath, content, in.scanner)
	if _, err = campaign.ParseRelease(masked, rules); err != nil && !bytes.Equal(masked, content) {
		if _, unmasked := campaign.ParseRelease(content, rules); unmasked == nil {
			err = afterMasking(err)
		}
	}
	return locate(dir, err)
}

func afterMasking(err error) error {
	p, ok := errors.AsType[*problem.Error](err)
	if !ok {
		return err
	}
	p.Err = problem.New("with its secrets masked, the file no longer holds together: %w", p.Err)
	return p.Hint("take the secret out of the file; if it is none, narrow secrets.patterns or add it to secrets.allow")
}

// locate makes an error name the file as the user would open it.
func locate(dir string, err error) error {
	if p, ok := errors.AsType[*problem.Error](err); ok && p.File != "" {
		p.File = filepath.Join(dir, p.File)
	}
	return err
}

// inherit keeps the values and redactions of a record whose data/ folder is the input. Without
// them, a leak would pass because it has been masked once.
func (in *Input) inherit(dir string, set map[string]string) (map[string]string, error) {
	parent := os.DirFS(filepath.Join(dir, ".."))
	if absolute, _ := filepath.Abs(dir); filepath.Base(absolute)+"/" != bag.PayloadDir {
		return set, nil
	}
	if _, err := fs.Stat(parent, bag.ManifestName); err != nil {
		return set, nil //nolint:nilerr // not in a record
	}
	var kept map[string]string
	var log secrets.Log
	err := errors.Join(readJSON(parent, record.SetPath, &kept), readJSON(parent, record.RedactionsPath, &log))
	in.log.Redactions = append(in.log.Redactions, log.Redactions...)
	in.log.LeftOut, in.log.Rewritten = log.LeftOut, log.Rewritten
	return override(kept, set), err
}

func (in *Input) addSet(rules *campaign.Campaign, set map[string]string) error {
	if len(set) == 0 {
		return nil
	}
	masked := map[string]string{}
	for i, name := range slices.Sorted(maps.Keys(set)) {
		value, result := mask(in.scanner, []byte(set[name]))
		masked[in.scanner.Mask(name)] = string(value)
		// Each value has a line of its own, after that of the opening brace.
		for _, find := range result.Finds {
			in.log.Redactions = append(in.log.Redactions, secrets.Redaction{File: record.SetPath, Line: i + 2, Rule: find.Rule})
		}
	}
	in.small[record.SetPath] = encodeJSON(masked)
	return rules.ValidateSet(masked)
}

func (in *Input) addSmall(path string, content []byte, scanner *secrets.Scanner) (masked []byte) {
	masked, result := mask(scanner, content)
	in.small[path] = masked
	if note(&in.log, path, result, ""); result.Changed() {
		in.unmasked[path] = content
	}
	return masked
}

// ownScanner is for campaign.yaml, in which an allow expression looks like what it allows and, with
// its escapes, may not match itself.
func ownScanner(rules *campaign.Campaign) *secrets.Scanner {
	own := *rules
	own.Secrets.Allow = slices.Clone(rules.Secrets.Allow)
	for _, allow := range rules.Secrets.Allow {
		own.Secrets.Allow = append(own.Secrets.Allow, campaign.Ref{Text: regexp.QuoteMeta(allow.Text)})
	}
	return scannerFor(&own)
}

func scannerFor(rules *campaign.Campaign) *secrets.Scanner {
	compile := func(patterns []campaign.Ref) (compiled []*regexp.Regexp) {
		for _, pattern := range patterns {
			compiled = append(compiled, secrets.Compile(pattern.Text))
		}
		return compiled
	}
	return secrets.NewScanner(secrets.Options{Allow: compile(rules.Secrets.Allow), Patterns: compile(rules.Secrets.Patterns)})
}
