package campaign

// Release is the content of release.yaml.
type Release struct {
	Illustrative bool                   `key:"illustrative" help:"The evidence is made up, and every page says so."`
	Identity     Map[Declared]          `key:"identity" help:"The identity values that this release declares."`
	Claim        Claim                  `key:"claim" help:"What is claimed, and what is not."`
	Blocked      Map[Reason]            `key:"blocked" help:"Gates that could not run, with the reason."`
	Explained    Map[Map[*Explanation]] `key:"explained" help:"Why a case failed before it passed, by gate and case."`
	Historical   []*History             `key:"historical" help:"Results of another artifact, kept and never judged."`
	Retained     Map[Reason]            `key:"retained" help:"Other files that are kept and never judged, with the reason."`
	Waived       Map[Map[*Waiver]]      `key:"waived" help:"Failed cases or checks that are accepted for a time, by gate and name."`
	Removed      Map[Map[Reason]]       `key:"removed" help:"Cases that were taken out on purpose, by gate and name or pattern, with the reason."`
	Decisions    Map[*Decision]         `key:"decisions" help:"The review decision on a coverage row, by its key or a pattern."`
	Controls     Map[Map[*Stated]]      `key:"controls" help:"Evidence that a person ties to a control, by framework and control."`
}

// Claim is the release manager's part of the claim.
type Claim struct {
	Scope      Ref         `key:"scope" help:"What the claim is about (Markdown)."`
	Exclude    Map[Reason] `key:"exclude" help:"Optional gates that are left out, with the reason."`
	Limits     []string    `key:"limits" help:"What is not claimed (Markdown)."`
	ValidUntil Date        `key:"valid_until" help:"The last day on which the claim stands."`
}

// Explanation says why one failure happened. YAML may give the reason alone, where no commit is known.
type Explanation struct {
	Why    Reason `key:"why,required,alone" help:"Why it failed, and what changed before it passed."`
	Commit Ref    `key:"commit" help:"The commit at which it failed; the reason counts at no other."`
}

// History is a result that belongs to another artifact.
type History struct {
	Gate Ref    `key:"gate,required" help:"The gate that it was a result of."`
	Path Ref    `key:"path,required" help:"A file, folder or pattern under evidence/."`
	Why  Reason `key:"why,required" help:"Why it does not count."`
}

// Waiver accepts one failure for a time.
type Waiver struct {
	Why   Reason `key:"why,required" help:"Why the failure is accepted."`
	Owner Reason `key:"owner,required" help:"Who answers for it."`
	Until Date   `key:"until,required" help:"The last day on which the waiver applies."`
}

// Decision is the review decision on a coverage row.
type Decision struct {
	Scope      string `key:"scope" help:"What is accepted."`
	Limitation string `key:"limitation" help:"What is not."`
	Owner      string `key:"owner" help:"Who answers for it."`
}
