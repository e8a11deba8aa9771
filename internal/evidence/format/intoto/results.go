package intoto

import (
	"github.com/dossier/dossier/internal/fact"
	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// parseTestResults reads the predicate https://in-toto.io/attestation/test-result/v0.1.
func parseTestResults(src *source.Source) (fact.Facts, error) {
	var predicate struct {
		Result string   `json:"result"`
		Passed []string `json:"passedTests"`
		Warned []string `json:"warnedTests"`
		Failed []string `json:"failedTests"`
	}
	if _, err := jsondoc.Decode(src, &predicate); err != nil {
		return nil, err
	}
	var results fact.Results
	add := func(names []string, status fact.Status, message string) {
		for _, name := range names {
			results.Cases = append(results.Cases, fact.Case{Name: name, Status: status, Message: message})
		}
	}
	add(predicate.Passed, fact.Passed, "")
	add(predicate.Warned, fact.Passed, "passed with a warning")
	// Last, so that a name in two lists ends as failed.
	add(predicate.Failed, fact.Failed, "")
	if len(predicate.Failed) == 0 && predicate.Result != "PASSED" && predicate.Result != "WARNED" {
		results.Cases = append(results.Cases, fact.Case{
			Name: "(test run)", Status: fact.Failed, Implied: true, Message: "the attested result is " + source.Quote(predicate.Result),
		})
	}
	return &results, nil
}
