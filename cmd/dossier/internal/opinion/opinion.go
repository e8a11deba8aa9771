// Package opinion judges the evidence of a supplier's record by a reader's own campaign.
package opinion

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"
	"time"

	"github.com/dossier/dossier/internal/authority"
	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/tree"
	"github.com/dossier/dossier/internal/verify"
)

// Options are what the reader brings.
type Options struct {
	Rules            string            // the path of their campaign
	With             string            // a folder of their own evidence, or ""
	Set              map[string]string // identity values, over the supplier's
	At               time.Time
	AcceptExceptions bool
}

// Opinion is the reader's verdict. Its findings name the reader's own files by their paths on disk.
type Opinion struct {
	Verdict    *record.Record
	Exceptions []Exception
}

// Judge writes nothing, and leaves the supplier's record as it is.
func Judge(ctx context.Context, supplied *site.Record, o Options) (*Opinion, error) {
	if len(supplied.Verification.Withheld) > 0 {
		return nil, problem.New("files are withheld, and any of them could hold a failure").Hint("ask for the whole record")
	}
	text, err := os.ReadFile(o.Rules)
	if err != nil {
		return nil, problem.New("%w", err).Hint("name your campaign with --rules; `dossier init --from RECORD` writes a first one")
	}
	rules, err := campaign.Parse(text)
	if err != nil {
		return nil, inRules(err, o.Rules)
	}
	release, exceptions, err := restate(supplied.FS, rules, o)
	if err != nil {
		return nil, err
	}
	set, err := setValues(supplied.FS, rules, o.Set)
	if err != nil {
		return nil, err
	}
	files := layers{supplied: supplied.FS, with: tree.FS(o.With), own: map[string]bool{}, made: fstest.MapFS{
		record.CampaignPath: {Data: text}, record.ReleasePath: {Data: release}, record.SetPath: {Data: set},
	}}
	in := record.Input{
		FS: files, Root: supplied.Verification.EvidenceRoot, Built: o.At.UTC().Truncate(time.Second),
		OwnRules: true, EarlierLimits: supplied.Report.Generator != verify.Generator(), Restricted: supplied.Report.Restricted,
		NoExceptions: !o.AcceptExceptions,
		Generator:    verify.Generator(), ParseRoot: authority.ParseRoot, Verify: verify.Components(ctx, authority.ParseRoot),
	}
	if in.Files, err = files.list(ctx, supplied.Files); err != nil {
		return nil, err
	}
	in.OwnFiles = slices.Sorted(maps.Keys(files.own))
	for _, file := range supplied.Files {
		if strings.HasPrefix(file.Path, verify.ReviewDir) && len(rules.Review.Reviewers) > 0 {
			bundle, err := fs.ReadFile(supplied.FS, file.Path)
			if err != nil {
				return nil, err
			}
			in.Reviews = append(in.Reviews, record.ReviewFile{Path: file.Path, Bundle: bundle})
		}
	}
	verdict, err := judge.Judge(in)
	if err != nil {
		return nil, inRules(err, o.Rules)
	}
	for i := range verdict.Findings {
		switch finding := &verdict.Findings[i]; {
		case finding.File == record.CampaignPath:
			finding.File = o.Rules
		case finding.File == record.ReleasePath: // the line is of the restated file
			finding.Line = 0
		case files.own[finding.File]:
			finding.File = filepath.Join(o.With, strings.TrimPrefix(finding.File, record.EvidenceDir))
		}
	}
	return &Opinion{verdict, append(exceptions, amendedVEX(supplied.Report, o.AcceptExceptions)...)}, nil
}

// amendedVEX lists the VEX that the supplier added later, which no path of the reader's rules asked for.
func amendedVEX(supplied *record.Record, counted bool) (found []Exception) {
	for _, amendment := range supplied.Amendments {
		for _, path := range amendment.Files {
			isVEX := func(f *record.GateFile) bool {
				facts := f.Facts
				if attestation, ok := facts.(*fact.Attestation); ok {
					facts = attestation.Inner
				}
				_, isAlone := facts.(*fact.VEX)
				sbom, isSBOM := facts.(*fact.SBOM)
				return f.Path == path && (f.Format == "vex" || isAlone || isSBOM && len(sbom.VEX) > 0)
			}
			if slices.ContainsFunc(supplied.Gates, func(g *record.Gate) bool { return slices.ContainsFunc(g.Files, isVEX) }) {
				found = append(found, Exception{Text: record.Shown(path) + " is VEX that an amendment added: " + amendment.Why, Counted: counted})
			}
		}
	}
	return found
}

func inRules(err error, rules string) error {
	if fault, ok := errors.AsType[*problem.Error](err); ok && path.Base(fault.File) == "campaign.yaml" {
		fault.File = rules
	}
	return err
}

// setValues returns set.json: the supplier's values that the rules know, and then the reader's.
func setValues(supplied fs.FS, rules *campaign.Campaign, own map[string]string) ([]byte, error) {
	set := map[string]string{}
	content, err := fs.ReadFile(supplied, record.SetPath)
	if err == nil {
		err = json.Unmarshal(content, &set)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	merged := map[string]string{}
	for name, value := range set {
		if _, known := rules.KindOf(name); known {
			merged[name] = value
		}
	}
	maps.Copy(merged, own)
	return json.Marshal(merged)
}
