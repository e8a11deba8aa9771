package site

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dossier/dossier/internal/evidence"
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/words"
)

// checkNotAhead refuses a scan or VEX that is dated in the future. It would never grow old, and no honest
// one could take its place. The clock counts beside the record's time, which may be an old SOURCE_DATE_EPOCH.
func checkNotAhead(path string, built time.Time) error {
	limit := slices.MaxFunc([]time.Time{built, time.Now()}, time.Time.Compare).AddDate(0, 0, 1) // a time may lack its zone
	if dated := latestDate(path); dated.After(limit) {
		return problem.New("it is dated %s, which is in the future", words.Instant(dated)).At(path, 0).Hint("correct the clock of the machine that made it, and make it again")
	}
	return nil
}

// latestDate is zero for a file that cannot be read, which the judge refuses.
func latestDate(path string) time.Time {
	file, err := os.Open(path)
	if err != nil {
		return time.Time{}
	}
	defer file.Close()
	read, err := evidence.Read(file, filepath.Base(path), "")
	if err != nil {
		return time.Time{}
	}
	dates := []time.Time{{}}
	if scan := fact.ScanOf(read.Facts); scan != nil {
		dates = append(dates, scan.Time, scan.Database)
	}
	for _, statement := range vexOf(read.Facts) {
		dates = append(dates, statement.Time)
	}
	return slices.MaxFunc(dates, time.Time.Compare)
}

func vexOf(facts fact.Facts) []fact.VEXStatement {
	switch facts := facts.(type) {
	case *fact.Attestation:
		return vexOf(facts.Inner)
	case *fact.SBOM:
		return facts.VEX
	case *fact.VEX:
		return facts.Statements
	}
	return nil
}
