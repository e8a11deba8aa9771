package site

import (
	"context"

	"github.com/dossier/dossier/internal/authority"
	"github.com/dossier/dossier/internal/verify"
)

// Verify checks the record at path, a folder or an export, against a policy: it hashes every file,
// holds the anchors and pins, and judges and renders again. It makes no network call.
//
// A record that is not authentic is not an error; see [verify.Verification.Problems]. An error means that
// the policy is unusable, or that path is no record or cannot be read.
func Verify(ctx context.Context, path string, policy verify.Policy) (*verify.Verification, error) {
	record, err := examine(ctx, path, policy)
	if err != nil {
		return nil, err
	}
	return record.Verification, record.Close()
}

// Open verifies a record as [Verify] does, and returns it only if it is authentic. If it is not,
// the error is a [*verify.NotAuthenticError]. The verdict may still be any; see [verify.Verification.Result].
func Open(ctx context.Context, path string, policy verify.Policy) (*Record, error) {
	record, err := examine(ctx, path, policy)
	if err != nil {
		return nil, err
	}
	if !record.Verification.Authentic {
		_ = record.Close()
		return nil, &verify.NotAuthenticError{Path: path, Verification: record.Verification}
	}
	return record, nil
}

func examine(ctx context.Context, path string, policy verify.Policy) (*Record, error) {
	if err := policy.Validate(); err != nil {
		return nil, err
	}
	source, err := verify.OpenSource(path)
	if err != nil {
		return nil, err
	}
	found, err := verify.Run(ctx, source, policy, authority.ParseRoot)
	if err != nil {
		_ = source.Close()
		return nil, err
	}
	return &Record{Record: *found, path: path, source: source, anchoredWhole: len(found.Verification.Signers)+len(policy.Records) > 0}, nil
}
