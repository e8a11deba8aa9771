package quorum

import (
	"cmp"
	"crypto"
	"errors"
	"path/filepath"
	"strings"

	"github.com/dossier/dossier/internal/certificate"
	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/smallfile"
	"github.com/dossier/dossier/internal/yamltree"
)

const maxFileBytes = 1 << 20

// Loader reads trust files.
type Loader struct {
	// ReadFile returns a trust file or a file that one names. If it is nil, they are read from disk.
	ReadFile  func(path string) ([]byte, error)
	ParseRoot certificate.ParseRoot // may be nil

	read map[string][]byte // nil unless a load is under way
}

// Load reads a trust file. The paths in it are relative to its folder.
func (l Loader) Load(path string) (*File, error) {
	from := origin{l, map[string][]byte{}}
	l.read = from.read
	data, refusal := l.readFile(path)
	if refusal != nil {
		return nil, refusal
	}
	f, err := l.parse(path, data)
	if err == nil {
		f.origin = from
	}
	return f, err
}

func (l Loader) parse(path string, data []byte) (*File, error) {
	root, err := (&yamltree.Document{Name: path}).Parse(data)
	if err != nil {
		return nil, err
	}
	r := &reader{Loader: l, path: path}
	f := r.file(root)
	if r.err != nil {
		return nil, r.err
	}
	return f, nil
}

// ForIdentity returns the trust that one keyless signer, certified under root, has signed.
func ForIdentity(root certificate.Root, identity certificate.Identity) (*File, error) {
	if refusal := identity.Check(); refusal != nil {
		return nil, refusal
	}
	if !root.Certifies() {
		return nil, problem.New("the trusted root has no certificate authority").Hint("pass the Sigstore service's trusted_root.json")
	}
	return &File{name: "--certificate-identity", root: root, signers: []signer{{name: identity.String(), identity: identity}}}, nil
}

func (l Loader) readFile(path string) ([]byte, *problem.Error) {
	read := l.ReadFile
	if read == nil {
		read = func(path string) ([]byte, error) { return smallfile.Read(path, maxFileBytes) }
	}
	data, err := read(path)
	if err != nil {
		return nil, problem.New("cannot read %s: %w", path, cmp.Or(errors.Unwrap(err), err)).Hint("check the path")
	}
	if len(data) > maxFileBytes {
		return nil, problem.New("%s is larger than 1 MiB", path).Hint("check that it is the right file")
	}
	if l.read != nil {
		l.read[path] = data
	}
	return data, nil
}

func (r *reader) root(node *yamltree.Node) certificate.Root {
	if r.ParseRoot == nil {
		r.fail(node, problem.New("%w", certificate.ErrUnsupported).Hint("verify the record with the dossier command"))
		return nil
	}
	path := r.resolve(r.text(node))
	data, refusal := r.readFile(path)
	if refusal != nil {
		r.fail(node, refusal)
		return nil
	}
	root, err := r.ParseRoot(data)
	if err != nil {
		r.fail(node, problem.New("%s: %w", path, err).Hint("name the service's trusted_root.json, or the timestamp authority's whole chain"))
	}
	return root
}

func (r *reader) file(node *yamltree.Node) *File {
	top := r.mapping(node, "signers", "threshold", "roles", "revoked", "independent_review", "trusted_root", "require_timestamp")
	f := &File{
		name:              r.path,
		threshold:         r.count(top["threshold"]),
		roles:             map[string]int{},
		independentReview: r.flag(top["independent_review"]),
		requireTimestamp:  r.flag(top["require_timestamp"]),
		revoked:           map[string]revocation{},
	}
	if node := top["trusted_root"]; node != nil {
		f.root = r.root(node)
	} else if f.requireTimestamp {
		r.fail(top["require_timestamp"], problem.New("no timestamp authority is trusted").Hint("name its certificate chain under trusted_root"))
	}
	for _, node := range r.list(top["signers"]) {
		r.addSigner(f, node)
	}
	for _, node := range r.list(top["revoked"]) {
		r.addRevocation(f, node)
	}
	for role, node := range r.mapping(top["roles"]) {
		f.roles[role] = r.count(node)
	}

	everyone := map[string][]string{}
	for _, s := range f.signers {
		everyone[s.name] = append(everyone[s.name], s.roles...)
	}
	if len(everyone) == 0 {
		r.fail(top["signers"], problem.New("no signers").Hint("list them under signers, each with a name and a key"))
	}
	if f.threshold > len(everyone) {
		r.fail(top["threshold"], problem.New("the threshold is %d, but the number of signers is %d", f.threshold, len(everyone)).Hint("lower it, or add signers"))
	}
	if short := unfilled(f.roles, everyone); len(short) > 0 {
		r.fail(top["roles"], problem.New("too few signers can take the role %s, since each fills only one", short[0]).Hint("give that role to more signers"))
	}
	return f
}

