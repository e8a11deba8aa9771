// Package access decides who may read from a viewer, and who may read restricted evidence.
package access

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/problem"
)

// Everyone stands for all who are let in, in the list of those who may read restricted evidence.
const Everyone = "*"

// Config holds the rules as the operator wrote them. The zero value lets in this machine only.
type Config struct {
	Htpasswd       string
	ProxyHeader    string
	TrustedProxies []string
	Anonymous      bool
	Restricted     []string
	Hosts          []string
}

// Rules admit or refuse requests. They are safe for concurrent use.
type Rules struct {
	passwords  *passwordFile
	header     string
	proxies    []netip.Prefix
	anonymous  bool
	restricted []string
	hosts      []string
}

// Reader is someone who was let in.
type Reader struct {
	Name       string // empty when nobody signs in
	Restricted bool   // may read restricted evidence
}

// Refusal is why a request was not let in.
type Refusal struct {
	Status  int
	Message string
	Fix     string
}

// New checks c and reads the files that it names.
func New(c Config) (*Rules, error) {
	r := &Rules{header: http.CanonicalHeaderKey(strings.TrimSpace(c.ProxyHeader)), anonymous: c.Anonymous}
	for _, name := range c.Restricted {
		if name = strings.TrimSpace(name); name != "" {
			r.restricted = append(r.restricted, name)
		}
	}
	for _, host := range c.Hosts {
		if strings.ContainsAny(host, "/* ") || host == "" {
			return nil, problem.New("%q is not a host name", host).Hint("give the name alone, as in --host records.example.com")
		}
		r.hosts = append(r.hosts, hostName(host))
	}
	for _, proxy := range c.TrustedProxies {
		network, err := parseNetwork(strings.TrimSpace(proxy))
		if err != nil {
			return nil, err
		}
		r.proxies = append(r.proxies, network)
	}
	if c.Htpasswd != "" {
		var err error
		if r.passwords, err = loadPasswords(c.Htpasswd); err != nil {
			return nil, err
		}
	}
	return r, r.consistent()
}

func (r *Rules) consistent() error {
	named := slices.ContainsFunc(r.restricted, func(name string) bool { return name != Everyone })
	switch {
	case r.header != "" && len(r.proxies) == 0:
		return problem.New("anyone could send the header %s", r.header).Hint("name the proxy that sets it with --trusted-proxy ADDRESS")
	case r.header == "" && len(r.proxies) > 0:
		return problem.New("a proxy is trusted, but no header is named").Hint("add --proxy-header with the header in which it names the user")
	case strings.ContainsAny(r.header, ": \t"):
		return problem.New("%q is not a header name", r.header).Hint("give the name alone, as in --proxy-header X-Forwarded-User")
	case r.anonymous && r.signsIn():
		return problem.New("--allow-anonymous would undo the rule that readers sign in").Hint("leave out one of them")
	case named && !r.signsIn():
		return problem.New("--restricted-to names users, but nobody signs in").
			Hint("add --htpasswd FILE, or use --restricted-to '*' to let every reader see restricted evidence")
	}
	return nil
}

func parseNetwork(text string) (netip.Prefix, error) {
	network, err := netip.ParsePrefix(text)
	if err != nil {
		addr, err := netip.ParseAddr(text)
		if err != nil {
			return network, problem.New("trusted proxy %q is not an IP address or network", text).Hint("write it as 10.0.0.7 or 10.0.0.0/24")
		}
		addr = addr.Unmap().WithZone("")
		network = netip.PrefixFrom(addr, addr.BitLen())
	}
	if network.Bits() == 0 {
		return network, problem.New("trusting %s as a proxy lets anyone claim any name", text).Hint("give the proxy's own address or network")
	}
	return network, nil
}

func (r *Rules) signsIn() bool { return r.passwords != nil || r.header != "" }

// MayListen refuses an address that other machines can reach, unless a rule says who is let in
// and no password would cross the network in the clear.
func (r *Rules) MayListen(addr netip.Addr, encrypted bool) error {
	if !addr.Unmap().IsLoopback() && r.passwords != nil && !encrypted {
		return problem.New("other machines can reach this address, and their passwords would cross the network in the clear").
			Hint("add --tls-cert and --tls-key, or --behind-tls-proxy if a proxy in front has the TLS")
	}
	if addr.Unmap().IsLoopback() || r.signsIn() || r.anonymous {
		return nil
	}
	return problem.New("other machines can reach this address, and no rule says who may read").
		Hint("add --htpasswd FILE, or --allow-anonymous to let in everyone")
}

// Admit returns the reader behind a request, or why there is none.
func (r *Rules) Admit(req *http.Request) (Reader, *Refusal) {
	if len(r.hosts) > 0 && !r.knowsHost(req.Host) {
		return Reader{}, unknownHost(req.Host)
	}
	peer := peerOf(req)
	if name, ok := r.proxyUser(req, peer); ok {
		// A page from a name that was pointed at 127.0.0.1 can send the header too.
		if peer.IsLoopback() && !r.knowsHost(req.Host) {
			return Reader{}, unknownHost(req.Host)
		}
		return r.reader(name), nil
	}
	switch {
	case r.passwords != nil:
		if name, password, ok := req.BasicAuth(); ok && r.passwords.check(req.Context(), name, password) {
			return r.reader(name), nil
		}
		return Reader{}, &Refusal{http.StatusUnauthorized, "these records need a user name and password", "sign in"}
	case r.header != "":
		return Reader{}, &Refusal{http.StatusForbidden, "no trusted proxy named the user of this request", "use the proxy's address and sign in there"}
	case r.anonymous:
		return r.reader(""), nil
	case !peer.IsLoopback():
		return Reader{}, &Refusal{http.StatusForbidden, "this viewer answers only its own machine", "start it with --htpasswd FILE or --allow-anonymous"}
	case !r.knowsHost(req.Host):
		return Reader{}, unknownHost(req.Host)
	}
	return r.reader(""), nil
}

func (r *Rules) reader(name string) Reader {
	return Reader{Name: name, Restricted: slices.Contains(r.restricted, Everyone) || slices.Contains(r.restricted, name)}
}

// proxyUser wants exactly one value: with two, the proxy has passed on the client's own.
func (r *Rules) proxyUser(req *http.Request, peer netip.Addr) (string, bool) {
	values := req.Header[r.header]
	if len(values) != 1 || values[0] == "" {
		return "", false
	}
	return values[0], slices.ContainsFunc(r.proxies, func(p netip.Prefix) bool { return p.Contains(peer) })
}

// knowsHost accepts the names that nobody else's DNS can point at this viewer, and those that were listed.
func (r *Rules) knowsHost(host string) bool {
	name := hostName(host)
	if _, err := netip.ParseAddr(name); err == nil {
		return true
	}
	return name == "" || name == "localhost" || strings.HasSuffix(name, ".localhost") || slices.Contains(r.hosts, name)
}

func unknownHost(host string) *Refusal {
	name := hostName(host)
	return &Refusal{http.StatusMisdirectedRequest, "this viewer does not answer to the name " + name, "if that name is yours, start it with --host " + name}
}

func hostName(host string) string {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return strings.TrimSuffix(strings.ToLower(strings.Trim(host, "[]")), ".")
}

func peerOf(req *http.Request) netip.Addr {
	peer, _ := netip.ParseAddrPort(req.RemoteAddr) // the zero address matches no rule
	return peer.Addr().Unmap().WithZone("")
}
