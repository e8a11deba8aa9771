package secrets

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// watch writes the pieces with a pause after each. It returns the screen at the last pause, and at the end.
func watch(t *testing.T, s *Scanner, pieces ...string) (paused, ended string) {
	t.Helper()
	var file, screen strings.Builder
	l := s.NewLive(&file, &screen, "::add-mask::")
	for _, piece := range pieces {
		_, _ = l.Write([]byte(piece))
		time.Sleep(2 * patience)
		synctest.Wait()
	}
	paused = screen.String()
	if _, err := l.Close(); err != nil || file.String() != s.Mask(strings.Join(pieces, "")) {
		t.Errorf("%q was kept as %q: %v", pieces, file.String(), err)
	}
	return paused, screen.String()
}

func TestPromptsAndProgressShowAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, text := range []string{
			"Password: ", "Password:", "Enter your username", "Continue? [y/N]", "tests/test_a.py ..F.s", "Compiling.", "Waiting for db-primary-0...", "\r 45% [====>    ]|\r 46%|",
			"API_TOKEN=", "name the token\n", `{"auths": {` + "\n", "https://example.org/a ",
		} {
			if paused, ended := watch(t, &Scanner{}, strings.Split(text, "|")...); paused != strings.ReplaceAll(text, "|", "") || ended != paused {
				t.Errorf("%q shows as %q, and then as %q", text, paused, ended)
			}
		}
		if paused, _ := watch(t, &Scanner{}, "using "+githubToken+", go on? "); paused != "using REDACTED, go on? " {
			t.Errorf("got %q", paused)
		}
	})
}

// A program's buffer may fill at any byte, long before the rest follows.
func TestSecretThatAPauseCutsIsNotShown(t *testing.T) {
	s := NewScanner(Options{Literals: []Literal{{Name: "A", Value: "plain words"}}})
	synctest.Test(t, func(t *testing.T) {
		for _, marked := range []string{
			"using ghp_«" + githubToken[4:] + "»", "AKIA234«" + random(5, upperChars, 13) + "»", "pg://ci:«hunter2»@db", "Authorization: Bearer «" + commit + "»", "got «plain words»",
			"+ mysql -p«hunter2» db", "password = «sunshine»", "machine a login b password «sunshine»", "IDENTIFIED BY '«sunshine»'", "x --password '«hunter2»'", "<password>«hunter2»</password>", "eyJhbGc«iOiJIUzI1NiJ9.eyJzdWIiOiIxIn0." + opaque + "»",
			"-----BEGIN PRIVATE KEY-----\n" + "«" + opaque + opaque + "»\n-----END PRIVATE KEY-----",
		} {
			before, rest, _ := strings.Cut(marked, "«")
			secret, after, _ := strings.Cut(rest, "»")
			text := before + secret + after + "\n"
			for cut := range text {
				_, ended := watch(t, s, text[:cut], text[cut:])
				shown, rest, masked := strings.Cut(ended, maskWord)
				if !masked || !strings.HasPrefix(before, shown) || rest != after+"\n" {
					t.Errorf("%q, then %q, shows as %q", text[:cut], text[cut:], ended)
				}
			}
		}
	})
}

func TestCISystemIsToldWhatToHide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if _, ended := watch(t, &Scanner{}, "a\n::add-mask::"+githubToken+"\nusing "+githubToken+"\n"); ended != "a\n::add-mask::"+githubToken+"\nusing REDACTED\n" {
			t.Errorf("got %q", ended)
		}
	})
}
