package payload

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/judge/rules"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/internal/secrets"
	"github.com/dossier/dossier/internal/textenc"
)

const maxAmendingFile = 512 << 20

// Amend adds an amendment to a record's files, as the nth. Each of paths is a scan, a VEX document, or a
// release file with renewed waivers. The judge decides whether they may stand there.
func (in *Input) Amend(n int, amendment rules.Amendment, paths []string, restricted bool) error {
	folder := rules.AmendmentFolder(n)
	if slices.ContainsFunc(in.items, func(it item) bool {
		return strings.EqualFold(it.path+"/", folder) || strings.HasPrefix(strings.ToLower(it.path), folder)
	}) {
		return problem.New("the evidence already has %s", folder).Hint("build a new record from the input folder")
	}
	if restricted {
		folder += rules.RestrictedFolder
	}
	amendment.Renewed, amendment.Redactions = []rules.Renewal{}, []secrets.Redaction{}
	in.modeOf = map[string]string{}
	var names []string
	for _, path := range paths {
		content, err := ReadSmall(path, maxAmendingFile)
		if err != nil {
			return problem.New("%w", err).Hint("name a scan, a VEX document or a file of waivers that you can read")
		}
		masked, found := mask(in.scanner, content)
		name := folder + filepath.Base(path)
		switch extension := strings.ToLower(filepath.Ext(path)); {
		case found.LeftOut || in.HoldsSecret([]byte(name)):
			return problem.New("it holds a secret that cannot be masked").At(path, 0).Hint("revoke the secret, and make the file again without it")
		case extension == ".yaml" || extension == ".yml":
			renewed, err := in.readRenewals(path, content)
			if err != nil {
				return err
			}
			if len(renewed) > 0 && len(found.Finds) > 0 {
				return problem.New("it holds a secret").At(path, found.Finds[0].Line).Hint("revoke the secret, and leave it out")
			}
			if amendment.Renewed = append(amendment.Renewed, renewed...); len(renewed) > 0 {
				continue
			}
		}
		names = append(names, name)
		if err := bag.CheckNames(names); err != nil || in.small[name] != nil || filepath.Base(path) == receipt.FileName {
			return problem.New("a record cannot hold it under this name").At(path, 0).Hint("give each file a plain name of its own")
		}
		if in.small[name] = append([]byte{}, masked...); restricted {
			in.modeOf[name] = path
		}
		for _, find := range found.Finds {
			amendment.Redactions = append(amendment.Redactions, secrets.Redaction{File: name, Line: find.Line, Rule: find.Rule, Member: find.Member})
		}
	}
	in.small[rules.AmendmentPath(n)] = encodeJSON(amendment)
	return nil
}

// readRenewals returns none for YAML that has no waivers. An edited copy of the whole release.yaml will do.
func (in *Input) readRenewals(path string, content []byte) ([]rules.Renewal, error) {
	var given, stored map[string]any
	if yaml.Unmarshal(textenc.Decode(content), &given) != nil || given["waived"] == nil {
		return nil, nil //nolint:nilerr // the judge says what it is not
	}
	storedRelease, _ := fs.ReadFile(in.source, record.ReleasePath) // a record may have none
	_ = yaml.Unmarshal(textenc.Decode(storedRelease), &stored)
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if key != "waived" && !reflect.DeepEqual(given[key], stored[key]) {
			return nil, problem.New("it changes `%s`, and an amendment only renews waivers", key).At(path, 0).Hint("leave only `waived` in it")
		}
	}
	release, err := campaign.ParseRelease(content, in.rules)
	if p, ok := errors.AsType[*problem.Error](err); ok {
		p.File = path
	}
	if err != nil {
		return nil, err
	}
	var renewed []rules.Renewal
	for _, gate := range release.Waived {
		for _, w := range gate.Value {
			waiver := record.Waiver{Name: w.Name, Why: string(w.Value.Why), Owner: string(w.Value.Owner), Until: w.Value.Until.Time}
			renewed = append(renewed, rules.Renewal{Gate: gate.Name, Waiver: waiver})
		}
	}
	return renewed, nil
}