func (r *reader) addSigner(f *File, node *yamltree.Node) {
	fields := r.mapping(node, "name", "key", "identity", "identity_regexp", "issuer", "repository", "roles", "valid_from", "valid_until")
	s := signer{
		name: r.text(fields["name"]),
		identity: certificate.Identity{
			Exact: r.text(fields["identity"]), Regexp: r.text(fields["identity_regexp"]),
			Issuer: r.text(fields["issuer"]), Repository: r.text(fields["repository"]),
		},
		from:  r.start(fields["valid_from"]),
		until: r.end(fields["valid_until"]),
	}
	for _, role := range r.list(fields["roles"]) {
		s.roles = append(s.roles, r.text(role))
	}
	switch {
	case s.name == "":
		r.fail(node, problem.New("a signer has no name").Hint("add name: with the person or system that holds the key"))
	case fields["key"] != nil && s.identity == certificate.Identity{}:
		s.key = r.key(fields["key"])
		s.keyID = dsse.KeyID(s.key)
	case fields["key"] != nil || s.identity == certificate.Identity{}:
		r.fail(node, problem.New("%s needs either a key, or an identity and an issuer", s.name).Hint("give key: NAME.pub"))
	case s.identity.Check() != nil:
		r.fail(node, s.identity.Check())
	case f.root == nil || !f.root.Certifies():
		r.fail(node, problem.New("no certificate authority is trusted to certify %s", s.name).Hint("name Sigstore's trusted_root.json under trusted_root"))
	}
	if !s.until.IsZero() && s.until.Before(s.from) {
		r.fail(fields["valid_until"], problem.New("valid_until is before valid_from").Hint("correct one of the dates"))
	}
	for _, other := range f.signers {
		if other.keyID == s.keyID && other.identity == s.identity && other.name != s.name {
			r.fail(node, problem.New("%s has the same key or identity as %s, and one key never counts twice", s.name, other.name).Hint("list it once, with all of its roles"))
		}
	}
	f.signers = append(f.signers, s)
}

var keyID = lazy.Regexp(`^(?i)(?:sha256:)?([0-9a-f]{64})$`)

func (r *reader) addRevocation(f *File, node *yamltree.Node) {
	fields := map[string]*yamltree.Node{"key": node}
	if node.Shape == yamltree.Mapping {
		fields = r.mapping(node, "key", "since", "why")
	}
	if fields["key"] == nil {
		r.fail(node, problem.New("a revocation names no key").Hint("add key: with the public key's file or its ID"))
		return
	}
	var id string
	if match := keyID().FindStringSubmatch(r.text(fields["key"])); match != nil {
		id = "sha256:" + strings.ToLower(match[1])
	} else {
		key := r.key(fields["key"])
		id, f.revokedKeys = dsse.KeyID(key), append(f.revokedKeys, key)
	}
	revoked := revocation{since: r.start(fields["since"]), why: r.text(fields["why"])}
	if earlier, repeated := f.revoked[id]; !repeated || revoked.since.Before(earlier.since) {
		f.revoked[id] = revoked
	}
}

// key reads a public key that is given in PEM form or by its path.
func (r *reader) key(node *yamltree.Node) crypto.PublicKey {
	text := r.text(node)
	pem := []byte(text)
	if !strings.Contains(text, "-----") {
		var refusal *problem.Error
		if pem, refusal = r.readFile(r.resolve(text)); refusal != nil {
			r.fail(node, refusal.Hint("give the path relative to the trust file, or the key itself in PEM form"))
		}
	}
	key, err := dsse.ParsePublicKey(pem)
	if err != nil {
		r.fail(node, problem.New("%w", err).Hint("give one public key, such as the NAME.pub that `dossier keygen` writes"))
	}
	return key
}

func (r *reader) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(r.path), filepath.FromSlash(path))
}
