package verify

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/textenc"
	"github.com/dossier/dossier/report"
)

// clockSkew is how far in the future a record may have been built and still have an age.
const clockSkew = time.Hour

func (v *verifier) checkPins() error {
	if err := v.checkCampaign(); err != nil {
		return err
	}
	v.checkAge()
	v.checkRendered()
	if len(v.policy.Expect)+len(v.policy.Artifacts) == 0 {
		v.notShown("That it is about the artifact you have: pass --artifact FILE or --expect NAME=VALUE.")
		return nil
	}
	if v.judged == nil && !v.policy.anchorsWholeRecord() {
		v.refuse(classPin, RecordJSONName, "pass --key, --trust or --record", "no anchor covers it and it was not judged again, so its identity values show nothing")
		return nil
	}
	for _, expected := range v.policy.Expect {
		v.checkExpected(expected)
	}
	for _, path := range v.policy.Artifacts {
		if err := v.checkArtifact(path); err != nil {
			return err
		}
	}
	return nil
}

func (v *verifier) checkRendered() {
	switch {
	case !v.policy.Rendered || v.Rendered:
	case len(v.Withheld) > 0:
		v.refuse(classPin, "", "ask for the whole record", "its pages cannot be checked, because files are withheld")
	default:
		v.refuse(classPin, "", "verify it with the dossier whose --version names that generator", "its pages cannot be checked: %q wrote them, and this is %q", v.Generator, Generator())
	}
}

func (v *verifier) checkCampaign() error {
	pinned := v.policy.Campaign
	if pinned == "" {
		v.notShown("That the rules are the ones you agreed to: pass --campaign FILE.")
		return nil
	}
	file, _ := v.hashed.find(report.CampaignPath)
	same := spellDigest(pinned) == file.Digest
	if spellDigest(pinned) == "" {
		agreed, err := os.ReadFile(pinned)
		if err != nil {
			return unreadablePin(pinned, err)
		}
		used, err := fs.ReadFile(v.hashed.fs, report.CampaignPath)
		if err != nil {
			return err
		}
		same = bytes.Equal(asPlainText(agreed), asPlainText(used))
	}
	if !same {
		v.refuse(classPin, report.CampaignPath, "compare the two campaigns before you rely on the record", "the rules are not those of %s", pinned)
	}
	v.shown("The rules are those of %s.", pinned)
	return nil
}

// asPlainText undoes what a checkout or an editor does to a YAML file without changing its meaning.
func asPlainText(data []byte) []byte {
	return bytes.ReplaceAll(textenc.Decode(data), []byte("\r\n"), []byte("\n"))
}

func (v *verifier) checkAge() {
	if v.policy.MaxAge == 0 {
		return
	}
	built := v.recorded.Built.UTC().Format(time.RFC3339)
	switch age := v.policy.Now.Sub(v.recorded.Built); {
	case age > v.policy.MaxAge:
		v.refuse(classPin, RecordJSONName, "ask for a newer record", "it was built at %s, which is longer ago than --max-age allows", built)
	case age < -clockSkew:
		v.refuse(classPin, RecordJSONName, "check this machine's clock", "it says that it was built at %s, which is in the future", built)
	}
	v.shown("It was built at %s, within the greatest age.", built)
}

// checkExpected holds a value against both verdicts: another generator's record.json may say anything.
func (v *verifier) checkExpected(expected string) {
	name, value, _ := strings.Cut(expected, "=")
	for _, record := range []*report.Record{v.verdict(), v.recorded} {
		if err := record.Expect(name, value); err != nil {
			v.refuse(classPin, "", "check that you have the record of the right release", "%v", err)
			return
		}
	}
	v.shown("%s is %s.", name, value)
	if !slices.ContainsFunc(v.verdict().Identity, func(value record.Value) bool { return value.Name == name && len(value.ObservedIn) > 0 }) {
		v.notShown("That the gates ran against that %s: it is only declared, and no evidence observed it.", name)
	}
}

func (v *verifier) checkArtifact(path string) error {
	digests, err := digestArtifact(path, v.verdict().ArtifactDigests())
	if err != nil {
		return unreadablePin(path, err)
	}
	isOther := func(value record.Value) bool { return !slices.Contains(digests, value.Value) }
	matching := slices.DeleteFunc(v.verdict().ArtifactDigests(), isOther)
	if len(matching) == 0 || len(slices.DeleteFunc(v.recorded.ArtifactDigests(), isOther)) == 0 {
		v.refuse(classPin, "", "check that the file and the record are of the same release", "%s (%s) is not among the record's artifacts", path, digests[0])
		return nil
	}
	name := matching[0].Name
	rules, _ := v.campaign() // if it cannot be read, the result is at best blocked
	if matching = slices.DeleteFunc(matching, func(value record.Value) bool { return LeftOutOfClaim(v.verdict(), rules, value) }); len(matching) == 0 {
		v.refuse(classPin, "", "ask for a record that claims the gates of this file", "%s is %s, which belongs only to gates that the claim excludes", path, name)
		return nil
	}
	for _, value := range matching {
		if observers := claimedObservers(v.verdict(), value); len(observers) > 0 {
			v.shown("%s is %s, and that digest was observed in %s.", path, value.Name, strings.Join(observers, ", "))
			return nil
		}
	}
	v.shown("%s is %s.", path, matching[0].Name)
	if len(matching[0].ObservedIn) > 0 {
		v.notShown("That the claimed gates ran against %s: only gates that the claim excludes observed its digest.", path)
	} else {
		v.notShown("That the gates ran against %s: its digest is only declared, and no evidence observed it.", path)
	}
	return nil
}

// digestArtifact returns a file's SHA-256, and its SHA-512 too if one of the values is of that kind.
func digestArtifact(path string, values []record.Value) ([]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	short, long := sha256.New(), sha512.New()
	var hashes io.Writer = short
	needsLong := slices.ContainsFunc(values, func(value record.Value) bool { return strings.HasPrefix(value.Value, "sha512:") })
	if needsLong {
		hashes = io.MultiWriter(short, long)
	}
	if _, err := io.Copy(hashes, file); err != nil {
		return nil, err
	}
	spell := func(algorithm string, h hash.Hash) string { return algorithm + hex.EncodeToString(h.Sum(nil)) }
	if needsLong {
		return []string{spell("sha256:", short), spell("sha512:", long)}, nil
	}
	return []string{spell("sha256:", short)}, nil
}

func unreadablePin(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return problem.New("%w", err).At(path, 0).Hint("name a file that you can read")
}
