package secrets

import (
	"bytes"
	"strings"
)

// A setting is NAME=value. In an image's Env and history, a secret's name is enough.
func settingKeywords() []keyword {
	keywords := []keyword{
		{text: `"env"`, anyCase: true, inspect: inspectEnv},
		{text: `"CreatedBy"`, inspect: func(w *window, at int) { inspectHistory(w, at+len(`"CreatedBy"`)) }},
		{text: `"created_by"`, inspect: func(w *window, at int) { inspectHistory(w, at+len(`"created_by"`)) }},
		{text: "pwd =", anyCase: true, inspect: func(w *window, at int) { inspectName(w, at+len("pwd")) }},
		{text: "pass =", anyCase: true, inspect: func(w *window, at int) { inspectName(w, at+len("pass")) }},
		{text: "ENV ", inspect: inspectInstruction},
		{text: "ARG ", inspect: inspectInstruction},
		{text: "RUN |", inspect: inspectInstruction},
		{text: "%2f%2f", anyCase: true, inspect: inspectEncodedURL},
	}
	for _, ending := range []string{"pwd=", "pass=", "&sig=", "-signature="} {
		keywords = append(keywords, keyword{text: ending, anyCase: true, inspect: func(w *window, at int) { inspectSetting(w, at+len(ending)-1) }})
	}
	for _, ending := range []string{"password", "passwd", "secret", "token", "_key", "apikey", "passphrase", "_pass", ".pass", "_pwd", "requirepass"} {
		keywords = append(keywords, keyword{text: ending, anyCase: true, inspect: func(w *window, at int) { inspectName(w, at+len(ending)) }})
	}
	return keywords
}

const (
	imageRule = "image-secret"
	maxRegion = 1 << 20
)

var (
	bareValueChars = allBut("\"'<>\\`;&|,)]}")
	shellWordChars = allBut("\"'\\`;")
	quotedChars    = func() *byteSet { set := allBut("\"'"); set[' '] = true; return set }()
	queryChars     = allBut("\"'<>\\`;&#,)")
	listClosers    = setOf(",]}")
	pairGap        = setOf(" \t\r\n\"',")
	envNameChars   = setOf(upperChars + digitChars + "_")
)

// inspectName finds the value after a name, as shells, JSON, YAML and programs print an environment.
func inspectName(w *window, nameEnd int) {
	switch c := w.at(nameEnd); {
	case c == '=':
		inspectSetting(w, nameEnd)
		return
	case wordChars[c]:
		return
	}
	w.inspectOption(nameEnd)
	w.inspectElement(nameEnd)
	w.inspectConnection(nameEnd)
	w.inspectSQLPassword(nameEnd)
	mark := w.span(nameEnd, nameClosers)
	if c := w.at(mark); c != ':' && c != '=' {
		// name="DB_PASSWORD" value="…"
		if mark = w.span(mark, pairGap); mark == len(w.text) {
			w.waitsFor(nameEnd-1, mark, maxValue)
		}
		if mark == nameEnd || !w.hasFolded(mark, "value") {
			if start := w.span(nameEnd, blanks); start > nameEnd && w.endsLine(w.span(start, visibleChars)) {
				w.inspectAssignment(nameEnd, ' ', start)
			}
			return
		}
		if mark = w.span(mark+len("value"), nameClosers); w.at(mark) != ':' && w.at(mark) != '=' {
			return
		}
	}
	start := mark + 1
	if w.has(mark, "=>") {
		start++
	}
	w.inspectAssignment(nameEnd, w.text[mark], w.span(start, blanks))
}

func inspectSetting(w *window, equals int) {
	nameStart := w.spanBack(equals, urlSafe, 64)
	name, before := w.text[nameStart:equals], w.at(nameStart-1)
	if before == '?' || before == '&' || before == ';' {
		w.inspectParameter(name, equals+1, before == ';')
	}
	w.inspectOption(equals)
	w.inspectConnection(equals)
	w.inspectSQLPassword(equals)
	w.inspectAssignment(equals, '=', w.span(equals+1, blanks))
}

// inspectParameter looks at a URL's query, or a connection string's parts between semicolons.
func (w *window) inspectParameter(name []byte, start int, inList bool) {
	end := w.span(start, queryChars)
	value := w.text[start:end]
	switch lower := strings.ToLower(string(name)); lower {
	case "password", "passwd", "pwd":
		if isSecretValue(value) && string(name) != "PWD" {
			w.report(start, end, "url-password")
		}
	case "sig", "x-amz-signature", "x-goog-signature":
		if len(value) >= 32 && !inList && !isPlaceholder(value) {
			w.report(start, end, "url-token")
		}
	default:
		if !inList && (looksRandom(value) || isHexKey(value) && hexDigits.hasAll(value) && (lower == "token" || isCredentialName(name))) && !strings.Contains(lower, "page") && isSecretName(name) && isSecretValue(value) {
			w.report(start, end, "url-token")
		}
	}
}

