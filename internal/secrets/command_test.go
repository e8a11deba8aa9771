package secrets

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestArguments(t *testing.T) {
	for _, line := range []string{
		"migrate|--password|«sunshine»|db", "migrate|--password=«two words»|db", `x|--password|«a"b\c<d>&e»`, "mysql|-u|ci|-p«sun;shine»|db", "mvn|-Dsonar.token=«abcdefgh»|x",
		"sh|-c|migrate --password '«sun shine»' db", "sh|-c|mysql -p«sunshine» db && echo done", "curl|-u|ci:«sunshine»|host", "env|DB_PASSWORD=«sunshine»|make",
		"git|clone|https://ci:«sunshine»@host/r", "x|«" + githubToken + "»", "docker|login|-p|«sunshine»|host",
		"docker|login|--password-stdin|host", "mkdir|-p|x86_64-Linux4Gcc12", "x|--token-file|" + opaque, "sh|-c|x --password $PW", "x|--password", "x|--secret|id=npmrc",
	} {
		before, rest, _ := strings.Cut(line, "«")
		secret, after, has := strings.Cut(rest, "»")
		want := line
		if has {
			want = before + maskWord + after
		}
		masked, values := new(Scanner).Arguments(strings.Split(before+secret+after, "|"))
		if strings.Join(masked, "|") != want || has != slices.ContainsFunc(values, func(l Literal) bool { return l.Value == secret }) {
			t.Errorf("%s: got %q, %v", line, masked, values)
		}
		if again, _ := new(Scanner).Arguments(masked); !slices.Equal(again, masked) {
			t.Errorf("%s: masked again to %q", line, again)
		}
	}
}

func TestGivenValueIsNoLeak(t *testing.T) {
	s := NewScanner(Options{Literals: []Literal{{Name: "T", Value: githubToken}, {Name: "P", Value: "hunter2"}, {Name: "PIN", Value: "4821", BesideName: true}}})
	for text, name := range map[string]string{
		"Authorization: Bearer " + githubToken: "T", envelope(githubToken): "T", zipped("a", githubToken): "T",
		"x --password hunter2": "P", "pg://ci:hunter2@db": "P", "4821 ms, PIN=4821": "PIN",
	} {
		if _, result := scan(t, s, text); len(result.Finds) != 1 || !result.Finds[0].Given || result.Finds[0].Rule != name {
			t.Errorf("%q: got %v", text, result)
		}
	}
	if got := s.Mask(`{"ms": 4821, "PIN": 4821}`); got != `{"ms": 4821, "PIN": 1}` {
		t.Errorf("got %s", got)
	}
}

func TestManyLiterals(t *testing.T) {
	options := Options{NoBuiltIn: true}
	for i := range 300 {
		options.Literals = append(options.Literals, Literal{Name: "V", Value: random(uint64(i), alnumChars+"!/ é", 3) + random(uint64(i+1000), alnumChars, 5+i%20)})
	}
	s := NewScanner(options)
	for i, literal := range options.Literals {
		pad := strings.Repeat(".", i%37)
		if got := s.Mask(pad + strings.TrimSpace(literal.Value) + pad); got != pad+maskWord+pad {
			t.Errorf("%q became %q", literal.Value, got)
		}
	}
}

func TestExamplesInAdvisories(t *testing.T) {
	const example = `A URL such as \"https://alice:s3cr3tPw9@host.test/\", a, b, is logged.`
	entry := `{"VulnerabilityID": "CVE-2026-0001", "Description": "` + strings.Repeat("words, ", 3000) + example + `"},`
	for _, report := range []string{
		"[" + strings.Repeat(entry, 40) + "{}]", `{"description": "` + example + `", "id": "GHSA-aaaa-bbbb-cccc"}`,
		`{"id": "CVE-2026-0001", "help": {"text": "` + example + `"}}`, "<v><id>CVE-2026-0001</id><description>" + example + "</description></v>",
	} {
		if got, result := scan(t, &Scanner{}, report); got != report || result.Changed() {
			t.Errorf("%.80s: got %v", report, result)
		}
	}
	for text, rule := range map[string]string{
		`{"description": "` + example + `"}`:                            "url-password",
		`{"id": "CVE-2026-0001", "source": "` + example + `"}`:          "url-password",
		`{"id": "CVE-2026-0001", "description": "` + githubToken + `"}`: "github-token",
	} {
		if _, result := scan(t, &Scanner{}, text); !reflect.DeepEqual(result.Finds, []Find{{Line: 1, Rule: rule}}) {
			t.Errorf("%s: got %v", text, result)
		}
	}
}
