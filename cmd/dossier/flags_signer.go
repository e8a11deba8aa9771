package main

import (
	"crypto"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/keyless"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/textenc"
	"github.com/dossier/dossier/site/keys"
)

// signerFlags say who signs.
type signerFlags struct {
	key, timestamp       onceFlag
	fulcio, rekor, token onceFlag

	public crypto.PublicKey // of --key, once it is loaded
}

func (f *signerFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(&f.key, "key", "sign with this private `KEY`: a file, env://VARIABLE or a KMS plugin's PLUGIN://KEY")
	flags.Var(&f.timestamp, "timestamp-url", "have the RFC 3161 authority at `URL` stamp the signature")
	flags.Var(&f.fulcio, "fulcio-url", "sign with no key, certified by the Sigstore certificate authority at `URL`")
	flags.Var(&f.token, "identity-token", "`FILE` with the OpenID Connect token for --fulcio-url (default: $SIGSTORE_ID_TOKEN, or a GitHub job's own)")
	flags.Var(&f.rekor, "rekor-url", "publish the keyless signature in the transparency log at `URL`")
}

// load returns the signer that the flags name, or nil if they name none.
func (f *signerFlags) load(cmd *cobra.Command) (dsse.Signer, error) {
	switch {
	case f.fulcio != "" && f.key != "":
		return nil, problem.New("--key and --fulcio-url name two signers").Hint("pass one, and add the other with `dossier sign`")
	case f.fulcio != "":
		return f.loadKeyless()
	case f.rekor != "" || f.token != "":
		return nil, problem.New("--rekor-url and --identity-token are for keyless signing").Hint("pass --fulcio-url too, or leave them out")
	case f.key == "" && f.timestamp != "":
		return nil, problem.New("--timestamp-url has no signature to stamp").Hint("pass --key too")
	case f.key == "":
		return nil, nil
	}
	signer, err := keys.Load(cmd.Context(), string(f.key), func() ([]byte, error) {
		return keyPassword(cmd, fmt.Sprintf("Password for %s: ", f.key))
	})
	if key, ok := signer.(interface{ Public() crypto.PublicKey }); ok {
		f.public = key.Public()
	}
	if err != nil || f.timestamp == "" {
		return signer, err
	}
	return keyless.WithTimestamp(signer, string(f.timestamp))
}

func (f *signerFlags) loadKeyless() (dsse.Signer, error) {
	token, err := f.identityToken()
	if err != nil {
		return nil, err
	}
	return keyless.NewSigner(keyless.Services{Fulcio: string(f.fulcio), Rekor: string(f.rekor), Timestamp: string(f.timestamp)}, token)
}

func (f *signerFlags) identityToken() (keyless.Token, error) {
	fix := "save an OpenID Connect token with the audience sigstore, and pass its file with --identity-token"
	token := os.Getenv("SIGSTORE_ID_TOKEN")
	if f.token != "" {
		content, err := os.ReadFile(string(f.token))
		if err != nil {
			// The path is not shown, in case it is the token itself.
			return nil, problem.New("cannot read the file of --identity-token: %w", errors.Unwrap(err)).Hint("%s", fix)
		}
		token = string(textenc.Decode(content))
	}
	address, bearer := os.Getenv("ACTIONS_ID_TOKEN_REQUEST_URL"), os.Getenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN")
	switch token = strings.TrimSpace(token); {
	case token != "":
		return keyless.Fixed(token), nil
	case f.token != "":
	case address != "" && bearer != "":
		return keyless.FromGitHub(address, bearer)
	case os.Getenv("GITHUB_ACTIONS") == "true":
		fix = "give the job `permissions: id-token: write`; a pull request from a fork never has it"
	case os.Getenv("GITLAB_CI") == "true":
		fix = "give the job `id_tokens: {SIGSTORE_ID_TOKEN: {aud: sigstore}}`"
	}
	return nil, problem.New("keyless signing needs an identity token").Hint("%s", fix)
}

// require is load for a verb that cannot do without a signer.
func (f *signerFlags) require(cmd *cobra.Command) (dsse.Signer, error) {
	signer, err := f.load(cmd)
	if signer == nil && err == nil {
		return nil, problem.New("%s needs a key", cmd.Name()).Hint("pass --key NAME.key; `dossier keygen -o NAME` makes one")
	}
	return signer, err
}
