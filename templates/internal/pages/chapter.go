package pages

import (
	"cmp"
	"slices"

	"github.com/a-h/templ"

	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/templates/internal/table"
)

// chapter is one page of the report.
type chapter struct {
	name     string
	tab      string // the navigation entry that it lies under
	eyebrow  string
	title    string
	result   record.Result
	lead     string
	sections []section
}

// section is a heading with a table or a picture. One with neither rows, a picture nor words for
// being empty is left out.
type section struct {
	id      string // unique in its chapter
	title   string
	note    string
	table   *table.Table
	empty   string // said when the table has no rows
	rows    int    // how many rows to show before the rest goes to pages of its own
	rest    string // the chapter that holds every row already, if there is one
	grouped bool   // a row holds many items, so the number of rows tells the reader nothing
	partial bool   // the rest is on the gates' pages
	folds   bool   // the rows after those stay on the page, folded away, as far as there is room
	picture func(*sheet) templ.Component
	search  *searchBox
	csv     string // the name of the same list as CSV
}

const (
	defaultRows = 50
	allRows     = 1 << 30
)

func (s section) length() int {
	if s.table == nil {
		return 0
	}
	return s.table.Len
}

// beyond says how much is left after the first rows.
func (s section) beyond(rows int) string {
	if s.grouped {
		return "More"
	}
	return number(s.length()-rows) + " more"
}

func (s section) rowLimit() int { return cmp.Or(s.rows, defaultRows) }

// shown drops the sections that have nothing to say in this medium.
func (v *view) shown(sections ...section) []section {
	pictures := v.medium == linkedPages || v.medium == singleFile
	return only(sections, func(s section) bool { return s.length() > 0 || s.empty != "" || pictures && s.picture != nil })
}

// budget is the bytes left in a document. Each list may take a third of it, so no number of lists can overdraw it.
type budget int

func (b *budget) share() int { return min(int(*b)/3, 250<<10) }

func (b *budget) spend(n int) { *b = max(0, *b-budget(n)) }

// allot takes the next chapter's part out of a document's budget, so that the first chapters cannot
// starve the last. What the chapter leaves goes back.
func (b *budget) allot(chaptersLeft int) budget {
	part := *b * 3 / budget(chaptersLeft+2)
	*b -= part
	return part
}

// topics returns the chapters that concern the whole record and have something to say.
func (v *view) topics() []chapter {
	all := []chapter{v.findingsChapter(), v.casesChapter(), v.requirementsChapter(), v.coverageChapter(), v.frameworksChapter(), v.supplyChapter(), v.identityChapter(),
		v.timelineChapter(), v.reviewChapter(), v.filesChapter()}
	return only(all, func(c chapter) bool { return len(v.shown(c.sections...)) > 0 })
}

// A report that is one document has room for this many gates and artifacts.
const documentGates, documentArtifacts = 30, 12

// documentChapters returns the chapters of a report that is one document, and says what it leaves out.
func (v *view) documentChapters() (chapters []chapter, omitted string) {
	for _, i := range v.leadingGates(documentGates) {
		chapters = append(chapters, v.gateChapter(i))
	}
	for _, topic := range v.topics() {
		if topic.name == "cases" {
			continue // the gates have it all
		}
		if chapters = append(chapters, topic); topic.name == "supply-chain" {
			for i := range min(len(v.artifacts), documentArtifacts) {
				chapters = append(chapters, v.artifactChapter(i))
			}
		}
	}
	if gates, artifacts := len(v.Gates)-documentGates, len(v.artifacts)-documentArtifacts; gates > 0 || artifacts > 0 {
		omitted = "The details of " + counted(max(gates, 0), "more gate") + " and " + counted(max(artifacts, 0), "more supply-chain file") + " are in the record's pages."
	}
	return chapters, omitted
}

// leadingGates returns the indexes of at most limit gates: all in order if they fit, else the worst.
func (v *view) leadingGates(limit int) []int {
	order := make([]int, len(v.Gates))
	for i := range order {
		order[i] = i
	}
	if len(order) <= limit {
		return order
	}
	slices.SortStableFunc(order, func(a, b int) int {
		switch x, y := v.Gates[a].Result, v.Gates[b].Result; {
		case x.WorseThan(y):
			return -1
		case y.WorseThan(x):
			return 1
		}
		return 0
	})
	return order[:limit]
}
