package pages

import (
	"cmp"

	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/templates/internal/table"
)

func (v *view) reviewChapter() chapter {
	return chapter{name: "review", tab: "Review", title: "Review", lead: v.reviewTally(), sections: []section{
		{id: "reviews", title: "Signed reviews", table: v.reviews()},
		{id: "checklist", title: "The reviewer's checklist", table: v.checklist(), rows: 100,
			note: "dossier settles a part of each question. The rest takes a person."},
	}}
}

func (v *view) reviewHref() string {
	if len(v.Reviews)+len(v.Checklist) == 0 {
		return ""
	}
	return v.chapterHref("review")
}

func (v *view) reviewCounts() (accepted, rejected int) {
	accepted = len(only(v.Reviews, func(r record.Review) bool { return r.Counted && r.Decision.Decision == "accept" }))
	rejected = len(only(v.Reviews, func(r record.Review) bool { return r.Counted && r.Decision.Decision != "accept" }))
	return accepted, rejected
}

func (v *view) reviewTally() string {
	accepted, rejected := v.reviewCounts()
	tally := "No signed review counts."
	if len(v.Reviews) == 0 {
		tally = "Nobody has signed a review."
	} else if accepted+rejected > 0 {
		tally = counted(accepted, "review") + " accepted and " + number(rejected) + " rejected this evidence."
	}
	if v.ReviewsRequired == 0 {
		return tally + " The publisher requires none."
	}
	return tally + " The publisher requires " + number(v.ReviewsRequired) + "."
}

func (v *view) reviews() *table.Table {
	return table.Of(v.Reviews, []string{"Decision", "Reviewer", "Notes", "Time"}, func(row *table.Row, r record.Review) {
		switch {
		case !r.Counted:
			row.Word("not counted", table.Idle).Note().Text(label(r.Decision.Decision))
		case r.Decision.Decision == "accept":
			row.Word("accepted", table.OK)
		default:
			row.Word("rejected", table.Bad)
		}
		row.Cell().Link(cmp.Or(r.Reviewer, "A key that the campaign does not list"), v.recordHref(r.File)).Note().Code(r.KeyID)
		row.Cell().Text(r.Notes).Word(timeText(r.Time), table.Plain)
	})
}

func (v *view) checklist() *table.Table {
	return table.Of(v.Checklist, []string{"Question", "What dossier established", "Left to the reviewer"}, func(row *table.Row, item record.ChecklistItem) {
		row.Cell().Text(item.Text).Cell()
		switch {
		case item.Established == "":
			row.State("cannot tell", table.Idle)
		case item.Holds:
			row.State("nothing against it", table.OK)
		default:
			row.State("does not hold", table.Bad)
		}
		row.Note().Text(item.Established)
		row.Cell().Text(item.Left).Note().Text(cmp.Or(prefixed("Confirmed by ", joined(item.ConfirmedBy)), "Nobody has confirmed it."))
	})
}
