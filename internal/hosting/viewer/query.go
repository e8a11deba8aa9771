package viewer

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/hosting/page"
	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/report"
)

var (
	filterNames = []string{"q", "product", "version", "result", "state", "signer", "digest", "commit", "package"}
	wholeDigest = lazy.Regexp(`^(?:(?:sha256:)?([0-9a-f]{64})|(?:sha512:)?([0-9a-f]{128}))$`)
	someCommit  = lazy.Regexp(`^[0-9a-f]{7,64}$`)
)

// parseFilter reads the filters that the index and the API share.
func parseFilter(query url.Values) (records.Filter, error) {
	get := func(name string) string { return strings.ToLower(strings.TrimSpace(query.Get(name))) }
	f := records.Filter{
		Product: query.Get("product"), Result: report.Result(get("result")), State: records.State(get("state")),
		Version: get("version"), Signer: get("signer"), Digest: spellDigest(get("digest")), Commit: get("commit"), Package: get("package"), Text: get("q"),
	}
	if digest := spellDigest(f.Text); digest != "" && strings.Contains(f.Text, "@") {
		f.Text = digest
	}
	switch {
	case f.Result != "" && !slices.Contains(page.Results, f.Result):
		return f, badQuery("result is not a result", "use one of %v", page.Results)
	case f.State != "" && !slices.Contains(page.States, f.State):
		return f, badQuery("state is not a state", "use one of %v", page.States)
	case query.Has("digest") && f.Digest == "":
		return f, badQuery("digest is not a whole digest", "give sha256: and 64 hex digits, or search for its beginning with q")
	case query.Has("commit") && !someCommit().MatchString(f.Commit):
		return f, badQuery("commit is not a commit hash", "give at least 7 hex digits")
	}
	return f, nil
}

// lenientFilter is parseFilter for a person: what it would refuse is searched for as text, or left out.
func lenientFilter(query url.Values) records.Filter {
	kept := url.Values{}
	for _, name := range filterNames {
		value := query.Get(name)
		if _, err := parseFilter(url.Values{name: {value}}); err == nil && value != "" {
			kept.Set(name, value)
		} else if value != "" && !kept.Has("q") {
			kept.Set("q", value)
		}
	}
	f, _ := parseFilter(kept)
	return f
}

// spellDigest takes a digest with or without its algorithm, or an image reference that ends in one.
func spellDigest(text string) string {
	match := wholeDigest().FindStringSubmatch(text[strings.LastIndexByte(text, '@')+1:])
	switch {
	case match == nil:
		return ""
	case match[1] != "":
		return "sha256:" + match[1]
	}
	return "sha512:" + match[2]
}

// strictQuery refuses what would otherwise widen a lookup to every record: a parameter that is misspelt,
// empty, repeated or badly encoded.
func strictQuery(u *url.URL, known ...string) (url.Values, error) {
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, badQuery("the query cannot be decoded", "percent-encode its values")
	}
	for name, values := range query {
		if !slices.Contains(known, name) {
			return nil, badQuery(fmt.Sprintf("there is no parameter %q", name), "use one of %v", known)
		}
		if len(values) > 1 || strings.TrimSpace(values[0]) == "" {
			return nil, badQuery(name+" needs exactly one value", "give it one, or leave it out")
		}
	}
	return query, nil
}

func number(query url.Values, name string, fallback, most int) (int, error) {
	if query.Get(name) == "" {
		return fallback, nil
	}
	n, err := strconv.Atoi(query.Get(name))
	if err != nil || n < 1 || n > most {
		return 0, badQuery(name+" is out of range", "give a number from 1 to %d", most)
	}
	return n, nil
}

func badQuery(message, fix string, args ...any) error {
	return &failure{http.StatusBadRequest, message, fmt.Sprintf(fix, args...)}
}
