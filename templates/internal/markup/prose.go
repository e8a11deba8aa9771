package markup

import (
	"bytes"
	"html"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/plain"
)

// goldmark only parses. The two writers below know a short list of constructs and show everything
// else as text, so there is no raw HTML, no image and no link but to the web or a mailbox.
var parser = goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()

const maxAddress = 2000

// ProseHTML renders untrusted Markdown. If that takes more than limit bytes it shows the start of the source.
func ProseHTML(source string, limit int) []byte {
	if p, document := parse(source, limit); document != nil {
		if p.html(document); p.Len() <= limit {
			return p.Bytes()
		}
	}
	const widestEscape = 5
	return append(AppendHTML([]byte("<pre>"), plain.Cut(source, limit/widestEscape)), "</pre>"...)
}

// ProseMarkdown rewrites untrusted Markdown as a single line that can stand in a list or a table.
func ProseMarkdown(source string, limit int) string {
	if p, document := parse(source, limit); document != nil {
		if p.markdown(document); p.Len() <= limit {
			return strings.TrimSpace(p.String())
		}
	}
	return Markdown(plain.Cut(source, limit/5))
}

type prose struct {
	bytes.Buffer
	source []byte
	limit  int
}

func parse(source string, limit int) (*prose, ast.Node) {
	if len(source) > limit || !tame(source) {
		return nil, nil
	}
	p := &prose{source: []byte(strings.ReplaceAll(source, "\r\n", "\n")), limit: limit}
	return p, parser.Parse(text.NewReader(p.source))
}

// tame rules out the shapes on which parsing takes quadratic time or memory.
func tame(source string) bool {
	for line := range strings.Lines(source) {
		nesting := len(line) - len(strings.TrimLeft(line, " \t>-+*.)0123456789"))
		if strings.Count(line, "|") > 40 || nesting > 120 {
			return false
		}
	}
	return strings.Count(source, "[")+strings.Count(source, "<") < 2000 && strings.Count(source, "*")+strings.Count(source, "_") < 5000
}

// literal returns the text of a node that is shown as it stands.
func (p *prose) literal(node ast.Node) (string, bool) {
	switch n := node.(type) {
	case *ast.Text:
		value := string(n.Value(p.source))
		if !n.IsRaw() {
			value = unescape(value)
		}
		if n.SoftLineBreak() || n.HardLineBreak() {
			value += "\n"
		}
		return value, true
	case *ast.String:
		return string(n.Value), true
	case *ast.RawHTML:
		return string(n.Segments.Value(p.source)), true
	case *ast.AutoLink:
		return string(n.Label(p.source)), true
	case *ast.CodeSpan:
		var b strings.Builder
		for child := n.FirstChild(); child != nil; child = child.NextSibling() {
			value, _ := p.literal(child)
			b.WriteString(value)
		}
		return b.String(), true
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		return string(n.Lines().Value(p.source)), true
	case *ast.HTMLBlock:
		value := string(n.Lines().Value(p.source))
		if n.HasClosure() {
			value += string(n.ClosureLine.Value(p.source))
		}
		return value, true
	}
	return "", false
}

func unescape(s string) string {
	return string(util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations([]byte(s)))))
}

// address returns where a link leads, if a page may lead there.
func (p *prose) address(node ast.Node) string {
	var address []byte
	switch n := node.(type) {
	case *ast.Link:
		if n.HasChildren() {
			address = n.Destination
		}
	case *ast.AutoLink:
		address = n.URL(p.source)
	}
	for parent := node.Parent(); address != nil && parent != nil; parent = parent.Parent() {
		if parent.Kind() == ast.KindLink {
			return ""
		}
	}
	lower := strings.ToLower(string(address[:min(len(address), 8)]))
	if len(address) > maxAddress || !strings.HasPrefix(lower, "https://") && !strings.HasPrefix(lower, "http://") && !strings.HasPrefix(lower, "mailto:") {
		return ""
	}
	return addressEscaper.Replace(string(util.URLEscape(address, true)))
}

