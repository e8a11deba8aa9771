package secrets

import (
	"slices"
	"sync"

	"github.com/dossier/dossier/internal/sieve"
)

// keyword is text that a secret cannot stand without, and the rule that looks closer at it.
type keyword struct {
	text    string // at least three bytes
	anyCase bool   // then text is in lower case
	inspect func(w *window, at int)
}

// index finds all its keywords in one pass.
type index struct {
	keywords []keyword
	sieve    *sieve.Sieve
}

// builtIn is made on first use, so that a verb that scans nothing does not pay for it.
var builtIn = sync.OnceValue(func() *index {
	return newIndex(slices.Concat(tokenKeywords(), headerKeywords(), settingKeywords(), keyKeywords(), webKeyKeywords(), base64Keywords(),
		commandKeywords(), loginKeywords(), cookieKeywords(), advisoryKeywords()))
})

// noKeywords finds only the runs of base64.
var noKeywords = sync.OnceValue(func() *index { return newIndex(nil) })

func newIndex(keywords []keyword) *index {
	words := make([]string, len(keywords))
	for i, k := range keywords {
		words[i] = k.text
	}
	return &index{keywords, sieve.New(words)}
}

// search applies the rules, and notes the runs of base64.
func (x *index) search(w *window) {
	w.runs = x.sieve.Search(w.text, func(word, at int) {
		if k := &x.keywords[word]; k.anyCase && w.hasFolded(at, k.text) || !k.anyCase && w.has(at, k.text) {
			k.inspect(w, at)
		}
	}, w.runs[:0])
}
