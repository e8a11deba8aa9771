package page

import (
	"slices"

	"github.com/dossier/dossier/report"
	"github.com/dossier/dossier/viewer/internal/records"
)

const (
	rowsPerPage   = 100
	groupsPerPage = 12 // when there are too many rows for one page, and each group shows only its newest
	rowsPerGroup  = 8
	maxChoices    = 300
)

// The values that the index can be filtered by, in the order in which it offers them.
var (
	Results = []report.Result{report.Passed, report.Failed, report.Blocked, report.NotRun, report.Historical}
	States  = []records.State{records.Published, records.ReviewReady, records.Superseded, records.NotAuthentic, records.Unavailable, records.Verifying}
)

// Listing is the index under one filter, cut into pages.
type Listing struct {
	catalogue  *records.Catalogue
	filter     records.Filter
	unanchored bool
	facets     []facet
	total      int
	pages      [][]group
}

// group is the records of one product, or those in one state that is not served.
type group struct {
	filter records.Filter // chooses all of them
	title  string
	rows   []*records.Row
	total  int
}

// facet narrows the listing to one result or state.
type facet struct {
	filter records.Filter
	label  string
	tone   string
	count  int
}

// NewListing groups the records that match by product, the product with the newest record first.
func NewListing(catalogue *records.Catalogue, filter records.Filter, unanchored bool) *Listing {
	wide := filter
	wide.Result, wide.State = "", ""
	rows := catalogue.Select(wide)
	l := &Listing{catalogue: catalogue, filter: filter, unanchored: unanchored, facets: facetsOf(rows, wide)}
	if wide != filter {
		rows = catalogue.Select(filter)
	}
	l.total = len(rows)
	switch groups := groupsOf(rows, filter); {
	case len(rows) <= rowsPerPage:
		l.pages = [][]group{groups}
	case len(groups) == 1:
		for part := range slices.Chunk(rows, rowsPerPage) {
			l.pages = append(l.pages, []group{{groups[0].filter, groups[0].title, part, len(rows)}})
		}
	default:
		for i, g := range groups {
			groups[i].rows = g.rows[:min(len(g.rows), rowsPerGroup)]
		}
		l.pages = slices.Collect(slices.Chunk(groups, groupsPerPage))
	}
	return l
}

// Pages is at least 1.
func (l *Listing) Pages() int { return len(l.pages) }

// Related returns the filters that the listing's pages link to.
func (l *Listing) Related() (filters []records.Filter) {
	for _, f := range l.facets {
		filters = append(filters, f.filter)
	}
	for _, g := range slices.Concat(l.pages...) {
		filters = append(filters, g.filter)
	}
	return filters
}

func groupsOf(rows []*records.Row, filter records.Filter) []group {
	type key struct {
		product string
		state   records.State
	}
	var groups []group
	places := map[key]int{}
	for _, row := range rows {
		k := key{product: row.Product}
		if !row.Authentic {
			k.state = row.State
		}
		i, known := places[k]
		if !known {
			i, places[k] = len(groups), len(groups)
			g := group{filter: filter, title: titleOf(row)}
			if g.filter.Product = row.Product; !row.Authentic {
				g.filter.State, g.title = row.State, capitalised(stateLabel(row.State))
			}
			groups = append(groups, g)
		}
		groups[i].rows = append(groups[i].rows, row)
		groups[i].total++
	}
	return groups
}

func facetsOf(rows []*records.Row, wide records.Filter) []facet {
	facets := []facet{{filter: wide, label: "all", count: len(rows)}}
	results, states := map[report.Result]int{}, map[records.State]int{}
	for _, row := range rows {
		results[row.Result]++
		states[row.State]++
	}
	for _, result := range Results {
		if f := wide; results[result] > 0 {
			f.Result = result
			facets = append(facets, facet{f, resultLabel(result), resultTone(result), results[result]})
		}
	}
	for _, state := range States {
		if f := wide; states[state] > 0 && state != records.Published {
			f.State = state
			facets = append(facets, facet{f, stateLabel(state), stateTone(state), states[state]})
		}
	}
	return facets
}

// products returns the choices of the product filter, or none if there are too many to choose from.
func (l *Listing) products() []string {
	var names []string
	seen := map[string]bool{"": true}
	for _, row := range l.catalogue.Rows {
		if !seen[row.Product] {
			if seen[row.Product], names = true, append(names, row.Product); len(names) > maxChoices {
				return nil
			}
		}
	}
	slices.Sort(names)
	return names
}

// nearPages returns the first page, the last and those around at, with 0 for a gap.
func (l *Listing) nearPages(at int) (pages []int) {
	for n := 1; n <= l.Pages(); n++ {
		if n == 1 || n == l.Pages() || n >= at-2 && n <= at+2 {
			pages = append(pages, n)
		} else if pages[len(pages)-1] != 0 {
			pages = append(pages, 0)
		}
	}
	return pages
}

func (l *Listing) comparable() bool {
	rows := l.catalogue.Rows
	return len(rows) > 1 && rows[1].Authentic
}
