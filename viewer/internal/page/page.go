// Package page renders the viewer's own pages: the index, a record's entry and failures.
// They need no script.
package page

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/report"
	"github.com/dossier/dossier/site"
	"github.com/dossier/dossier/templates"
	"github.com/dossier/dossier/viewer/internal/records"
)

const stylesheetName = "style.css"

//go:embed viewer.css
var stylesheet []byte

// Assets names the files that the pages load from assets/.
var Assets = []string{stylesheetName, "icon.svg"}

// Asset returns one of [Assets].
func Asset(name string) (content []byte, mediaType string, ok bool) {
	if content, mediaType, ok = templates.Asset(name); name == stylesheetName {
		content = slices.Concat(content, stylesheet)
	}
	return content, mediaType, ok
}

func frame(links Links, title string) templates.Page {
	p := templates.Page{Title: plain.Line(title), Assets: links.Root + "assets/", Home: links.Home(), Forms: !links.Static}
	p.Footer = "This viewer verifies a record before it serves it, and checks each file as it sends it. To rely on no server, download the export and run dossier verify."
	if links.Static {
		p.Footer = "These records were verified when this index was written; nothing checks them as they are served. To rely on one, download its export and run dossier verify."
	}
	return p
}

func titleOf(row *records.Row) string   { return plain.Line(cmp.Or(row.Title, row.Product)) }
func releaseOf(row *records.Row) string { return plain.Line(cmp.Or(row.Version, row.Name)) }

func resultLabel(r report.Result) string { return plain.Line(strings.ReplaceAll(string(r), "_", " ")) }
func stateLabel(s records.State) string  { return strings.ReplaceAll(string(s), "_", " ") }

func resultTone(r report.Result) string {
	if slices.Contains(Results, r) {
		return string(r)
	}
	return "bad"
}

func stateTone(s records.State) string {
	switch s {
	case records.NotAuthentic:
		return "bad"
	case records.ReviewReady, records.Unavailable:
		return "warn"
	}
	return "idle"
}

func claimStanding(row *records.Row) string {
	switch {
	case row.Result != report.Passed:
		return "The claim is not established."
	case len(row.Lapsed) > 0:
		return "The claim was established, and has lapsed."
	}
	return "The claim is established."
}

func verifyCommand(withheld bool) string {
	if withheld {
		return "dossier verify RECORD.zip --key SIGNER.pub --allow-withheld"
	}
	return "dossier verify RECORD.zip --key SIGNER.pub"
}

// caveat is something that narrows a result, and stands beside it.
type caveat struct{ label, tone, detail string }

func caveatsOf(row *records.Row) (caveats []caveat) {
	add := func(applies bool, label, tone, detail string) {
		if applies {
			caveats = append(caveats, caveat{label, tone, detail})
		}
	}
	add(row.State == records.ReviewReady, "review ready", "warn", "It waits for the reviews that its campaign requires. A reviewer downloads the export and runs dossier review.")
	add(row.State == records.Superseded, "superseded", "idle", "This is a draft. The same evidence is here with its reviews.")
	add(!row.Anchored, "unanchored", "bad", "It agrees with itself, but was checked against no key or digest: anyone could have made it.")
	add(len(row.Lapsed) > 0, "lapsed", "warn", plain.Line(capitalised(strings.Join(row.Lapsed, "; "))))
	add(!row.Rendered, "pages not rendered again", "warn", "Its signed pages could not be checked here. Those shown are rendered from its evidence or, in a public export, marked as the signer's word.")
	add(row.Withheld > 0, words.Count(row.Withheld, "file")+" withheld", "idle", "This is a public export. Without its restricted files it cannot be judged again.")
	add(row.Excluded > 0, words.Count(row.Excluded, "gate")+" excluded", "idle", "The claim leaves these out, and gives the reasons.")
	add(row.Waivers > 0, words.Count(row.Waivers, "waiver"), "warn", "Known failures are accepted for a time.")
	add(row.Illustrative, "illustrative", "idle", "The evidence is made up and qualifies no real release.")
	return caveats
}

func signerLabel(s site.Signer) string {
	if s.Name == "" && s.Identity == "" {
		return "key " + short(s.KeyID)
	}
	return plain.Line(s.String())
}

// short keeps enough of a hash to tell it from its neighbours.
func short(hash string) string {
	if _, hex, found := strings.Cut(hash, ":"); found {
		hash = hex
	}
	return plain.Line(strings.TrimSuffix(plain.Cut(hash, 12), "…"))
}

func when(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") }

func capitalised(s string) string {
	if s == "" || s[0] < 'a' || s[0] > 'z' {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

// neighbours offers the newest other records of the same product to compare with.
func neighbours(catalogue *records.Catalogue, row *records.Row) (rows []*records.Row) {
	for _, other := range catalogue.Rows {
		if other.Authentic && other.Product == row.Product && other.Name != row.Name && len(rows) < maxChoices {
			rows = append(rows, other)
		}
	}
	return rows
}
