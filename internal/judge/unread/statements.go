package unread

import (
	"cmp"
	"strings"
)

// statement is a field that plainly reports a failure.
type statement struct {
	key, value string
	line       int
	within     []step // the objects and lists around it
}

func (s *statement) String() string {
	if s.value == "" {
		return quote(s.key) + " is not empty"
	}
	return quote(s.key) + " is " + quote(s.value)
}

// statements takes the fields of a document in order, and keeps the first that plainly reports a failure.
type statements struct {
	stack   []frame
	said    *statement
	line    func() int // nil if lines are unknown
	schema  bool       // the document describes others
	records int        // objects at the top
	onlyLog bool       // each of those is a record of a program's log
	keys    map[string]Key
}

// frame is an open object or list. Its statements wait for its end, since a later field may qualify them.
type frame struct {
	key                string
	list               bool
	part               part
	failure, severity  *statement
	passed, expected   bool
	hasLevel, hasWords bool
}

func (s *statements) meaning(key string) Key {
	k, known := s.keys[key]
	if !known {
		if s.keys == nil || len(s.keys) > 4096 {
			s.keys = map[string]Key{}
		}
		k = ReadKey(key)
		s.keys[key] = k
	}
	return k
}

func (s *statements) state(key, value string) *statement {
	said := &statement{key: key, value: value}
	for _, f := range s.stack[:min(len(s.stack), 32)] {
		said.within = append(said.within, step{f.key, f.list})
	}
	if s.line != nil {
		said.line = s.line()
	}
	return said
}

// entered notes that the innermost list has an element.
func (s *statements) entered() {
	if f := &s.stack[len(s.stack)-1]; f.list && f.failure == nil && s.said == nil && f.part == report && s.meaning(f.key).listsFailures {
		f.failure = s.state(f.key, "")
	}
}

func (s *statements) open(key string, list bool) {
	f := frame{key: key, list: list, part: s.meaning(key).part}
	if len(s.stack) > 0 {
		s.entered()
		f.part = max(f.part, s.stack[len(s.stack)-1].part)
	}
	s.stack = append(s.stack, f)
}

func (s *statements) close() {
	if len(s.stack) == 0 {
		return
	}
	f := s.stack[len(s.stack)-1]
	s.stack = s.stack[:len(s.stack)-1]
	if len(s.stack) == 0 {
		s.records++
		if s.onlyLog = f.hasLevel && f.hasWords && (s.onlyLog || s.records == 1); f.hasLevel && f.hasWords {
			return // what a program logs of a request is not its verdict on itself
		}
	}
	if f.passed {
		f.severity = nil // how much a check matters, not what it found
	}
	if f.expected || s.schema {
		return
	}
	if len(s.stack) == 0 {
		s.said = cmp.Or(s.said, f.failure, f.severity)
	} else if outer := &s.stack[len(s.stack)-1]; outer.failure == nil {
		outer.failure = cmp.Or(f.failure, f.severity)
	}
}

func (s *statements) closeAll() {
	for len(s.stack) > 0 {
		s.close()
	}
}

// maxValue is more than any outcome takes.
const maxValue = 80

func (s *statements) field(key, value string) {
	if len(s.stack) == 0 {
		return
	}
	s.entered()
	f := &s.stack[len(s.stack)-1]
	switch key {
	case "level", "log.level", "levelname", "lvl":
		f.hasLevel = true
	case "msg", "message":
		f.hasWords = true
	case "$schema":
		s.schema = s.schema || strings.Contains(value, "json-schema.org")
	case "openapi", "swagger", "asyncapi":
		s.schema = s.schema || len(s.stack) <= 2
	}
	k := s.meaning(key)
	if k.role == none || f.part == setting || s.said != nil {
		return
	}
	value = strings.TrimSpace(value[:min(len(value), maxValue)])
	switch fails := k.Fails(value); {
	case k.role == expectation:
		f.expected = f.expected || fails
	case !fails:
		f.passed = f.passed || k.IsOutcome() && k.Passes(value)
	case f.part == limits && (k.role == count || k.role == severity):
	case k.role == severity && f.severity == nil:
		f.severity = s.state(key, value)
	case k.role != severity && f.failure == nil:
		f.failure = s.state(key, value)
	}
}
