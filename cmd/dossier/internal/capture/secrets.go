package capture

import (
	"bytes"
	"encoding/base64"
	"io"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/secrets"
)

var (
	wordStart  = regexp.MustCompile(`([a-z])([A-Z])`)
	secretName = regexp.MustCompile(`(TOKEN|SECRETS?|PASSWORDS?|PASSWD|PASSPHRASE|PASSCODE|CREDENTIALS?|(API|ACCESS|SECRET|PRIVATE)_?KEYS?)(_|\d*$)` +
		`|(^|_)((SSH|STORE|KEY|DB|PG)?PASS|PAT|AUTH|AUTH_CONFIG|AUTHORIZATION|BEARER|JWT|COOKIE|CREDS|DSN|KEY|MNEMONIC|WEBHOOK|WEBHOOK_URL|CONNECTION_STRING)(_?\d+)?$` +
		`|_(PWD|PSW|PW)$|(API|AUTH|ACCESS)_?TOKENS$`)
	// qualifiers may follow any name, and say nothing of what it holds.
	qualifiers = regexp.MustCompile(`(_(PROD|PRODUCTION|LIVE|STAGING|DEV|TEST|CI|OLD|NEW|B64|BASE64|HEX|PEM|JSON|DATA|VALUE))+$`)
	// assignment is a word of a command that sets a variable, as after env, make or docker run -e.
	assignment = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*=\S+$`)
	// aboutASecret matches the names of settings that only say where or how a secret is used.
	aboutASecret = regexp.MustCompile(`_(FILE|PATH|DIR|NAME|USER|USERNAME|TYPE|TTL|EXPIRY|LENGTH|LIMIT|HEADER|ENDPOINT|HOST|HELPER|PROVIDER|BACKEND|SCOPE|REF|ARN)$` +
		`|(TOKEN|REQUEST)_UR[LI]$|(PUBLIC|PUB|CACHE|CONFIG|PROJECT|STEP|GROUP|PRIMARY|SORT|PARTITION|ISSUE)_KEY(_\d+)?$`)
)

const (
	shortestSecret = 6
	shortestNumber = 8
	// shortestEncoded keeps a chance match in other base64 out of reach.
	shortestEncoded = 8
	// commonWords are stand-in passwords, and the words that reports are built of. Masking one of
	// them would change what a report says and hide nothing.
	commonWords = "password secret changeme example default enabled disabled required optional postgres localhost undefined " +
		"testsuites testcase testing classname failures failed passed skipped success errors message system-out properties " +
		"action packages output elapsed status results version sha256 duration timestamp summary redacted"
)

func trivial(value string) bool {
	return len(value) < shortestSecret || len(value) < shortestNumber && strings.Trim(value, "0123456789.") == "" ||
		strings.Contains(commonWords, strings.ToLower(value)) || filepath.IsAbs(value) && exists(value)
}

// environmentSecrets masks the values of variables that are named like secrets. Tokens that are
// known by their shape are left for the build to find, which reports them as leaks.
type environmentSecrets struct {
	scanner *secrets.Scanner // nil when there is nothing to mask
	lines   []string         // of the values
	found   map[string]bool
}

func findSecrets(environment []string, command ...string) *environmentSecrets {
	s := &environmentSecrets{found: map[string]bool{}}
	for _, word := range command {
		if assignment.MatchString(word) && !strings.Contains(word, "=$") {
			environment = append(environment, word)
		}
	}
	var literals []secrets.Literal
	for _, entry := range environment {
		name, value, _ := strings.Cut(entry, "=")
		spelled := strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(wordStart.ReplaceAllString(name, "${1}_$2")))
		spelled = qualifiers.ReplaceAllString(spelled, "")
		if value = strings.TrimSpace(value); !secretName.MatchString(spelled) || aboutASecret.MatchString(spelled) || trivial(value) {
			continue
		}
		for _, spelling := range spellings(value) {
			literals = append(literals, secrets.Literal{Name: name, Value: spelling})
			for line := range strings.Lines(spelling) {
				s.lines = append(s.lines, strings.TrimSpace(line))
			}
		}
	}
	if len(literals) > 0 {
		s.scanner = secrets.NewScanner(secrets.Options{Literals: literals, NoBuiltIn: true})
	}
	return s
}

// spellings returns a value as it is, in a URL, and in base64. There it may follow other text, as
// in basic authentication, so each alignment gives the characters that the value alone decides.
func spellings(value string) []string {
	escaped := url.QueryEscape(value)
	all := []string{value, escaped, strings.ReplaceAll(escaped, "+", "%20")}
	for offset := range 3 {
		encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), value...))
		if own := encoded[(offset*8+5)/6 : (offset+len(value))*8/6]; len(own) >= shortestEncoded {
			all = append(all, own)
		}
	}
	return slices.Compact(all)
}

func (s *environmentSecrets) note(result secrets.Result) {
	for _, find := range result.Finds {
		s.found[find.Rule] = true
	}
}

// used names the variables whose values were met.
func (s *environmentSecrets) used() []string { return slices.Sorted(maps.Keys(s.found)) }

func (s *environmentSecrets) text(text string) string {
	if s.scanner == nil {
		return text
	}
	var masked strings.Builder
	w := s.scanner.NewWriter(&masked)
	_, _ = io.WriteString(w, text) // a Builder does not fail
	_ = w.Close()
	s.note(w.Result())
	return masked.String()
}

func (s *environmentSecrets) copy(dst io.Writer, src io.ReadSeeker) error {
	if s.scanner == nil {
		_, err := io.Copy(dst, src)
		return err
	}
	result, err := s.scanner.Copy(dst, src)
	s.note(result)
	return err
}

// stream returns where one of the command's outputs goes, and a function that ends it.
func (s *environmentSecrets) stream(log, terminal io.Writer) (io.Writer, func() error) {
	if s.scanner == nil {
		return io.MultiWriter(log, terminal), func() error { return nil }
	}
	kept, shown := s.scanner.NewWriter(log), &liveMask{secrets: s, to: terminal}
	return io.MultiWriter(kept, shown), func() error {
		_, _ = terminal.Write(shown.held)
		err := kept.Close()
		s.note(kept.Result())
		return err
	}
}

// liveMask masks for a person watching. It does not wait for the end of a line, or prompts and
// progress would not show; it holds back only what may be the start of a secret.
type liveMask struct {
	secrets *environmentSecrets
	to      io.Writer
	held    []byte
}

func (m *liveMask) Write(p []byte) (int, error) {
	text := []byte(m.secrets.scanner.Mask(string(m.held) + string(p)))
	hold := 0
	for _, line := range m.secrets.lines {
		for n := min(len(line)-1, len(text)); n > hold; n-- {
			if tail := text[len(text)-n:]; string(tail) == line[:n] {
				hold = n
			}
		}
	}
	m.held = bytes.Clone(text[len(text)-hold:])
	_, err := m.to.Write(text[:len(text)-hold])
	return len(p), err
}
