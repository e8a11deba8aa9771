package templates

import (
	"github.com/a-h/templ"

	"github.com/dossier/dossier/templates/internal/layout"
)

// Page describes a page that is no part of a record but should look like one.
type Page struct {
	Title string
	// Assets is the prefix, such as "/assets/", under which the caller serves what [Asset] returns.
	// If it is empty the page carries its own styles and loads nothing.
	Assets     string
	Footer     string
	Home       string // where the masthead leads, if anywhere
	Navigation []Link
	Forms      bool // with Assets: the page may send forms to its own server

	illustrative bool
}

// Link is one entry of a page's navigation.
type Link = layout.Link

// Layout is a whole HTML document with its templ children as the main content, which should
// begin with an h1. The stylesheet styles plain elements and these classes:
//
//	state              a result as a pill; add passed, failed, blocked, not_run or historical
//	ok bad warn idle   other tones for state, notice, items and td
//	scroll             a frame around a table; give it tabindex="0"
//	card, columns      a panel, and a grid of panels
//	summary            a result as a banner (verdict) over columns (answers) of short lists (points)
//	items, facts       a ul of statements, a dl of names and values
//	lead, note, notice an introduction, small print, a tinted box
func Layout(p Page) templ.Component {
	return layout.Frame(layout.Page{
		Title: p.Title, Name: "dossier", Assets: p.Assets, Standalone: p.Assets == "",
		Illustrative: p.illustrative, Footer: p.Footer, Home: p.Home, Forms: p.Forms, Navigation: p.Navigation,
	})
}

// Asset returns a file that a [Layout] loads, by its name after [Page.Assets].
func Asset(name string) (content []byte, mediaType string, ok bool) {
	switch name {
	case layout.StylesheetName:
		return []byte(layout.Stylesheet), "text/css; charset=utf-8", true
	case layout.IconName:
		return []byte(layout.Icon), "image/svg+xml", true
	}
	return nil, "", false
}
