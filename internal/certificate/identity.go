package certificate

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/dossier/dossier/internal/problem"
)

// Identity describes the holders who count as one signer. Each field that is set must hold.
type Identity struct {
	Exact      string // the whole identity
	Regexp     string // a pattern for the whole identity; one that ends in a slash is for its start
	Issuer     string
	Repository string // OWNER/NAME, or the repository's URL
}

// Check refuses a description that is incomplete, or that strangers would meet.
func (i Identity) Check() *problem.Error {
	switch {
	case i.Issuer == "":
		return problem.New("an identity means nothing without its issuer").Hint("add the issuer, which for GitHub Actions is https://token.actions.githubusercontent.com")
	case i.Exact != "" && i.Regexp != "":
		return problem.New("both an identity and a pattern for it are given").Hint("keep one of them")
	case i.Exact+i.Regexp+i.Repository == "":
		return problem.New("everyone who can sign in to %s would count", i.Issuer).Hint("add an identity, a pattern for it or a repository")
	case i.Repository != "" && !strings.Contains(i.Repository, "/"):
		return problem.New("the repository %q has no owner", i.Repository).Hint("write it as OWNER/NAME")
	}
	if _, err := regexp.Compile(i.Regexp); err != nil {
		return problem.New("%q is not a regular expression", i.Regexp).Hint(`write it in Go's syntax, as in 'https://github\.com/OWNER/NAME/.*'`)
	}
	return nil
}

// Matches reports whether holder is one of those described.
func (i Identity) Matches(holder Holder) bool {
	return i.Check() == nil && holder.Issuer == i.Issuer &&
		(i.Exact == "" || holder.Identity == i.Exact) &&
		(i.Regexp == "" || matchesWhole(i.Regexp, holder.Identity)) &&
		(i.Repository == "" || sameRepository(i.Repository, holder.Repository))
}

// String names the holders as they were described.
func (i Identity) String() string { return cmp.Or(i.Exact, i.Repository, i.Regexp) }

// matchesWhole anchors the pattern, or one for acme/widget would also take acme/widget-fork.
func matchesWhole(pattern, identity string) bool {
	if strings.HasSuffix(pattern, "/") {
		pattern += ".*"
	}
	matched, err := regexp.MatchString(`^(?:`+pattern+`)$`, identity)
	return err == nil && matched
}

// sameRepository ignores case, as GitHub and GitLab do. A bare name needs no host: the issuer fixes it.
func sameRepository(wanted, address string) bool {
	wanted = strings.TrimSuffix(strings.TrimSuffix(wanted, "/"), ".git")
	parsed, err := url.Parse(address)
	return err == nil && (strings.EqualFold(wanted, address) || strings.EqualFold("/"+wanted, parsed.Path))
}
