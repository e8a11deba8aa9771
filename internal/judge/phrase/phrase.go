// Package phrase finds a phrase in Markdown as a reader would see it, whatever its letter case,
// spacing, hyphenation or emphasis.
package phrase

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"golang.org/x/text/unicode/norm"
)

// Text is Markdown prepared for searching: as rendered, and as written, since plain-text claims show that.
type Text [2]string

var tags = regexp.MustCompile(`<[^>]*>`)

// Prepare makes markdown searchable.
func Prepare(markdown string) Text {
	var rendered bytes.Buffer
	_ = goldmark.Convert([]byte(markdown), &rendered) // writing to a buffer cannot fail
	return Text{fold(html.UnescapeString(tags.ReplaceAllString(rendered.String(), ""))), fold(markdown)}
}

// lookAlikes maps Cyrillic and Greek letters to the Latin ones that they are drawn like.
var lookAlikes = strings.NewReplacer(
	"а", "a", "с", "c", "ԁ", "d", "е", "e", "і", "i", "ј", "j", "о", "o", "р", "p", "ѕ", "s", "х", "x", "у", "y",
	"α", "a", "ι", "i", "ο", "o", "ρ", "p", "υ", "u", "ν", "v", "ı", "i",
)

var sentenceEnd = regexp.MustCompile(`[.;!?]\s+`)

// fold leaves lower-case words with one space between them, and a full stop between sentences.
func fold(text string) string {
	var sentences []string
	for _, sentence := range sentenceEnd.Split(lookAlikes.Replace(strings.ToLower(norm.NFKD.String(text))), -1) {
		visible := strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Mn, r) {
				return -1
			}
			return r
		}, sentence)
		sentences = append(sentences, strings.Join(strings.FieldsFunc(visible, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " "))
	}
	return strings.Join(sentences, " . ")
}

// Key is equal for two spellings of one phrase.
func Key(phrase string) string { return strings.ReplaceAll(fold(phrase), " ", "") }

const (
	numberWord = `(?:\d+|n|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]+teen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred)`
	anyNumber  = `(?:(?:of|the|its|` + numberWord + `) ?)*`
	anyVerb    = `(?:(?:are|were|is|was|have been) )?`
)

// Find returns each use of a phrase in t. In the phrase, the word N stands for any number or none.
func (t Text) Find(phrase string) []string {
	var pattern strings.Builder
	for i, word := range strings.Fields(phrase) {
		if word == "N" {
			pattern.WriteString(anyNumber)
			continue
		}
		if i > 0 {
			pattern.WriteString(anyVerb)
		}
		for _, letter := range Key(word) {
			pattern.WriteString(regexp.QuoteMeta(string(letter)) + " ?")
		}
	}
	key := Key(phrase)
	if key == "" {
		return nil
	}
	// Scripts that are written without spaces have no word boundaries to ask for.
	start, end := `\b`, `\b`
	if key[0] >= utf8.RuneSelf {
		start = ""
	}
	if key[len(key)-1] >= utf8.RuneSelf {
		end = ""
	}
	rule := regexp.MustCompile(start + strings.TrimSuffix(pattern.String(), " ?") + end)
	return append(rule.FindAllString(t[0], -1), rule.FindAllString(t[1], -1)...)
}
