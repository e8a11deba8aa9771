// Package layout is the frame that all of dossier's pages share: head, policy, masthead and assets.
package layout

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"net/url"
	"strings"
)

// Assets is the files that a page may load: style.css, icon.svg, and script.js, which adds search to a record's pages.
//
//go:embed style.css script.js icon.svg
var Assets embed.FS

func asset(name string) string {
	content, _ := Assets.ReadFile(name)
	return string(content)
}

// Page is what surrounds a page's content.
type Page struct {
	Title        string
	Name         string // in the masthead, if not "dossier"
	Home         string // where Name leads, if anywhere
	Assets       string // the prefix of the addresses of [Assets]
	Standalone   bool   // the page carries its styles and loads nothing
	Scripted     bool
	Forms        bool // the page may send forms to its own server
	Illustrative bool
	Navigation   []Link
	Footer       string
}

// Link is one entry of the navigation.
type Link struct {
	Label, Href string
	Current     bool
}

// Browsers disagree on whether 'self' covers a page opened from disk, so the policy names file: too.
// A page that came over HTTP may not load from file: whatever its policy says.
const linkedPolicy = "default-src 'none'; style-src 'self' file:; script-src 'self' file:; img-src 'self' file:; base-uri 'none'; form-action 'none'"

func (p Page) policy() string {
	if !p.Standalone && p.Forms {
		return strings.Replace(linkedPolicy, "form-action 'none'", "form-action 'self'", 1)
	}
	if !p.Standalone {
		return linkedPolicy
	}
	sum := sha256.Sum256([]byte(asset("style.css")))
	return "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'; img-src data:; base-uri 'none'; form-action 'none'"
}

func (p Page) icon() string {
	if p.Standalone {
		return "data:image/svg+xml," + url.PathEscape(asset("icon.svg"))
	}
	return p.Assets + "icon.svg"
}
