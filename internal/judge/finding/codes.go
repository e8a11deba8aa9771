package finding

import (
	"slices"

	"github.com/dossier/dossier/internal/judge/record"
)

// Code names a kind of finding.
type Code = record.Code

// The finding codes. [Explanations] describes each.
const (
	AmendmentInvalid      Code = "amendment-invalid"
	CaseFailed            Code = "case-failed"
	CaseMissing           Code = "case-missing"
	CheckError            Code = "check-error"
	CheckFailed           Code = "check-failed"
	ChecksumMismatch      Code = "checksum-mismatch"
	ClaimOverreach        Code = "claim-overreach"
	CleanupNotIndependent Code = "cleanup-not-independent"
	ComponentInvalid      Code = "component-invalid"
	ComponentUnmet        Code = "component-unmet"
	CoverageMismatch      Code = "coverage-mismatch"
	EarlierFailed         Code = "earlier-failure"
	EvidenceReused        Code = "evidence-reused"
	ExclusionMissing      Code = "exclusion-missing"
	FileCorrupt           Code = "file-corrupt"
	FileMissing           Code = "file-missing"
	FixtureAsLive         Code = "fixture-as-live"
	GateBlocked           Code = "gate-blocked"
	GateHistorical        Code = "gate-historical"
	GateUnbound           Code = "gate-unbound"
	IdentityMismatch      Code = "identity-mismatch"
	IdentityMissing       Code = "identity-missing"
	IdentityMutable       Code = "identity-mutable"
	IdentityUnlisted      Code = "identity-unlisted"
	IdentityUnobserved    Code = "identity-unobserved"
	OutsideRun            Code = "outside-run"
	RequirementUnknown    Code = "requirement-unknown"
	RequirementUntested   Code = "requirement-untested"
	ReviewIgnored         Code = "review-ignored"
	ReviewMissing         Code = "review-missing"
	ReviewRejected        Code = "review-rejected"
	SecretLeak            Code = "secret-leak"
	SignatureInvalid      Code = "signature-invalid"
	SignatureMissing      Code = "signature-missing"
	SourceDirty           Code = "source-dirty"
	StrayFailure          Code = "stray-failure"
	UnreadFailure         Code = "unread-failure"
	VEXIgnored            Code = "vex-ignored"
	WaiverEnding          Code = "waiver-ending"
	WaiverUnused          Code = "waiver-unused"
)

// Explanation describes a finding code. The judge takes a finding's effect from it.
type Explanation struct {
	Code    Code          `json:"code"`
	Gate    record.Result `json:"gate,omitempty"`   // the best result of a gate that has it as an error
	Record  record.Result `json:"record,omitempty"` // the best result of the record, wherever it arises
	Meaning string        `json:"meaning"`
	Fix     string        `json:"fix"`
}

// Explanations describes every finding code.
func Explanations() []Explanation { return slices.Clone(explanations) }

// Explain returns the description of one code.
func Explain(code Code) *Explanation {
	return &explanations[slices.IndexFunc(explanations, func(e Explanation) bool { return e.Code == code })]
}

