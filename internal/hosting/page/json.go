package page

import (
	"encoding/json"

	"github.com/dossier/dossier/internal/hosting/records"
)

// Record is a row as the API gives it.
type Record struct {
	*records.Row
	URL       string `json:"url,omitempty"`
	ExportURL string `json:"export_url,omitempty"`
	NoticeURL string `json:"notice_url,omitempty"`
}

// List is the API's list of records.
type List struct {
	Records []Record `json:"records"`
	Total   int      `json:"total"`
	// Complete is false while a record that would match may still be unverified, unreadable or unlisted,
	// or one that was refused may be newer than those listed. Doubts names those.
	Complete bool     `json:"complete"`
	Doubts   []string `json:"doubts,omitempty"`
	Next     string   `json:"next,omitempty"`
}

// RecordOf adds a row's addresses.
func RecordOf(row *records.Row, links Links) Record {
	if !row.Authentic {
		return Record{Row: row}
	}
	record := Record{Row: row, URL: links.Record(row.Name)}
	if !links.NoExport[row.Name] {
		record.ExportURL = links.Export(row.Name)
	}
	if row.Notice != "" {
		record.NoticeURL = links.Notice(row.Notice)
	}
	return record
}

// ListOf lists some of the total rows that match a filter.
func ListOf(catalogue *records.Catalogue, filter records.Filter, rows []*records.Row, total int, links Links) List {
	list := List{Records: make([]Record, len(rows)), Total: total, Complete: catalogue.Complete(filter)}
	for _, row := range catalogue.Doubts(filter) {
		list.Doubts = append(list.Doubts, row.Name)
	}
	for i, row := range rows {
		list.Records[i] = RecordOf(row, links)
	}
	return list
}

// JSON encodes an answer, the same for a viewer and for static files.
func JSON(value any) ([]byte, error) {
	data, err := json.MarshalIndent(value, "", "  ")
	return append(data, '\n'), err
}
