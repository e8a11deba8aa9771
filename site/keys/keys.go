// Package keys makes and loads signing keys: PEM files from dossier, openssl or cosign, keys in an
// environment variable, and keys that a Sigstore KMS plugin holds.
//
// A key is named by a reference: a file's path, env://VARIABLE, or PLUGIN://KEY for the program
// sigstore-kms-PLUGIN.
package keys

import (
	"bytes"
	"context"
	"crypto"
	"encoding/pem"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/sigstore/sigstore/pkg/cryptoutils"
	"github.com/sigstore/sigstore/pkg/signature/kms"

	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/smallfile"
	"github.com/dossier/dossier/internal/textenc"
)

const (
	envScheme   = "env://"
	maxKeyBytes = 64 << 10
	makeOne     = "make a key pair with `dossier keygen -o NAME`"
)

var pluginReference = lazy.Regexp(`^([A-Za-z0-9][A-Za-z0-9_-]+)://`)

// Password supplies the password of an encrypted key. It is called only when one is needed.
type Password func() ([]byte, error)

// Load returns the signer that ref names. password may be nil.
func Load(ctx context.Context, ref string, password Password) (dsse.Signer, error) {
	if plugin := pluginOf(ref); plugin != "" {
		return loadFromPlugin(ctx, plugin, ref)
	}
	data, err := read(ref)
	if err != nil {
		return nil, err
	}
	key, refusal := parsePrivate(data, password)
	if refusal != nil {
		return nil, refusal.At(ref, 0)
	}
	signer, err := dsse.NewSigner(key)
	if err != nil {
		return nil, problem.New("%w", err).At(ref, 0).Hint(makeOne)
	}
	return signer, nil
}

// LoadPublic returns the public key in a file or environment variable. It never asks a key service,
// because verification works offline.
func LoadPublic(ref string) (crypto.PublicKey, error) {
	if pluginOf(ref) != "" {
		return nil, problem.New("verification does not contact a key service").At(ref, 0).
			Hint("save the public key once, with `cosign public-key --key %s > NAME.pub`, and pass that file", ref)
	}
	data, err := read(ref)
	if err != nil {
		return nil, err
	}
	key, err := dsse.ParsePublicKey(data)
	if err != nil {
		return nil, problem.New("%w", err).At(ref, 0).
			Hint("pass the signer's NAME.pub, one key a file; `openssl pkey -in NAME.key -pubout` prints it from a private key")
	}
	return key, nil
}

func pluginOf(ref string) string {
	match := pluginReference().FindStringSubmatch(ref)
	if match == nil || match[0] == envScheme {
		return ""
	}
	return match[1]
}

func loadFromPlugin(ctx context.Context, plugin, ref string) (dsse.Signer, error) {
	remote, err := kms.Get(ctx, ref, crypto.SHA256)
	if _, absent := errors.AsType[*kms.ProviderNotFoundError](err); absent {
		return nil, problem.New("the program sigstore-kms-%s is not on PATH", plugin).At(ref, 0).
			Hint("install the Sigstore KMS plugin for %s", plugin)
	}
	var signer dsse.Signer
	if err == nil {
		signer, err = dsse.WrapSigner(ctx, guardedPlugin{remote, plugin})
	}
	if err != nil {
		return nil, problem.New("%w", err).At(ref, 0).Hint("check the key's name and the credentials that sigstore-kms-%s uses", plugin)
	}
	return signer, nil
}

func read(ref string) ([]byte, error) {
	if name, ok := strings.CutPrefix(ref, envScheme); ok {
		if value := os.Getenv(name); value != "" {
			return []byte(value), nil
		}
		return nil, problem.New("the variable is not set").At(ref, 0).Hint("put the key's PEM text in %s", name)
	}
	if strings.Contains(ref, "-----BEGIN") {
		return nil, problem.New("a key's text was given in place of its file name").
			Hint("put the text in a variable and pass env://VARIABLE")
	}
	data, err := smallfile.Read(ref, maxKeyBytes)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, problem.New("cannot read the key: %w", cause.Err).At(ref, 0).Hint("check the path, or " + makeOne)
	}
	if len(data) > maxKeyBytes {
		return nil, problem.New("too large to be a key").At(ref, 0).Hint("pass a key file in PEM form")
	}
	return data, err
}

func parsePrivate(data []byte, password Password) (crypto.PrivateKey, *problem.Error) {
	data = tidy(data)
	block := privateBlock(data)
	switch {
	case block == nil && bytes.Contains(data, []byte("PUBLIC KEY-----")):
		return nil, problem.New("this is a public key, and signing needs the private one").Hint("pass NAME.key, not NAME.pub")
	case block == nil:
		return nil, problem.New("not a private key in PEM form").Hint("convert it with `openssl pkey -in FILE -out NAME.key`, or " + makeOne)
	case block.Type == "OPENSSH PRIVATE KEY":
		return nil, problem.New("OpenSSH keys are not supported").Hint(makeOne)
	}
	encoded := pem.EncodeToMemory(block)
	// cosign encrypts even when the password is empty, so that is tried before anyone is asked.
	key, err := cryptoutils.UnmarshalPEMToPrivateKey(encoded, cryptoutils.StaticPasswordFunc([]byte{}))
	switch encrypted := strings.HasPrefix(block.Type, "ENCRYPTED") || block.Headers["DEK-Info"] != ""; {
	case err == nil:
		return key, nil
	case !encrypted:
		return nil, problem.New("the private key is damaged, or is not ECDSA, Ed25519 or RSA").Hint(makeOne)
	case password == nil:
		return nil, problem.New("the key is encrypted").Hint("give its password")
	}
	secret, err := password()
	if err != nil {
		return nil, problem.New("the key is encrypted: %w", err).Hint("%s", problem.FixOf(err))
	}
	switch key, err = cryptoutils.UnmarshalPEMToPrivateKey(encoded, cryptoutils.StaticPasswordFunc(secret)); {
	case err == nil:
		return key, nil
	case unreadScheme().MatchString(err.Error()):
		return nil, problem.New("the key is encrypted by a scheme that dossier does not read").
			Hint("encrypt it anew with `openssl pkcs8 -topk8 -v2 aes256 -in FILE -out NAME.key`")
	}
	return nil, problem.New("the password does not open this key").Hint("try again with the key's own password")
}

var (
	pemBoundary = lazy.Regexp(`-----(BEGIN|END) [A-Z0-9 ]+-----`)
	// The PKCS #8 library tells these from a wrong password only by its text.
	unreadScheme = lazy.Regexp(`only PBES2 supported|unsupported (cipher|KDF)`)
	indentation  = lazy.Regexp(`(?m)^\s+`)
)

// tidy undoes what editors, YAML and CI variables do to PEM text: another encoding, indentation,
// and line breaks that became spaces or the two characters \n.
func tidy(data []byte) []byte {
	data = bytes.ReplaceAll(textenc.Decode(data), []byte(`\n`), []byte("\n"))
	return indentation().ReplaceAll(pemBoundary().ReplaceAll(data, []byte("\n$0\n")), nil)
}

// privateBlock skips what may come first, such as the EC PARAMETERS that openssl ecparam writes.
func privateBlock(data []byte) *pem.Block {
	for {
		block, rest := pem.Decode(data)
		if block == nil || strings.HasSuffix(block.Type, "PRIVATE KEY") {
			return block
		}
		data = rest
	}
}
