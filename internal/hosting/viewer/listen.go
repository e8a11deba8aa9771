package viewer

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"time"

	"github.com/dossier/dossier/internal/problem"
)

const (
	headerTimeout  = 10 * time.Second
	stallTimeout   = time.Minute // for a client that has stopped sending or reading
	idleTimeout    = 2 * time.Minute
	shutdownGrace  = 20 * time.Second
	maxHeaderBytes = 64 << 10
	firstListing   = 700 * time.Millisecond
)

// Listener says where a viewer listens.
type Listener struct {
	Address           string           // HOST:PORT, or a port on 127.0.0.1
	CertFile, KeyFile string           // PEM; with them the viewer speaks HTTPS, and follows their renewal
	BehindTLS         bool             // a proxy in front has the TLS, so passwords may arrive without it
	Ready             func(url string) // called once it listens, if not nil
}

// Serve answers requests until ctx ends, then lets those under way finish. It refuses an address that
// other machines can reach unless there is an access rule for them.
func (v *Viewer) Serve(ctx context.Context, l Listener) error {
	server := &http.Server{
		Handler: v, ErrorLog: slog.NewLogLogger(v.log.Handler(), slog.LevelWarn), MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: stallTimeout, IdleTimeout: idleTimeout,
	}
	scheme, serve := "http", server.Serve
	if l.CertFile != "" || l.KeyFile != "" {
		pair := &keyPair{certFile: l.CertFile, keyFile: l.KeyFile, log: v.log}
		if err := pair.load(); err != nil {
			return err
		}
		server.TLSConfig = &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: pair.get}
		scheme, serve = "https", func(listener net.Listener) error { return server.ServeTLS(listener, "", "") }
	}
	listener, err := v.listen(l.Address, server.TLSConfig != nil || l.BehindTLS)
	if err != nil {
		return err
	}
	defer listener.Close()
	// A wrong repository or login should end the command; a slow listing should not hold it up.
	soon, cancel := context.WithTimeout(ctx, firstListing)
	defer cancel()
	if err := v.store.Listed(soon); err != nil && soon.Err() == nil {
		return err
	}
	if l.Ready != nil {
		l.Ready(scheme + "://" + reachable(listener.Addr().(*net.TCPAddr)) + v.base + "/")
	}
	failed := make(chan error, 1)
	go func() { failed <- serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	v.log.Info("shutting down")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

// listen resolves the address once, so that the one that is judged is the one that is bound.
func (v *Viewer) listen(address string, encrypted bool) (net.Listener, error) {
	if _, err := strconv.Atoi(address); err == nil {
		address = "127.0.0.1:" + address
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, problem.New("cannot listen on %q: %w", address, err).Hint("give --listen as HOST:PORT, such as 127.0.0.1:8080")
	}
	ip, _ := netip.AddrFromSlice(resolved.IP) // none means every address
	if p, refused := errors.AsType[*problem.Error](v.rules.MayListen(ip, encrypted)); refused {
		return nil, p.At(address, 0)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, problem.New("%w", err).Hint("choose another port, as in --listen 127.0.0.1:8081; port 0 takes any that is free")
	}
	return listener, nil
}

func reachable(addr *net.TCPAddr) string {
	if addr.IP.IsUnspecified() {
		return "localhost:" + strconv.Itoa(addr.Port)
	}
	return addr.String()
}
