package vex

import (
	"cmp"

	"github.com/dossier/dossier/internal/evidence/artifact"
	"github.com/dossier/dossier/internal/fact"
)

type csafTree struct {
	Branches      []csafBranch   `json:"branches"`
	Products      []*csafProduct `json:"full_product_names"`
	Relationships []struct {
		Product *csafProduct `json:"full_product_name"`
		Part    string       `json:"product_reference"`
		Whole   string       `json:"relates_to_product_reference"`
	} `json:"relationships"`
	Groups []struct {
		ID       string   `json:"group_id"`
		Products []string `json:"product_ids"`
	} `json:"product_groups"`
}

type csafBranch struct {
	Category string       `json:"category"`
	Name     string       `json:"name"`
	Product  *csafProduct `json:"product"`
	Branches []csafBranch `json:"branches"`
}

type csafProduct struct {
	ID     string `json:"product_id"`
	Name   string `json:"name"`
	Helper struct {
		PURL   string   `json:"purl"`
		PURLs  []string `json:"purls"` // since 2.1
		Hashes []struct {
			Values []struct {
				Algorithm string `json:"algorithm"`
				Value     string `json:"value"`
			} `json:"file_hashes"`
		} `json:"hashes"`
	} `json:"product_identification_helper"`

	family, version string   // from the branches above it
	related         []string // of a relationship: the part, and the whole
	groups          []string
}

// csafProducts holds a document's products by ID.
type csafProducts map[string]*csafProduct

func (t *csafTree) index() csafProducts {
	products := csafProducts{}
	products.addBranches(t.Branches, "", "")
	for _, p := range t.Products {
		if p != nil {
			products[p.ID] = p
		}
	}
	for _, r := range t.Relationships {
		if p := r.Product; p != nil {
			p.related, products[p.ID] = []string{r.Part, r.Whole}, p
		}
	}
	for _, group := range t.Groups {
		for _, id := range group.Products {
			if p := products[id]; p != nil {
				p.groups = append(p.groups, group.ID)
			}
		}
	}
	return products
}

func (all csafProducts) addBranches(branches []csafBranch, family, version string) {
	for _, b := range branches {
		family, version := family, version
		switch b.Category {
		case "product_name":
			family = b.Name
		case "product_version":
			version = b.Name
		}
		if p := b.Product; p != nil {
			p.family, p.version, all[p.ID] = family, version, p
		}
		all.addBranches(b.Branches, family, version)
	}
}

// undefined returns the product, or one that it relates, if the tree lacks that.
func (all csafProducts) undefined(id string) (string, bool) {
	if all[id] == nil {
		return id, true
	}
	for _, related := range all[id].related {
		if all[related] == nil {
			return related, true
		}
	}
	return "", false
}

// describe names the product of a statement. A relationship is a package within the product that it relates to.
func (all csafProducts) describe(s *fact.VEXStatement, p *csafProduct) {
	if p.related != nil {
		// An image that a vendor ships as part of a suite is the product itself.
		if part := all[p.related[0]]; artifact.Pinned(part.purl()) != "" {
			p = part
		} else {
			p, s.Subcomponents = all[p.related[1]], []string{cmp.Or(part.purl(), part.Name, "(unnamed)")}
		}
	}
	digests := artifact.Set{List: []string{}}
	for _, purl := range append([]string{p.Helper.PURL}, p.Helper.PURLs...) {
		digests.Add(artifact.Pinned(purl))
	}
	for _, file := range p.Helper.Hashes {
		for _, hash := range file.Values {
			digests.Add(artifact.Hash(hash.Algorithm, hash.Value))
		}
	}
	s.Products, s.Product, s.Version = digests.List, cmp.Or(p.purl(), p.family, p.Name), p.version
}

func (p *csafProduct) purl() string { return cmp.Or(p.Helper.PURL, cmp.Or(p.Helper.PURLs...)) }
