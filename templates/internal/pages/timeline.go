package pages

import (
	"cmp"
	"slices"
	"time"

	"github.com/a-h/templ"

	"github.com/dossier/dossier/internal/words"
	"github.com/dossier/dossier/templates/internal/listing"
	"github.com/dossier/dossier/templates/internal/table"
)

// event is something that the evidence gives a time for.
type event struct {
	at, until time.Time // until is set for an attempt
	gate      int
	word      string
	tone      table.Tone
	name      string
	file      string
	spot      listing.Spot
}

// eachEvent visits the events in no order of time. There may be a million, so it keeps none.
func (v *view) eachEvent(visit func(event)) {
	for g, gate := range v.Gates {
		for _, a := range gate.Attempts {
			if r := a.Receipt; r != nil && !r.Started.IsZero() {
				e := event{at: r.Started, until: r.Started, gate: g, word: resultWord(a.Result), tone: resultTone(a.Result),
					name: "Attempt " + number(r.Attempt) + prefixed(" on ", a.Leg), file: a.File}
				if r.Finished != nil && r.Finished.After(r.Started) {
					e.until = *r.Finished
				}
				visit(e)
			}
		}
		if !v.caseOrders[gate].dated {
			continue
		}
		for i := range gate.Cases {
			c := &gate.Cases[i]
			for _, earlier := range c.Earlier {
				if !earlier.Time.IsZero() {
					visit(event{at: earlier.Time, gate: g, word: "failed earlier", tone: table.Bad, name: c.Name, file: earlier.File, spot: earlierSpot(c, &earlier)})
				}
			}
			if s := standings[standingOf(c)]; !c.Time.IsZero() {
				visit(event{at: c.Time, gate: g, word: s.word, tone: s.tone, name: c.Name, file: c.File, spot: caseSpot(c)})
			}
		}
	}
}

func (e event) routine() bool {
	return e.until.IsZero() && (e.tone == table.OK || e.tone == table.Idle)
}

func (v *view) timelineChapter() chapter {
	const fewEvents = 100
	var t timeline
	var all, notable []event
	v.eachEvent(func(e event) {
		if t.add(e); t.count <= fewEvents {
			all = append(all, e)
		}
		if !e.routine() {
			notable = append(notable, e)
		}
	})
	c := chapter{name: "timeline", tab: "Timeline", title: "Timeline",
		lead: "Runs, tests, failures and recoveries, for as many as the evidence gives a time."}
	if t.count == 0 {
		return c
	}
	events := section{id: "events", title: "In order of time", rows: fewEvents}
	if t.count > fewEvents {
		all, events.note = notable, "Tests that simply passed or were skipped are in the picture and not in this list."
	}
	slices.SortStableFunc(all, func(a, b event) int { return a.at.Compare(b.at) })
	events.table = table.Of(all, []string{"Time", "Result", "What", "Gate"}, func(row *table.Row, e event) {
		row.Word(timeText(e.at), table.Plain).Word(e.word, e.tone).Cell().Link(e.name, v.spotLink(e.file, e.spot))
		v.gateLink(row.Cell(), v.Gates[e.gate].ID, "")
	}).As(table.Stack)
	c.sections = []section{{id: "picture", picture: t.draw}, events}
	return c
}

// timeline is a picture with a lane for each gate. Times are in Unix milliseconds.
type timeline struct {
	count      int
	notable    bool // some case did not simply pass
	start, end int64
	gates      []int
}

const (
	lanes                          = 24
	laneHeight                     = 34
	axisLeft, axisWidth, axisSlots = 150, 880, 110
)

func (t *timeline) add(e event) {
	from, to := e.at.UnixMilli(), cmp.Or(e.until, e.at).UnixMilli()
	if t.count++; t.count == 1 {
		t.start, t.end = from, to
	}
	t.notable = t.notable || e.until.IsZero() && !e.routine()
	t.start, t.end = min(t.start, from), max(t.end, to)
	if len(t.gates) == 0 || t.gates[len(t.gates)-1] != e.gate {
		t.gates = append(t.gates, e.gate)
	}
}

func (t *timeline) x(at time.Time) int {
	return axisLeft + int((at.UnixMilli()-t.start)*axisWidth/max(t.end-t.start, 1))
}

// Where events crowd into one slot of a lane, the gravest is drawn.
var gravity = map[table.Tone]int{table.Idle: 1, table.Past: 2, table.OK: 3, table.Warn: 4, table.Bad: 5}

func (t *timeline) draw(s *sheet) templ.Component {
	gates := t.gates[:min(len(t.gates), lanes)]
	type slot struct{ attempt, routine, notable event }
	slots := make([][axisSlots + 1]slot, len(gates))
	s.eachEvent(func(e event) {
		if lane, drawn := slices.BinarySearch(gates, e.gate); drawn {
			in := &slots[lane][(t.x(e.at)-axisLeft)*axisSlots/axisWidth]
			kept := &in.notable
			if !e.until.IsZero() {
				kept = &in.attempt
			} else if e.routine() {
				kept = &in.routine
			}
			if gravity[e.tone] > gravity[kept.tone] {
				*kept = e
			}
		}
	})

	var parts []templ.Component
	for lane, gate := range gates {
		var attempts, routine, notable []event // drawn in this order, so that the gravest lie on top
		for _, in := range &slots[lane] {
			attempts, routine, notable = append(attempts, in.attempt), append(routine, in.routine), append(notable, in.notable)
		}
		events := only(slices.Concat(attempts, routine, notable), func(e event) bool { return e.tone != "" })
		parts = append(parts, t.lane(s.Gates[gate].ID, laneHeight*lane+laneHeight/2, events))
	}
	drawing, drawn := s.fit(parts)
	note := "A bar is an attempt and a stroke is one or more tests."
	if drawn < len(t.gates) {
		note += " The picture leaves out " + counted(len(t.gates)-drawn, "gate") + "."
	}
	var legend []mark
	if t.notable {
		legend = []mark{{table.Bad, "failed", cross}, {table.Warn, "passed on retry, or waived", dash}}
	}
	return picture(t.frame(drawing, laneHeight*drawn), legend, note)
}

func (e event) mark() mark {
	if e.tone == table.Bad {
		return mark{tone: e.tone, shape: cross}
	}
	return mark{tone: e.tone, shape: dash}
}

// axisTick is a time on the axis. Its day is empty if the tick before has the same.
type axisTick struct {
	x          int
	clock, day string
}

func (t *timeline) ticks() (ticks []axisTick) {
	steps := int64(4)
	if t.end == t.start {
		steps = 0
	}
	clock, lastDay := time.TimeOnly, ""
	if t.end-t.start < 4000 {
		clock += ".000"
	}
	for step := range steps + 1 {
		at := time.UnixMilli(t.start + (t.end-t.start)*step/max(steps, 1)).UTC()
		tick := axisTick{x: t.x(at), clock: at.Format(clock)}
		if day := words.Day(at); day != lastDay {
			tick.day, lastDay = day, day
		}
		ticks = append(ticks, tick)
	}
	return ticks
}
