package phrase

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/lazy"
)

// use is a phrase in its sentence. Each word of before has a space after it, and each of after one before it.
type use struct{ before, text, after string }

// use cuts out the sentence around joined[from:to].
func (w words) use(from, to int) use {
	const reach = 40 // words: a denial further off is none, and the search stays linear
	first, _ := slices.BinarySearch(w.starts, from+1)
	first-- // the last token that starts there is the word; pauses take no room
	end, _ := slices.BinarySearch(w.starts, to)
	u := use{text: strings.Join(w.tokens[first:end], " ")}
	for i := first - 1; i >= max(first-reach, 0) && w.tokens[i] != stop && w.tokens[i] != block; i-- {
		u.before = w.tokens[i] + " " + u.before
	}
	for i := end; i < min(end+reach, len(w.tokens)) && w.tokens[i] != stop && w.tokens[i] != block; i++ {
		u.after += " " + w.tokens[i]
	}
	return u
}

const (
	negation = `\b(?:not|never|cannot|no|none|nothing|neither|nor|without|far from)`
	copula   = `(?:is|are|was|were|be|been|being|remains?|stays?)`
	saying   = `(?:claim|say|said|show|prov|proof|establish|mean|impl[yi]|guarantee|promis|assert|stat|mak|made|evidence|demonstrat|suggest|consider|call|test|verif|assess|check|know|certif|cover|offer|support)\w*`
	unsaid   = `(?:un(?:tested|proven|verified|known|claimed|supported)|out(?: of|side(?: of)?(?: the)?) scope|excluded)`
)

var (
	// turn starts a new statement, which an earlier negation does not reach.
	turn = lazy.Regexp(`\b(?:but|however|though|although|while|whereas|because|since|so|thus|hence|therefore|(?:and|,) (?:yet|still))\b` +
		`|(?:\band|,) (?:(?:it|they|this|we) |` + copula + ` |has |have )`)
	// affirming has the negations that stress what follows.
	affirming = lazy.Regexp(`\b(?:not (?:only|just|merely|simply)|(?:no|not|never|without|cannot)(?: \w+){0,2} (?:doubt\w*|question\w*|den(?:y|ied|ying)|disput\w+|fails? to)|no(?:thing)? (?:less|short|other)|not not` +
		`|never been (?:more|so)|nothing (?:blocks|stops|prevents|stands))\b`)

	directly  = lazy.Regexp(`\b(?:not|never|cannot|neither|nor|no longer|by no means|in no way|far from) ((?:\w+ ){0,3})$`)
	bareNo    = lazy.Regexp(`\b(?:no|non|without|lacks?|lacking|rather than|instead of)(?: any| being)? $`)
	stillToDo = lazy.Regexp(`\b(?:needs?|is needed|is required|remains?) (?:\w+ ){0,3}(?:before|until) (?:\w+ ){1,5}$`)
	asSubject = lazy.Regexp(`^(?:[,:] |and )*(?:no|none|nothing|neither) ((?:\w+ ){0,6})$`)
	reported  = lazy.Regexp(`(?:` + negation + ` (?:\w+ ){0,3}` + saying + `(?: \w+){0,2}|` + unsaid + `) (?:(?:that|whether|if) (?:\w+ ){0,6}|(?:to be|as|of|for|about) (?:\w+ ){0,2}|: (?:[\w,]+ )*)$`)
	notMeant  = lazy.Regexp(`\bnot (?:mean|imply|claim|say|show|prove|guarantee|promise) (?:it|they|(?:the|this) \w+) (?:is|are|has|have) $`)
	inList    = lazy.Regexp(negation + ` (?:\w+ )+(?:, (?:\w+ ){1,5})*(, |(?:, )?n?or (?:\w+ ){0,3})$`)
	listGoes  = lazy.Regexp(`^(?:(?: \w+){0,2}(?: ,(?: \w+){1,5})*?)(?: ,)? n?or\b`)
	afterward = lazy.Regexp(`^((?: [\w,]+){0,8}?) (?:(?:` + copula + `|has|have|can|could) (?:not|never)|cannot)(?: yet| been| be)* ` + saying + `|^((?: [\w,]+){0,8}?) (?:` + copula + `|:) (?:` + unsaid + `|not ` + saying + `)`)
	asking    = lazy.Regexp(`^(?:, )*(?:whether|that|if)\b`)

	clauseWord = lazy.Regexp(`\b(?:and|it|they|which|means|makes|before|until|unless)\b`)
	verb       = lazy.Regexp(`\b(?:` + copula + `|has|have|had|will|does|do|holds?|works?|guaranteed|proven|verified|shown|confirmed|assured|achieved|yes|true)\b`)
)

