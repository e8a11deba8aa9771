package secrets

import (
	"bytes"
	"strings"
)

var (
	cookieNameChars  = setOf(alnumChars + "_-.")
	cookieValueChars = allBut("\"'\\;,<>]}`")
)

// inspectCookies reads a Cookie or Set-Cookie header, and the list of cookies in a HAR file or a browser's saved state.
func inspectCookies(w *window, at, nameEnd int) {
	if at < w.pastCookies {
		return
	}
	if w.has(nameEnd, `s"`) {
		w.inspectCookieList(at, nameEnd+len(`s"`))
		return
	}
	start, ok := w.headerValue(nameEnd)
	if w.has(at-len("--"), "--cookie ") {
		start, ok = w.span(nameEnd, valueOpeners), true
	}
	for ok {
		equals := w.span(start, cookieNameChars)
		if equals == start || w.at(equals) != '=' {
			return
		}
		from := equals + 1
		if w.at(from) == '"' && (w.writer.syntax == plainSyntax || w.isEscaped(from)) {
			from++
		}
		end := w.span(from, cookieValueChars)
		w.reportCookie(w.text[start:equals], from, end)
		if from > equals+1 && w.at(end) == '"' {
			end++
		}
		w.pastCookies = end
		start, ok = w.span(end+1, blanks), w.at(end) == ';' && !w.hasFolded(at-len("set-"), "set-")
	}
}

func (w *window) inspectCookieList(key, keyEnd int) {
	at, ok := w.jsonValue(keyEnd, '[')
	if !ok {
		return
	}
	nested := w.isEscaped(keyEnd - 1)
	var name []byte
	var value [2]int
	for at++; at < len(w.text) && w.text[at] != ']'; at++ {
		switch w.text[at] {
		case '}':
			w.reportCookie(name, value[0], value[1])
			name, value = nil, [2]int{}
		case '"':
			field := at
			at = w.stringEnd(at+1, nested)
			if quote, ok := w.jsonValue(at+1, '"'); ok {
				if at = w.stringEnd(quote+1, nested); w.has(field, `"name"`) {
					name = w.text[quote+1 : at]
				} else if w.has(field, `"value"`) {
					value = [2]int{quote + 1, at}
				}
			}
		}
	}
	w.pastCookies = at
	w.waitsFor(key-1, min(at, len(w.text)), maxRegion)
}

const (
	loginCookies = "sess sid auth token login jwt remember identity"
	// These count visitors, choose a server or guard a form, and open no account.
	harmlessCookies = "_ga _gid _gat _gcl _fbp __utm _hj _pk_ ajs_ __cf _cf cf_ awsalb awselb arraffinity bigipserver nid aec _octo optanon"
)

func (w *window) reportCookie(name []byte, start, end int) {
	value, lower := w.text[start:end], strings.ToLower(string(name))
	if len(value) < 12 || isPlaceholder(value) || hasAnyOf(lower, harmlessCookies, strings.HasPrefix) || hasAnyOf(lower, "csrf xsrf consent", strings.Contains) {
		return
	}
	if looksRandom(value) && !bytes.Contains(value, []byte("%2")) || hasAnyOf(lower, loginCookies, strings.Contains) && (notWords(value) || isHexKey(value)) {
		w.report(start, end, "cookie")
	}
}
