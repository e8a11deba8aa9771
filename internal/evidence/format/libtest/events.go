package libtest

import (
	"bytes"
	"cmp"

	"github.com/dossier/dossier/internal/evidence/testrun"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

var outcomes = map[string]fact.Status{"ok": fact.Passed, "failed": fact.Failed, "ignored": fact.Skipped, "allowed_failure": fact.Skipped}

type event struct {
	Type     jsondoc.Text `json:"type"`
	Event    jsondoc.Text `json:"event"`
	Name     jsondoc.Text `json:"name"`
	Stdout   jsondoc.Text `json:"stdout"`
	Message  jsondoc.Text `json:"message"`
	Reason   jsondoc.Text `json:"reason"`
	Failed   jsondoc.Text `json:"failed"`
	ExecTime jsondoc.Text `json:"exec_time"`
}

// isText reports whether the harness's own words come before any event, which a test may have printed.
func isText(data []byte) bool {
	for line := range source.Lines(data) {
		text := bytes.TrimSpace(source.StripANSI(line.Text))
		if bytes.HasPrefix(text, []byte("{")) && bytes.Contains(text, []byte(`"event"`)) {
			return false
		}
		if runningLine().Match(text) {
			break
		}
	}
	return true
}

func (r *reader) readEvents(src *source.Source) error {
	r.run.Expect(bytes.Count(src.Data, []byte(`"started"`)))
	return jsondoc.Events(src, `"type"`, func(span jsondoc.Span, line int) error {
		var e event
		if err := span.Decode(src, &e); err != nil {
			return err
		}
		r.takeEvent(&e, line)
		return r.run.Err()
	}, func(line source.Line) error {
		r.takeCargo(line)
		if r.alarm.Number == 0 && r.suite == nil && source.ReportsFailure(line.Text) {
			r.alarm = line
		}
		return r.run.Err()
	})
}

func (r *reader) takeEvent(e *event, line int) {
	name := string(e.Name)
	switch {
	case e.Type == "suite" && e.Event == "started":
		r.begin(line)
	case e.Type == "suite" && (e.Event == "discovery" || e.Event == "completed"):
		// `--list` runs nothing.
	case e.Type == "suite":
		r.end(line, e.Event == "ok", testrun.Count(string(e.Failed)))
	case e.Type == "bench":
		r.add(fact.Case{Name: name, Status: fact.Passed, Line: line})
	case e.Type != "test" || e.Event == "discovered":
	case e.Event == "started" || e.Event == "timeout": // the latter only warns that a test is slow
		r.start(name, line)
	default:
		c := fact.Case{Name: name, Status: outcomes[string(e.Event)], Line: line, Duration: testrun.Seconds(string(e.ExecTime)), Detail: string(e.Stdout)}
		c.Message = cmp.Or(string(e.Message), string(e.Reason), panicIn(c.Detail))
		if c.Status == "" {
			c.Status, c.Message = fact.Failed, "its event is "+source.Quote(string(e.Event))
		}
		r.add(c)
	}
}
