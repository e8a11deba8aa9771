package secrets

import "bytes"

// These programs take a password by its place among their words, with no option that names it.

// arguments returns the words after a program's name, or none if the name is part of something else.
func (w *window) arguments(at, nameEnd int) (args []argument) {
	end, runs := w.programEnd(nameEnd)
	if !runs || dottedURLSafe[w.at(at-1)] {
		return nil
	}
	for from := range w.words(at, end) {
		args = append(args, w.valueAt(from))
	}
	return args
}

// inspectHtpasswd reads htpasswd -b FILE USER PASSWORD, which has no FILE under -n.
func inspectHtpasswd(w *window, at, end int) {
	var options []byte
	var operands []argument
	for _, arg := range w.arguments(at, end) {
		switch word := w.text[arg.start:arg.end]; {
		case len(operands) == 0 && bytes.HasPrefix(word, []byte("-")):
			options = append(options, word...)
		case len(operands) > 0 || !digits.hasAll(word): // a number is the cost of -C
			operands = append(operands, arg)
		}
	}
	place := 2
	if bytes.ContainsRune(options, 'n') {
		place = 1
	}
	if bytes.ContainsRune(options, 'b') && place < len(operands) {
		w.reportPassword(operands[place], argumentRule)
	}
}

// inspectSambaLogin reads -U USER%PASSWORD.
func inspectSambaLogin(w *window, at, end int) {
	named := false
	for _, arg := range w.arguments(at, end) {
		named = named || w.has(arg.start, "-U") || w.has(arg.start, "--user")
		if _, password, found := bytes.Cut(w.text[arg.start:arg.end], []byte("%")); named && found {
			w.reportPassword(argument{start: arg.end - len(password), end: arg.end}, argumentRule)
			return
		}
	}
}

// inspectOracleLogin reads USER/PASSWORD@SERVICE, the first word that is no option.
func inspectOracleLogin(w *window, at, end int) {
	for _, arg := range w.arguments(at, end) {
		if w.at(arg.start) == '-' {
			continue
		}
		user, password, _ := bytes.Cut(w.text[arg.start:arg.end], []byte("/"))
		service := bytes.LastIndexByte(password, '@')
		if service >= 0 {
			password = password[:service]
		}
		// With no service it may be a path.
		if start := arg.start + len(user) + 1; len(user) > 0 && user[0] != '@' && (service > 0 || looksChosen(password)) {
			w.reportPassword(argument{start: start, end: start + len(password)}, argumentRule)
		}
		return
	}
}

// inspectSecureString reads PowerShell's ConvertTo-SecureString "PASSWORD" -AsPlainText.
func inspectSecureString(w *window, at, end int) {
	var value argument
	plain := false
	for _, arg := range w.arguments(at, end) {
		if w.at(arg.start) == '-' && !arg.quoted {
			plain = plain || w.hasFolded(arg.start, "-asplaintext")
		} else if value.end == 0 {
			value = arg
		}
	}
	if plain {
		w.reportPassword(value, argumentRule)
	}
}

// echoedInto returns what echo pipes into the command around at.
func (w *window) echoedInto(at int) (value argument, piped bool) {
	line := w.text[max(0, at-512):at]
	echo := bytes.LastIndex(line, []byte("echo "))
	if echo < 0 || bytes.ContainsRune(line[echo:], '\n') {
		return argument{}, false
	}
	start := at - len(line) + echo + len("echo ")
	if w.has(start, "-n ") {
		start += len("-n ")
	}
	value = w.valueAt(start)
	return value, w.at(w.span(value.end, nameClosers)) == '|'
}

// inspectPipedPassword reads echo PASSWORD | docker login --password-stdin.
func inspectPipedPassword(w *window, at, _ int) {
	if value, piped := w.echoedInto(at); piped && w.has(at-len("--password"), "--password") {
		w.reportPassword(value, argumentRule)
	}
}

// inspectChpasswd reads echo USER:PASSWORD | chpasswd.
func inspectChpasswd(w *window, at, _ int) {
	value, piped := w.echoedInto(at)
	if user, password, found := bytes.Cut(w.text[value.start:value.end], []byte(":")); piped && found && !isPublicLogin(user, password) {
		w.reportPassword(argument{start: value.end - len(password), end: value.end}, argumentRule)
	}
}
