package record

import "io/fs"

// Component is another record that a gate takes as evidence.
type Component struct {
	Gate         string      `json:"gate"`
	Leg          string      `json:"leg,omitempty"`
	File         string      `json:"file"` // its export, or the record.json of its folder
	Name         string      `json:"name"`
	Version      string      `json:"version,omitempty"`
	Result       Result      `json:"result"`
	EvidenceRoot string      `json:"evidence_root"`
	RecordDigest string      `json:"record_digest"`
	Signer       string      `json:"signer,omitempty"` // empty if no key was asked for
	Components   []Component `json:"components,omitempty"`

	Record *Record `json:"-"` // as judged now; nil if the campaign restricts it
	FS     fs.FS   `json:"-"` // its files
	Folder string  `json:"-"` // where those are in this record; empty for an export
}

// Nested is the files of a record inside another: an export, or else a folder.
type Nested struct {
	Export []byte
	Folder fs.FS
	Paths  []string // in Folder, sorted

	Notices []Notice // those in the evidence beside it
}

// NoticeSuffix ends the name of a withdrawal notice's file.
const NoticeSuffix = ".notice.json"

// Notice is a file that may withdraw a record.
type Notice struct {
	Name    string
	Content []byte
}

// Verified is what is known of a nested record, with no anchor.
type Verified struct {
	Fault      string // why it is not consistent, or cannot be judged again; then only Fix may be set
	Fix        string
	Withdrawn  string // the name of the notice that withdraws it or one of its own components
	Record     *Record
	Result     Result // the worse of what it recorded and what it is judged as now
	Digest     string
	Restricted []string
	Signatures [][]byte // bundles that hold its statement, whoever made them
	FS         fs.FS
}
