package page

import (
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/internal/verify"
	"github.com/dossier/dossier/report"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// madeUp returns a catalogue of illustrative records, spread evenly over some products.
func madeUp(count, products int) *records.Catalogue {
	c := &records.Catalogue{}
	for n := count; n > 0; n-- {
		c.Rows = append(c.Rows, &records.Row{State: records.Published, Current: true, Summary: &records.Summary{
			Name: fmt.Sprint("release-", n), Authentic: true, Anchored: true, Rendered: true, Illustrative: true,
			Product: fmt.Sprint("product-", n%products), Title: fmt.Sprint("Product ", n%products), Version: fmt.Sprint("1.", n),
			Result: Results[n%3], Built: time.Date(2026, 1, 1, n, 0, 0, 0, time.UTC),
			Commit: strings.Repeat(fmt.Sprintf("%04x", n), 10), Digests: []string{"sha256:" + strings.Repeat(fmt.Sprintf("%04x", n), 16)},
			Signers: []verify.Signer{{Name: "release-pipeline"}},
		}})
	}
	return c
}

func TestIndexPage(t *testing.T) {
	c := madeUp(3, 2)
	c.Rows[0].State, c.Rows[0].Result, c.Rows[0].Previous = records.ReviewReady, report.Blocked, c.Rows[2].Name
	c.Rows[1].Rendered, c.Rows[1].Waivers, c.Rows[1].Lapsed = false, 2, []string{"the claim ran out"}
	c.Rows = append(c.Rows, &records.Row{State: records.NotAuthentic, Summary: &records.Summary{
		Name: "<edited>", Problems: []verify.Problem{{File: "data/evidence/run.log", Message: "it has changed"}},
	}})
	var html strings.Builder
	if err := NewListing(c, records.Filter{}, false).Page(Links{Root: "/"}, 1).Render(t.Context(), &html); err != nil {
		t.Fatal(err)
	}
	_, got, _ := strings.Cut(html.String(), "<main")
	got, _, _ = strings.Cut(strings.ReplaceAll("<main"+got, "><t", ">\n<t"), "</main>")
	const golden = "testdata/index.golden.html"
	if *update {
		if err := os.WriteFile(golden, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, _ := os.ReadFile(golden)
	if difference := cmp.Diff(string(want), got); difference != "" {
		t.Errorf("run with -update if this is meant:\n%s", difference)
	}
}

func TestEveryRecordCanBeReachedAndNoPageIsLong(t *testing.T) {
	for _, shape := range [][2]int{{0, 1}, {100, 100}, {101, 1}, {101, 101}, {1000, 3}, {1000, 40}} {
		c, shown := madeUp(shape[0], shape[1]), map[*records.Row]bool{}
		top := NewListing(c, records.Filter{}, false)
		for _, filter := range top.Related() {
			for _, groups := range NewListing(c, filter, false).pages {
				rows := 0
				for _, g := range groups {
					for _, row := range g.rows {
						shown[row] = true
						rows++
					}
				}
				if rows > rowsPerPage {
					t.Errorf("%v: a page has %d rows", shape, rows)
				}
			}
		}
		if len(shown) != shape[0] || top.Pages() < 1 {
			t.Errorf("%v: %d records can be reached", shape, len(shown))
		}
	}
}

func BenchmarkIndexOf10000(b *testing.B) {
	c := madeUp(10_000, 20)
	for name, filter := range map[string]records.Filter{"all": {}, "search": {Text: "0f0f0f0f"}, "product": {Product: "product-1"}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := NewListing(c, filter, false).Page(Links{Root: "/"}, 1).Render(b.Context(), io.Discard); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
