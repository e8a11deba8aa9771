package markup

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	renderer "github.com/yuin/goldmark/renderer/html"

	"github.com/dossier/dossier/internal/plain"
)

func TestTerminal(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[1;31mFAIL\x1b[0m <x>":       `<span class="c1 bold">FAIL</span> &lt;x>`,
		"\x1b[38;5;40ma\x1b[39mb":         `<span class="c2">a</span>b`,
		"\x1b[38;2;10;20;250ma\x1b[m":     `<span class="c4">a</span>`,
		"\x1b[48;5;31;8mnot hidden":       "not hidden",
		"10%\r100%\x1b[2K\x1b[?25h":       "10%\n100%",
		"\x1b]0;title\a and a cut \x1b[3": `\x1b]0;title\x07 and a cut \x1b[3`,
	} {
		if got := string(new(Terminal).Append(nil, text)); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestProse(t *testing.T) {
	for _, c := range []struct{ source, html, markdown string }{
		{"A *b* **c** `d<`", "<p>A <em>b</em> <strong>c</strong> <code>d&lt;</code></p>", "A *b* **c** `d<`"},
		{"Vec<T> &amp; &#x202e;", `<p>Vec&lt;T> &amp; \u202e</p>`, `Vec\<T\> \& \\u202e`},
		{"![a](https://example.test/a.png)", "<p>[image: a]</p>", `\[image: a\]`},
		{"[a](javascript:x) [b](/c) [d](//example.test)", "<p>a b d</p>", "a b d"},
		{"[a](https://example.test/?a=(1)&b)", `<p><a rel="noopener nofollow" target="_top" href="https://example.test/?a=%281%29&amp;b">a</a></p>`, "[a](https://example.test/?a=%281%29&b)"},
		{"# Passed\n\n2. a\n3. b", `<p class="heading"><strong>Passed</strong></p><ol start="2"><li>a</li><li>b</li></ol>`, "Passed • a • b"},
		{"<script>\nx\n</script>", "<pre>&lt;script>\nx\n&lt;/script></pre>", "`<script> x </script>`"},
	} {
		if got := string(ProseHTML(c.source, 1000)); got != c.html {
			t.Errorf("%q gives the HTML %q, want %q", c.source, got, c.html)
		}
		if got := ProseMarkdown(c.source, 1000); got != c.markdown {
			t.Errorf("%q gives the Markdown %q, want %q", c.source, got, c.markdown)
		}
	}
}

func TestProseKeepsToItsLimit(t *testing.T) {
	const limit = 100_000
	for _, source := range []string{
		"[a]: https://example.test/" + strings.Repeat("x", 1900) + "\n\n" + strings.Repeat("[a] ", 1900),
		strings.Repeat("|a", 9000) + "\n" + strings.Repeat("|-", 9000) + strings.Repeat("\nb", 9000),
		strings.Repeat(">", 90_000), strings.Repeat("[", 90_000), strings.Repeat("&", 900_000),
	} {
		if h, m := len(ProseHTML(source, limit)), len(ProseMarkdown(source, limit)); max(h, m) > limit+20 {
			t.Errorf("%.20q gives %d bytes of HTML and %d of Markdown", source, h, m)
		}
	}
}

var forge = goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough), goldmark.WithRendererOptions(renderer.WithUnsafe()))

func forged(t *testing.T, markdown string) string {
	var b strings.Builder
	if err := forge.Convert([]byte(markdown), &b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

var seeds = []string{"a_b _c_ *d* <e> [f](g) ![h](i) | `j` \\", "- a", "1. a", "---", "    a", "# a #", "&amp;", "``a` `<b>`", "[a!][b](http://c)", "`a``b`<c>", "*`a`*`|<b>`"}

func FuzzMarkdown(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want := strings.Fields(plain.Line(text))
		for _, markdown := range []string{Markdown(text), Code(text)} {
			got := strings.NewReplacer("<p>", "", "</p>", "", "<code>", "", "</code>", "").Replace(forged(t, markdown))
			if strings.Contains(got, "<") || strings.Join(strings.Fields(html.UnescapeString(got)), " ") != strings.Join(want, " ") {
				t.Errorf("%q becomes %q, which reads %q", text, markdown, got)
			}
		}
	})
}

var harmless = regexp.MustCompile(`</?(p|em|strong|code|pre|ul|ol|li|hr|blockquote|div|table|tr|th|td|a)( (class|start|tabindex|rel)="[a-z0-9 ]*"| target="_top"| href="(?i:https?://|mailto:)[^"<]*")*( /)?>`)

func FuzzProse(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, page := range []string{string(ProseHTML(source, 10_000)), forged(t, ProseMarkdown(source, 10_000))} {
			if strings.Contains(harmless.ReplaceAllString(page, ""), "<") {
				t.Errorf("%q becomes %q", source, page)
			}
		}
	})
}
