package verify

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/problem"
)

var laterFormat = lazy.Regexp(`^dossier\.record/[1-9][0-9]*$`)

// A generator's name is shown, and goes into attestations, so a text that is no name is not repeated.
var generatorName = lazy.Regexp(`^[\w.+/@() -]{1,32}$`)

// readRecordJSON reads what the record says of itself, and holds it to what every version must keep.
func (v *verifier) readRecordJSON() error {
	content, ok := v.readWhole(RecordJSONName, maxIndexBytes, classRecordJSON)
	if !ok {
		return nil
	}
	recorded := new(record.Record)
	// Another version may give a field outside the contract another type; that field stays empty.
	err := json.Unmarshal(content, recorded)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
		v.refuse(classRecordJSON, RecordJSONName, fixGetAgain, "it is not well-formed: %v", err)
		return nil
	}
	if recorded.Format != record.Format && laterFormat().MatchString(recorded.Format) {
		return problem.New("the record is in the format %s, and this dossier reads %s", recorded.Format, record.Format).Hint("verify it with a newer dossier")
	}
	if fault := recordFault(recorded, v.EvidenceRoot); fault != "" {
		v.refuse(classRecordJSON, RecordJSONName, fixDistrust, "%s", fault)
		return nil
	}
	if !generatorName().MatchString(recorded.Generator) {
		recorded.Generator = "unknown"
	}
	v.recorded, v.Generator = recorded, recorded.Generator
	v.RecordedResult, v.Result = recorded.Result, recorded.Result
	return nil
}

func recordFault(r *record.Record, root string) string {
	switch {
	case r.Format != record.Format:
		return "its format is not " + record.Format
	case r.Generator == "":
		return "it names no generator"
	case r.Built.IsZero():
		return "it does not say when it was built"
	case r.Result.WorseThan(record.Failed):
		return "its result is not one of the five"
	case r.Claim.Established != (r.Result == record.Passed):
		return "claim.established disagrees with its result"
	case r.EvidenceRoot != root:
		return "its evidence root is not the digest of " + bag.ManifestName
	case slices.Contains(r.Gates, nil):
		return "one of its gates is null"
	}
	return ""
}
