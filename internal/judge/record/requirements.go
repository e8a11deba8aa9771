package record

import "github.com/dossier/dossier/internal/fact"

// Requirement is one row of the traceability matrix.
type Requirement struct {
	ID       string       `json:"id"`
	Title    string       `json:"title"`
	Text     string       `json:"text,omitempty"`
	Revision string       `json:"revision,omitempty"`
	Source   Place        `json:"source"`
	Result   Result       `json:"result"` // passed, failed or not_run
	Cases    []TracedCase `json:"cases"`
	Outdated int          `json:"outdated,omitempty"` // how many cases name another revision, and so do not count
}

// TracedCase is a case or check that names a requirement. Status speaks for all of its legs.
type TracedCase struct {
	Gate   string      `json:"gate"`
	Name   string      `json:"name"`
	Status fact.Status `json:"status"`

	Case *Case `json:"-"` // the result that decides Status; nil for a check
}
