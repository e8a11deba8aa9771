package viewer

import (
	"crypto/tls"
	"errors"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/textenc"
)

const certificateLife = time.Minute // until its files are read again

// keyPair is a TLS certificate that follows its files when they are renewed.
type keyPair struct {
	certFile, keyFile string
	log               *slog.Logger

	mu          sync.Mutex
	read        time.Time
	certificate *tls.Certificate
}

func (p *keyPair) load() error {
	const fix = "give both --tls-cert and --tls-key, as PEM files that belong together"
	p.read = time.Now()
	if p.certFile == "" || p.keyFile == "" {
		return problem.New("TLS needs a certificate and its key").Hint(fix)
	}
	cert, certErr := os.ReadFile(p.certFile)
	key, keyErr := os.ReadFile(p.keyFile)
	if err := errors.Join(certErr, keyErr); err != nil {
		return problem.New("%w", err).Hint(fix)
	}
	certificate, err := tls.X509KeyPair(textenc.Decode(cert), textenc.Decode(key))
	if err != nil {
		return problem.New("%s and %s: %w", p.certFile, p.keyFile, err).Hint(fix)
	}
	p.certificate = &certificate
	return nil
}

// get keeps the old certificate while a renewal is half written.
func (p *keyPair) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.read) > certificateLife {
		if err := p.load(); err != nil {
			p.log.Warn("certificate not renewed", "error", err)
		}
	}
	return p.certificate, nil
}
