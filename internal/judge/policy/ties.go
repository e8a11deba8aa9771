package policy

import (
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/fact"
)

// NamesCommit reports whether one of a file's commits is one of the source's. A short hash agrees with one that it starts.
func NamesCommit(stated, source []string) bool {
	return slices.ContainsFunc(stated, func(a string) bool {
		return slices.ContainsFunc(source, func(b string) bool { return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) })
	})
}

// NamesDigest reports whether the subject has one of the digests.
func NamesDigest(subject fact.Subject, digests []string) bool {
	return slices.ContainsFunc(subject.Digests, func(digest string) bool { return slices.Contains(digests, digest) })
}

// OtherFile returns a file of the subject that has the name of one of the artifact's, and none of its digests.
// artifact holds those digests by base name. Folders do not count: each tool has its own.
func OtherFile(subject fact.Subject, artifact map[string][]string) (fact.Checksum, bool) {
	agreeing := map[string]bool{}
	for _, file := range subject.Files {
		if name := BaseName(file.Name); slices.Contains(artifact[name], file.Digest) {
			agreeing[name] = true
		}
	}
	for _, file := range subject.Files {
		if name := BaseName(file.Name); !agreeing[name] && oneAlgorithm([]string{file.Digest}, artifact[name]) {
			return file, true
		}
	}
	return fact.Checksum{}, false
}

// BaseName returns the last part of a path as any system writes it.
func BaseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// DescribesDigest says whether a subject is the thing with these digests. An image has digests of several
// kinds, so only that of a file can show it to be another.
func DescribesDigest(subject fact.Subject, digests []string) (this, other bool) {
	this = NamesDigest(subject, digests)
	return this, !this && slices.ContainsFunc(subject.Files, func(file fact.Checksum) bool { return oneAlgorithm([]string{file.Digest}, digests) })
}
