package records

import (
	"net/url"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/plain"
)

// component is a package of an SBOM.
type component struct {
	name, version string
	folded        string // the name in lower case
	purl          string // in lower case and decoded, without its version
}

func componentOf(p *fact.Package) component {
	name := plain.Cut(p.Name, maxLabel)
	c := component{name: name, version: plain.Cut(p.Version, maxLabel), folded: strings.ToLower(name)}
	if p.PURL != "" {
		named := parsePackage(strings.ToLower(plain.Cut(p.PURL, 5*maxLabel)))
		if c.purl = named.name; c.version == "" {
			c.version = named.version
		}
	}
	return c
}

// packageQuery is a name or a package URL, with a version if one was given.
type packageQuery struct{ name, version, path string }

func parsePackage(text string) packageQuery {
	decode := func(s string) string { return s }
	if strings.HasPrefix(text, "pkg:") {
		if end := strings.IndexAny(text, "?#"); end >= 0 {
			text = text[:end]
		}
		decode = func(s string) string {
			if decoded, err := url.PathUnescape(s); err == nil {
				return decoded
			}
			return s
		}
	}
	q := packageQuery{name: decode(text)}
	if at := strings.LastIndexAny(text, "@ "); at > 0 && text[at-1] != '/' { // @scope/name has no version
		q.name, q.version = decode(strings.TrimSpace(text[:at])), decode(text[at+1:])
	}
	q.path = "/" + strings.ReplaceAll(q.name, ":", "/") // as Maven's group:artifact is in a package URL
	return q
}

func sameVersion(a, b string) bool {
	return strings.EqualFold(strings.TrimPrefix(a, "v"), strings.TrimPrefix(b, "v"))
}

// find returns the first few packages that match. If loosely, a part of the name is enough.
func (q packageQuery) find(c *Contents, loosely bool, most int) (found []string) {
	for _, handle := range c.packages {
		p := handle.Value()
		named := p.folded == q.name || p.purl == q.name || strings.HasSuffix(p.purl, q.path) || loosely && strings.Contains(p.folded, q.name)
		if !named || q.version != "" && !sameVersion(p.version, q.version) {
			continue
		}
		if text := strings.TrimSpace(p.name + " " + p.version); !slices.Contains(found, text) {
			if found = append(found, text); len(found) == most {
				break
			}
		}
	}
	return found
}

// Matches says what of a record's evidence the filter's search found, which the record's name would not show.
func (f Filter) Matches(r *Row) []string {
	const most = 5
	var found []string
	holds := func(text string, loosely bool) {
		for _, p := range parsePackage(text).find(&r.Contents, loosely, most) {
			found = append(found, "holds "+p)
		}
	}
	if f.Package != "" {
		holds(f.Package, false)
	}
	if f.Text == "" || r.isCalled(f.Text) {
		return found
	}
	holds(f.Text, true)
	for _, v := range r.findingsNamed(f.Text, most) {
		text := v.id
		if v.in != "" {
			text += " in " + v.in
		}
		found = append(found, text+map[bool]string{false: " is open", true: " is set aside"}[v.setAside])
	}
	if len(found) == 0 && slices.ContainsFunc(r.Contents.otherNames, namesImage(f.Text)) {
		found = append(found, "an image in its evidence has this name")
	}
	return found
}

func (r *Row) holds(text string) bool { return parsePackage(text).find(&r.Contents, false, 1) != nil }

// mentions takes whatever a customer has in hand.
func (r *Row) mentions(text string) bool {
	const shortestName = 3 // less would be in every SBOM
	return r.isCalled(text) || slices.ContainsFunc(r.Contents.otherNames, namesImage(text)) ||
		r.findingsNamed(text, 1) != nil || parsePackage(text).find(&r.Contents, len(text) >= shortestName, 1) != nil
}

func (r *Row) findingsNamed(id string, most int) (found []finding) {
	word := " " + id + " "
	for _, handle := range r.Contents.findings {
		if f := handle.Value(); strings.Contains(f.names, word) && !slices.Contains(found, f) {
			if found = append(found, f); len(found) == most {
				break
			}
		}
	}
	return found
}

// isCalled reports whether text names the release itself: by its name, version, signer or any of its hashes.
func (r *Row) isCalled(text string) bool {
	called := func(text string) bool {
		return contains(r.Name, text) || contains(r.Product, text) || contains(r.Title, text)
	}
	if called(text) || contains(r.Version, text) || r.Version != "" && sameVersion(r.Version, text) {
		return true
	}
	if at := strings.LastIndexAny(text, "@: "); at > 0 && r.Version != "" && sameVersion(r.Version, text[at+1:]) && called(text[:at]) {
		return true
	}
	begins := beginsDigest(text)
	return len(text) >= shortestHash && (strings.HasPrefix(r.Commit, text) || r.signedBy(text, contains)) ||
		slices.ContainsFunc(r.Digests, begins) || slices.ContainsFunc(r.Contents.imageDigests, begins) || begins(r.EvidenceRoot) || begins(r.RecordDigest)
}

// Fewer characters would match hashes by chance.
const shortestHash = 4

// beginsDigest matches a digest by its beginning, bare or after the @ of an image reference.
func beginsDigest(text string) func(digest string) bool {
	if _, digest, found := strings.Cut(text, "@sha"); found {
		text = "sha" + digest
	}
	text = strings.TrimRight(text, ".…") // as a registry's page shortens it
	return func(digest string) bool {
		_, hex, _ := strings.Cut(digest, ":")
		return len(text) >= shortestHash && strings.HasPrefix(digest, "sha") && (strings.HasPrefix(digest, text) || strings.HasPrefix(hex, text))
	}
}

func namesImage(text string) func(name string) bool {
	begins := beginsDigest(text)
	return func(name string) bool { return name == text || strings.HasSuffix(name, "/"+text) || begins(name) }
}

func contains(s, lowered string) bool { return strings.Contains(strings.ToLower(s), lowered) }

// Unsearchable counts the records, of a product or of all, whose packages and findings are not all known.
func (c *Catalogue) Unsearchable(product string) (n int) {
	for _, row := range c.Rows {
		if row.Contents.Partial && (product == "" || row.Product == product) {
			n++
		}
	}
	return n
}
