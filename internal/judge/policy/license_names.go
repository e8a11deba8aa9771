package policy

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/github/go-spdx/v2/spdxexp/spdxlicenses"

	"github.com/dossier/dossier/internal/lazy"
)

// identify returns the SPDX licence that a text can only mean, in today's spelling, or "".
// The text may be an identifier, a deprecated one, a name such as "The MIT License", or a link.
func identify(text string) string {
	if current, ok := replaced[strings.ToLower(strings.TrimSuffix(text, "+"))]; ok {
		return current
	}
	if !strings.Contains(text, "LicenseRef-") && valid(text) {
		return text
	}
	if len(text) > 200 {
		return ""
	}
	text = strings.ToLower(strings.TrimPrefix(text, "LicenseRef-"))
	if m := licenseLink().FindStringSubmatch(text); m != nil {
		text = m[1]
	}
	if id := byName(text); id != "" {
		return id
	}
	// "ISC License (ISCL)": an abbreviation of the name may follow it, and no other remark.
	if m := abbreviated().FindStringSubmatch(text); m != nil {
		id, short := byName(m[1]), byName(m[2])
		if id != "" && (short == id || short == "" && !strings.ContainsAny(m[2], " 0123456789") && strings.Contains(m[2], strings.ToLower(id[:min(3, len(id))]))) {
			return id
		}
	}
	return ""
}

var (
	licenseLink = lazy.Regexp(`^https?://(?:www\.)?(?:spdx\.org|opensource\.org|gnu\.org|choosealicense\.com|licenses\.nuget\.org)/(?:licenses?/)?(?:old-licenses/)?([^/]+?)(?:\.en)?(?:\.html|\.php|\.txt|\.json)?/?$`)
	abbreviated = lazy.Regexp(`^(.+) \(([^()]+)\)$`)
	nameWord    = lazy.Regexp(`[a-z]+|\d+(?:\.\d+)*|\+|[^\s\x00-\x7f]+`)
	versionMark = lazy.Regexp(`v\.?(\d)`)
)

func byName(text string) string {
	key := nameKey(text)
	base, later := strings.CutSuffix(key, " +")
	id := knownNames()[base]
	if gnu, ok := strings.CutSuffix(id, "-only"); later && ok {
		return gnu + "-or-later"
	} else if later && id != "" {
		return id + "+"
	}
	return id
}

// nameKey drops what does not tell licences apart: case, punctuation, words such as "the", and a version's ".0".
func nameKey(text string) string {
	var kept []string
	for _, word := range nameWord().FindAllString(versionMark().ReplaceAllString(strings.ToLower(text), " $1"), -1) {
		if !slices.Contains([]string{"the", "license", "licence", "version", "v", "gnu", "osi", "approved", "only", "software"}, word) {
			kept = append(kept, strings.TrimSuffix(word, ".0"))
		}
	}
	return strings.TrimSpace(longNames.Replace(" " + strings.Join(kept, " ")))
}

var longNames = strings.NewReplacer(
	" lesser general public", " lgpl", " library general public", " lgpl", " lesser gpl", " lgpl", " affero general public", " agpl", " affero gpl", " agpl",
	" general public", " gpl", " free documentation", " gfdl", " fdl", " gfdl", " mozilla public", " mpl", " eclipse public", " epl",
	" european union public", " eupl", " common development and distribution", " cddl", " common public", " cpl", " server side public", " sspl",
	" business source", " busl", " academic free", " afl", " universal permissive", " upl", " creative commons attribution", " cc by",
	" or any later", " +", " or later", " +", " or newer", " +",
)

