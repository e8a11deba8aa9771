package secrets

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

const argumentRule = "password-argument"

// Arguments masks the secrets of a command line, and returns their values. It takes more for a secret
// than the scan of a log does, since here no word is prose.
func (s *Scanner) Arguments(args []string) (masked []string, values []Literal) {
	command := *s
	command.onCommand = func(secret []byte, rule string) {
		if value := (Literal{Name: rule, Value: string(secret)}); !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	// The rules read a list of strings as they read a shell's line, and keep it JSON.
	list, _ := json.Marshal(args)
	if json.Unmarshal([]byte(command.Mask(string(list))), &masked) != nil || len(masked) != len(args) {
		masked = slices.Repeat([]string{maskWord}, len(args))
	}
	return masked, values
}

// passwordFlags has the programs that take a password after a short option. Other programs use the
// same letters for a port or a path. A flag that ends in "." is joined to its value.
var passwordFlags = map[string]string{
	"mysql": "-p.", "mysqldump": "-p.", "mysqladmin": "-p.", "mysqlimport": "-p.", "mysqlcheck": "-p.", "mysqlsh": "-p.",
	"mariadb": "-p.", "mariadb-dump": "-p.", "mariadb-admin": "-p.",
	"mongo": "-p", "mongosh": "-p", "mongodump": "-p", "mongorestore": "-p", "mongoimport": "-p", "mongoexport": "-p",
	"redis-cli": "-a", "valkey-cli": "-a", "sqlcmd": "-P", "cqlsh": "-p", "sshpass": "-p", "twine": "-p",
	"ldapsearch": "-w", "ldapadd": "-w", "ldapmodify": "-w", "ldapwhoami": "-w", "zip": "-P", "unzip": "-P", "nuget": "-k", "ssh-keygen": "-N",
	"login": "-p", // after one of loginPrograms
}

const loginPrograms = " docker podman buildah nerdctl skopeo oras auth registry cosign az acr oc cf argocd "

// inspectProgram reads the words of a command whose short option may be a password.
func inspectProgram(w *window, at, _ int) {
	start, end := w.spanBack(at, urlSafe, 16), w.span(at, urlSafe)
	name := w.text[start:end]
	flag, known := passwordFlags[string(name)]
	end, runs := w.programEnd(end)
	if !known || !runs || w.at(start-1) == '.' {
		return
	}
	if string(name) == "login" {
		gap := w.spanBack(start, optionGap, 64)
		if program := w.text[w.spanBack(gap, letters, 16):gap]; len(program) == 0 || !strings.Contains(loginPrograms, " "+string(program)+" ") {
			return
		}
	}
	flag, joined := strings.CutSuffix(flag, ".")
	wanted := false
	for from, to := range w.words(start, end) {
		open := from
		if quotes[w.at(from)] {
			open++
		}
		switch after := open + len(flag); {
		case wanted:
			w.reportArgument(start, w.valueAt(from), passwordName)
			return
		case !w.has(open, flag):
			if string(name) == "sshpass" && w.at(open) != '-' {
				return // the rest is another program's
			}
		case after == to || after+1 == to && quotes[w.at(after)]:
			wanted = !joined
		case joined || string(name) == "sshpass" || string(name) == "sqlcmd" || w.at(after) == '=':
			if !joined && w.at(after) == '=' {
				after++
			}
			w.reportArgument(start, w.valueWithin(open, after), passwordName)
			return
		}
	}
}

// programEnd steps over ".exe", and reports whether arguments may follow.
func (w *window) programEnd(nameEnd int) (end int, runs bool) {
	if w.hasFolded(nameEnd, ".exe") {
		nameEnd += len(".exe")
	}
	return nameEnd, nameClosers[w.at(nameEnd)]
}

// secrecy is how sure a name makes it that its value is a secret.
type secrecy int

const (
	noSecret     secrecy = iota
	resourceName         // --secret may name a secret as well as be one
	tokenName
	passwordName
	loginName // user:password
)

func secrecyOf(name []byte) secrecy {
	words := nameWords(bytes.TrimLeft(name, "-"))
	ends := func(list string) bool { return hasAnyOf(words, list, strings.HasSuffix) }
	switch {
	case ends("_creds _auth _credentials"):
		return loginName
	case ends("password passwd passphrase storepass keypass requirepass _passin _passout _pwd"), ends("_pass") && !ends("_must_pass _first_pass _second_pass _single_pass _multi_pass _on_pass _to_pass"):
		return passwordName
	case ends("sonar_login"):
		return tokenName
	case !isSecretName([]byte(words[1:])):
		return noSecret
	case ends("secret private_key signing_key encryption_key client_key service_key") && !ends("client_secret clientsecret api_secret app_secret"):
		return resourceName
	}
	return tokenName
}

// settingOptions come before a word NAME=value.
const settingOptions = " -e --env --env-var --build-arg --set --set-string -var --var --from-literal --extra-vars -D --define export env + ++ "

var wordOpeners = setOf(" \t\r\n\"'[(`>")

// inspectOption reads --NAME VALUE, --NAME=VALUE, -DNAME=VALUE, /p:NAME=VALUE and -e NAME=VALUE.
func inspectOption(w *window, _, nameEnd int) {
	if urlSafe[w.at(nameEnd)] {
		return
	}
	start := w.spanBack(nameEnd, dottedURLSafe, 128)
	name, joined, word := w.text[start:nameEnd], w.at(nameEnd) == '=', start
	switch {
	case joined && w.at(start-1) == ':' && (w.at(start-3) == '/' || w.at(start-3) == '-'):
		word = start - 3
	case w.at(start) == '-':
		if !wordOpeners[w.at(start-1)] || !joined && (!takesValue(append([]byte("--"), bytes.TrimLeft(name, "-")...)) || uppers[w.at(start+1)] && bytes.ContainsRune(name, '.')) {
			return
		}
	case !joined:
		return
	default:
		gap := w.spanBack(start, optionGap, 64)
		option := w.text[w.spanBack(gap, settingOptionChars, 16):gap]
		if gap == start || w.writer.scanner.onCommand == nil && (len(option) == 0 || !strings.Contains(settingOptions, " "+string(option)+" ") || slices.Contains(w.text[gap:start], '\n')) {
			return
		}
		if w.at(start-1) == '=' {
			word = gap - len(option)
		}
	}
	kind := secrecyOf(name)
	if kind == noSecret || string(name) == "PWD" {
		return
	}
	if joined {
		w.reportArgument(word, w.valueWithin(word, nameEnd+1), kind)
		return
	}
	for from := range w.words(start, nameEnd) {
		w.reportArgument(start, w.valueAt(from), kind)
		return
	}
}

var (
	settingOptionChars = setOf(alnumChars + "-+")
	argumentChars      = allBut("\"'`\\;&|<>")
	sentenceEnders     = setOf(".,:)]}")
)

// argument is a value on a command line.
type argument struct {
	start, end int
	quoted     bool
}

// valueAt reads the word at i.
func (w *window) valueAt(i int) argument {
	if !quotes[w.at(i)] {
		end := w.span(i, argumentChars)
		if !isVariableStart(w.at(i)) {
			end = w.spanBack(end, sentenceEnders, end-i)
		}
		return argument{start: i, end: end}
	}
	if w.writer.syntax == jsonSyntax && w.text[i] == '"' && !w.isEscaped(i) && !listOpeners[w.at(w.spanBack(i, whiteSpace, maxValue)-1)] {
		return argument{} // it closes the string around the command
	}
	if arg := w.quotedValue(i, i+1); w.writer.syntax != jsonSyntax || w.isEscaped(i) || w.at(w.span(arg.end+1, blanks)) != ':' {
		return arg
	}
	return argument{} // it is the next key
}

var listOpeners = setOf(",[")

func isVariableStart(c byte) bool { return c == '$' || c == '{' || c == '[' || c == '(' || c == '%' }

// valueWithin reads the rest of a word that starts at word, and may be quoted as a whole.
func (w *window) valueWithin(word, i int) argument {
	if quote := word - 1; quotes[w.at(quote)] && !quotes[w.at(i)] {
		// In a list the string is the word. Otherwise it may be a whole command.
		if value := w.quotedValue(quote, i); w.at(w.spanBack(quote, whiteSpace, maxValue)-1) == ',' && !bytes.Contains(w.text[value.start:value.end], []byte(" -")) && w.at(word) == '-' ||
			value.end > value.start && !blanks.hasAny(w.text[value.start:value.end]) {
			return value
		}
	}
	return w.valueAt(i)
}

// quotedValue reads from start to the partner of that quote.
func (w *window) quotedValue(quote, start int) argument {
	escaped := w.isEscaped(quote)
	for i := start; i < min(len(w.text), start+maxValue) && w.text[i] != '\n'; i++ {
		if w.text[i] == w.text[quote] && w.isEscaped(i) == escaped {
			return argument{start, i, true}
		}
		if w.leavesText(quote, i) {
			break
		}
	}
	return argument{}
}

// leavesText reports whether the byte at i is the structure of the file around the mark that opened a value.
func (w *window) leavesText(opener, i int) bool {
	switch c := w.text[i]; w.writer.syntax {
	case jsonSyntax:
		return c == '"' && !w.isEscaped(i)
	case xmlSyntax:
		return (c == '"' || c == '<') && !w.isEscaped(i) && w.isEscaped(opener)
	}
	return false
}

// reportArgument masks the value of an option in the command at that place, unless it is prose, as in
// "the --password flag" or "--token string".
func (w *window) reportArgument(command int, arg argument, kind secrecy) {
	if kind == loginName {
		if colon := bytes.IndexByte(w.text[arg.start:arg.end], ':'); colon > 0 && !w.has(arg.start+colon, "://") && !w.has(arg.start+colon, `:\`) {
			w.inspectLogin(arg.start, arg.end, argumentRule)
		}
		return
	}
	if hasAt(w.text[arg.start:arg.end], 0, "pass:") { // as openssl takes it
		arg.start += len("pass:")
	}
	value := w.text[arg.start:arg.end]
	if len(value) == 0 || value[0] == '-' && !notWords(value) || value[0] == '@' || !isSecretValue(value) || pointsElsewhere(value) {
		return
	}
	typed := w.writer.scanner.onCommand != nil
	generated := looksRandom(value) && !blanks.hasAny(value) || isHexKey(value)
	switch {
	case generated && (kind != resourceName || uppers.hasAny(value) || isHexKey(value)):
	case kind == resourceName && (!looksChosen(value) || !uppers.hasAny(value) || !lowers.hasAny(value)),
		kind == tokenName && (len(value) < 8 || !typed && !looksChosen(value)):
		return
	case typed, looksChosen(value):
	case !w.isTraced(command) || envNameChars.hasAll(value):
		return
	}
	w.report(arg.start, arg.end, argumentRule)
}

// pointsElsewhere reports whether a value says where the secret is, or is code that computes it.
func pointsElsewhere(value []byte) bool {
	return hasAnyOf(string(value), "env: file: fd: id= src= type= $ ` keyring: os.", strings.HasPrefix) && (value[0] != '$' || !notWords(value)) ||
		string(value) == "stdin" || bytes.Contains(value, []byte("/")) && pathChars.hasAll(value) && !notWords(value)
}

// looksChosen reports whether a value is no word of a sentence and no name in a program.
func looksChosen(value []byte) bool {
	if bytes.ContainsAny(value, "([ ") || len(value) < 6 {
		return false
	}
	return digits.hasAny(value) && !envNameChars.hasAll(bytes.TrimRight(value, digitChars)) || digits.hasAll(value) ||
		bytes.ContainsAny(value[1:], "!@#$%^*") && letters.hasAny(value) || notWords(value)
}

// isTraced reports whether a shell has echoed the line, as under set -x.
func (w *window) isTraced(at int) bool {
	line := w.lineBefore(at)
	return bytes.HasPrefix(line, []byte("+ ")) && !hasAt(line, 2, " ") || bytes.HasPrefix(line, []byte("++ ")) ||
		bytes.Contains(line, []byte("Z + ")) || bytes.Contains(line, []byte("] + ")) || bytes.Contains(line, []byte("[command]"))
}