var explanations = []Explanation{
	{AmendmentInvalid, "", record.Failed, "A file of an amendment is neither VEX nor a scan that names this artifact, or no gate judges it. `dossier amend` refuses to write such a record.",
		"amend the earlier record again, with a scan that states the artifact's digest"},
	{CaseFailed, record.Failed, "", "A case failed, crashed or never finished. A waiver makes this a warning.",
		"fix the failure and run the gate again"},
	{CaseMissing, record.NotRun, "", "A required case is absent or was skipped, fewer cases passed than `require.count`, a results file holds no case that ran, a run stopped early and was not repeated, or nothing in the gate passed.",
		"make the case run, or correct `require` in campaign.yaml"},
	{CheckError, record.Failed, "", "An expression could not be evaluated: a field is absent, a type is wrong, a status or time is unknown, or it cost too much.",
		"try the expression with `dossier eval`, and correct it or the evidence"},
	{CheckFailed, record.Failed, "", "A check is false, or a recorded command did not exit as expected. The message shows the values compared. `severity: warning` or a waiver makes this a warning.",
		"fix what the check found and run the gate again"},
	{ChecksumMismatch, record.Failed, record.Failed, "A digest in the evidence's own checksum list or in a receipt is wrong or unreadable, its file is gone, or a chain of receipts is broken.",
		"restore the file as the gate wrote it, or run the gate again"},
	{ClaimOverreach, "", record.Failed, "A scope, limit, title or `proves` asserts a guarded phrase that the campaign does not prove, or the scope names a level that no claimed gate passed. The record leaves that text out.",
		"reword the text, or deny the phrase plainly"},
	{CleanupNotIndependent, "", "", "Cleanup was recorded by someone who also made the run.",
		"have another person or job record the cleanup gate"},
	{ComponentInvalid, record.Failed, "", "A file of format `record` is not authentic, is not signed by its `key`, cannot be judged again, or nests more than four levels deep.",
		"get the whole record again from whoever made it; `dossier verify` on it says more"},
	{ComponentUnmet, record.Failed, "", "A component's record did not pass, is withdrawn by a notice in the evidence, or its claim or a waiver has run out. A gate is at best what its component is.",
		"use a record of that component that passed and still stands"},
	{CoverageMismatch, "", record.Failed, "The catalogue has the wrong number of rows, a repeated key or an empty contract field, or `covers` or `decisions` names no row.",
		"correct the catalogue, or `coverage` and `covers` in campaign.yaml"},
	{EarlierFailed, record.Failed, "", "A case or command failed and then passed on the same source, and the gate's `retries` does not allow that, or needs a reason.",
		"set `retries: disclose`, and give the reason with `dossier run --retry` or under `explained` in release.yaml"},
	{EvidenceReused, record.Failed, "", "The same bytes give cases to gates of two levels, or a receipt stands in the folder of another gate or leg. The gate that claims more fails.",
		"run this gate itself; one gate's results cannot stand for another's"},
	{ExclusionMissing, record.NotRun, "", "An optional gate has no evidence, and the claim does not say that it is left out.",
		"run the gate, or give the reason under claim.exclude in release.yaml"},
	{FileCorrupt, record.Failed, "", "A declared file is empty, cut short, malformed, ambiguous, past a limit or not of its format.",
		"run the gate again, or correct the file's `format`; `dossier inspect FILE` shows what is read"},
	{FileMissing, record.Blocked, "", "A required file is absent. A gate that has no file at all is `not_run`.",
		"add the file to evidence/, or mark it `optional: true`"},
	{FixtureAsLive, record.Failed, "", "A file of an `isolated-live` or `production-observed` gate says that it came from a stand-in.",
		"run the gate against the real system, or lower its level"},
	{GateBlocked, record.Blocked, "", "The release, or a receipt, says that something outside the product kept the gate from running.",
		"clear the blocker, run the gate and remove it from `blocked` in release.yaml"},
	{GateHistorical, record.Historical, "", "The gate has results only for another source or artifact. They neither pass nor fail it.",
		"run the gate on the current source"},
	{GateUnbound, "", "", "No file of the gate states an identity value, so its evidence could be of anything. The claim states this as a gap.",
		"record the gate with `dossier run`, or map a value from one of its files with `identity:`"},
	{IdentityMismatch, record.Failed, record.Failed, "Evidence contradicts a declared identity value, files disagree on an undeclared one, or an SBOM, scan or attestation is of another image.",
		"make the evidence again from the artifact that is being released"},
	{IdentityMissing, "", record.Blocked, "A value of the identity set is neither declared nor observed.",
		"declare it in release.yaml or with --set"},
	{IdentityMutable, "", record.Failed, "An identity value is a tag, a branch or a short hash, which may name something else tomorrow.",
		"give the whole hash: `git rev-parse HEAD`, or the image's sha256: digest"},
	{IdentityUnlisted, "", "", "A receipt observes a value that the campaign does not list, so the value is ignored.",
		"list it with its kind under `identity:` in campaign.yaml"},
	{IdentityUnobserved, record.Blocked, "", "The gate's files do not state a value that it `binds` or that a check needs, or a file does not show that it is of the image that it `describes`.",
		"have the gate record the value"},
	{OutsideRun, record.Failed, "", "A case or attempt has a time outside `run.started` to `run.finished`, so it belongs to another run. A time with no zone is taken as UTC.",
		"use results of one run, or correct run.started and run.finished"},
	{RequirementUnknown, "", record.NotRun, "A test names a requirement that the list does not have, and `requirements` has `required: true`.",
		"correct the ID in the test, or add the requirement to the list"},
	{RequirementUntested, "", record.NotRun, "A requirement has not passed and `requirements` has `required: true`; or the list is absent, empty or unreadable.",
		"name the requirement in a test that passes"},
	{ReviewIgnored, "", "", "A review is unreadable, is of another evidence root, or is signed by a key that the campaign does not list. It is not counted.",
		"have a listed reviewer run `dossier review` on this record"},
	{ReviewMissing, "", record.Blocked, "Fewer listed reviewers have accepted this evidence root than `review.required`.",
		"send the record to a reviewer for `dossier review`, then build it again with --review FILE"},
	{ReviewRejected, "", record.Failed, "A listed reviewer rejected this evidence root.",
		"answer the reviewer's notes, build a new record and ask for a new review"},
	{SecretLeak, record.Failed, record.Failed, "A secret was found, and is masked in the record. With `secrets: {on_find: redact}` this is a warning.",
		"revoke the secret and keep it out of the evidence; if it is none, add it to secrets.allow in campaign.yaml"},
	{SignatureInvalid, record.Failed, "", "A receipt or attestation is signed, but not validly by a key that the campaign accepts for it.",
		"have one of the listed signers record it again"},
	{SignatureMissing, record.Blocked, "", "The gate lists `signers`, or the file has a `key`, and no signature vouches for this evidence.",
		"have a listed signer record it with `dossier run --key KEY --collect FILE`"},
	{SourceDirty, "", record.Blocked, "What was tested had changes that were not committed, and the release does not declare that.",
		"commit the changes (or have git ignore them) and run the gates again; or accept them with --set source.dirty=true"},
	{StrayFailure, "", record.Failed, "The evidence holds a failed receipt, test results that fail or are cut short, or a log in which a runner reports a failure, and no gate judges it.",
		"let a gate judge the file, or list it with a reason under `retained` in release.yaml"},
	{UnreadFailure, "", record.Blocked, "A document that no gate reads plainly reports a failure, a critical finding or an analyser's error.",
		"let a gate judge the file, or list it with a reason under `retained` in release.yaml"},
	{VEXIgnored, "", "", "A VEX file has no statement that names this artifact by digest, so it suppresses nothing.",
		"name the artifact by its digest among the statement's products"},
	{WaiverEnding, "", "", "A waiver ends within 14 days.",
		"fix the failure, or have the owner renew the waiver"},
	{WaiverUnused, "", "", "A waiver has run out, or names no failed case or check.",
		"remove the waiver, or correct its name or date"},
}
