package templates_test

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

// page is what a parser finds in one HTML page.
type page struct {
	ids   map[string]bool
	links []string
}

// Anything beyond these could only have come from the evidence.
var (
	ownElements = strings.Fields(`html head meta title link style script body header nav main footer section article div span p h1 h2 h3
		a b strong em small code pre br hr img ul ol li dl dt dd table thead tbody tr th td details summary blockquote
		input select option button svg g rect path line text`)
	ownAttributes = strings.Fields(`lang charset http-equiv content name rel href src defer id class scope tabindex hidden type value start
		placeholder role alt loading aria-label aria-current aria-hidden data-kind data-parts data-columns data-group data-label target
		viewbox preserveaspectratio width height x y x1 x2 y1 y2 rx d transform text-anchor`)
)

func scan(t *testing.T, name, source string) page {
	t.Helper()
	p := page{ids: map[string]bool{}}
	for z := html.NewTokenizer(strings.NewReader(source)); z.Next() != html.ErrorToken; {
		token := z.Token()
		if token.Type != html.StartTagToken && token.Type != html.SelfClosingTagToken {
			continue
		}
		if !slices.Contains(ownElements, token.Data) {
			t.Fatalf("%s has the element %s", name, token.Data)
		}
		for _, a := range token.Attr {
			switch {
			case !slices.Contains(ownAttributes, a.Key):
				t.Fatalf("%s has the attribute %s", name, a.Key)
			case a.Key == "id" && p.ids[a.Val]:
				t.Fatalf("%s has the id %s twice", name, a.Val)
			case a.Key == "id":
				p.ids[a.Val] = true
			case token.Data == "a" && a.Key == "href" && strings.HasPrefix(a.Val, "https://"), token.Data == "link" && strings.HasPrefix(a.Val, "data:"):
			case a.Key == "href" || a.Key == "src":
				p.links = append(p.links, a.Val)
			}
		}
	}
	return p
}

var portableName = regexp.MustCompile(`^(index\.html|REPORT\.md|VERIFY\.md|pages/[a-z0-9-]{1,60}\.(html|css|js|svg|csv))$`)

// crawl holds rendered files to what is true of every record: small, safe to open, and with no dead link.
func (s *sample) crawl(t *testing.T, rendered map[string]string) {
	t.Helper()
	present := map[string]bool{"record.json": true}
	for _, review := range s.Reviews {
		present[review.File] = true
	}
	for name := range s.files {
		present[name] = true
	}
	pages := map[string]page{}
	for name, content := range rendered {
		present[name] = true
		switch {
		case !portableName.MatchString(name):
			t.Errorf("the name %q may not suit every disk", name)
		case name == "REPORT.md" && len(content) >= 500_000, path.Ext(name) != ".csv" && len(content) >= 1_000_000:
			t.Errorf("%s has %d bytes", name, len(content))
		case path.Ext(name) == ".html":
			pages[name] = scan(t, name, content)
		}
	}
	for name, p := range pages {
		for _, link := range p.links {
			target, anchor := resolve(t, name, link)
			if !present[target] || anchor != "" && !pages[target].ids[anchor] {
				t.Fatalf("%s has the dead link %s", name, link)
			}
		}
	}
}

func resolve(t *testing.T, from, link string) (target, anchor string) {
	t.Helper()
	u, err := url.Parse(link)
	if err != nil || u.Scheme != "" || u.Host != "" {
		t.Fatalf("%s uses %s", from, link)
	}
	if u.Path == "" {
		return from, u.Fragment
	}
	return path.Join(path.Dir(from), u.Path), u.Fragment
}

// crawlSingle holds a single file to the same, with nothing beside it to link to.
func (s *sample) crawlSingle(t *testing.T) string {
	t.Helper()
	single := s.singleFile(t)
	if len(single) >= 1_000_000 {
		t.Errorf("the single file has %d bytes", len(single))
	}
	p := scan(t, "the single file", single)
	for _, link := range p.links {
		if anchor, ok := strings.CutPrefix(link, "#"); !ok || !p.ids[anchor] {
			t.Fatalf("the single file has the dead link %s", link)
		}
	}
	return single
}

// follow returns the evidence line behind the first link with that text.
func follow(t *testing.T, rendered map[string]string, from, text string) string {
	t.Helper()
	link := regexp.MustCompile(`<a href="([^"]*)">(<code>)?` + regexp.QuoteMeta(text) + `<`).FindStringSubmatch(rendered[from])
	if link == nil {
		t.Fatalf("%s has no link that reads %q", from, text)
	}
	target, anchor := resolve(t, from, link[1])
	line := regexp.MustCompile(`(?s) id=` + anchor + `\b[^>]*>(.*?)(<li|</ol>|<small)`).FindStringSubmatch(rendered[target])
	if anchor == "" || line == nil {
		t.Fatalf("the link %q on %s leads to %s, not to a line", text, from, link[1])
	}
	return html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(line[1], ""))
}
