package access

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/text/encoding/unicode"

	"github.com/dossier/dossier/internal/problem"
)

func line(user, password string) string {
	hash, _ := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	return user + ":$2y" + string(hash[3:]) + "\n" // as Apache's htpasswd marks it
}

func saved(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "htpasswd")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

type visit struct {
	peer, host, login string
	users             []string
}

func (v visit) to(rules *Rules) (Reader, int) {
	req := httptest.NewRequest(http.MethodGet, "/", nil)
	req.RemoteAddr, req.Host, req.Header["X-User"] = v.peer+":1234", v.host, v.users
	if user, password, ok := strings.Cut(v.login, ":"); ok {
		req.SetBasicAuth(user, password)
	}
	reader, refusal := rules.Admit(req)
	if refusal != nil {
		return reader, refusal.Status
	}
	return reader, http.StatusOK
}

func TestAdmit(t *testing.T) {
	passwords := Config{Htpasswd: saved(t, line("reader", "one")+line("auditor", "two")), Restricted: []string{"auditor"}}
	proxy := Config{ProxyHeader: "x-user", TrustedProxies: []string{"192.0.2.0/28", "127.0.0.1"}, Restricted: []string{"auditor"}}
	auditor := []string{"auditor"}
	for name, c := range map[string]struct {
		config Config
		visit  visit
		status int
		want   Reader
	}{
		"this machine":         {Config{}, visit{peer: "127.0.0.1", host: "localhost:8080"}, 200, Reader{}},
		"this machine, IPv6":   {Config{}, visit{peer: "[::1]", host: "[::1]:8080"}, 200, Reader{}},
		"another machine":      {Config{}, visit{peer: "192.0.2.1", host: "192.0.2.9"}, 403, Reader{}},
		"a rebound name":       {Config{}, visit{peer: "127.0.0.1", host: "localhost.example:8080"}, 421, Reader{}},
		"a listed name":        {Config{Hosts: []string{"Records.example"}}, visit{peer: "127.0.0.1", host: "records.example.:443"}, 200, Reader{}},
		"anonymous":            {Config{Anonymous: true}, visit{peer: "192.0.2.1", host: "any.example"}, 200, Reader{}},
		"anonymous, unlisted":  {Config{Anonymous: true, Hosts: []string{"a.example"}}, visit{peer: "192.0.2.1", host: "b.example"}, 421, Reader{}},
		"restricted for all":   {Config{Restricted: []string{Everyone}}, visit{peer: "127.0.0.1"}, 200, Reader{Restricted: true}},
		"a blank is no name":   {Config{Restricted: []string{""}}, visit{peer: "127.0.0.1"}, 200, Reader{}},
		"no password":          {passwords, visit{peer: "127.0.0.1"}, 401, Reader{}},
		"another's password":   {passwords, visit{peer: "127.0.0.1", login: "auditor:one"}, 401, Reader{}},
		"unknown user":         {Config{Htpasswd: saved(t, line("reader", "one"))}, visit{peer: "127.0.0.1", login: "nobody:one"}, 401, Reader{}},
		"password":             {passwords, visit{peer: "192.0.2.1", host: "any.example", login: "reader:one"}, 200, Reader{Name: "reader"}},
		"password, restricted": {passwords, visit{peer: "192.0.2.1", login: "auditor:two"}, 200, Reader{"auditor", true}},
		"proxy":                {proxy, visit{peer: "[::ffff:192.0.2.3]", host: "any.example", users: auditor}, 200, Reader{"auditor", true}},
		"not the proxy":        {proxy, visit{peer: "192.0.2.99", users: auditor}, 403, Reader{}},
		"proxy, no user":       {proxy, visit{peer: "192.0.2.3"}, 403, Reader{}},
		"proxy, two users":     {proxy, visit{peer: "192.0.2.3", users: []string{"auditor", "reader"}}, 403, Reader{}},
		"proxy, rebound name":  {proxy, visit{peer: "127.0.0.1", host: "other.example", users: auditor}, 421, Reader{}},
	} {
		rules, err := New(c.config)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if reader, status := c.visit.to(rules); status != c.status || reader != c.want {
			t.Errorf("%s: %d %+v, want %d %+v", name, status, reader, c.status, c.want)
		}
	}
}

