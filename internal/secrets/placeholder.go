package secrets

import (
	"bytes"
	"strings"
	"unicode"
)

// isFiller reports whether a token's body is one that documentation uses.
func isFiller(body []byte) bool {
	var seen byteSet
	distinct := 0
	for _, c := range body {
		if !seen[c] {
			seen[c] = true
			distinct++
		}
	}
	if distinct <= 2 {
		return true
	}
	lower := bytes.ToLower(body)
	for _, mark := range []string{"xxxxxx", "example", "redacted", "placeholder"} {
		if bytes.Contains(lower, []byte(mark)) {
			return true
		}
	}
	return false
}

// isPlaceholder reports whether a value stands in for a secret: a variable, a mask, or words like
// "your-token-here".
func isPlaceholder(value []byte) bool {
	text := string(value)
	if isFiller(value) || isVariable(text) || strings.HasPrefix(text, "sha256:") || strings.HasPrefix(text, "sha512:") {
		return true
	}
	for _, mark := range []string{"***", "...", "…", "•••"} {
		if strings.Contains(text, mark) {
			return true
		}
	}
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for _, word := range words {
		if !strings.Contains(standInWords, " "+word+" ") {
			return false
		}
	}
	return true
}

const standInWords = " a abc access api auth bad basic bearer change changeit changeme credential credentials db dummy empty" +
	" expired fake false filtered foo bar github goes here hidden insert invalid jwt key masked me mock my mypassword mysecret mytoken" +
	" name nil no none not null oauth omitted pass passwd password pat personal pw pwd real removed replace required sample scrubbed" +
	" secret secrets set some string stub test the this todo token true undefined unset user username valid value wrong x xxx yes your "

// isCommonWord reports whether a plain word under a password's name is an image's default, an outcome, a
// setting, the name of a variable, or the word "password" in another language.
func isCommonWord(value []byte) bool {
	const words = " admin root guest postgres mysql mariadb redis mongo rabbitmq minioadmin elastic sonar docker default local localhost demo" +
		" failed failure error skipped success pending unknown missing incorrect expired present provided configured encrypted" +
		" always never prompt string text float int uint kennwort wachtwoord contraseña senha hasło lösenord salasana heslo adgangskode пароль 密码 パスワード 비밀번호 "
	lower := strings.ToLower(string(value))
	return strings.Contains(words, " "+lower+" ") || !digits.hasAny(value) && !bytes.ContainsAny(value, "!@#$%^*") && hasAnyOf(lower, "pass pwd secret test", strings.Contains)
}

// isVariable knows the ways in which shells, templates and format strings name a value.
func isVariable(text string) bool {
	first, last := text[0], text[len(text)-1]
	switch {
	case strings.Contains(text, "${"), strings.Contains(text, "{{"), strings.HasPrefix(text, "$("), strings.HasPrefix(text, "#{"),
		strings.HasPrefix(text, "%("), strings.HasPrefix(text, "$env:"), strings.HasPrefix(text, "__") && strings.HasSuffix(text, "__"):
		return true
	case first == '$':
		name := []byte(text[1:])
		return wordChars.hasAll(name) && (!lowers.hasAny(name) || !digits.hasAny(name))
	case first == '%':
		lower := strings.ToLower(text)
		return last == '%' || strings.HasPrefix(lower, "%3c") || strings.HasPrefix(lower, "%5b") || strings.HasPrefix(lower, "%2a%2a") || strings.HasPrefix(lower, "%24%7b")
	}
	if strings.IndexByte("<[{(", first) >= 0 {
		return strings.IndexByte(">]})", last) >= 0 || !digits.hasAny([]byte(text))
	}
	// YOUR_DEPLOY_TOKEN
	return strings.Contains(text, "_") && strings.Trim(text, upperChars+"_") == ""
}

// looksRandom reports whether a value has the mix of a generated secret. Digests, commit IDs and
// UUIDs, being hex, do not; nor do names and paths, which change between kinds of character rarely.
func looksRandom(value []byte) bool {
	return len(value) >= 16 && !isHexID(value) && notWords(value)
}

// notWords reports whether letters and digits alternate more often than they do in names.
func notWords(value []byte) bool {
	changes, pairs := alternation(value)
	return changes >= 3 && changes*7 >= pairs
}

// notPlainWords asks less than notWords, for a value whose prefix has already said much.
func notPlainWords(value []byte) bool {
	changes, _ := alternation(value)
	return changes >= 2 || digits.hasAny(value)
}

// alternation counts the neighbours that no word would have, among those that are not both digits.
func alternation(value []byte) (changes, pairs int) {
	for i := 1; i < len(value); i++ {
		a, b, next := value[i-1], value[i], value[i+1:min(i+3, len(value))]
		if !alphanumerics[a] || !alphanumerics[b] || digits[a] && digits[b] {
			continue
		}
		pairs++
		startsWord := uppers[b] && lowers.hasAll(next)
		if digits[a] != digits[b] || !startsWord && uppers[b] && (lowers[a] || lowers.hasAny(next)) {
			changes++
		}
	}
	return changes, pairs
}

var hexIDChars = setOf(digitChars + "abcdefABCDEF-")

func isHexID(value []byte) bool { return hexIDChars.hasAll(value) }
