package source

import "github.com/dossier/dossier/internal/fact"

// LocatedFacts can say on which line each part of their view stands.
// The evidence package unwraps them, so that its callers see the plain facts.
type LocatedFacts struct {
	fact.Facts
	Locate func(path []any) int
}

// Located returns the facts of a file that has no meaning beyond its structure.
func Located(view any, hasRows bool, locate func(path []any) int) fact.Facts {
	return &LocatedFacts{&fact.Document{Value: view, HasRows: hasRows}, locate}
}

// Index returns the first step of path if it is an index below length.
func Index(path []any, length int) (int, bool) {
	if len(path) == 0 {
		return 0, false
	}
	i, ok := path[0].(int)
	return i, ok && i >= 0 && i < length
}
