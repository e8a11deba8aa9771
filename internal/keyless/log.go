package keyless

import (
	"errors"
	"net/http"

	openapi "github.com/go-openapi/runtime/client"
	rekor "github.com/sigstore/rekor/pkg/generated/client"
	"github.com/sigstore/rekor/pkg/generated/client/entries"
	"github.com/sigstore/sigstore-go/pkg/sign"
)

func newLog(address string) (sign.Transparency, error) {
	service, err := parseService(address)
	if err != nil {
		return nil, err
	}
	transport := openapi.NewWithClient(service.Host, service.Path, []string{service.Scheme}, &http.Client{Transport: onlyTo{service}})
	return sign.NewRekor(&sign.RekorOptions{Client: checkedLog{rekor.New(transport, nil).Entries}}), nil
}

// checkedLog hands sigstore-go only an answer that it can use without a panic.
type checkedLog struct{ sign.RekorClient }

func (l checkedLog) CreateLogEntry(params *entries.CreateLogEntryParams, options ...entries.ClientOption) (*entries.CreateLogEntryCreated, error) {
	created, err := l.RekorClient.CreateLogEntry(params, options...)
	if err != nil {
		return nil, err
	}
	for id, entry := range created.Payload {
		if entry.LogID == nil || entry.LogIndex == nil || entry.IntegratedTime == nil || entry.Verification == nil {
			break
		}
		if proof := entry.Verification.InclusionProof; proof != nil && proof.RootHash != nil && proof.LogIndex != nil && proof.TreeSize != nil && proof.Checkpoint != nil {
			created.ETag = id // the entry is looked up by this header, which a proxy may drop or rewrite
			return created, nil
		}
	}
	return nil, errors.New("the transparency log's answer has no proof of the entry")
}
