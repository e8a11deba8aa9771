package records

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dossier/dossier/report"
)

// Row is a record among the others.
type Row struct {
	*Summary
	State        State  `json:"state"`
	Previous     string `json:"previous,omitempty"` // the product's last published record before this one
	SupersededBy string `json:"superseded_by,omitempty"`
}

// Catalogue is the store at one moment. It never changes, and depends only on the records.
type Catalogue struct {
	Rows      []*Row // authentic records, newest first; then the others, by state and name
	Verifying int
	// Unlisted says that the source could not be listed just now, so records may be missing.
	Unlisted    bool
	unavailable int
	byName      map[string]*Row
}

// NewestFirst is the order of a catalogue. Of records built at one time, as reruns are under
// SOURCE_DATE_EPOCH, none is known to be later, so the worst stands first unless it is superseded.
func NewestFirst(a, b *Row) int {
	switch {
	case a.Authentic != b.Authentic:
		return firstIf(a.Authentic)
	case !a.Authentic:
		return cmp.Or(cmp.Compare(a.State, b.State), cmp.Compare(a.Name, b.Name))
	case !a.Built.Equal(b.Built):
		return b.Built.Compare(a.Built)
	case (a.State == Superseded) != (b.State == Superseded):
		return firstIf(b.State == Superseded)
	case a.Result != b.Result:
		return firstIf(a.Result.WorseThan(b.Result))
	}
	return cmp.Compare(b.Name, a.Name)
}

func firstIf(first bool) int {
	if first {
		return -1
	}
	return 1
}

func newCatalogue(summaries []*Summary) *Catalogue {
	c := &Catalogue{Rows: make([]*Row, len(summaries)), byName: make(map[string]*Row, len(summaries))}
	rows := make([]Row, len(summaries))
	reviewed := map[string]*Row{} // the newest, by evidence root
	for i, s := range summaries {
		rows[i] = Row{Summary: s, State: s.State}
		c.Rows[i], c.byName[s.Name] = &rows[i], &rows[i]
		switch s.State {
		case Published:
			if other := reviewed[s.EvidenceRoot]; other == nil || NewestFirst(&rows[i], other) < 0 {
				reviewed[s.EvidenceRoot] = &rows[i]
			}
		case Verifying:
			c.Verifying++
		case Unavailable:
			c.unavailable++
		}
	}
	for _, row := range c.Rows {
		if final := reviewed[row.EvidenceRoot]; row.State == ReviewReady && final != nil {
			row.State, row.SupersededBy = Superseded, final.Name
		}
	}
	slices.SortFunc(c.Rows, NewestFirst)
	last := map[string]*Row{} // by product
	for _, row := range slices.Backward(c.Rows) {
		if before := last[row.Product]; row.Authentic && before != nil {
			if row.Previous = before.Name; before.RecordDigest == row.RecordDigest { // a copy has no changes to show
				row.Previous = before.Previous
			}
		}
		if row.State == Published {
			last[row.Product] = row
		}
	}
	return c
}

// Complete reports whether every record in the source has been either verified or refused.
func (c *Catalogue) Complete() bool { return !c.Unlisted && c.Verifying+c.unavailable == 0 }

// Named returns the row with that name, or nil.
func (c *Catalogue) Named(name string) *Row { return c.byName[name] }

// Place returns a record's row, or one without neighbours if the catalogue knows another record by that name.
func (c *Catalogue) Place(s *Summary) *Row {
	if row := c.byName[s.Name]; row != nil && row.RecordDigest == s.RecordDigest && row.Summary.State == s.State {
		return &Row{Summary: s, State: row.State, Previous: row.Previous, SupersededBy: row.SupersededBy}
	}
	return &Row{Summary: s, State: s.State}
}

// Filter chooses rows. Every field that is set must match; all but Product are in lower case.
type Filter struct {
	Product string
	Result  report.Result
	State   State
	Signer  string // a name, identity or key ID
	Digest  string // of the artifact, whole
	Commit  string // or its beginning
	Package string // a name, name@version or a package URL
	Text    string // whatever the search box takes
}

// Select returns the rows that match, in order. The caller must not change them.
func (c *Catalogue) Select(f Filter) []*Row {
	if f == (Filter{}) {
		return c.Rows
	}
	var rows []*Row
	for _, row := range c.Rows {
		if f.matches(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (f Filter) matches(r *Row) bool {
	return (f.Product == "" || r.Product == f.Product) &&
		(f.Result == "" || r.Result == f.Result) &&
		(f.State == "" || r.State == f.State) &&
		(f.Digest == "" || slices.Contains(r.Digests, f.Digest) || slices.Contains(r.Contents.imageDigests, f.Digest)) &&
		(f.Package == "" || r.holds(f.Package)) &&
		strings.HasPrefix(r.Commit, f.Commit) &&
		(f.Signer == "" || r.signedBy(f.Signer, strings.EqualFold)) &&
		(f.Text == "" || r.mentions(f.Text))
}

func (r *Row) signedBy(who string, match func(have, want string) bool) bool {
	for _, signer := range r.Signers {
		if match(signer.Name, who) || match(signer.Identity, who) || match(signer.KeyID, who) {
			return true
		}
	}
	return false
}
