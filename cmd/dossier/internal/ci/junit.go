package ci

import (
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/plain"
)

type suite struct {
	XMLName  xml.Name   `xml:"testsuite"`
	Name     string     `xml:"name,attr"`
	Tests    int        `xml:"tests,attr"`
	Failures int        `xml:"failures,attr"`
	Skipped  int        `xml:"skipped,attr"`
	Cases    []testCase `xml:"testcase"`
}

type testCase struct {
	Class   string   `xml:"classname,attr"`
	Name    string   `xml:"name,attr"`
	Failure *outcome `xml:"failure"`
	Skipped *outcome `xml:"skipped"`
}

type outcome struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes the verdict as test results: one case for the claim, and one for each gate or leg.
// Whatever is claimed and did not pass is a failure, since CI systems take a skip for a success.
func JUnit(w io.Writer, r *record.Record) error {
	s := &suite{Name: plain.Line(r.Name)}
	class := s.Name
	if r.Illustrative {
		class += " (illustrative)"
	}
	claim := testCase{Class: class, Name: "claim"}
	if !r.Claim.Established {
		claim.Failure = &outcome{string(r.Result), plain.Text(r.Claim.Headline) + "\n" + errorsOf(r, "", "")}
	}
	s.add(claim)
	for _, gate := range r.Gates {
		legs := gate.Legs
		if len(legs) == 0 {
			legs = []record.Leg{{Result: gate.Result}}
		}
		for _, leg := range legs {
			c := testCase{Class: class, Name: "gate " + path.Join(gate.ID, leg.Name)}
			// A fault of the whole gate may be in none of its legs.
			result := leg.Result
			if gate.Result != record.Passed && allPassed(legs) {
				result = gate.Result
			}
			if gate.Excluded {
				c.Skipped = &outcome{Message: plain.Line(fmt.Sprintf("excluded (%s): %s", result, gate.Exclusion))}
			} else if result != record.Passed {
				c.Failure = &outcome{string(result), errorsOf(r, gate.ID, leg.Name)}
			}
			s.add(c)
		}
	}
	data, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   *suite
	}{Suite: s}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}

func allPassed(legs []record.Leg) bool {
	for _, leg := range legs {
		if leg.Result != record.Passed {
			return false
		}
	}
	return true
}

func (s *suite) add(c testCase) {
	s.Cases = append(s.Cases, c)
	s.Tests++
	if c.Failure != nil {
		s.Failures++
	}
	if c.Skipped != nil {
		s.Skipped++
	}
}

func errorsOf(r *record.Record, gate, leg string) string {
	var b strings.Builder
	for _, f := range r.Findings {
		if f.Severity == record.Error && f.Gate == gate && (f.Leg == "" || f.Leg == leg) {
			fmt.Fprintf(&b, "%s: %s\nfix: %s\n", f.Code, plain.Cut(f.Message, maxMessage), f.Fix)
		}
	}
	return plain.Text(plain.Cut(b.String(), 32*maxMessage))
}
