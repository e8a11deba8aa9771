package secrets

import (
	"bytes"
	"iter"
)

const curlRule = "curl-login"

var (
	quotes        = setOf(`"'`)
	commandEnders = setOf("\r\n|;&<>)")
	afterString   = setOf(" \t\r\n,:]}>")
	listGap       = setOf(" \t\r\n,")
	// curlSwitches take no value, so they may stand before the u of -u.
	curlSwitches = setOf("#046fgGiIjJkLlnNOqRsSvZ")
	userChars    = setOf(alnumChars + `._-@\/+${}%`)
	bareLogin    = allBut("\"'`\\;&|<>)")
)

// maxWords bounds the work for text that says curl over and over.
const maxWords = 128

// inspectCurl reads the words of a curl command, as a shell has them or as a list of strings.
// Other programs take -u too, for a user and a group or for a time format.
func inspectCurl(w *window, at, nameEnd int) {
	i, runs := w.programEnd(nameEnd)
	if !runs || !w.startsWord(at) {
		return
	}
	container := containerOptions{open: w.namesContainerPart(at, i)}
	wantsLogin := false
	for start, end := range w.words(at, i) {
		if container.take(w.text[start:end]) {
			continue
		}
		if wantsLogin {
			w.inspectLogin(start, end, curlRule)
		}
		value := w.userOption(start)
		if wantsLogin = value > 0 && (value == end || value+1 == end && quotes[w.at(value)]); value > 0 && value < end && !wantsLogin {
			w.inspectLogin(value, end, curlRule)
		}
	}
}

// words yields the words, with their quotes, that follow the one from at to i.
func (w *window) words(at, i int) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		inList := quotes[w.at(i)] && w.at(i+1) == ','
		if quotes[w.at(i)] {
			i++
		}
		limit := min(len(w.text), at+maxValue)
		for range maxWords {
			start := w.nextWord(i, inList)
			if start >= len(w.text) && w.waitsFor(at, start, maxValue) || start == i || start >= limit ||
				commandEnders[w.at(start)] || inList && !quotes[w.at(start)] {
				return
			}
			if i = w.wordEnd(at, start, limit, inList); !yield(start, i) {
				return
			}
		}
	}
}

// nextWord steps over the gap between two words, which may go on to the next line.
func (w *window) nextWord(i int, inList bool) int {
	if inList {
		return w.span(i, listGap)
	}
	for {
		i = w.span(i, blanks)
		next, continues := w.nextLine(i + 1)
		switch c := w.at(i); {
		case (c == '\\' || c == '`' || c == '^') && continues:
			i = min(next, len(w.text))
		case c == '\n' && i < len(w.text) && w.rawEnd(i+1)-w.rawStart(i) > len(`\n`) && w.raw[w.rawStart(i)] == '\\':
			i++ // in a JSON string, the view takes the shell's backslash for part of the \n
		default:
			return i
		}
	}
}

// wordEnd steps over what is quoted or substituted, but stops at a quote that closes a string around the whole command.
func (w *window) wordEnd(command, start, limit int, inList bool) int {
	i := start
	for ; i < limit && !blanks[w.text[i]]; i++ {
		closer, before, next := w.text[i], w.text[i-1], w.at(i+1)
		switch {
		case closer == '&' && alphanumerics[next]: // a log shows a URL's query without its quotes
			continue
		case commandEnders[closer]:
			return i
		case closer == '(' && before == '$':
			closer = ')'
		case !quotes[closer]:
			continue
		case i > start && !alphanumerics[next] && next != '$' && before != '$' && before != '=' && before != ':':
			return i
		}
		length := bytes.IndexByte(w.text[i+1:limit], closer)
		if length < 0 {
			w.waitsFor(command, limit, maxValue)
			return i
		}
		if i += 1 + length; inList {
			return i + 1
		}
	}
	return i
}

// userOption returns where the value of -u, --user or their forms for a proxy starts, or 0 for any other word.
func (w *window) userOption(i int) int {
	if quotes[w.at(i)] {
		i++
	}
	for _, name := range []string{"--user", "--proxy-user"} {
		if end := i + len(name); w.has(i, name) && w.at(end) == '=' {
			return end + 1
		} else if w.has(i, name) && !urlSafe[w.at(end)] {
			return end
		}
	}
	if end := w.span(i+1, curlSwitches); w.at(i) == '-' && w.at(end)|0x20 == 'u' {
		return end + 1
	}
	return 0
}

// inspectLogin reads the word user:password, of which any part may be quoted.
func (w *window) inspectLogin(start, end int, rule string) {
	var quote byte
	skipQuotes := func(i int) int {
		for ; i < end && quotes[w.text[i]]; i++ {
			switch {
			case quote != 0:
				quote = 0
			case afterString[w.at(i+1)] || w.has(i+1, "/>"):
				return end // it closes a string around the whole command
			default:
				quote = w.text[i]
			}
		}
		return i
	}
	start = skipQuotes(start)
	user := w.text[start:min(end, w.span(start, userChars))]
	colon := skipQuotes(start + len(user))
	if colon >= end || w.text[colon] != ':' || w.at(start) == '+' { // that is `date -u +%H:%M`
		return
	}
	from, chars := skipQuotes(colon+1), bareLogin
	if quote != 0 {
		chars = quotedChars
	}
	password := w.text[from:min(end, w.span(from, chars))]
	if quote == 0 && len(password) > 0 && !isPlaceholder(password) {
		password = bytes.TrimRight(password, ",]}")
	}
	switch {
	case len(password) <= 1 || string(password) == "x-oauth-basic":
		// Some services take a token as the user's name.
		if len(user) >= 20 && (looksRandom(user) || isHexKey(user)) && !isPlaceholder(user) {
			w.report(start, start+len(user), rule)
		}
	case quote != '\'' && (password[0] == '$' || password[0] == '`'), isPublicLogin(user, password), isPlaceholder(password):
	default:
		w.report(from, from+len(password), rule)
	}
}