// denied takes only the plain ways of denying for one, so that an odd sentence is refused and not let through.
func (u use) denied() bool {
	before := u.before
	if turns := turn().FindAllStringIndex(before, -1); turns != nil {
		before = before[turns[len(turns)-1][0]:]
	}
	if affirming().MatchString(before) {
		return false
	}
	for _, rule := range []*regexp.Regexp{directly(), asSubject()} {
		if m := rule.FindStringSubmatch(before); m != nil && !clauseWord().MatchString(m[1]) {
			return true
		}
	}
	if m := inList().FindStringSubmatch(before); m != nil && !clauseWord().MatchString(m[1]) && (m[1] != ", " || listGoes().MatchString(u.after)) {
		return true
	}
	if m := afterward().FindStringSubmatch(u.after); m != nil && !verb().MatchString(m[1]+m[2]) && !turn().MatchString(m[1]+m[2]) {
		// "Whether it is X was not tested" denies X; "It is X and scale was not tested" does not.
		if asking().MatchString(before) || !verb().MatchString(before) && !strings.Contains(m[1]+m[2], comma) {
			return true
		}
	}
	return bareNo().MatchString(before) || stillToDo().MatchString(before) || notMeant().MatchString(before) || reported().MatchString(before)
}

var (
	noun      = lazy.Regexp(`(?:readiness|compatibility)$|^readiness`)
	activity  = lazy.Regexp(`^ (?:review|check|checklist|test|suite|gate|assessment|audit)s?\b`)
	otherFact = lazy.Regexp(`^ (?:(?:were|are|have been|has been) )?(?:scanned|looked|checked|assessed|tested|triaged|reviewed|fixed|waived|suppressed|ignored|excluded|scan|rule|policy|gate|report)\b`)
	statement = lazy.Regexp(`^(?:no|zero|0) |\b(?:is|are|was|were|has|have)\b`)
	nameEnds  = lazy.Regexp(`^(?: \w+){0,3}(?:$| [,:]| or\b| and\b)`)
	leadIn    = lazy.Regexp(`^(?:(?:[,:]|being|any|an?|the|claims?|of|to|guarantees?|or|and) )*$`)
)

// topic reports whether the words are only the subject of something else, as in "production readiness review".
func (u use) topic() bool {
	return noun().MatchString(u.text) && activity().MatchString(u.after) || strings.HasPrefix(u.text, "no ") && otherFact().MatchString(u.after)
}

// onlyNamed reports whether the sentence is a name or a list of names, with nothing said of them.
func (u use) onlyNamed() bool {
	if verb().MatchString(strings.TrimPrefix(u.before, "being ")+u.after) || statement().MatchString(u.text) || !nameEnds().MatchString(u.after) {
		return false
	}
	item := u.before[strings.LastIndexAny(u.before, comma+colon)+1:]
	for _, joiner := range []string{" or ", " and "} {
		if i := strings.LastIndex(item, joiner); i >= 0 {
			item = item[i+len(joiner):]
		}
	}
	return leadIn().MatchString(strings.TrimLeft(item, " "))
}
