package yamltree

import (
	"bytes"
	"strings"

	"github.com/dossier/dossier/internal/lazy"

	"go.yaml.in/yaml/v3"
)

// The library reads YAML 1.1, and people write 1.2. It refuses the newer directive, \/ and control characters,
// ends a value in brackets at a question mark, and takes three more characters for line breaks. So it
// is shown private characters in their place.

const hidden = 0x100000 // where Unicode's last private plane begins

var (
	directive    = lazy.Regexp(`\A((?:\s*#.*\n)*\s*)%YAML .*`)
	escapedSlash = strings.NewReplacer(`\\`, `\\`, `\/`, string(rune(hidden+'\\'))+"/")
)

func misread(r rune) bool {
	return r == '?' || r >= 0 && r < ' ' && r != '\t' && r != '\n' || r >= 0x7f && r < 0xa0 || r == 0x2028 || r == 0x2029
}

func forLibrary(text string) string {
	return strings.Map(func(r rune) rune {
		if misread(r) {
			return hidden + r
		}
		return r
	}, escapedSlash.Replace(undotAnchors(directive().ReplaceAllString(text, "$1"))))
}

// anchorOrAlias is a name with a dot, where a value begins.
var anchorOrAlias = lazy.Regexp(`(?m)(?:^|[:,-] |[\[{,]) *[&*]([\w-]*\.[\w.-]*)`)

// dottedAnchor starts with one fixed byte, so a text with none is passed over quickly.
var dottedAnchor = lazy.Regexp(`&[\w-]*\.`)

// undotAnchors renames anchors such as &go1.22, which YAML allows and the library refuses. Columns stay.
func undotAnchors(text string) string {
	if !dottedAnchor().MatchString(text) || yaml.Unmarshal([]byte(text), new(yaml.Node)) == nil {
		return text
	}
	renamed, names := []byte(text), map[string]string{}
	for _, at := range anchorOrAlias().FindAllStringSubmatchIndex(text, maxDotted) {
		name := text[at[2]:at[3]]
		if other := strings.ReplaceAll(name, ".", "_"); text[at[2]-1] == '&' && !bytes.Contains(renamed, []byte("&"+other)) {
			names[name] = other
		}
		copy(renamed[at[2]:], names[name])
	}
	return string(renamed)
}

// maxDotted keeps the search for a name that is taken cheap.
const maxDotted = 1000

// written returns a scalar as the file has it.
func written(n *yaml.Node) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == hidden+'\\' && n.Style == yaml.DoubleQuotedStyle:
			return -1
		case r == hidden+'\\' || misread(r-hidden):
			return r - hidden
		}
		return r
	}, n.Value)
}
