// Package unpack walks the files inside zip, tar, gzip, xz, zstd and bzip2, nested too.
//
// It streams, writes nothing, and stays within the limits below. What it cannot open it reports as an
// [*Error], whose text is its own and so may stand in a record.
package unpack

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"
)

// The limits of one walk.
const (
	// MaxDepth counts every layer, so a tar.gz is two.
	MaxDepth = 8
	// All layers together may unpack to BaseBytes, and MaxRatio times the file's size on top.
	BaseBytes = 1 << 30
	MaxRatio  = 200
	// MaxMembers counts folders and links too.
	MaxMembers = 1_000_000
	// MaxBuffered bounds the zip files that are held in memory at one time. A zip is read from its
	// end, so one that arrives as a stream must be.
	MaxBuffered = 256 << 20
	// MaxWindow bounds the memory that an xz or zstd stream may ask for.
	MaxWindow = 128 << 20
)

// Reason says why something could not be opened.
type Reason string

// Each reason completes "it is".
const (
	Damaged     Reason = "damaged or cut short"
	Encrypted   Reason = "encrypted"
	Unsupported Reason = "packed in a way that dossier cannot open"
	TooDeep     Reason = "nested more than 8 deep"
	TooLarge    Reason = "too large when unpacked"
)

// Error is an archive, or a member of one, that could not be read to its end.
type Error struct {
	Member Member
	Format Format
	Reason Reason
}

func (e *Error) Error() string {
	if e.Member.Within == nil {
		return e.Kind()
	}
	return e.Member.Path() + ": " + e.Kind()
}

// Kind is the error without the member's name, such as "zip archive that is encrypted".
func (e *Error) Kind() string { return string(e.Format) + " archive that is " + string(e.Reason) }

// Member is a file that a walk met.
type Member struct {
	// Name is as the archive spells it, so it may be absolute, hold "..", or be there twice.
	// Decompressing takes the suffix off: the content of job.log.gz is job.log.
	Name string
	// Within names the zip and tar archives around it, outermost first.
	Within   []string
	Mode     fs.FileMode // not regular for a link or a device
	Modified time.Time   // zero if the archive does not say
}

// Path names the member within the outermost archive, as in "traces/1.zip/network.log".
func (m Member) Path() string {
	if m.Within == nil {
		return m.Name
	}
	return strings.Join(append(slices.Clone(m.Within[1:]), m.Name), "/")
}

// Walker says what to do with the contents of a file. An error from File or Unopened ends the walk.
type Walker struct {
	// File gets each member that is neither a folder nor packed itself, in the archive's order. Content
	// is valid during the call. If it is damaged it ends early, with no error, and Unopened follows.
	File func(m Member, content io.Reader) error
	// Unopened gets what could not be read, and the walk goes on with the rest. If it is nil, the walk
	// ends with that error.
	Unopened func(*Error) error
	// Label, if set, gets the text that is no member's content: names, link targets and comments.
	Label func(text string)
	// Layer, if set, learns of each archive and compressed stream that the walk meets.
	Layer func(Format)
	// Shallow passes the members of the first zip or tar to File as they are, packed or not.
	Shallow bool
}

// Walk reads a file of that name and size. A plain file goes to File as it is. If src is an
// [io.ReaderAt], a zip of any size is read in place; a caller whose result must not depend on where
// the file is stored hides that method. An error in reading src itself is returned as it is.
func (w Walker) Walk(name string, src io.Reader, size int64) error {
	k := &walk{Walker: w, bytesLeft: BaseBytes + MaxRatio*size, membersLeft: MaxMembers, bufferLeft: MaxBuffered}
	source := &layer{Reader: src, size: size}
	source.at, _ = src.(io.ReaderAt)
	err := k.open(Member{Name: name}, source, 0)
	if source.err != nil {
		return source.err
	}
	if errors.Is(err, errSpent) {
		return k.unopened(Member{Name: name}, k.outermost, TooLarge)
	}
	return err
}

type walk struct {
	Walker
	outermost                          Format
	bytesLeft, membersLeft, bufferLeft int64
}

// errSpent ends a walk that has reached a limit of the whole.
var errSpent = errors.New("limit reached")

var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 32<<10) }}

func (k *walk) open(m Member, src *layer, depth int) error {
	buffered := buffers.Get().(*bufio.Reader)
	buffered.Reset(src)
	defer func() { buffered.Reset(nil); buffers.Put(buffered) }()
	head, _ := buffered.Peek(HeadSize) // a layer only ever ends
	format := Sniff(head)
	if k.outermost = cmp.Or(k.outermost, format); format != "" && k.Layer != nil {
		k.Layer(format)
	}

	var reason Reason
	var err error
	switch {
	case format == "" || k.Shallow && m.Within != nil:
		err = k.File(m, buffered)
	case depth == MaxDepth:
		reason = TooDeep
	case format == Zip:
		reason, err = k.zip(m, src, buffered, depth+1)
	case format == Tar:
		reason, err = k.tar(m, buffered, depth+1)
	default:
		reason, err = k.decompress(m, format, buffered, depth+1)
	}
	switch {
	case k.bytesLeft < 0:
		return errSpent
	case err != nil || reason == "" || src.err != nil: // damage to src is for its own archive to report
		return err
	}
	return k.unopened(m, format, reason)
}

// member opens what a zip or tar holds, and reports whether its content was damaged.
func (k *walk) member(m Member, content io.Reader, depth int) (damaged bool, err error) {
	if k.membersLeft--; k.membersLeft < 0 {
		return false, errSpent
	}
	if k.label(m.Name); m.Mode.IsDir() {
		return false, nil
	}
	inner := &layer{Reader: content, left: &k.bytesLeft}
	err = k.open(m, inner, depth)
	return inner.err != nil, err
}

func (k *walk) unopened(m Member, format Format, reason Reason) error {
	err := &Error{m, format, reason}
	if k.Unopened == nil {
		return err
	}
	return k.Unopened(err)
}

func (k *walk) label(texts ...string) {
	for _, text := range texts {
		if text != "" && k.Label != nil {
			k.Label(text)
		}
	}
}

// layer ends at its first error and remembers it, so that damage is blamed on the layer that has it.
type layer struct {
	io.Reader
	left *int64 // nil for the file itself
	err  error

	at   io.ReaderAt
	size int64 // 0 if it is not known
}

func (l *layer) Read(p []byte) (int, error) {
	if l.err != nil || l.left != nil && *l.left < 0 {
		return 0, io.EOF
	}
	n, err := l.Reader.Read(p)
	if l.left != nil {
		*l.left -= int64(n)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		l.err, err = err, io.EOF
	}
	return n, err
}

func (l *layer) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 || offset >= l.size { // the archive's fault, not the disk's
		return 0, io.EOF
	}
	n, err := l.at.ReadAt(p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		l.err = err
	}
	return n, err
}
