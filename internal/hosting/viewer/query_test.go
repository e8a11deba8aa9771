package viewer

import (
	"net/url"
	"testing"

	"github.com/dossier/dossier/internal/hosting/page"
	"github.com/dossier/dossier/internal/hosting/records"
)

// A query that the API accepts narrows the list, and the index's own link to it means the same.
func FuzzFilter(f *testing.F) {
	for _, seed := range []string{"q=1.10&product=a+b", "commit=F5FBC39&result=passed", "digest=x@sha256:00", "state=review_ready&signer=%20CI"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		query, err := strictQuery(&url.URL{RawQuery: raw}, filterNames...)
		if err != nil || len(query) == 0 {
			return
		}
		filter, err := parseFilter(query)
		if err != nil {
			return
		}
		link, _ := url.Parse(page.Links{Root: "/"}.List(filter, 1))
		if again, err := parseFilter(link.Query()); filter == (records.Filter{}) || again != filter || err != nil {
			t.Fatalf("%+v, then %+v, %v", filter, again, err)
		}
	})
}
