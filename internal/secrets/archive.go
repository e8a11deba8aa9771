package secrets

import (
	"bytes"
	"io"

	"github.com/dossier/dossier/internal/unpack"
)

// Onlooker sees an archive as the scan unpacks it, which can spare its caller a second unpacking.
type Onlooker interface {
	Layer(unpack.Format)
	// Member returns where that member's content goes. An error there ends the scan.
	Member(unpack.Member) io.Writer
	Unopened()
}

// ShownTo returns a scanner that shows the archives that it copies, but none in base64, to an onlooker.
func (s *Scanner) ShownTo(onlooker Onlooker) *Scanner {
	shown := *s
	shown.onlooker = onlooker
	return &shown
}

// scanArchive scans every member and name. Its result is LeftOut if there is anything to mask and
// more than gzip around it: packing an archive anew would drop what its format has beside the files.
func (s *Scanner) scanArchive(src io.ReadSeeker, format unpack.Format) (Result, error) {
	onlooker := s.onlooker
	if s.depth > 0 {
		onlooker = nil
	}
	size, err := src.Seek(0, io.SeekEnd)
	if err == nil {
		_, err = src.Seek(0, io.SeekStart)
	}
	if err != nil {
		return Result{}, err
	}
	var all Result
	onlyGzip := true
	labels := s.NewWriter(io.Discard)
	defer labels.release()
	labels.syntax = plainSyntax
	err = unpack.Walker{
		File: func(m unpack.Member, content io.Reader) error {
			if onlooker != nil {
				content = io.TeeReader(content, onlooker.Member(m))
			}
			result, err := s.recode(io.Discard, content, pass{mixed: true})
			if m.Within != nil && result.Unscanned != "" {
				result.Unscanned += " in a " + string(format) + " archive"
			}
			all.noteUnscanned(result.Unscanned)
			for _, find := range result.Finds {
				if m.Within != nil {
					find.Member = s.Mask(m.Path())
				}
				all.note(find)
			}
			all.Rewritten = all.Rewritten || result.Rewritten
			onlyGzip = onlyGzip && !result.LeftOut
			return err
		},
		Unopened: func(e *unpack.Error) error {
			if all.noteUnscanned(e.Kind()); onlooker != nil {
				onlooker.Unopened()
			}
			onlyGzip = onlyGzip && e.Reason == unpack.Damaged
			return nil
		},
		Label: func(text string) { _, _ = io.WriteString(labels, text+"\n") },
		Layer: func(format unpack.Format) {
			if onlyGzip = onlyGzip && format == unpack.Gzip; onlooker != nil {
				onlooker.Layer(format)
			}
		},
	}.Walk("", src, size)
	_ = labels.Close() // nothing fails on the way to io.Discard
	for _, find := range labels.result.Finds {
		if find.Line = 0; !find.Given {
			find.Rule = "file-name"
		}
		all.note(find)
	}
	all.Rewritten = all.Rewritten || labels.result.Rewritten
	all.LeftOut = all.Changed() && !onlyGzip
	return all, err
}

// scanAppendedZip looks into a zip that follows a script or other data, as in a jar that starts itself.
// It leaves src after head.
func (s *Scanner) scanAppendedZip(src io.ReadSeeker, head []byte) (Result, error) {
	at, ok := src.(io.ReaderAt)
	if !ok || bytes.IndexByte(head, 0) < 0 {
		return Result{}, nil
	}
	start := int64(bytes.Index(head, []byte("PK\x03\x04")))
	if start < 0 {
		return Result{}, nil
	}
	size, err := src.Seek(0, io.SeekEnd)
	if err == nil {
		_, err = src.Seek(int64(len(head)), io.SeekStart)
	}
	if err != nil {
		return Result{}, err
	}
	result, err := s.ShownTo(nil).scanArchive(io.NewSectionReader(at, start, size-start), unpack.Zip)
	return Result{Finds: result.Finds, LeftOut: result.LeftOut}, err
}
