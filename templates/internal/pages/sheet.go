package pages

import (
	"slices"
	"strconv"

	"github.com/a-h/templ"

	"github.com/dossier/dossier/templates/internal/layout"
	"github.com/dossier/dossier/templates/internal/table"
)

const (
	pageBudget = 780_000 // for a page's lists and pictures, which leaves room under 1 MB for the rest
	listRows   = 1000
	foldBytes  = 40 << 10
)

// sheet is one HTML page while it is written.
type sheet struct {
	*view
	site       *site // nil in a single file
	name       string
	folder     table.Folder
	budget     budget
	unallotted budget // in a single file, for the chapters to come
	overflows  []section
}

// excerpt is the rows of a section that fit on a page, and the way to the rest.
type excerpt struct {
	rows     table.Fragment
	folded   table.Fragment
	foldName string
	more     string
	moreHref string
}

func (s *sheet) excerpt(sec section) excerpt {
	if sec.length() == 0 {
		return excerpt{}
	}
	rows, next := sec.table.HTML(0, table.Limit{Rows: sec.rowLimit(), Bytes: s.budget.share()}, s.folder)
	s.budget.spend(rows.Size())
	e := excerpt{rows: rows}
	if shown := next; sec.folds && shown < sec.table.Len {
		e.folded, next = sec.table.HTML(shown, table.Limit{Rows: listRows, Bytes: min(s.budget.share()/2, foldBytes)}, s.folder)
		e.foldName = "Show " + number(next-shown) + " more"
		s.budget.spend(e.folded.Size())
	}
	if next == sec.table.Len {
		return e
	}
	e.more = sec.beyond(next)
	switch {
	case sec.rest != "" && s.chapterHref(sec.rest) != "":
		e.moreHref = s.chapterHref(sec.rest)
	case sec.partial:
		e.more += " under their gates."
	case s.site != nil:
		s.overflows = append(s.overflows, sec)
		e.more, e.moreHref = "Show all", pagePath(s.name+"-"+sec.id, 0)
		if !sec.grouped {
			e.more += " " + number(sec.table.Len)
		}
	default:
		e.more += " in the record itself."
	}
	e.moreHref = s.folder.Reach(e.moreHref)
	return e
}

// facts writes a table of names and values, which is never long.
func (s *sheet) facts(t *table.Table) templ.Component {
	html, _ := t.HTML(0, table.Limit{Rows: t.Len, Bytes: max(s.budget.share(), 16<<10)}, s.folder)
	s.budget.spend(html.Size())
	return html
}

// anchor is the id of a section. A single file holds many chapters, whose sections share ids.
func (s *sheet) anchor(sec section) string {
	if s.site == nil {
		return s.name + "-" + sec.id
	}
	return sec.id
}

func (s *sheet) csvHref(sec section) string {
	if s.site == nil || !slices.ContainsFunc(s.site.csv, func(f csvFile) bool { return f.name == sec.csv }) {
		return ""
	}
	return s.folder.Reach(pagesFolder + sec.csv)
}

// pager leads to the ends of a long list, to the near pages and, by growing steps, to the far ones.
type pager struct {
	position string
	links    []layout.Link
}

func newPager(name string, current, count int, position string) pager {
	p := pager{position: position}
	if count == 1 {
		return p
	}
	add := func(label string, page int) {
		if 0 <= page && page < count {
			p.links = append(p.links, layout.Link{Label: label, Href: table.Folder(pagesFolder).Reach(pagePath(name, page)), Current: page == current})
		}
	}
	add("Previous", current-1)
	add("1", 0)
	for _, step := range []int{-1000, -100, -10, -2, -1, 0, 1, 2, 10, 100, 1000} {
		if page := current + step; 0 < page && page < count-1 {
			add(strconv.Itoa(page+1), page)
		}
	}
	add(strconv.Itoa(count), count-1)
	add("Next", current+1)
	return p
}
