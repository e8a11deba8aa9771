package policy

import (
	"fmt"
	"testing"

	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/fact"
)

func TestIdentify(t *testing.T) {
	for text, want := range map[string]string{
		"The MIT License": "MIT", "MIT License (MIT)": "MIT", "ISC License (ISCL)": "ISC", "LicenseRef-GPLv3": "GPL-3.0-only",
		"The Apache Software License, Version 2.0": "Apache-2.0", "Apache2": "Apache-2.0", "https://www.apache.org/licenses/LICENSE-2.0.txt": "Apache-2.0",
		"GNU Lesser General Public License v2.1 or later": "LGPL-2.1-or-later", "GNU Affero General Public License v3 (AGPLv3)": "AGPL-3.0-only", "GPLv2+": "GPL-2.0-or-later",
		"https://www.gnu.org/licenses/gpl-3.0.en.html": "GPL-3.0-only", "New BSD License": "BSD-3-Clause", "Eclipse Public License - v 1.0": "EPL-1.0", "The Unlicense": "Unlicense",
		"License :: OSI Approved :: MIT License": "MIT",

		"UNLICENSED": "", "BSD": "", "GPL": "", "Apache Software License": "", "MIT (modified)": "", "MIT-like": "", "Apache 2.0 (with Commons Clause)": "",
		"MIT (GPLv3)": "", "Not MIT": "", "MIT нет": "", "https://example.test/licenses/MIT": "", "": "", "License": "",
	} {
		if got := identify(text); got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

func TestDetectedUnknownAndExceptedLicenses(t *testing.T) {
	gpl := []string{"GPL-3.0-only"}
	sbom := &fact.SBOM{LicenseNames: map[string]string{"LicenseRef-1": "GPLv3"}, Packages: []fact.Package{
		0:  {Detected: []string{"MIT"}},
		1:  {Detected: gpl},
		2:  {Licenses: []string{"MIT"}, Detected: gpl},
		3:  {Licenses: []string{"MIT OR GPL-3.0-or-later"}, Detected: gpl},
		4:  {Licenses: []string{"MIT"}, Detected: []string{"Zlib"}},
		5:  {Detected: []string{"Zlib"}},
		6:  {Detected: []string{"https://example.test/terms"}},
		7:  {},
		8:  {PURL: "pkg:github/ci/checkout@4", Licenses: gpl},
		9:  {PURL: "pkg:npm/%40a/own@1?x=y"},
		10: {Licenses: []string{"LicenseRef-1"}},
	}}
	except := campaign.Map[string]{{Name: "pkg:github/*"}, {Name: "pkg:npm/@a/own"}, {Name: "own"}}
	got := DecideLicenses(sbom, &campaign.Licenses{Allow: refs("MIT"), Deny: refs("GPL-3.0"), AllowUnknown: true, Except: except})
	var broken []int
	for _, violation := range got.Violations {
		broken = append(broken, violation.Package)
	}
	if have := fmt.Sprint(broken, got.Unknown, got.Excepted); have != "[1 2 5 10] [6 7] [[8] [9] []]" {
		t.Errorf("broken, unknown and excepted are %s", have)
	}
}
