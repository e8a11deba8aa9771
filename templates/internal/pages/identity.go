package pages

import (
	"slices"

	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/templates/internal/table"
)

func (v *view) identityChapter() chapter {
	c := chapter{name: "identity", tab: "Build", title: "Exactly what was tested",
		lead: "The values that identify the build, its source code and the test set-up. A gate counts as having run on one only when its own evidence names it."}
	if len(v.Identity) > 0 {
		c.sections = []section{
			{id: "grid", picture: v.identityGrid().draw},
			{id: "values", title: "Values", table: v.values(), rows: 200},
		}
	}
	claim := slices.Concat([]record.Statement{{Text: v.Claim.Headline}}, v.Claim.Passed, v.Claim.Unmet)
	c.sections = append(c.sections, section{id: "claim", title: "The claim, word for word", note: "As record.json states it. Its gaps and limits are on the first page.",
		table: table.ListOf(claim, table.Idle, func(row *table.Row, s record.Statement) { row.Text(s.Text) })})
	return c
}

func valueLabel(value *record.Value) string {
	if value.Gate == "" {
		return ValueLabel(value.Name)
	}
	return ValueLabel(value.Name) + " (" + value.Gate + prefixed(", ", value.Leg) + ")"
}

func contradicted(value *record.Value) bool {
	return slices.ContainsFunc(value.Observations, func(o record.Observation) bool { return !o.Agrees })
}

func valueState(value *record.Value) (string, table.Tone) {
	switch {
	case contradicted(value):
		return "contradicted", table.Bad
	case value.Value == "":
		return "no value", table.Idle
	case len(value.ObservedIn) == 0:
		return "publisher's word only", table.Warn
	}
	return "in the evidence", table.OK
}

func (v *view) values() *table.Table {
	return table.Of(v.Identity, []string{"State", "Value", "Stated in"}, func(row *table.Row, value record.Value) {
		row.Word(valueState(&value)).Cell().Text(valueLabel(&value)).Note().Code(value.Name + prefixed(" = ", value.Value)).Cell()
		ordered := firstThose(value.Observations, func(o record.Observation) bool { return !o.Agrees })
		some(row, ordered, 20, func(o record.Observation) {
			switch v.place(row, o.Place); {
			case !o.Agrees:
				row.Text(" ").State("differs", table.Bad).Text(" ").Code(o.Value)
			case !o.Binds:
				row.Text(" ").State("too short to be sure", table.Warn)
			}
		})
	}).As(table.Stack)
}

var (
	agrees      = mark{table.OK, "states it", tick}
	tooShort    = mark{table.Warn, "states too little to be sure", dash}
	contradicts = mark{table.Bad, "contradicts it", cross}
	declared    = mark{table.Past, "stated by the publisher", dot}
)

// identityGrid sets each name against the release, which declares values, and the gates, which observe them.
func (v *view) identityGrid() *grid {
	g := &grid{title: "Identity values against gates", blank: "does not state it", columns: []string{"publisher"}}
	column := map[string]int{}
	for _, i := range v.leadingGates(gridColumns - 1) {
		column[v.Gates[i].ID] = len(g.columns)
		g.columns = append(g.columns, gateTitle(v.Gates[i]))
	}
	g.moreColumns = len(v.Gates) - len(column)
	var names []string
	byName := map[string][]*record.Value{}
	for i, value := range v.Identity {
		if byName[value.Name] == nil {
			names, g.rows = append(names, value.Name), append(g.rows, ValueLabel(value.Name))
		}
		byName[value.Name] = append(byName[value.Name], &v.Identity[i])
	}
	g.fill = func(row int, cells []gridCell) {
		for _, value := range byName[names[row]] {
			if value.Declared {
				cells[0].mark = declared
			}
			for _, o := range value.Observations {
				at, drawn := column[o.Gate]
				if m := observationMark(o); drawn && (cells[at].word == "" || m == contradicts || cells[at].mark == tooShort) {
					cells[at] = gridCell{m, v.href(o.Place)}
				}
			}
		}
	}
	return g
}

func observationMark(o record.Observation) mark {
	switch {
	case !o.Agrees:
		return contradicts
	case !o.Binds:
		return tooShort
	}
	return agrees
}
