package secrets

import (
	"bytes"
	"strings"
)

const connectionRule = "url-password"

var connectionChars = allBut("\"'<;`\\")

// inspectConnection reads the password among the pairs of a connection string: between semicolons as
// ADO.NET and ODBC write them, between commas as for Redis, or between spaces as libpq does.
func (w *window) inspectConnection(nameEnd int) {
	equals, nameStart := w.span(nameEnd, blanks), w.spanBack(nameEnd, wordChars, 16)
	if w.at(equals) != '=' || w.at(equals+1) == '=' {
		return
	}
	if name := w.text[nameStart:nameEnd]; !bytes.EqualFold(name, []byte("password")) && !bytes.EqualFold(name, []byte("pwd")) {
		return
	}
	start := equals + 1
	if equals > nameEnd {
		start = w.span(start, blanks)
	}
	line := w.text[nameStart-len(w.lineBefore(nameStart)) : min(len(w.text), start+256)]
	line, _, _ = bytes.Cut(line[max(0, len(line)-768):], newline)
	pairs := strings.ReplaceAll(strings.ToLower(string(line)), " ", "")
	if !hasAnyOf(pairs, "server= datasource= host= database= dbname= initialcatalog= userid= uid= dsn= endpoint= ssl= abortconnect=", strings.Contains) {
		return
	}
	arg := argument{start: start, end: w.span(start, connectionChars)}
	if quotes[w.at(start)] {
		if w.writer.syntax != plainSyntax && w.text[start] == '"' && !w.isEscaped(start) {
			return
		}
		arg = w.quotedValue(start, start+1)
	} else if closer := bytes.Index(w.text[start:w.span(start, quotedChars)], []byte("}")); w.at(start) == '{' && closer > 0 && looksChosen(w.text[start+1:start+closer]) {
		arg = argument{start + 1, start + closer, true}
	}
	after := arg.end
	if arg.quoted {
		after++
	}
	before := w.at(w.spanBack(nameStart, blanks, 4) - 1)
	semicolons := before == ';' || w.at(after) == ';'
	if !arg.quoted && !semicolons {
		if comma := bytes.IndexByte(w.text[arg.start:arg.end], ','); comma >= 0 {
			arg.end = arg.start + comma
		}
		if !isVariableStart(w.at(arg.start)) {
			arg.end = w.spanBack(arg.end, sentenceEnders, arg.end-arg.start)
		}
	}
	value := w.text[arg.start:arg.end]
	if isSecretValue(value) && !pointsElsewhere(value) && !bytes.ContainsRune(value, '&') &&
		(looksChosen(value) && (semicolons || equals == nameEnd) || equals == nameEnd && (semicolons || strings.Contains(pairs, "dbname=")) && !bytes.ContainsAny(value, "(.")) {
		w.report(arg.start, arg.end, connectionRule)
	}
}

// inspectDataSource reads user:password@tcp(host), as Go's MySQL driver has it, and Oracle's
// thin:user/password@host. The text from from to at has no space.
func (w *window) inspectDataSource(from, at int) {
	separator := byte(':')
	if !w.has(at, "@tcp(") && !w.has(at, "@tcp6(") && !w.has(at, "@unix(") {
		driver := bytes.Index(w.text[from:at], []byte("oracle:thin:"))
		if driver < 0 {
			return
		}
		from, separator = from+driver+len("oracle:thin:"), '/'
	} else if bytes.Contains(w.text[from:at], schemeMark) {
		return
	}
	user, password, _ := bytes.Cut(w.text[from:at], []byte{separator})
	user = user[bytes.LastIndexAny(user, "='([")+1:]
	if len(password) > 0 && !isPublicLogin(user, password) && !isPlaceholder(password) {
		w.report(at-len(password), at, connectionRule)
	}
}
