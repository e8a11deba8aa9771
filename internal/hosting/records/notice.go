package records

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"

	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/smallfile"
	"github.com/dossier/dossier/internal/verify"
)

// Notice is a withdrawal notice that counts.
type Notice struct {
	*verify.Withdrawal
	Encoded []byte
}

// readNotice returns a notice that counts, or the summary of one that may and cannot be read, or for a stranger's neither.
func (s *Store) readNotice(name, path string, policy verify.Policy) (*Notice, *Summary) {
	if _, pushed := s.source.(*repository); pushed {
		if encoded, err := smallfile.Read(path, verify.MaxBundleBytes); err == nil && policy.IsStrangers(encoded) {
			return nil, nil
		}
	}
	unread := func(err error, about string) (*Notice, *Summary) {
		fix := problem.FixOf(err)
		if p, ok := errors.AsType[*problem.Error](err); ok {
			err = p.Err // without the server's own path
		}
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			err = failure.Err
		}
		summary := refused(name, &verify.Verification{News: &verify.News{}, Problems: []verify.Problem{{Class: "bundle", Message: err.Error(), Fix: fix}}})
		summary.noticeAbout = about
		return nil, summary
	}
	notice, err := verify.ReadNotice(path)
	if err != nil {
		return unread(err, "")
	}
	notice.Says.Notice = name
	withdrawal, err := policy.Accept(notice)
	switch {
	case err != nil:
		return unread(err, notice.Says.Root)
	case withdrawal == nil:
		return nil, nil
	}
	return &Notice{withdrawal, notice.Encoded}, nil
}

// AddNotice stores a notice that counts, unless it is there already, and returns its name. Nothing is ever replaced.
func (s *Store) AddNotice(ctx context.Context, notice *verify.Notice) (name string, added bool, err error) {
	name = s.source.noticeName(notice)
	if _, taken := s.source.find(ctx, name); !taken {
		s.mu.Lock()
		s.drop(name) // it may have been removed since the last listing
		s.mu.Unlock()
		err = s.source.addNotice(ctx, notice)
		added = err == nil
	}
	// From the answer on, no reader may be told that the record stands.
	if e := s.lookUp(ctx, name); e != nil {
		if err := s.verifyNow(ctx, e); err != nil {
			return "", false, err
		}
	}
	if stored := s.Snapshot().Notices[name]; stored != nil && bytes.Equal(stored.Encoded, notice.Encoded) {
		return name, added, nil
	}
	return "", false, cmp.Or(err, ErrTaken)
}
