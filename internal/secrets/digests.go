package secrets

import (
	"bytes"
	"context"
	"crypto/md5"  //nolint:gosec // to recognise a digest, not to trust one
	"crypto/sha1" //nolint:gosec // likewise
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"hash/maphash"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/parallel"
)

// Copied is one of a set of files that a scanner has copied.
type Copied struct {
	Name   string // a path with slashes
	Result Result
	Open   func() (io.ReadSeekCloser, error) // the file as it was
	// Original is set by FollowDigests, for a changed file whose digest is public.
	Original string
}

// FollowDigests deals with what would confirm a guess at a masked value: the digest of a file as it
// was, and a signature of it. In a receipt, a checksum list or any other file, such a digest becomes
// that of the copy, or zeros for a file that is left out. A wrong digest stays wrong. That changes the
// file that holds it, so the same goes for that file's digest, along a whole chain of receipts.
//
// It updates the results, and returns the files to copy again with the returned scanner, or to remove
// if they are now LeftOut. The digests in public, each "sha256:HEX", stay.
func (s *Scanner) FollowDigests(ctx context.Context, files []Copied, public []string) (final *Scanner, again []int, err error) {
	if !slices.ContainsFunc(files, func(f Copied) bool { return f.Result.Changed() }) {
		return s, nil, nil
	}
	f := &follower{Scanner: *s, files: files, public: public, originals: map[int][]string{}, redone: map[int]bool{}, byName: map[string]int{}}
	f.digests = &digests{kept: map[string]string{}}
	if err := f.index(ctx, s); err != nil {
		return nil, nil, err
	}
	for i, file := range files {
		if f.byName[file.Name] = i; file.Result.Changed() {
			f.queue = append(f.queue, i)
		}
	}
	for len(f.queue) > 0 && err == nil {
		// Files with too many digests to index are large, so they wait until the others have settled.
		for f.moved = false; len(f.queue) > 0 && err == nil; f.queue = f.queue[1:] {
			if err = ctx.Err(); err == nil {
				err = f.settle(f.queue[0])
			}
		}
		if f.moved {
			f.queue = slices.Clone(f.crowded)
		}
	}
	return &f.Scanner, slices.Sorted(maps.Keys(f.redone)), err
}

type follower struct {
	Scanner
	files  []Copied
	public []string
	byName map[string]int

	seed     maphash.Seed
	mentions map[uint64][]int // the files that hold a digest, by its hash
	crowded  []int            // those that hold too many to list

	originals map[int][]string
	queue     []int
	moved     bool
	redone    map[int]bool
}

// index finds which file holds which digest.
func (f *follower) index(ctx context.Context, s *Scanner) error {
	const most = 4096
	f.seed, f.mentions = maphash.MakeSeed(), map[uint64][]int{}
	contained := make([]map[uint64]bool, len(f.files))
	err := parallel.Each(ctx, len(f.files), func(i int) error {
		if f.files[i].Result.LeftOut {
			return nil
		}
		lister := &Scanner{options: Options{NoBuiltIn: true}, depth: s.depth, digests: &digests{seen: func(digest string) {
			if contained[i] == nil {
				contained[i] = map[uint64]bool{}
			}
			if len(contained[i]) <= most {
				contained[i][maphash.String(f.seed, digest)] = true
			}
		}}}
		_, err := f.copyWith(lister, i, io.Discard)
		return err
	})
	for i, digests := range contained {
		if len(digests) > most {
			f.crowded = append(f.crowded, i)
			continue
		}
		for digest := range digests {
			f.mentions[digest] = append(f.mentions[digest], i)
		}
	}
	return err
}

func (f *follower) copyWith(s *Scanner, i int, dst io.Writer) (Result, error) {
	src, err := f.files[i].Open()
	if err != nil {
		return Result{}, err
	}
	defer src.Close()
	if s == nil {
		_, err := io.Copy(dst, src)
		return Result{}, err
	}
	return s.Copy(dst, src)
}

