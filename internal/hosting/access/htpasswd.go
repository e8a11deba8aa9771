package access

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/bcrypt"

	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/smallfile"
	"github.com/dossier/dossier/internal/textenc"
)

const (
	maxPasswordFile = 4 << 20
	rereadAfter     = time.Second
)

// passwordFile checks passwords against an htpasswd file, and follows changes to it.
type passwordFile struct {
	path    string
	key     []byte        // makes a remembered password useless outside this process
	slots   chan struct{} // wrong guesses may take only some of the cores
	compare func(hash, password []byte) error

	mu       sync.Mutex
	read     time.Time
	fault    error
	content  []byte
	hashes   map[string]string
	accepted map[string][]byte // by user: the MAC of the password that last matched
}

func loadPasswords(path string) (*passwordFile, error) {
	f := &passwordFile{
		path:    path,
		key:     []byte(rand.Text()),
		slots:   make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2)),
		compare: bcrypt.CompareHashAndPassword,
	}
	return f, f.reread()
}

// reread leaves no user in place when the file has become unreadable: whoever was being removed stays out.
func (f *passwordFile) reread() error {
	f.read = time.Now()
	content, err := readPasswords(f.path)
	if err == nil && f.hashes != nil && bytes.Equal(content, f.content) {
		return nil
	}
	f.content, f.hashes, f.accepted = content, nil, map[string][]byte{}
	if err == nil {
		f.hashes, err = parsePasswords(f.path, content)
	}
	return err
}

func readPasswords(path string) ([]byte, error) {
	content, err := smallfile.Read(path, maxPasswordFile)
	if err != nil {
		return nil, problem.New("%w", err).Hint("make the file with `htpasswd -cB %s USER`", path)
	}
	if len(content) > maxPasswordFile {
		return nil, problem.New("larger than %d MiB", maxPasswordFile>>20).At(path, 0).Hint("give --htpasswd a file made by `htpasswd -cB`")
	}
	return content, nil
}

func parsePasswords(path string, content []byte) (map[string]string, error) {
	hashes := map[string]string{}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(textenc.Decode(content)))
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		user, rest, found := strings.Cut(line, ":")
		hash, _, _ := strings.Cut(rest, ":") // nginx allows a comment as a third field
		user, hash = strings.TrimSpace(user), strings.TrimSpace(hash)
		if !found || user == "" {
			return nil, problem.New("the line is not USER:HASH").At(path, i+1).Hint("remove it, and add the user with `htpasswd -B %s USER`", path)
		}
		if _, err := bcrypt.Cost([]byte(hash)); err != nil || len(hash) != 60 {
			return nil, problem.New("the password of %s is not a bcrypt hash", user).At(path, i+1).Hint("set it again with `htpasswd -B %s %s`", path, user)
		}
		if _, repeated := hashes[user]; repeated {
			return nil, problem.New("%s is listed twice", user).At(path, i+1).Hint("remove one of the two lines")
		}
		hashes[user] = hash
	}
	if len(hashes) == 0 {
		return nil, problem.New("no user is listed").At(path, 0).Hint("add one with `htpasswd -B %s USER`", path)
	}
	return hashes, nil
}

// check pays for bcrypt once for each right password, and every time for a wrong one.
func (f *passwordFile) check(ctx context.Context, user, password string) bool {
	mac := hmac.New(sha256.New, f.key)
	mac.Write([]byte(password))
	proof := mac.Sum(nil)
	if f.remembers(user, proof) {
		return true
	}
	select {
	case f.slots <- struct{}{}:
		defer func() { <-f.slots }()
	case <-ctx.Done():
		return false
	}
	if f.remembers(user, proof) { // a browser's parallel requests wait here for the first
		return true
	}
	hash, known := f.hashOf(user)
	if f.compare([]byte(hash), []byte(password)) != nil || !known {
		return false
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.hashes[user] != hash {
		return false
	}
	f.accepted[user] = proof
	return true
}

func (f *passwordFile) remembers(user string, proof []byte) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.read) > rereadAfter {
		f.fault = f.reread()
	}
	return hmac.Equal(f.accepted[user], proof)
}

// hashOf gives an unknown user somebody else's hash, so that the time taken does not tell them apart.
func (f *passwordFile) hashOf(user string) (hash string, known bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if hash, known = f.hashes[user]; known {
		return hash, true
	}
	for _, other := range f.hashes {
		return other, false
	}
	return "", false
}

// Fault returns what is wrong with the password file now. Nobody can sign in while something is.
func (r *Rules) Fault() error {
	if r.passwords == nil {
		return nil
	}
	r.passwords.mu.Lock()
	defer r.passwords.mu.Unlock()
	return r.passwords.fault
}
