package intake

import (
	"bytes"
	"os"
	"strings"

	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/smallfile"
	"github.com/dossier/dossier/internal/textenc"
)

const (
	minSecret = 32
	maxSecret = 4096
)

// Secret says where a secret is kept: env:NAME or file:PATH. It is read at each use, so a file can
// be replaced while a viewer runs.
type Secret string

var variableName = lazy.Regexp(`^[A-Za-z_][A-Za-z0-9_]*$`)

// Read returns the secret without the white space around it.
func (s Secret) Read() ([]byte, error) {
	var value []byte
	switch kind, where, _ := strings.Cut(string(s), ":"); {
	case kind == "env" && variableName().MatchString(where):
		if value = []byte(os.Getenv(where)); len(value) == 0 {
			return nil, problem.New("the environment variable %s is not set", where).Hint("put the intake's secret in it")
		}
	case kind == "file" && where != "":
		content, err := smallfile.Read(where, 8*maxSecret) // room for UTF-32 and white space
		if err != nil {
			return nil, problem.New("%w", err).Hint("make a secret with `openssl rand -hex 32 > %s`", where)
		}
		value = textenc.Decode(content)
	default: // never shown, since it may be the secret itself
		return nil, problem.New("a secret is given by where it is kept, not by its value").Hint("write env:NAME or file:PATH")
	}
	if value = bytes.TrimSpace(value); len(value) < minSecret || len(value) > maxSecret {
		return nil, problem.New("the secret in %s must be %d to %d bytes long", s, minSecret, maxSecret).Hint("make one with `openssl rand -hex 32`")
	}
	return value, nil
}

// Grant lets the holder of a secret publish some products.
type Grant struct {
	Products []string
	Secret   Secret
}

// ParseGrant reads PRODUCT[,PRODUCT…]=SECRET, and makes sure that the secret can be read.
func ParseGrant(text string) (Grant, error) {
	products, secret, found := strings.Cut(text, "=")
	grant := Grant{Secret: Secret(strings.TrimSpace(secret))}
	for product := range strings.SplitSeq(products, ",") {
		if product = strings.TrimSpace(product); !found || product == "" || strings.Contains(product, "*") {
			return Grant{}, problem.New("an intake must name each of its products, and a secret").Hint("write it as --intake widget,gadget=env:WIDGET_SECRET")
		}
		grant.Products = append(grant.Products, product)
	}
	_, err := grant.Secret.Read()
	return grant, err
}
