// Package artifact holds what the readers of images, SBOMs, scans and attestations share.
package artifact

import (
	"cmp"
	"net/url"
	"strings"
)

// Digest returns a SHA-256 or SHA-512, with or without its prefix, in the spelling of facts; otherwise "".
func Digest(text string) string {
	text = strings.TrimSpace(text)
	if algorithm, value, prefixed := strings.Cut(text, ":"); prefixed {
		return Hash(algorithm, value)
	}
	return cmp.Or(Hash("sha256", text), Hash("sha512", text))
}

var separators = strings.NewReplacer("-", "", "_", "")

// Hash is [Digest] for an algorithm that is stated apart, in any spelling such as SHA-256 or SHA2-256.
func Hash(algorithm, value string) string {
	value = strings.ToLower(strings.TrimSpace(value))
	if strings.Trim(value, "0123456789abcdef") != "" {
		return ""
	}
	switch name := separators.Replace(strings.ToLower(algorithm)); {
	case len(value) == 64 && (name == "sha256" || name == "sha2256"):
		return "sha256:" + value
	case len(value) == 128 && (name == "sha512" || name == "sha2512"):
		return "sha512:" + value
	}
	return ""
}

// Pinned returns the digest in sha256:…, NAME@sha256:… or a package URL whose version is one; otherwise "".
func Pinned(reference string) string {
	if strings.HasPrefix(reference, "pkg:") {
		if end := strings.IndexAny(reference, "?#"); end >= 0 {
			reference = reference[:end]
		}
		if decoded, err := url.PathUnescape(reference); err == nil {
			reference = decoded
		}
	}
	algorithm, value, _ := strings.Cut(reference[strings.LastIndexByte(reference, '@')+1:], ":")
	return Hash(algorithm, value)
}

// Set collects texts in order of appearance, each once and never "".
type Set struct {
	List []string
	seen map[string]bool
}

// Add takes in the texts that are new.
func (s *Set) Add(texts ...string) {
	for _, text := range texts {
		if text == "" || s.seen[text] {
			continue
		}
		if s.seen == nil {
			s.seen = map[string]bool{}
		}
		s.seen[text], s.List = true, append(s.List, text)
	}
}

// Distinct returns the texts of the lists as a [Set] would hold them.
func Distinct(lists ...[]string) []string {
	var set Set
	for _, list := range lists {
		set.Add(list...)
	}
	return set.List
}
