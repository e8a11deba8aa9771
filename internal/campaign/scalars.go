package campaign

import (
	"strconv"
	"strings"
	"time"

	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/problem"
)

func nonEmpty(text string) (string, error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", problem.New("the value is empty").Hint("fill it in, or remove the key")
	}
	return text, nil
}

func (r *Ref) read(text string, line int) error { //nolint:unparam // the signature is scalarReader's
	*r = Ref{strings.TrimSpace(text), line}
	return nil
}

func (e *Expr) read(text string, line int) (err error) {
	e.Line = line
	e.Text, err = nonEmpty(text)
	return err
}

func (r *Reason) read(text string, _ int) error {
	text, err := nonEmpty(text)
	*r = Reason(text)
	return err
}

func (d *Declared) read(text string, _ int) error {
	text, err := nonEmpty(text)
	*d = Declared{text}
	return err
}

// dayLayouts leave out 01/02/2027, which is one day in America and another elsewhere.
var dayLayouts = []string{"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006", "2-Jan-2006"}

func (d *Date) read(text string, line int) error {
	text, d.Line = strings.TrimSpace(text), line
	for _, layout := range dayLayouts {
		if day, err := time.Parse(layout, text); err == nil {
			d.Time = day.AddDate(0, 0, 1).Add(-time.Second)
			return nil
		}
	}
	t, err := evidence.ParseTime(text)
	if err != nil || !strings.Contains(text, ":") {
		return problem.New("%q is not a date, or could be read as two", text).Hint("write it as year-month-day, such as 2027-03-01")
	}
	d.Time = t.UTC()
	return nil
}

// UnmarshalText reads an age such as 7d or 36h.
func (a *Age) UnmarshalText(text []byte) error { return a.read(string(text), 0) }

func (a *Age) read(text string, _ int) error {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	age, err := time.ParseDuration(text)
	for _, unit := range []string{"d", "day", "days"} {
		if number, ok := strings.CutSuffix(text, unit); ok {
			var days uint64
			days, err = strconv.ParseUint(number, 10, 16)
			age = time.Duration(days) * 24 * time.Hour
		}
	}
	if err != nil || age <= 0 {
		return problem.New("%q is not a length of time", text).Hint("write days or hours, such as 7d or 36h")
	}
	*a = Age(age)
	return nil
}
