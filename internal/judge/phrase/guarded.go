package phrase

import (
	"regexp"
	"sync"
)

// Guarded are the phrases that no text may assert unless the campaign defines and proves them.
var Guarded = []string{"fully compatible", "exactly once", "production-ready", "all N capabilities live verified"}

// NoVulnerabilities may be asserted only where a scan was judged.
const NoVulnerabilities = "no vulnerabilities"

const (
	production   = `prod(?:uction)?`
	capabilities = `(?:all|every|each) ` + anyNumber + `(?:(?:single|published|admitted|supported|listed) )?capabilit(?:y|ies)`
	verified     = `(?:verified|tested|validated|exercised|proven|proved|checked|confirmed|observed)`
	live         = `(?:live|(?:against|on|in|with) (?:an? |the )?(?:live|real))`
	severity     = `(?:(?:known|open|remaining|security|critical|high|severe|serious|severity|exploitable|unpatched|or|and) )*`
	flaws        = `(?:vulnerabilities|vulns|cves|security (?:flaws|holes|issues|bugs)|(?:vulnerability|cve) (?:is|was|remains|exists))`
)

var rewordings = map[string]string{
	Guarded[0]: `(?:completely|totally|entirely|wholly|perfectly|universally|100(?: percent)?) compatible|(?:full|complete|total|100) compatibility` +
		`|(?:fully|completely|100(?: percent)?) (?:backwards?|forwards?|api|abi|wire|binary|source|protocol) compatible` +
		`|compatible (?:with everything|in (?:full|every (?:way|respect)|all respects))`,
	Guarded[1]: `(?:precisely|once and only) once|(?:exactly|precisely|one and only) (?:one|1|a single) time`,
	Guarded[2]: production + ` ?(?:ready|readiness|grade|worthy|quality|proven|hardened|safe)` +
		`|(?:ready|readiness|fit|suitable|suited|safe|approved|qualified|certified|cleared|good enough) (?:for|to)` +
		`(?: (?:be|go|use|used|run|deploy|deployed|deployment|ship|shipped|release|released|put|in|into|to|a|any|your|real|live|full))* ` + production +
		`|(?:can|may) (?:(?:now|safely|be) )*(?:used?|run|deploy(?:ed)?)(?: it| this)?(?: safely)? (?:in|to) ` + production,
	Guarded[3]: capabilities + ` ` + anyVerb + `(?:live ` + verified + `|` + verified + ` ` + live + `|work(?:s|ed)? live)` +
		`|` + verified + ` ` + capabilities + ` ` + live + `|live (?:` + verified + `|verification of) ` + capabilities,
	NoVulnerabilities: `(?:no|zero|0|not one|not a single|(?:without|(?:free|clear) (?:of|from)|(?:not|never) (?:have|contain|find|include))(?: any| all)?|not (?:affected by|vulnerable to) any) ` + severity + flaws +
		`|(?:vulnerability|vuln|cve) free|(?:is|are) not vulnerable`,
}

// builtIn has the rule for each of those phrases, by its [Key].
var builtIn = sync.OnceValue(func() map[string]*regexp.Regexp {
	rules := map[string]*regexp.Regexp{}
	for phrase, others := range rewordings {
		rules[Key(phrase)] = regexp.MustCompile(spellings(phrase) + `|\b(?:` + others + `)\b`)
	}
	return rules
})
