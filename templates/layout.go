package templates

import (
	"github.com/a-h/templ"

	"github.com/dossier/dossier/templates/internal/layout"
)

// Page describes a page that is no part of a record but should look like one.
type Page = layout.Page

// Link is one entry of a page's navigation.
type Link = layout.Link

// Layout is a whole HTML document with its templ children as the main content, which should
// begin with an h1. The stylesheet styles plain elements and these classes:
//
//	state              a result as a pill; add a tone
//	ok bad warn idle   tones for state, notice, items and td
//	scroll             a frame around a table; give it tabindex="0"
//	card, columns      a panel, and a grid of panels
//	summary            a result as a banner (verdict) over columns (answers) of short lists (points)
//	items, facts       a ul of statements, a dl of names and values
//	lead, note, notice an introduction, small print, a tinted box
func Layout(p Page) templ.Component { return layout.Frame(p) }

// Asset returns a file that a [Layout] loads, by its name after the page's Assets.
func Asset(name string) (content []byte, mediaType string, ok bool) {
	mediaType, ok = map[string]string{"style.css": "text/css; charset=utf-8", "icon.svg": "image/svg+xml"}[name]
	if ok {
		content, _ = layout.Assets.ReadFile(name)
	}
	return content, mediaType, ok
}
