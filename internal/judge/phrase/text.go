package phrase

import (
	"bytes"
	"html"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"golang.org/x/text/unicode/norm"

	"github.com/dossier/dossier/internal/lazy"
)

// Text is Markdown prepared for searching.
type Text struct {
	readings [2]words // as rendered, and as written, since plain-text claims show that
	limit    bool
}

var tags = lazy.Regexp(`<[^>]*>`)

// Prepare makes markdown searchable.
func Prepare(markdown string) Text {
	var rendered bytes.Buffer
	_ = goldmark.Convert([]byte(markdown), &rendered) // writing to a buffer cannot fail
	text := strings.NewReplacer("</p>", "\n\n", "</h", "\n\n</h", "<li>", "\n- ").Replace(rendered.String())
	return Text{readings: [2]words{split(html.UnescapeString(tags().ReplaceAllString(text, ""))), split(markdown)}}
}

// PrepareLimit is [Prepare] for an entry in a list of what is not claimed, where to name a phrase is to deny it.
func PrepareLimit(markdown string) Text {
	t := Prepare(markdown)
	t.limit = true
	return t
}

// words is a text in lower case, without accents.
type words struct {
	joined string   // one space between words, and a full stop as a word between sentences
	tokens []string // the words, with each pause between them as one of the marks below
	starts []int    // where in joined each token is
}

const (
	stop  = "."
	comma = "," // also a dash, a bracket or the start of a list item
	colon = ":"
	block = "¶"
)

// lookAlikes maps Cyrillic and Greek letters to the Latin ones that they are drawn like.
var lookAlikes = strings.NewReplacer(
	"а", "a", "с", "c", "ԁ", "d", "е", "e", "і", "i", "ј", "j", "о", "o", "р", "p", "ѕ", "s", "х", "x", "у", "y",
	"α", "a", "ι", "i", "ο", "o", "ρ", "p", "υ", "u", "ν", "v", "ı", "i",
)

var (
	contraction = lazy.Regexp(`n['’]t\b`)
	token       = lazy.Regexp(`[\pL\p{Nd}]+|[.;!?][*_"'”’)]*\s+|:|\s+[-*+]\s+|\n\s*\n|[,()—–]`)
)

func split(text string) words {
	text = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, lookAlikes.Replace(strings.ToLower(norm.NFKD.String(text))))
	var w words
	var joined strings.Builder
	for _, t := range token().FindAllString(contraction().ReplaceAllString(text, " not"), -1) {
		switch first := []rune(t)[0]; {
		case strings.ContainsRune(".;!?", first):
			t = stop
		case strings.TrimSpace(t) == "":
			t = block
		case t != colon && !unicode.IsLetter(first) && !unicode.IsDigit(first):
			t = comma
		}
		w.tokens, w.starts = append(w.tokens, t), append(w.starts, joined.Len())
		if t != comma && t != colon && t != block {
			joined.WriteString(t + " ")
		}
	}
	w.joined = strings.TrimSuffix(joined.String(), " ")
	return w
}