var addressEscaper = strings.NewReplacer("(", "%28", ")", "%29", "|", "%7C", "`", "%60", `\`, "%5C", "<", "%3C", ">", "%3E", `"`, "%22", " ", "%20")

var elements = map[ast.NodeKind][2]string{
	ast.KindParagraph:       {"<p>", "</p>"},
	ast.KindHeading:         {`<p class="heading"><strong>`, "</strong></p>"}, // so that it cannot pass for a part of the page
	ast.KindBlockquote:      {"<blockquote>", "</blockquote>"},
	ast.KindList:            {"<ul>", "</ul>"},
	ast.KindListItem:        {"<li>", "</li>"},
	ast.KindThematicBreak:   {"<hr>", ""},
	ast.KindEmphasis:        {"<em>", "</em>"},
	ast.KindCodeSpan:        {"<code>", "</code>"},
	ast.KindCodeBlock:       {"<pre>", "</pre>"},
	ast.KindFencedCodeBlock: {"<pre>", "</pre>"},
	ast.KindHTMLBlock:       {"<pre>", "</pre>"},
	ast.KindImage:           {"[image: ", "]"},
	tables.KindTable:        {`<div class="scroll" tabindex="0"><table>`, "</table></div>"},
	tables.KindTableHeader:  {"<tr>", "</tr>"},
	tables.KindTableRow:     {"<tr>", "</tr>"},
	tables.KindTableCell:    {"<td>", "</td>"},
}

func (p *prose) element(node ast.Node) [2]string {
	switch n := node.(type) {
	case *ast.Emphasis:
		if n.Level > 1 {
			return [2]string{"<strong>", "</strong>"}
		}
	case *ast.List:
		if n.IsOrdered() {
			return [2]string{`<ol start="` + strconv.Itoa(n.Start) + `">`, "</ol>"}
		}
	case *tables.TableCell:
		if n.Parent().Kind() == tables.KindTableHeader && n.HasChildren() {
			return [2]string{"<th>", "</th>"}
		}
	}
	if address := p.address(node); address != "" {
		return [2]string{`<a rel="noopener nofollow" target="_top" href="` + html.EscapeString(address) + `">`, "</a>"}
	}
	return elements[node.Kind()]
}

func (p *prose) html(node ast.Node) {
	element := p.element(node)
	p.WriteString(element[0])
	if value, ok := p.literal(node); ok {
		p.Write(AppendHTML(nil, value))
	} else {
		p.children(node, p.html)
	}
	p.WriteString(element[1])
}

func (p *prose) children(node ast.Node, write func(ast.Node)) {
	for child := node.FirstChild(); child != nil && p.Len() <= p.limit; child = child.NextSibling() {
		write(child)
	}
}

func (p *prose) markdown(node ast.Node) {
	var before, after string
	switch n := node.(type) {
	case *ast.Emphasis:
		before, after = strings.Repeat("*", n.Level), strings.Repeat("*", n.Level)
	case *ast.Image:
		before, after = `\[image: `, `\]`
	case *ast.ListItem:
		before = "• "
	}
	if address := p.address(node); address != "" {
		before, after = "[", "]("+address+")"
	}
	p.WriteString(before)
	value, literal := p.literal(node)
	switch {
	case !literal:
		p.children(node, p.markdown)
	case node.Kind() == ast.KindCodeSpan || node.Type() == ast.TypeBlock:
		AppendCode(&p.Buffer, strings.TrimSpace(value))
	default:
		p.WriteString(Markdown(value))
	}
	p.WriteString(after)
	if node.Type() == ast.TypeBlock && !bytes.HasSuffix(p.Bytes(), []byte(" ")) {
		p.WriteByte(' ')
	}
}

// AppendCode writes [Code] so that it cannot run into a code span just before it.
func AppendCode(b *bytes.Buffer, s string) {
	if bytes.HasSuffix(b.Bytes(), []byte("`")) {
		b.WriteByte(' ')
	}
	b.WriteString(Code(s))
}

var anyTag = lazy.Regexp(`<[^>]*>`)

// ProseText returns the beginning of some Markdown as plain text.
func ProseText(markdown string) string {
	return html.UnescapeString(anyTag().ReplaceAllString(string(ProseHTML(plain.Cut(markdown, 1000), 8<<10)), ""))
}