// settle copies a file by the digests known so far, and queues the files that hold its own.
func (f *follower) settle(i int) error {
	file, kept := &f.files[i], newSums()
	if !file.Result.LeftOut {
		// Only a file that changes anyway loses its signatures.
		scanner := f.Scanner
		if !file.Result.Changed() {
			scanner.digests = &digests{kept: f.digests.kept, keepSignatures: true}
			if result, err := f.copyWith(&scanner, i, io.Discard); err != nil || !result.Changed() {
				return err
			}
		}
		result, err := f.copyWith(&f.Scanner, i, kept)
		if err != nil {
			return err
		}
		if file.Result = result; result.Rewritten || result.LeftOut {
			f.redone[i] = true
		}
	}
	if f.originals[i] == nil {
		original := newSums()
		if _, err := f.copyWith(nil, i, original); err != nil {
			return err
		}
		if f.originals[i] = original.hex(); slices.Contains(f.public, "sha256:"+f.originals[i][0]) {
			file.Original = "sha256:" + f.originals[i][0]
		} else {
			f.leaveOutSignatures(file.Name)
		}
	}
	for n, digest := range kept.hex() {
		if file.Result.LeftOut {
			digest = strings.Repeat("0", len(digest))
		}
		if original := f.originals[i][n]; f.digests.kept[original] != digest && "sha256:"+original != file.Original {
			f.digests.kept[original], f.moved = digest, true
			f.queue = append(f.queue, f.mentions[maphash.String(f.seed, original)]...)
		}
	}
	return nil
}

// leaveOutSignatures drops the detached signatures of a file, such as receipt.sigstore.json.
func (f *follower) leaveOutSignatures(name string) {
	names := []string{strings.TrimSuffix(name, path.Ext(name)) + ".sigstore.json"}
	for _, ending := range strings.Fields(".sig .asc .sigstore .sigstore.json .bundle .minisig .p7s") {
		names = append(names, name+ending)
	}
	for _, signature := range names {
		if i, ok := f.byName[signature]; ok && !f.files[i].Result.LeftOut {
			f.files[i].Result = Result{Finds: f.files[i].Result.Finds, LeftOut: true}
			f.redone[i], f.queue = true, append(f.queue, i)
		}
	}
}

// sums are the digests that tools print, SHA-256 first.
type sums []hash.Hash

func newSums() sums { return sums{sha256.New(), sha512.New(), sha512.New384(), sha1.New(), md5.New()} } //nolint:gosec // see the imports

func (s sums) Write(p []byte) (int, error) {
	for _, h := range s {
		h.Write(p)
	}
	return len(p), nil
}

func (s sums) hex() (digests []string) {
	for _, h := range s {
		digests = append(digests, hex.EncodeToString(h.Sum(nil)))
	}
	return digests
}

// digests is the rule that rewrites digests.
type digests struct {
	kept           map[string]string // by the digest as it was; in lower-case hex
	seen           func(digest string)
	keepSignatures bool
}

func (d *digests) find(w *window) {
	const shortest = 2 * md5.Size
	for at := shortest - 1; at < len(w.text); at += shortest {
		if !standardBase64[w.text[at]] {
			continue
		}
		start := w.spanBack(at, standardBase64, 2*sha512.Size+4)
		at = w.skip(at, standardBase64)
		d.inspectBase64(w, start, w.span(at, padding))
		// Hex may follow a slash, as in blobs/sha256/HEX.
		for from := start; from < at; from++ {
			end := w.skip(from, hexDigits)
			if end-from >= shortest && end-from <= 2*sha512.Size {
				d.inspectHex(w, from, end)
			}
			from = end
		}
	}
	if d.seen == nil && !d.keepSignatures {
		d.maskSignatures(w)
	}
}

func (d *digests) lookUp(digest string) (string, bool) {
	if d.seen != nil {
		d.seen(digest)
	}
	kept, ok := d.kept[digest]
	return kept, ok
}

func (d *digests) inspectHex(w *window, start, end int) {
	if kept, ok := d.lookUp(string(bytes.ToLower(w.text[start:end]))); ok {
		if uppers.hasAny(w.text[start:end]) {
			kept = strings.ToUpper(kept)
		}
		w.mask(start, end, rewritten, []byte(kept))
	}
}

func (d *digests) inspectBase64(w *window, start, end int) {
	if n := end - start; n != 44 && n != 64 && n != 88 {
		return
	}
	if sum, err := base64.StdEncoding.AppendDecode(nil, w.text[start:end]); err == nil {
		if kept, ok := d.lookUp(hex.EncodeToString(sum)); ok {
			sum, _ = hex.DecodeString(kept)
			w.mask(start, end, rewritten, base64.StdEncoding.AppendEncode(nil, sum))
		}
	}
}

// maskSignatures masks those of DSSE envelopes and Sigstore bundles, and the log entries that repeat them.
func (d *digests) maskSignatures(w *window) {
	for _, key := range []string{`"sig"`, `"canonicalizedBody"`, `"base64Signature"`} {
		eachIndex(w.text, []byte(key), func(at int) {
			if quote, ok := w.jsonValue(at+len(key), '"'); ok {
				if end := w.skip(quote+1, anyBase64); end-quote > minBase64 && !w.waitsFor(at, end, maxRegion) {
					w.mask(quote+1, end, rewritten, []byte(maskWord))
				}
			}
		})
	}
}
