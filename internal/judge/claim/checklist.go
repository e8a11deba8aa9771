package claim

import (
	"fmt"
	"slices"

	"github.com/dossier/dossier/internal/judge/finding"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/words"
)

// writeChecklist divides each question that a reviewer must answer between the tool and the person.
func (w *writer) writeChecklist() {
	r := w.out
	w.ask("The identity values are immutable and agree with each other.",
		w.identityEstablished(), "Whether the identity set names everything that could change the outcome, and whether the values that are only declared are true.",
		finding.IdentityMismatch, finding.IdentityMutable, finding.IdentityMissing, finding.IdentityUnobserved, finding.OutsideRun, finding.SourceDirty)
	w.ask("The right gates are required, and none claims a higher level than its evidence.",
		fmt.Sprintf("The claim covers %s and excludes %d. No file says that it came from a stand-in in a live gate, and no results serve two levels.",
			words.Count(len(r.Gates)-len(r.Claim.Exclusions), "gate"), len(r.Claim.Exclusions)),
		"Whether these gates are enough for the claim, and whether systems called live really were.",
		finding.FixtureAsLive, finding.EvidenceReused, finding.ExclusionMissing)
	w.ask("Each gate's results are complete, and they pass.",
		"Every required file is there and readable, and every required case ran. No failure lies outside the gates.",
		"Whether the cases and checks test what their names say, on the routes and endpoints that the claim names.",
		finding.FileMissing, finding.FileCorrupt, finding.CaseMissing, finding.CaseFailed, finding.CheckFailed, finding.CheckError, finding.GateBlocked, finding.GateHistorical,
		finding.StrayFailure, finding.UnreadFailure, finding.ComponentInvalid, finding.ComponentUnmet, finding.AmendmentInvalid, finding.RequirementUntested)
	w.ask("No recovery hides an earlier failure.",
		fmt.Sprintf("The claim has %s.", words.Count(len(r.Claim.Disclosures), "disclosure")),
		"Whether the reasons and waivers are sound, whether cancelled or uncertain operations were reconciled without a replay, and whether a run was left out of the evidence.",
		finding.EarlierFailed)
	if w.out.Campaign.Coverage != nil {
		observed := len(slices.DeleteFunc(slices.Clone(r.Coverage.Rows), func(row record.Row) bool { return !row.Observed }))
		item := w.ask("The coverage matrix matches the published catalogue.",
			fmt.Sprintf("The catalogue has %s, of which %d were observed; the rest are stated as gaps.", words.Count(len(r.Coverage.Rows), "row"), observed),
			"Whether the catalogue is the one that was published, and whether the gaps are acceptable.", finding.CoverageMismatch)
		item.Holds = item.Holds && !slices.ContainsFunc(r.Claim.Gaps, func(gap record.Statement) bool { return gap.Code == string(finding.GapCoverageUnread) })
	}
	if len(r.Inventories) > 0 {
		w.ask("No inventory is passed off as a signature, a scan, a licence decision or provenance.",
			w.inventoriesEstablished(), "Whether the questions that are not decided matter for this release.")
	}
	w.ask("The evidence is checksummed, free of secrets, and will be kept safely.",
		fmt.Sprintf("The evidence root covers %s. The scan masked %s and could not look into %s.",
			words.Count(len(r.Files), "file"), words.Count(len(r.Redactions), "secret"), words.Count(len(r.Unscanned), "file")),
		"Whether private content remains, who may read the record, and whether it will be kept as long as the claim stands.",
		finding.SecretLeak, finding.ChecksumMismatch, finding.SignatureInvalid, finding.SignatureMissing)
	w.askCleanup()
	w.ask("The claim states its time, scope, result, gaps and exclusions, and says no more than the evidence.",
		"The claim is generated from the results, and its scope, limits and titles assert no guarded phrase without proof.",
		"Whether the scope and limits could mislead a reader in other words.", finding.ClaimOverreach)
	for _, question := range w.out.Campaign.Review.Checklist {
		w.ask(question, "", "All of it: this is the campaign's own question.")
	}
}

// ask adds an item. What the tool established stands only if no finding with one of the codes is an error.
func (w *writer) ask(text, established, left string, against ...record.Code) *record.ChecklistItem {
	var codes []string
	for _, f := range w.out.Findings {
		if f.Severity == record.Error && slices.Contains(against, f.Code) {
			codes = append(codes, string(f.Code))
		}
	}
	item := record.ChecklistItem{Text: text, Holds: len(codes) == 0, Established: established, Left: left}
	if !item.Holds {
		item.Established = "It does not hold: see " + words.List(record.SortedSet(codes), 10) + " among the findings."
	}
	for _, review := range w.out.Reviews {
		if review.Counted && slices.Contains(review.Confirmed, text) {
			item.ConfirmedBy = append(item.ConfirmedBy, review.Reviewer)
		}
	}
	item.ConfirmedBy = record.SortedSet(item.ConfirmedBy)
	w.out.Checklist = append(w.out.Checklist, item)
	return &w.out.Checklist[len(w.out.Checklist)-1]
}

func (w *writer) identityEstablished() string {
	observed, declared := 0, 0
	for _, v := range w.out.Identity {
		switch {
		case len(v.ObservedIn) > 0:
			observed++
		case v.Declared:
			declared++
		}
	}
	return fmt.Sprintf("The evidence states %s and contradicts none; %d more are only declared.", words.Count(observed, "value"), declared)
}

func (w *writer) inventoriesEstablished() string {
	var open []string
	for _, inventory := range w.out.Inventories {
		for _, decision := range inventory.Decisions {
			if len(decision.DecidedBy) == 0 {
				open = append(open, decision.Question)
			}
		}
	}
	if len(open) == 0 {
		return "A check decides each of the four questions for every SBOM."
	}
	return "The record shows as not decided: " + words.List(record.SortedSet(open), 4) + "."
}

func (w *writer) askCleanup() {
	const text = "Cleanup, and whatever it left behind, is recorded independently."
	at := slices.IndexFunc(w.out.Gates, func(g *record.Gate) bool { return g.Cleanup })
	if at < 0 {
		w.ask(text, "", "All of it: the campaign names no cleanup gate.")
		return
	}
	gate := w.out.Gates[at]
	item := w.ask(text, fmt.Sprintf("The result of the cleanup gate, %s, is %s.", gate.ID, gate.Result), "Whether its inventory is complete, and was taken by someone other than the run's operator.")
	item.Holds = gate.Result == record.Passed && !slices.ContainsFunc(w.out.Findings, func(f record.Finding) bool { return f.Code == finding.CleanupNotIndependent })
}
