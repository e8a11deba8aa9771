package secrets

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"io"

	"golang.org/x/text/transform"

	"github.com/dossier/dossier/internal/unpack"
)

// Copy copies a file from its start, masking its secrets. The file may be UTF-8, UTF-16 or UTF-32,
// gzipped, or an archive. Unless the result is Changed, dst received exactly the bytes of src.
func (s *Scanner) Copy(dst io.Writer, src io.ReadSeeker) (Result, error) {
	return s.copy(dst, src, false)
}

func (s *Scanner) copy(dst io.Writer, src io.ReadSeeker, keepLength bool) (Result, error) {
	w := s.NewWriter(dst)
	defer w.release()
	w.keepLength = keepLength
	_, ended, err := w.fill(src)
	if err != nil {
		return Result{}, err
	}
	format := unpack.Sniff(w.pending)
	if _, wide := sniffWide(w.pending); !wide && format == "" {
		if result, err := s.scanAppendedZip(src, w.pending); err != nil || result.LeftOut {
			return result, err
		}
		return w.copyRest(src, ended)
	}
	// Packing again may not give the same bytes, so it is done only once a secret is known to be there.
	var result Result
	if format != "" {
		if result, err = s.scanArchive(src, format); err != nil {
			return Result{}, err
		}
	}
	if format == "" || format == unpack.Gzip && !result.LeftOut && result.Changed() {
		var garbled garbleWatch
		result, err = s.recodeFromStart(io.Discard, src, pass{watch: &garbled})
		if err == nil && garbled.seen {
			result, err = s.recodeFromStart(io.Discard, src, pass{mixed: true})
		}
		if err == nil && result.Changed() && !result.LeftOut {
			return s.recodeFromStart(dst, src, pass{encode: true, mixed: garbled.seen})
		}
	}
	if err != nil {
		return Result{}, err
	}
	if result.Changed() {
		return Result{Finds: result.Finds, LeftOut: true}, nil
	}
	if _, err := src.Seek(0, io.SeekStart); err != nil {
		return Result{}, err
	}
	return result, w.copyUnscanned(src)
}

// copyUnscanned uses up the writer.
func (w *Writer) copyUnscanned(src io.Reader) error {
	_, err := io.CopyBuffer(struct{ io.Writer }{w.dst}, struct{ io.Reader }{src}, w.pending[:cap(w.pending)])
	return err
}

// copyRest goes on with a file whose first window is pending, and which has no wrapping to undo.
func (w *Writer) copyRest(src io.Reader, ended bool) (Result, error) {
	if !w.scanner.options.NoBuiltIn && isBinaryKey(w.pending) && !w.scanner.allowsKey(w.pending) {
		return Result{Finds: []Find{{Rule: keyRule}}, LeftOut: true}, nil
	}
	if kind := opaqueKind(w.pending); kind != "" {
		_, err := w.dst.Write(w.pending)
		if err == nil && !ended {
			err = w.copyUnscanned(src)
		}
		return Result{Unscanned: kind}, err
	}
	w.keepLength = w.keepLength || isBinary(w.pending[:min(len(w.pending), 1024)])
	if !ended {
		w.flush(false)
		if _, err := w.ReadFrom(src); err != nil {
			return Result{}, err
		}
	}
	err := w.Close()
	return w.result, err
}

// pass is one reading of a wrapped file.
type pass struct {
	encode bool         // wrap what was masked again
	mixed  bool         // UTF-16 or UTF-32 may go on in another encoding
	watch  *garbleWatch // learns whether it may
	depth  int
}

func (s *Scanner) recodeFromStart(dst io.Writer, src io.ReadSeeker, p pass) (Result, error) {
	if _, err := src.Seek(0, io.SeekStart); err != nil {
		return Result{}, err
	}
	return s.recode(dst, src, p)
}

// recode undoes the wrappings of src and masks what is inside.
func (s *Scanner) recode(dst io.Writer, src io.Reader, p pass) (Result, error) {
	w := s.NewWriter(dst)
	defer w.release()
	_, ended, err := w.fill(src)
	if err != nil {
		return Result{}, err
	}
	whole := io.Reader(bytes.NewReader(w.pending))
	if !ended {
		whole = io.MultiReader(whole, src)
	}
	switch format := unpack.Sniff(w.pending); {
	case format == unpack.Gzip && p.depth < unpack.MaxDepth:
		return s.recodeGzip(dst, whole, p)
	case format != "":
		return Result{Unscanned: binaryData}, nil
	}
	switch form, wide := sniffWide(w.pending); {
	case !wide:
		return w.copyRest(src, ended)
	case p.mixed:
		return s.recodeMixed(dst, whole, form)
	case p.encode:
		return s.recodeWide(dst, whole, form)
	default:
		return s.decodeWide(p.watch, whole, form)
	}
}

// recodeWide carries a byte-order mark through as a character, so the copy has one if src has.
func (s *Scanner) recodeWide(dst io.Writer, src io.Reader, form wideForm) (Result, error) {
	encoder := transform.NewWriter(dst, wideEncoder{form})
	result, err := s.decodeWide(encoder, src, form)
	return result, cmp.Or(err, encoder.Close())
}

func (s *Scanner) decodeWide(dst io.Writer, src io.Reader, form wideForm) (Result, error) {
	w := s.NewWriter(dst)
	defer w.release()
	if _, err := w.ReadFrom(transform.NewReader(src, wideDecoder{form})); err != nil {
		return Result{}, err
	}
	err := w.Close()
	return w.result, err
}

func (s *Scanner) recodeGzip(dst io.Writer, src io.Reader, p pass) (Result, error) {
	damaged := (&unpack.Error{Format: unpack.Gzip, Reason: unpack.Damaged}).Kind()
	source := &watchedReader{Reader: src}
	unpacker, err := gzip.NewReader(source)
	if err != nil {
		return Result{Unscanned: damaged}, source.err
	}
	content := &watchedReader{Reader: unpacker, endAtError: true}
	var packer *gzip.Writer
	if p.encode {
		packer = gzip.NewWriter(dst)
		dst = packer
	}
	header := unpacker.Name + "\n" + unpacker.Comment
	p.depth++
	result, err := s.recode(dst, content, p)
	if err = cmp.Or(source.err, err); err != nil {
		return Result{}, err
	}
	if s.Mask(header) != header {
		// The copy has a bare header.
		result.Finds = append(result.Finds, Find{Rule: "gzip-header"})
	}
	if content.err != nil {
		result.Unscanned = damaged
	}
	switch {
	case !p.encode:
		return result, nil
	case content.err != nil:
		// With no trailer the copy is cut short too; masking must not repair evidence.
		return result, packer.Flush()
	}
	return result, packer.Close()
}

// watchedReader remembers an error, which tells a failing disk from a damaged file.
type watchedReader struct {
	io.Reader
	endAtError bool
	err        error
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		if r.err = err; r.endAtError {
			err = io.EOF
		}
	}
	return n, err
}
