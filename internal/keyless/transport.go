package keyless

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/dossier/dossier/internal/problem"
)

const (
	tries       = 4
	longestWait = 5 * time.Second // so that all tries fit in the 30 seconds that sigstore-go allows
)

var firstWait = 500 * time.Millisecond

func parseService(address string) (*url.URL, error) {
	service, err := url.Parse(address)
	if err != nil || service.Host == "" || service.Scheme != "https" && service.Scheme != "http" {
		return nil, problem.New("%q is not a service's address", address).Hint("write it in full, as https://HOST")
	}
	return service, nil
}

// parseConfidential is parseService for one that is sent a token.
func parseConfidential(address string) (*url.URL, error) {
	service, err := parseService(address)
	if err != nil {
		return nil, err
	}
	if host := service.Hostname(); service.Scheme != "https" && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return nil, problem.New("the identity token would travel unencrypted to %s", host).Hint("use an https address")
	}
	return service, nil
}

// onlyTo is a transport that follows no redirect to a service that nobody named. It also tries again
// while the service is busy: sigstore-go does not for a log, and loses the status when it gives up.
type onlyTo struct{ service *url.URL }

func (t onlyTo) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		defer request.Body.Close()
		var err error
		if body, err = io.ReadAll(request.Body); err != nil {
			return nil, err
		}
	}
	if request.URL.Scheme != t.service.Scheme || request.URL.Host != t.service.Host {
		return nil, fmt.Errorf("%s redirects to another service", t.service.Host)
	}
	for try, wait := 1, firstWait; ; try, wait = try+1, 2*wait {
		again := request.Clone(request.Context())
		if len(body) > 0 {
			again.Body = io.NopCloser(bytes.NewReader(body))
		}
		response, err := http.DefaultTransport.RoundTrip(again)
		if err != nil || response.StatusCode < http.StatusInternalServerError && response.StatusCode != http.StatusTooManyRequests {
			return response, err
		}
		_ = response.Body.Close()
		if try == tries {
			return nil, fmt.Errorf("%s answered %s, %d times", t.service.Host, response.Status, tries)
		}
		asked, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		select {
		case <-time.After(min(max(wait, time.Duration(asked)*time.Second), longestWait)):
		case <-request.Context().Done():
			return nil, request.Context().Err()
		}
	}
}
