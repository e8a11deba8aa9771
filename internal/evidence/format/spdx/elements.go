package spdx

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/spdx/tools-golang/spdx"
	"github.com/spdx/tools-golang/spdx/v2/common"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/lazy"
)

// versioned finds the version in a tool's name, as in syft-1.44.0.
var versioned = lazy.Regexp(`(?i)[- @](v?\d|unknown$|noassertion$)`)

func (d *document) elements() fact.Elements {
	e, made := d.states, cmp.Or(d.CreationInfo, &spdx.CreationInfo{})
	for _, creator := range made.Creators {
		author := (creator.CreatorType == "Person" || creator.CreatorType == "Organization") && artifact.NamesSomeone(creator.Creator)
		e.Add(fact.Author, author)
		e.Add(fact.AuthorContact, author && artifact.HasContact(creator.Creator))
		e.Add(fact.ToolVersion, creator.CreatorType == "Tool" && versioned().MatchString(creator.Creator))
	}
	e.Add(fact.Timestamp, !artifact.Time(made.Created).IsZero())
	e.Add(fact.Lifecycle, phase().MatchString(made.CreatorComment))
	e.Add(fact.Edition, d.DocumentNamespace != "") // SPDX has each version of a document take a new one
	return e
}

// phase finds the kind of SBOM in the creator's comment, since SPDX 2 has no field for it.
var phase = lazy.Regexp(`(?i)\b(design|source|build|analy[sz]ed|deployed|runtime|operations)\b`)

func elementsOf(p *spdx.Package) fact.Elements {
	var e fact.Elements
	producer := cmp.Or(p.PackageOriginator, &common.Originator{}).Originator
	e.Add(fact.Supplier, artifact.NamesSomeone(cmp.Or(p.PackageSupplier, &common.Supplier{}).Supplier))
	e.Add(fact.Producer, artifact.NamesSomeone(producer))
	e.Add(fact.ProducerContact, strings.ContainsAny(producer, "@/") && artifact.HasContact(producer))
	e.Add(fact.Hash, slices.ContainsFunc(p.PackageChecksums, func(c common.Checksum) bool { return c.Algorithm != "" && c.Value != "" }))
	e.Add(fact.DeclaredLicense, asserted(p.PackageLicenseDeclared) != "")
	e.Add(fact.ConcludedLicense, asserted(p.PackageLicenseConcluded) != "")
	for _, r := range p.PackageExternalReferences {
		e.Add(fact.Identifier, r != nil && r.Locator != "" && slices.Contains(identifiers, path.Base(r.RefType)))
	}
	return e
}

// identifiers has the words of SPDX 2 and 3.
var identifiers = []string{"purl", "cpe22Type", "cpe23Type", "swid", "swh", "gitoid", "cpe22", "cpe23", "swhid"}

// packageIDs counts the packages that have each ID.
func (d *document) packageIDs() map[common.ElementID]int {
	uses := make(map[common.ElementID]int, len(d.packages))
	for _, p := range d.packages {
		uses[p.id]++
	}
	delete(uses, "")
	delete(uses, noID)
	return uses
}

// The relationships by which one package needs or includes another, and their inverses but for those that end in DEPENDENCY_OF.
var (
	needs    = []string{spdx.RelationshipDependsOn, spdx.RelationshipContains, spdx.RelationshipStaticLink, spdx.RelationshipDynamicLink, spdx.RelationshipHasPrerequisite}
	neededBy = []string{spdx.RelationshipContainedBy, spdx.RelationshipPrerequisiteFor, spdx.RelationshipOptionalComponentOf}
)

// dependents returns the packages that state which others they need or contain, or that there are none.
func (d *document) dependents(packages map[common.ElementID]int) map[common.ElementID]bool {
	ids := map[common.ElementID]bool{}
	for _, r := range d.Relationships {
		from, to := r.RefA, r.RefB
		switch kind := strings.ToUpper(r.Relationship); {
		case slices.Contains(neededBy, kind) || strings.HasSuffix(kind, spdx.RelationshipDependencyOf):
			from, to = to, from
		case !slices.Contains(needs, kind):
			continue
		}
		if from.DocumentRefID == "" && from.ElementRefID != "" && from != to && (packages[to.ElementRefID] > 0 || to.DocumentRefID != "" || to.SpecialID == "NONE") {
			ids[from.ElementRefID] = true
		}
	}
	return ids
}
