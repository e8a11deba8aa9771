package download

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/lazy"
)

// Place is the gate and leg that a download is evidence for.
type Place struct{ Gate, Leg string }

var (
	notInName = lazy.Regexp(`[^\pL\pN_.+]+`)
	// legStart finds the first word that names a place to run in: a system, a processor, a browser, a version or a shard.
	legStart = lazy.Regexp(`(?i)[-_.](linux|ubuntu|debian|alpine|fedora|centos|rhel|macos|mac|osx|darwin|windows|win|freebsd|android|ios` +
		`|amd64|arm64|aarch64|x86|x64|i386|armv7|s390x|ppc64le|chromium|chrome|firefox|webkit|safari|shard` +
		`|(py|python|pypy|node|go|jdk|java|ruby|php|net|v)-?\d+|\d+)\d*([-_.]|$)`)
)

var tryEnding = lazy.Regexp(`(?i)^(.+?)[-_. ]+(?:run[-_]?)?attempt[-_. ]?(\d{1,3})$`)

// CutTry takes the number of the CI run's try off a name such as unit-attempt-2. It is 0 if there is none.
func CutTry(name string) (string, int) {
	match := tryEnding().FindStringSubmatch(name)
	if match == nil {
		return name, 0
	}
	try, _ := strconv.Atoi(match[2])
	return match[1], try
}

// Slug makes a name fit for a folder.
func Slug(name string) string {
	runes := []rune(strings.Trim(notInName().ReplaceAllString(name, "-"), "-.+"))
	return cmp.Or(strings.TrimRight(string(runes[:min(len(runes), 100)]), "-."), "download")
}

// Places gives the downloads of those names their gates and legs. The campaign's gates decide where
// they fit, so that a name keeps its place from release to release.
func Places(names []string, gates []*campaign.Gate) []Place {
	slugs, places := make([]string, len(names)), make([]Place, len(names))
	for i, name := range names {
		slugs[i] = Slug(name)
	}
	for i, slug := range slugs {
		if places[i] = declaredPlace(slug, gates); places[i].Gate != "" {
			continue
		}
		places[i].Gate = slug
		at := legStart().FindStringIndex(slug)
		if at == nil {
			continue
		}
		// A gate has legs or has none, so `unit` beside `unit-linux` makes two gates.
		gate := strings.TrimRight(slug[:at[0]], "-_.")
		same := func(name string) bool { return strings.EqualFold(name, gate) }
		if gate != "" && !slices.ContainsFunc(slugs, same) && !slices.ContainsFunc(gates, func(g *campaign.Gate) bool { return same(g.ID) && len(g.Legs) == 0 }) {
			places[i] = Place{gate, slug[at[0]+1:]}
		}
	}
	return places
}

// declaredPlace prefers a gate of that very name, then a listed leg, then a new leg of the gate with the longest name.
func declaredPlace(slug string, gates []*campaign.Gate) (place Place) {
	listed := false
	for _, gate := range gates {
		id := Slug(gate.ID)
		if strings.EqualFold(slug, id) {
			return Place{Gate: gate.ID}
		}
		if len(gate.Legs) == 0 || len(slug) < len(id)+2 || !strings.EqualFold(slug[:len(id)], id) || !strings.ContainsAny(slug[len(id):][:1], "-_.") {
			continue
		}
		leg := slug[len(id)+1:]
		if i := slices.IndexFunc(gate.Legs, func(ref campaign.Ref) bool { return strings.EqualFold(ref.Text, leg) }); i >= 0 {
			place, listed = Place{gate.ID, gate.Legs[i].Text}, true
		} else if at := legStart().FindStringIndex(slug[len(id):]); !listed && at != nil && at[0] == 0 && len(gate.ID) > len(place.Gate) {
			place = Place{gate.ID, leg}
		}
	}
	return place
}