// inspectEnv reads "Env": ["NAME=value", …].
func inspectEnv(w *window, key int) {
	at, ok := w.jsonValue(key+len(`"env"`), '[')
	if !ok || key < w.pastSettings {
		return
	}
	nested := w.isEscaped(key)
	var entries [][2]int
	for at = w.skip(at+1, whiteSpace); w.at(at) == '"' && w.isEscaped(at) == nested; at = w.skip(at, whiteSpace) {
		end := w.stringEnd(at+1, nested)
		entries = append(entries, [2]int{at + 1, end})
		if w.at(end) != '"' || w.isEscaped(end) != nested {
			at = end
			break
		}
		if at = w.skip(min(end+1, len(w.text)), whiteSpace); w.at(at) == ',' {
			at++
		}
	}
	if w.pastSettings = at; w.waitsFor(key, at, maxRegion) {
		return
	}
	for _, entry := range entries {
		name, value, ok := bytes.Cut(w.text[entry[0]:entry[1]], []byte("="))
		if ok && isImageSecret(name, value) {
			w.report(entry[1]-len(value), entry[1], imageRule)
		}
	}
}

// inspectHistory reads the command that made a layer.
func inspectHistory(w *window, keyEnd int) {
	quote, ok := w.jsonValue(keyEnd, '"')
	if !ok || keyEnd < w.pastSettings {
		return
	}
	end := w.stringEnd(quote+1, w.isEscaped(quote))
	if w.pastSettings = end; !w.waitsFor(keyEnd-1, end, maxRegion) {
		w.inspectCommand(quote+1, end)
	}
}

// inspectInstruction reads a line of a Dockerfile, as a build log or a history table shows it.
func inspectInstruction(w *window, at int) {
	if at < w.pastSettings || !w.startsWord(at) || w.at(at-1) == '_' {
		return
	}
	end := at
	// The line may stand in a JSON string or an XML element, which it must not run out of.
	for end < min(len(w.text), at+maxValue) && w.text[end] != '\n' && (w.text[end] != '<' || w.isEscaped(end)) {
		if w.text[end] == '"' && w.writer.syntax != plainSyntax && w.writer.syntax != csvSyntax && !w.isEscaped(end) {
			break
		}
		end++
	}
	w.pastSettings = end
	w.inspectCommand(at, end)
}

// inspectCommand finds NAME=value and --password value among a command's words.
func (w *window) inspectCommand(from, to int) {
	for at := from; at < to; at++ {
		if c := w.text[at]; c != '=' && c != ' ' {
			continue
		}
		name := w.text[w.spanBack(at, dottedURLSafe, min(64, at-from)):at]
		spaced, afterEnv := w.text[at] == ' ', w.has(at-len(name)-len("ENV "), "ENV ")
		if spaced && !afterEnv && !takesValue(name) || !isSecretName(name) && !mentionsSecret(name) {
			continue
		}
		start, chars := at+1, shellWordChars
		if c := w.at(start); start < to && (c == '"' || c == '\'') {
			start, chars = start+1, quotedChars
		}
		end := min(to, w.span(start, chars))
		if chars == shellWordChars && w.writer.syntax != jsonSyntax {
			end = w.spanBack(end, listClosers, max(0, end-start))
		}
		if start >= end {
			continue
		}
		value := w.text[start:end]
		// After a space there may be the next option, a redirection, or the rest of a sentence.
		if spaced && (bytes.ContainsAny(value[:1], "<>|&") || bytes.HasPrefix(value, []byte("id=")) || afterEnv && !notPlainWords(value)) {
			continue
		}
		if value[0] != '-' && isImageSecret(name, value) {
			w.report(start, end, imageRule)
		}
		at = max(at, end)
	}
}

// jsonValue returns where the value after a key starts, if it starts with first.
func (w *window) jsonValue(keyEnd int, first byte) (at int, ok bool) {
	colon := w.span(keyEnd, blanks)
	at = w.span(min(colon+1, len(w.text)), whiteSpace)
	// A quote of another depth of nesting ends the string that the key stands in.
	return at, w.at(colon) == ':' && w.at(at) == first && (first != '"' || w.isEscaped(at) == w.isEscaped(keyEnd-1))
}

// stringEnd returns the place of a JSON string's closing quote, or of the end of its line. In JSON
// that is nested in a string, every quote is escaped.
func (w *window) stringEnd(at int, nested bool) int {
	for ; at < len(w.text); at++ {
		if c := w.text[at]; (c == '"' || c == '\n') && (nested || !w.isEscaped(at)) || w.endsElement(at) {
			break
		}
	}
	return at
}
