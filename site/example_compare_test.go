package site_test

import (
	"context"
	"crypto"
	"fmt"
	"log"

	"github.com/dossier/dossier/site"
	"github.com/dossier/dossier/site/keys"
)

// Compare two records on disk. Each is verified first.
func ExampleCompare() {
	open := func(name string) *site.Record {
		key, err := keys.LoadPublic("../testdata/frozen/" + name + ".pub")
		if err != nil {
			log.Fatal(err)
		}
		record, err := site.Open(context.Background(), "../testdata/frozen/"+name+".zip", site.Policy{Keys: []crypto.PublicKey{key}})
		if err != nil {
			log.Fatal(err)
		}
		return record
	}
	before, after := open("widget-v1"), open("receipts-v1")
	defer before.Close()
	defer after.Close()
	fmt.Println("regressions:", site.Compare(before, after).Regressions > 0)
	// Output: regressions: true
}
