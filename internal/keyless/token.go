package keyless

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/dossier/dossier/internal/problem"
)

// Token returns an OpenID Connect token. It is called at the moment of signing, because a job's token
// lasts minutes and a gate may run for hours.
type Token func(ctx context.Context) (string, error)

// Fixed returns a token that is at hand.
func Fixed(token string) Token {
	return func(context.Context) (string, error) { return token, nil }
}

// FromGitHub asks GitHub Actions for the job's token. The runner gives address and bearer to a job
// that has the permission id-token: write.
func FromGitHub(address, bearer string) (Token, error) {
	service, err := parseConfidential(address)
	if err != nil {
		return nil, err
	}
	query := service.Query()
	query.Set("audience", "sigstore")
	service.RawQuery = query.Encode()
	return func(ctx context.Context) (string, error) {
		token, err := fetchToken(ctx, service, bearer)
		if err != nil {
			return "", problem.New("GitHub Actions gave no identity token: %w", err).Hint("check that the job has `permissions: id-token: write`, and run it again")
		}
		return token, nil
	}, nil
}

func fetchToken(ctx context.Context, service *url.URL, bearer string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, service.String(), nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+bearer)
	response, err := (&http.Client{Transport: onlyTo{service}, Timeout: 30 * time.Second}).Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("it answered %s", response.Status)
	}
	var answer struct{ Value string }
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&answer) != nil || answer.Value == "" {
		return "", errors.New("its answer holds none")
	}
	return answer.Value, nil
}