func TestBadRulesAreRefusedWithARemedy(t *testing.T) {
	for want, config := range map[string]Config{
		"anyone could send":     {ProxyHeader: "X-User"},
		"no header is named":    {TrustedProxies: []string{"192.0.2.1"}},
		"not an IP address":     {ProxyHeader: "X-User", TrustedProxies: []string{"proxy.example"}},
		"claim any name":        {ProxyHeader: "X-User", TrustedProxies: []string{"0.0.0.0/0"}},
		"nobody signs in":       {Restricted: []string{"auditor"}},
		"would undo":            {Anonymous: true, Htpasswd: saved(t, line("a", "b"))},
		"not a host name":       {Hosts: []string{"https://records.example"}},
		":2: the password of b": {Htpasswd: saved(t, line("a", "b")+"b:$apr1$x$y\n")},
		":2: a is listed twice": {Htpasswd: saved(t, line("a", "b")+line("a", "c"))},
		":1: the line is not":   {Htpasswd: saved(t, "hunter2\n")},
		"no user":               {Htpasswd: saved(t, "# empty\n")},
	} {
		if _, err := New(config); err == nil || !strings.Contains(err.Error(), want) || problem.FixOf(err) == "" || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", want, err)
		}
	}
}

func TestPublicAddressNeedsARule(t *testing.T) {
	closed, _ := New(Config{})
	open, _ := New(Config{Anonymous: true})
	if closed.MayListen(netip.IPv4Unspecified(), true) == nil || closed.MayListen(netip.IPv6Loopback(), false) != nil || open.MayListen(netip.IPv4Unspecified(), false) != nil {
		t.Error("the wrong addresses are refused")
	}
	passwords := &Rules{passwords: &passwordFile{}}
	if passwords.MayListen(netip.IPv4Unspecified(), false) == nil || passwords.MayListen(netip.IPv4Unspecified(), true) != nil || passwords.MayListen(netip.IPv6Loopback(), false) != nil {
		t.Error("passwords need TLS on a public address, and only there")
	}
}

func TestPasswordFileAsPeopleSaveIt(t *testing.T) {
	text := "# readers\r\n\r\n  " + strings.ReplaceAll(line("zoë", "pass:wörd"), "\n", ":a comment \r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, content := range []string{text, "\ufeff" + text, wide} {
		rules, err := New(Config{Htpasswd: saved(t, content)})
		if err != nil {
			t.Fatal(err)
		}
		if _, status := (visit{peer: "127.0.0.1", login: "zoë:pass:wörd"}).to(rules); status != 200 {
			t.Errorf("%q: %d", content[:8], status)
		}
	}
}

func TestBcryptIsPaidOnceAndTheFileIsFollowed(t *testing.T) {
	path := saved(t, line("reader", "old"))
	rules, _ := New(Config{Htpasswd: path})
	paid := 0
	rules.passwords.compare = func(hash, password []byte) error {
		paid++
		return bcrypt.CompareHashAndPassword(hash, password)
	}
	expect := func(login string, want int) {
		t.Helper()
		rules.passwords.read = time.Time{}
		if _, status := (visit{peer: "127.0.0.1", login: login}).to(rules); status != want {
			t.Fatalf("%s: %d, want %d", login, status, want)
		}
	}
	for range 5 {
		expect("reader:old", 200)
	}
	if paid != 1 {
		t.Errorf("bcrypt ran %d times", paid)
	}
	expect("reader:wrong", 401)
	_ = os.WriteFile(path, []byte(line("reader", "new")), 0o600)
	expect("reader:old", 401)
	expect("reader:new", 200)
	_ = os.Remove(path)
	expect("reader:new", 401)
	if rules.Fault() == nil {
		t.Error("the missing file is not reported")
	}
}

func FuzzParsePasswords(f *testing.F) {
	f.Add(line("a", "b") + "# c\r\n")
	f.Fuzz(func(t *testing.T, content string) {
		hashes, err := parsePasswords("htpasswd", []byte(content))
		if (err == nil) == (len(hashes) == 0) {
			t.Fatalf("%d users and error %v", len(hashes), err)
		}
		for user, hash := range hashes {
			if _, err := bcrypt.Cost([]byte(hash)); err != nil || user == "" {
				t.Fatalf("accepted %q with %q", user, hash)
			}
		}
	})
}
