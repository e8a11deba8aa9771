package page

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"strconv"

	"github.com/dossier/dossier/internal/hosting/records"
)

// Links makes the addresses of a viewer, or of the static files that stand in for one.
type Links struct {
	Root   string // where the index is, seen from the page: empty, or ending in a slash
	Static bool
	// OffersVerifier is set if [Links.Verifier] leads somewhere.
	OffersVerifier bool
	// NoExport has the names of the records that cannot be downloaded. Their links lead to the page that says why.
	NoExport map[string]bool
}

// Home is the first page of the index.
func (l Links) Home() string { return l.List(records.Filter{}, 1) }

// Record is a record's own first page.
func (l Links) Record(name string) string {
	return l.Root + "r/" + url.PathEscape(name) + "/" + l.ifStatic("index.html")
}

// View is a record within the viewer's navigation.
func (l Links) View(name string) string {
	if l.Static {
		return l.Root + "view/" + url.PathEscape(name) + ".html"
	}
	return l.Root + "view/" + url.PathEscape(name) + "/"
}

// Open leads to a record, or to why it is not served.
func (l Links) Open(row *records.Row) string {
	if !row.Authentic {
		return l.Entry(row.Name)
	}
	return l.View(row.Name)
}

// File is a file of a record, with a fragment unless that is empty.
func (l Links) File(name, file, fragment string) string {
	address := l.Root + "r/" + url.PathEscape(name) + "/" + (&url.URL{Path: file}).EscapedPath()
	if fragment == "" {
		return address
	}
	return address + "#" + fragment
}

// Within is a page of a record within the viewer's navigation, which static files have for the first page only.
func (l Links) Within(name, page, fragment string) string {
	switch {
	case page == "index.html" && fragment == "":
		return l.View(name)
	case l.Static:
		return l.File(name, page, fragment)
	case fragment == "":
		return l.View(name) + page
	}
	return l.View(name) + page + "?" + url.Values{"at": {fragment}}.Encode()
}

// Product is a product's page.
func (l Links) Product(name string) string { return l.List(records.Filter{Product: name}, 1) }

// Entry says what the viewer verified of a record.
func (l Links) Entry(name string) string {
	return l.Root + "records/" + url.PathEscape(name) + l.ifStatic(".html")
}

// Export is a record as one archive.
func (l Links) Export(name string) string {
	if l.NoExport[name] {
		return l.Entry(name)
	}
	return l.Root + "exports/" + url.PathEscape(name) + ".zip"
}

// Notice is a withdrawal notice, as it was signed.
func (l Links) Notice(name string) string { return l.Root + "notices/" + url.PathEscape(name) }

// Changes is the diff from the record before.
func (l Links) Changes(row *records.Row) string {
	if l.Static {
		return l.Root + "changes/" + url.PathEscape(row.Name) + ".html"
	}
	return l.Root + "diff?" + url.Values{"old": {row.Previous}, "new": {row.Name}}.Encode()
}

// API lists the records as JSON.
func (l Links) API() string { return l.Root + "api/records" + l.ifStatic(".json") }

// List is a page of the index. Static files can be filtered only by product, result and state.
func (l Links) List(f records.Filter, page int) string {
	if f == (records.Filter{}) && page == 1 {
		return l.Root + l.ifStatic("index.html")
	}
	if l.Static {
		product := "all"
		if f.Product != "" { // any text can name a product, but not a file
			product = fmt.Sprintf("%.8x", sha256.Sum256([]byte(f.Product)))
		}
		return fmt.Sprintf("%slists/%s-%s%s-%d.html", l.Root, product, f.Result, f.State, page)
	}
	query := url.Values{}
	for name, value := range map[string]string{
		"q": f.Text, "product": f.Product, "result": string(f.Result), "state": string(f.State), "signer": f.Signer, "digest": f.Digest, "commit": f.Commit,
		"package": f.Package, "version": f.Version,
	} {
		if value != "" {
			query.Set(name, value)
		}
	}
	if page > 1 {
		query.Set("page", strconv.Itoa(page))
	}
	return l.Root + "?" + query.Encode()
}

func (l Links) ifStatic(suffix string) string {
	if l.Static {
		return suffix
	}
	return ""
}
