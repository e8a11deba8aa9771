package secrets

import (
	"bytes"
	"slices"
	"strings"
)

// These are the places where a password has no = before it: .netrc, .pgpass, SQL, and a command to the CI system.

const (
	passwordFileRule = "password-file"
	sqlRule          = "sql-password"
)

var (
	netrcKeys   = []string{"machine", "default", "login", "account", "port", "password"}
	unquoted    = allBut("\"'<")
	valueEnders = setOf("\r\n\"'<")
)

// inspectNetrc reads pairs of words, on one line or several, from "machine" or "login" up to a password.
func inspectNetrc(w *window, at, _ int) {
	if urlSafe[w.at(at-1)] {
		return
	}
	if w.has(at, "login") && !w.has(at-len("default "), "default ") {
		if starts, _ := w.startsSetting(at); !starts {
			return
		}
	}
	telling := false // or it may be "the machine account password expired"
	for i, pairs := at, 0; pairs < len(netrcKeys); pairs++ {
		keyEnd := w.span(i, lowers)
		key, start := string(w.text[i:keyEnd]), w.span(keyEnd, blanks)
		if i == len(w.text) {
			w.waitsFor(at, i, maxValue)
		}
		if start == keyEnd || !slices.Contains(netrcKeys, key) {
			return
		}
		value := argument{start: start, end: w.span(start, unquoted)}
		if w.at(start) == '"' && !w.holdsStructure(start, start+1) {
			value = w.quotedValue(start, start+1)
		}
		text, after := w.text[value.start:value.end], w.span(value.end, blanks)
		if key == "password" {
			next := string(w.text[after:w.span(after, lowers)])
			if (telling || next == "login") && (valueEnders[w.at(after)] || slices.Contains(netrcKeys, next) || looksChosen(text)) {
				w.reportPassword(value, passwordFileRule)
			}
			return
		}
		if len(text) == 0 {
			return
		}
		if telling = telling || key == "login" || bytes.ContainsRune(text, '.'); value.quoted {
			after++
		}
		i = w.span(after, whiteSpace)
	}
}

// reportPassword masks a value whose place leaves no doubt, unless it stands in for a password.
func (w *window) reportPassword(value argument, rule string) {
	if text := w.text[value.start:value.end]; isSecretValue(text) && !pointsElsewhere(text) && !isCommonWord(text) && !w.holdsStructure(value.start, value.end) {
		w.report(value.start, value.end, rule)
	}
}

// inspectPgpass reads host:5432:database:user:password.
func inspectPgpass(w *window, at, start int) {
	end := w.span(at, unquoted)
	fields := bytes.SplitN(w.text[start:end], []byte(":"), 3)
	if len(fields) == 3 && len(fields[0]) > 0 && !digits.hasAll(fields[0]) && !hexDigits.hasAll(fields[1]) && urlSafe.hasAll(fields[1]) && valueEnders[w.at(end)] {
		w.reportPassword(argument{start: end - len(fields[2]), end: end}, passwordFileRule)
	}
}

// inspectIdentified reads IDENTIFIED [WITH plugin] BY 'password'.
func inspectIdentified(w *window, at, wordEnd int) {
	i := w.span(wordEnd, whiteSpace)
	if w.hasFolded(i, "with ") {
		i = w.span(w.span(i+len("with "), visibleChars), whiteSpace)
	}
	if !w.hasFolded(i, "by ") || !w.isSQL(at) {
		return
	}
	start := w.span(i+len("by"), blanks)
	if end := w.span(start, wordChars); end == start {
		w.inspectSQLString(start)
	} else if w.at(end) == ';' || looksChosen(w.text[start:end]) { // Oracle needs no quotes
		w.reportPassword(argument{start: start, end: w.span(start, bareValueChars)}, sqlRule)
	}
}

var sqlGap = setOf(" \t=(")

// inspectSQLPassword reads PASSWORD 'x', PASSWORD = N'x', PASSWORD('x') and PASSWORD FOR user = 'x'.
func (w *window) inspectSQLPassword(nameEnd int) {
	name, start := nameEnd-len("password"), w.span(nameEnd, sqlGap)
	if start == nameEnd || !w.hasFolded(name, "password") {
		return
	}
	if w.hasFolded(start, "for ") {
		start = w.span(w.span(start+len("for "), visibleChars), sqlGap)
	}
	if c := w.at(start); c == 'N' || c == 'E' {
		start++
	}
	if w.at(start) == '\'' && !wordChars[w.at(name-1)] && w.isSQL(name) {
		w.inspectSQLString(start)
	}
}

// isSQL reports whether the word at i is in capitals, or in a statement about an account.
func (w *window) isSQL(i int) bool {
	if uppers[w.at(i+1)] {
		return true
	}
	before := w.text[max(0, i-256):i]
	statement := strings.Join(strings.Fields(strings.ToLower(string(before[bytes.LastIndexByte(before, ';')+1:]))), "_") + "_"
	const starts = "create_user_ alter_user_ create_role_ alter_role_ create_login_ alter_login_ grant_all_ grant_select grant_usage_"
	return hasAnyOf(statement, starts, strings.Contains) && !strings.HasSuffix(statement, ":_") || strings.HasSuffix("_"+statement, "_set_")
}

// inspectSQLString masks a string, in which a quote is written twice.
func (w *window) inspectSQLString(quote int) {
	if !quotes[w.at(quote)] || w.holdsStructure(quote, quote+1) || noValueStart[w.at(quote+1)] {
		return
	}
	value := w.quotedValue(quote, quote+1)
	for value.quoted && w.at(value.end+1) == '\'' && value.end < quote+maxValue {
		more := w.quotedValue(quote, value.end+2)
		if !more.quoted {
			break
		}
		value.end = more.end
	}
	w.reportPassword(value, sqlRule)
}

// inspectAnnouncement reads a value that a program asks the CI system to hide. The program then feels
// free to print it, so it is masked from there on, as one that was given.
func inspectAnnouncement(w *window, at, start int) {
	const most = 64
	if w.at(at) != ':' {
		if start = w.span(start, azureProperties) + 1; w.at(start-1) != ']' {
			return
		}
	} else if visibleChars[w.at(at-1)] && !quotes[w.at(at-1)] {
		return
	}
	value, known := bytes.TrimSpace(w.text[start:w.span(start, quotedChars)]), w.writer.announced
	if len(known) < most && len(value) >= 8 && isSecretValue(value) && !pointsElsewhere(value) && !bytes.ContainsRune(value, '<') && !slices.Contains(known, string(value)) {
		w.writer.announced = append(w.writer.announced, string(value))
	}
}

var azureProperties = setOf(alnumChars + ";=_.")
