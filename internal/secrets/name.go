package secrets

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

var nameSpelling = strings.NewReplacer("-", "_", ".", "_")

// nameWords returns a name in lower case, with an underscore before each word.
func nameWords(name []byte) string { return "_" + nameSpelling.Replace(strings.ToLower(string(name))) }

func hasAnyOf(text, list string, has func(text, part string) bool) bool {
	for part := range strings.FieldsSeq(list) {
		if has(text, part) {
			return true
		}
	}
	return false
}

const (
	secretEndings = "password passwd passphrase _pass _pwd secret token _pat _credentials _credential apikey api_key access_key" +
		" secret_key secretkey secret_key_base private_key signing_key encryption_key master_key auth_key license_key app_key client_key service_key"
	harmlessWords = "public _pub_ publishable _page_ _next_ _continuation_ _max_ _eos_ _bos_ _pad_"
)

// isSecretName reports whether a name ends in words that say its value is a secret. TOKEN_URL and
// PASSWORD_FILE do not, and nor does a public or fingerprinted key.
func isSecretName(name []byte) bool {
	words := nameWords(name)
	return hasAnyOf(words, secretEndings, strings.HasSuffix) && !hasAnyOf(words, harmlessWords, strings.Contains) && words != "_pwd" && words != "_pass"
}

// isCredentialName asks more than isSecretName: in a program's own data, a "token" is often a cursor or a lease.
func isCredentialName(name []byte) bool {
	const endings = "password passwd clientsecret accesstoken refreshtoken authtoken sessiontoken apitoken apikey secretkey"
	return hasAnyOf(strings.ReplaceAll(nameWords(name), "_", ""), endings, strings.HasSuffix)
}

// mentionsSecret asks less than isSecretName, as for STRIPE_KEY or DB_PASSWORD_PROD.
func mentionsSecret(name []byte) bool {
	const others = " _id_ _name_ _file_ _path_ _dir_ _url_ _sha _hash_ _digest_ _checksum_ _fingerprint_ _version_ _gpg_ _pgp_ _cache_ _site_"
	words := nameWords(name) + "_"
	return hasAnyOf(words, "_key_ _password_ _secret_ _token_", strings.Contains) && !hasAnyOf(words, harmlessWords+others, strings.Contains)
}

// takesValue tells an option like --password from a switch like --disabled-password.
func takesValue(option []byte) bool {
	const switches = "--no- --disable --enable- --with --skip- --ask- --prompt- --allow- --use- --empty- --show- --generate- --random-"
	return bytes.HasPrefix(option, []byte("--")) && !hasAnyOf(string(option), switches, strings.HasPrefix)
}

func isImageSecret(name, value []byte) bool {
	return (isSecretName(name) || looksRandom(value) && anyBase64.hasAll(value) && mentionsSecret(name)) && isSecretValue(value)
}

var credentialFiles = []string{".json", ".pem", ".key", ".crt", ".p12", ".pfx", ".jks", ".gpg", ".asc", ".txt", ".yaml", ".yml", ".env"}

// isSecretValue leaves out what a secret's name is often given instead: a switch, a number, a path, an address.
func isSecretValue(value []byte) bool {
	switch text := strings.ToLower(string(value)); {
	case len(value) < 4 || isPlaceholder(value), digits.hasAll(value) && len(value) < 6, text == "enabled" || text == "disabled" || text == "auto" || text == "optional":
		return false
	case strings.Contains(text, "://") || strings.HasPrefix(text, "arn:") || strings.HasPrefix(text, "-----begin"):
		return false
	case slices.Contains(credentialFiles, path.Ext(text)), hasAt(value, 1, `:\`):
		return false
	case text[0] == '/' || strings.HasPrefix(text, "./") || strings.HasPrefix(text, "~/"):
		return looksRandom(value) && !strings.Contains(text, ".")
	}
	return true
}
