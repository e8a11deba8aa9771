package trace

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/judge/read"
)

// link is a word that may name a requirement. One that is meant to, and does not, is a mistake.
type link struct {
	text  string
	meant bool
}

// linksOf appends what any run of a case names. A link that a test makes as it runs is lost in a run that stops first.
func (l *List) linksOf(links []link, runs read.CaseRuns, coversAreOurs bool) []link {
	links = l.inName(links, runs[0].Name)
	for _, run := range runs {
		for _, tag := range run.Tags {
			links = append(links, link{tag, false})
		}
		for _, p := range run.Properties {
			if strings.EqualFold(p.Name, "requirement") || strings.EqualFold(p.Name, "requirements") {
				links = l.inValue(links, p.Value)
			}
		}
		if run.Exercises != nil {
			for _, row := range run.Exercises.Covers {
				links = append(links, link{row, coversAreOurs})
			}
		}
	}
	return links
}

// inValue reads a list in any of the ways that reporters print one.
func (l *List) inValue(links []link, value string) []link {
	if _, listed := l.byID[value]; listed && !strings.ContainsAny(value, ",;\n") { // as nearly all are
		return append(links, link{value, true})
	}
	const marks = " \t\r@[](){}'\"`"
	for item := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || r == ';' || r == '\n' }) {
		if item = strings.Trim(item, marks); l.Has(item) { // an ID may hold a space
			links = append(links, link{item, true})
			continue
		}
		for word := range strings.FieldsSeq(item) {
			if word = strings.Trim(word, marks); word != "" && word != "-" && !strings.EqualFold(word, "n/a") {
				links = append(links, link{word, true})
			}
		}
	}
	return links
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// inName finds the listed IDs that stand in a name as whole words, the longest at each place.
func (l *List) inName(links []link, name string) []link {
	for at := 0; at < len(name); at++ {
		if !l.starts[name[at]] || !startsWord(name[:at]) {
			continue
		}
		for end := min(at+l.longest, len(name)); end > at; end-- {
			if !endsWord(name[end:]) {
				continue
			}
			// A bare number in a name is as likely a count.
			if _, listed := l.byID[name[at:end]]; !listed || !strings.ContainsFunc(name[at:end], unicode.IsLetter) {
				continue
			}
			if continues(name[:at], name[at:end], name[end:]) {
				continue
			}
			if rest, ok := strings.CutPrefix(name[end:], "~"); ok {
				if digits := len(rest) - len(strings.TrimLeft(rest, "0123456789")); digits > 0 {
					end += 1 + digits
				}
			}
			links, at = append(links, link{name[at:end], false}), end
			break
		}
	}
	return links
}

// startsWord is false in the middle of a longer ID, as after the SYS- of SYS-REQ-1.
func startsWord(before string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	prior, _ := utf8.DecodeLastRuneInString(strings.TrimSuffix(before, "-"))
	return !inWord(last) && (last != '-' || !unicode.IsUpper(prior))
}

// endsWord is false before the rest of a longer ID, as before the .2 of REQ-1.2.
func endsWord(after string) bool {
	next, _ := utf8.DecodeRuneInString(after)
	return !inWord(next) && (len(after) < 2 || next != '.' && next != '-' || after[1] < '0' || after[1] > '9')
}

// continues reports whether the separator that an ID itself uses joins it to more of one, as in SYS_REQ_1, SW2-REQ-1,
// REQ_1_2 and REQ-1-A, or it has a lettered part, as in REQ-1.a.
func continues(before, id, after string) bool {
	if len(after) >= 2 && (after[0] == '.' && unicode.IsLetter(rune(after[1])) || after[0] == '-' && unicode.IsUpper(rune(after[1]))) &&
		(len(after) == 2 || strings.IndexByte(" :_/)]", after[2]) >= 0) {
		return true
	}
	i := strings.IndexAny(id, "-_.")
	if i < 0 {
		return false
	}
	if len(after) >= 2 && after[0] == id[i] && unicode.IsDigit(rune(after[1])) {
		return true
	}
	before, joined := strings.CutSuffix(before, id[i:i+1])
	word := before[len(strings.TrimRightFunc(before, inWord)):]
	return joined && word == strings.ToUpper(word) && word != strings.ToLower(word) && word != "TEST"
}

// resolve returns the row that a link is to, and whether it is to the revision that is listed.
func (l *List) resolve(text string) (row int, listed, current bool) {
	id, revision := fact.CutRevision(text)
	if row, listed = l.byID[id]; !listed {
		return 0, false, false
	}
	want := l.rows[row].Revision
	return row, true, revision == "" || want == "" || strings.TrimLeft(revision, "0") == strings.TrimLeft(strings.TrimSuffix(want, ".0"), "0") // as a spreadsheet may write a whole number
}
