package keys

import (
	"crypto"
	"io"
	"strings"

	"github.com/sigstore/sigstore/pkg/signature"

	"github.com/dossier/dossier/internal/problem"
)

// guardedPlugin makes an error of a reply that the KMS library does not check: it dereferences the
// result, and disregards the program's exit code.
type guardedPlugin struct {
	signature.Signer
	name string
}

func (p guardedPlugin) PublicKey(options ...signature.PublicKeyOption) (key crypto.PublicKey, err error) {
	defer p.explain(&err)
	return p.Signer.PublicKey(options...)
}

func (p guardedPlugin) SignMessage(message io.Reader, options ...signature.SignOption) (sig []byte, err error) {
	defer p.explain(&err)
	return p.Signer.SignMessage(message, options...)
}

func (p guardedPlugin) explain(err *error) {
	if recover() != nil || *err != nil && strings.Contains((*err).Error(), "unexpected end of JSON input") {
		*err = problem.New("sigstore-kms-%s ended without an answer", p.name).Hint("check the key's name and the credentials that sigstore-kms-%s uses", p.name)
	}
}
