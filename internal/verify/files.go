package verify

import (
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/judge/files"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/report"
)

const maxIndexBytes = 512 << 20 // for a manifest or record.json, which are read whole

var bundlePath = lazy.Regexp(`^(signatures|reviews)/[A-Za-z0-9_][A-Za-z0-9_.-]*\.sigstore\.json$`)

// checkFiles holds the files against the manifests, and the manifests against each other.
func (v *verifier) checkFiles() error {
	if tags, found := v.hashed.find(bag.TagManifestName); found {
		v.RecordDigest = tags.Digest
	}
	manifest, _ := v.hashed.find(bag.ManifestName)
	v.EvidenceRoot = manifest.Digest

	listed := make([]bool, len(v.hashed.files))
	var ok bool
	if v.tags, ok = v.checkListed(bag.TagManifestName, listed, mayBeTag, bag.ManifestName, bag.DeclarationName, bag.InfoName, RecordJSONName); !ok {
		return nil
	}
	// A manifest that has changed would put the blame on innocent files.
	payloadKnown := !slices.ContainsFunc(v.Problems, func(p Problem) bool { return p.File == bag.ManifestName })
	if payloadKnown {
		v.payload, payloadKnown = v.checkListed(bag.ManifestName, listed, isPayload, report.CampaignPath)
	}
	for i, file := range v.hashed.files {
		switch {
		case listed[i], file.Path == bag.TagManifestName, isPayload(file.Path) && !payloadKnown:
		case strings.HasPrefix(file.Path, SignatureDir) && bundlePath().MatchString(file.Path):
		default:
			v.refuse(classAdded, file.Path, v.fixForAdded(file.Path), "no manifest lists it")
		}
	}
	if len(v.Problems) > 0 {
		v.refuseMissing(v.Withheld)
	}
	return nil
}

// checkListed reads a manifest and compares the files that it lists, marking them in listed.
// Absent evidence goes to v.Withheld, since only the campaign can say whether it may be absent.
func (v *verifier) checkListed(manifest string, listed []bool, allowed func(string) bool, required ...string) ([]report.File, bool) {
	content, ok := v.readWhole(manifest, maxIndexBytes, classManifest)
	if !ok {
		return nil, false
	}
	entries, err := bag.Parse(content)
	if err != nil {
		fix := fixGetAgain
		if strings.Contains(err.Error(), "CRLF") {
			fix = "get the record again unconverted; in git, its own .gitattributes must be committed with it"
		}
		v.refuse(classManifest, manifest, fix, "%v", err)
		return nil, false
	}
	if i := slices.IndexFunc(entries, func(e bag.Entry) bool { return !allowed(e.Path) }); i >= 0 {
		v.refuse(classManifest, manifest, fixGetAgain, "line %d: %q does not belong in this manifest", i+1, entries[i].Path)
		return nil, false
	}
	for _, name := range required {
		if !slices.ContainsFunc(entries, func(e bag.Entry) bool { return e.Path == name }) {
			v.refuse(classManifest, manifest, fixGetAgain, "it does not list %s", name)
			return nil, false
		}
	}

	found, hashed, next := make([]report.File, len(entries)), v.hashed.files, 0
	for i, entry := range entries {
		for next < len(hashed) && hashed[next].Path < entry.Path {
			next++
		}
		if next < len(hashed) && hashed[next].Path == entry.Path {
			found[i], listed[next] = hashed[next], true
			if found[i].Digest != entry.Digest {
				v.refuse(classChanged, entry.Path, fixGetAgain, "it has changed: its digest is %s, and %s lists %s", found[i].Digest, manifest, entry.Digest)
			}
			continue
		}
		found[i] = report.File{Path: entry.Path, Digest: entry.Digest}
		if strings.HasPrefix(entry.Path, report.EvidenceDir) {
			v.Withheld = append(v.Withheld, entry.Path)
		} else {
			v.refuseMissing([]string{entry.Path})
		}
	}
	return found, true
}

func (v *verifier) refuseMissing(paths []string) {
	for _, path := range paths {
		v.refuse(classMissing, path, v.fixForMissing(path), "it is missing")
	}
}

func isPayload(path string) bool { return strings.HasPrefix(path, bag.PayloadDir) }

func mayBeTag(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	if strings.EqualFold(first, "reviews") {
		return bundlePath().MatchString(path)
	}
	return !strings.EqualFold(first, "data") && !strings.EqualFold(first, "signatures") && !strings.EqualFold(first, bag.TagManifestName)
}

// checkWithheld lets evidence be absent only if both the campaign and record.json mark it restricted.
func (v *verifier) checkWithheld() error {
	if len(v.Withheld) == 0 {
		v.shown("All %d files match the manifests, and there is no other.", len(v.tags)+len(v.payload))
		return nil
	}
	restricted := v.restricted()
	for _, path := range v.Withheld {
		switch {
		case !inSorted(restricted, path):
			v.refuseMissing([]string{path})
		case !v.policy.AllowWithheld:
			v.refuse(classWithheld, path, "ask for the whole record, or verify this public export with --allow-withheld", "it is withheld")
		case !v.policy.anchorsWholeRecord():
			v.refuse(classWithheld, path, "pass --key, --trust or --record", "it is withheld, so the record cannot be judged again, and no anchor covers its verdict")
		}
		v.notShown("The content of %s, which is withheld.", path)
	}
	// A file that is simply missing is the graver fault, and its remedy is the one to give.
	slices.SortStableFunc(v.Problems, func(a, b Problem) int { return strings.Compare(string(a.Class), string(b.Class)) })
	v.shown("The %d files that are here match the manifests, and there is no other.", len(v.tags)+len(v.payload)-len(v.Withheld))
	v.shown("The campaign marks each absent file restricted.")
	return nil
}

// restricted returns the files that both the campaign and record.json allow to be withheld.
func (v *verifier) restricted() []string {
	rules, err := v.campaign()
	if err != nil {
		return nil
	}
	recorded := slices.Sorted(slices.Values(v.recorded.Restricted))
	return slices.DeleteFunc(files.Withholdable(rules, v.payload), func(path string) bool { return !inSorted(recorded, path) })
}