// commonNames are those that do not spell their identifier. A name that several licences share, such as "BSD", is not among them.
var commonNames = map[string]string{
	"Expat": "MIT", "ASL 2.0": "Apache-2.0", "BSL 1.1": "BUSL-1.1",
	"New BSD": "BSD-3-Clause", "Modified BSD": "BSD-3-Clause", "Revised BSD": "BSD-3-Clause", "3-Clause BSD": "BSD-3-Clause", "BSD 3": "BSD-3-Clause",
	"BSD 3-Clause New or Revised": "BSD-3-Clause", "Eclipse Distribution 1.0": "BSD-3-Clause", "EDL 1.0": "BSD-3-Clause",
	"Simplified BSD": "BSD-2-Clause", "2-Clause BSD": "BSD-2-Clause", "BSD 2": "BSD-2-Clause", "BSD 2-Clause Simplified": "BSD-2-Clause",
	"Boost 1.0": "BSL-1.0", "Boost": "BSL-1.0", "CC0": "CC0-1.0", "CC0 1.0 Universal": "CC0-1.0", "Creative Commons Zero 1.0 Universal": "CC0-1.0",
	"MIT No Attribution": "MIT-0", "zlib/libpng": "Zlib", "Microsoft Public": "MS-PL", "SSPL": "SSPL-1.0", "BSD Zero Clause": "0BSD",
	"GPL 2 with Classpath Exception": "GPL-2.0-only WITH Classpath-exception-2.0", "GPL2 w/ CPE": "GPL-2.0-only WITH Classpath-exception-2.0",
}

var knownNames = sync.OnceValue(func() map[string]string {
	known := map[string]string{}
	for _, id := range spdxlicenses.GetLicenses() {
		key := nameKey(id)
		if _, shared := known[key]; shared {
			id = ""
		}
		known[key] = id
	}
	for name, id := range commonNames {
		known[nameKey(name)] = id
	}
	for _, scheme := range []string{"http", "https"} {
		for _, ending := range []string{"", ".txt", ".html"} {
			known[nameKey(scheme+"://www.apache.org/licenses/LICENSE-2.0"+ending)] = "Apache-2.0"
		}
	}
	return known
})

// replaced has the deprecated identifiers that differ from today's by more than "-only" or "-or-later".
var replaced = map[string]string{
	"gpl-2.0-with-autoconf-exception":  "GPL-2.0-only WITH Autoconf-exception-2.0",
	"gpl-2.0-with-bison-exception":     "GPL-2.0-only WITH Bison-exception-2.2",
	"gpl-2.0-with-classpath-exception": "GPL-2.0-only WITH Classpath-exception-2.0",
	"gpl-2.0-with-font-exception":      "GPL-2.0-only WITH Font-exception-2.0",
	"gpl-2.0-with-gcc-exception":       "GPL-2.0-only WITH GCC-exception-2.0",
	"gpl-3.0-with-autoconf-exception":  "GPL-3.0-only WITH Autoconf-exception-3.0",
	"gpl-3.0-with-gcc-exception":       "GPL-3.0-only WITH GCC-exception-3.1",
	"ecos-2.0":                         "GPL-2.0-or-later WITH eCos-exception-2.0",
	"wxwindows":                        "LGPL-2.0-or-later WITH WxWindows-exception-3.1",
	"bsd-2-clause-freebsd":             "BSD-2-Clause-Views",
	"bsd-2-clause-netbsd":              "BSD-2-Clause",
	"bzip2-1.0.5":                      "bzip2-1.0.6",
	"nunit":                            "zlib-acknowledgement",
	"standardml-nj":                    "SMLNJ",
}

// mayMean reports whether a text that is no one licence names this one in passing, or its family with no version, as "GPL" does.
func mayMean(text, license string) bool {
	want := strings.Fields(strings.TrimSuffix(nameKey(stem(license)), " +"))
	words := strings.Fields(nameKey(strings.TrimPrefix(text, "LicenseRef-")))
	if len(want) == 0 || strings.HasPrefix(license, "LicenseRef-") {
		return false
	}
	for i, word := range words {
		rest := words[i+1:]
		versionless := len(want) > 1 && (len(rest) == 0 || !unicode.IsDigit(rune(rest[0][0]))) && unicode.IsDigit(rune(want[1][0]))
		if word == want[0] && (versionless || slices.Equal(rest[:min(len(rest), len(want)-1)], want[1:])) {
			return true
		}
	}
	return false
}
