// Package campaign reads campaign.yaml, which says what must be shown, and release.yaml, which
// says which artifact this is and what is claimed of it.
//
// The struct tags drive both the reader and the JSON Schemas: `key` is the YAML key, with
// ",required" where it must be there; `help` is its one-line description.
package campaign

// Campaign is the content of campaign.yaml.
type Campaign struct {
	Version      int           `key:"dossier,required" help:"The format version: 1."`
	Name         string        `key:"name,required" help:"A short name for the product."`
	Title        string        `key:"title" help:"The title of the record."`
	Identity     Map[*Member]  `key:"identity" help:"The values that identify what was tested, as class.name: kind."`
	Gates        []*Gate       `key:"gates,required" help:"What must be shown."`
	Cleanup      Ref           `key:"cleanup" help:"The gate that proves cleanup."`
	Reruns       Reruns        `key:"reruns" help:"Whether a CI re-run whose earlier try is absent needs a reason."`
	Coverage     *Coverage     `key:"coverage" help:"The published capabilities that cases and checks cover."`
	Requirements *Requirements `key:"requirements" help:"The list of requirements that cases name."`
	Secrets      Secrets       `key:"secrets" help:"How secrets in the evidence are found and treated."`
	Review       Review        `key:"review" help:"Who must sign a review."`
	Phrases      Map[*Phrase]  `key:"phrases" help:"Guarded phrases that a claim may use once they are proved."`

	Frameworks []Ref `key:"frameworks" help:"Frameworks whose controls the record lists evidence for: ssdf, cra, or the path of a file in evidence/."`

	TrustedRoot Ref `key:"trusted_root" help:"The text of the Sigstore trusted root that keyless signers are checked against."`
}

// Member is one value of the identity set. YAML may give the kind alone.
type Member struct {
	Kind    Kind  `key:"kind,required,alone" help:"How the value is compared."`
	For     []Ref `key:"for" help:"Needed only while one of these gates is claimed."`
	PerGate bool  `key:"per_gate" help:"Each gate and leg has its own value."`
}

// Gate is one independent body of evidence.
type Gate struct {
	Line            int
	ID              string           `key:"id,required" help:"A short name; dossier run keeps receipts under it."`
	Title           string           `key:"title" help:"The name that readers see."`
	Level           Level            `key:"level" help:"The kind of evidence that this gate gives."`
	Proves          string           `key:"proves" help:"What a pass shows (Markdown)."`
	CannotProve     string           `key:"cannot_prove" help:"What a pass does not show (Markdown)."`
	Optional        bool             `key:"optional" help:"A claim may exclude this gate, with a reason."`
	Waivable        bool             `key:"waivable" help:"A release may waive single cases or checks."`
	Binds           []Ref            `key:"binds" help:"Identity values that this gate's own files must state."`
	Legs            []Ref            `key:"legs" help:"The legs of a matrix; each is required and judged alone."`
	Retries         Retries          `key:"retries" help:"What a pass after a failure means."`
	Files           Map[*File]       `key:"files" help:"The gate's evidence; each name is a variable in expressions."`
	Require         Require          `key:"require" help:"The cases that must have run."`
	Checks          []*Check         `key:"checks" help:"Expressions that must be true."`
	Vulnerabilities *Vulnerabilities `key:"vulnerabilities" help:"A decision on the gate's scans."`
	Licenses        *Licenses        `key:"licenses" help:"A decision on the licences in the gate's SBOMs."`
	SBOM            *SBOM            `key:"sbom" help:"What the gate's SBOMs must state."`
	Signers         Map[*PublicKey]  `key:"signers" help:"Whose receipts and attestations the gate accepts, by name: a key, or an issuer and an identity."`
}

// File names one evidence file, or a pattern of them. YAML may give the path alone.
type File struct {
	Path       Ref        `key:"path,required,alone" help:"Relative to evidence/; may hold *, ** and {leg}."`
	Format     Ref        `key:"format" help:"Detected from the content when left out."`
	Optional   bool       `key:"optional" help:"The file may be absent."`
	About      string     `key:"about" help:"What the file is (Markdown)."`
	Restricted bool       `key:"restricted" help:"Never quoted, and withheld from a public export."`
	Identity   Map[*Expr] `key:"identity" help:"The identity values that the file states, as name: expression."`
	Cases      *Cases     `key:"cases" help:"Turns a list in the file into cases."`
	Fixture    *Expr      `key:"fixture" help:"True when the file came from a stand-in."`
	Describes  Ref        `key:"describes" help:"The image file (NAME or GATE.NAME) or identity value that this file must be about."`
	ByLayers   bool       `key:"by_layers" help:"Accept a file that names only layers of the image."`
	Key        *PublicKey `key:"key" help:"The public key (PEM), or the issuer and identity, that must have signed this attestation."`
}

// Cases maps a list to cases; the element is `it`.
type Cases struct {
	Each     *Expr `key:"each,required" help:"The list; its element is it."`
	Name     *Expr `key:"name,required" help:"The case's name."`
	Status   *Expr `key:"status,required" help:"passed, failed, skipped or a bool."`
	Time     *Expr `key:"time" help:"When it ran."`
	Detail   *Expr `key:"detail" help:"Text to show with it."`
	Covers   *Expr `key:"covers" help:"The coverage rows that it exercises."`
	Failure  *Expr `key:"failure" help:"The failure kinds that it exercises."`
	Controls *Expr `key:"controls" help:"The side-effect controls that it exercises."`
}

// Require says which cases must have run.
type Require struct {
	Line          int
	Count         int   `key:"count" help:"At least so many cases passed or are not applicable."`
	Cases         []Ref `key:"cases" help:"Names or patterns that must match a case that ran."`
	NotApplicable []Ref `key:"not_applicable" help:"Names or patterns of cases that may be skipped."`
}

// Check is an expression that must be true.
type Check struct {
	Line     int
	ID       string   `key:"id,required" help:"A short name."`
	Title    string   `key:"title" help:"What a true result means."`
	Expr     *Expr    `key:"expr,required" help:"A boolean CEL expression."`
	Fix      string   `key:"fix" help:"What to do when it is false."`
	Severity Severity `key:"severity" help:"A warning does not fail the gate."`
	Covers   []Ref    `key:"covers" help:"The coverage rows that it exercises."`
	Failure  []string `key:"failure" help:"The failure kinds that it exercises."`
	Controls []string `key:"controls" help:"The side-effect controls that it exercises."`
	Decides  Question `key:"decides" help:"The supply-chain question that it decides."`
}

// Vulnerabilities decides on a gate's scans without an expression.
type Vulnerabilities struct {
	Line        int
	FailOn      Threshold `key:"fail_on,required" help:"The lowest severity that fails the gate."`
	OnlyFixable bool      `key:"only_fixable" help:"Count only findings that have a fixed version."`
	MaxAge      Age       `key:"max_age" help:"The scan's greatest age when the record is built, such as 7d or 36h."`
}

// Licenses decides on the licences in a gate's SBOMs without an expression.
type Licenses struct {
	Line         int
	Allow        []Ref       `key:"allow" help:"SPDX licences that packages may have."`
	Deny         []Ref       `key:"deny" help:"SPDX licences that no package may need."`
	AllowUnknown bool        `key:"allow_unknown" help:"Accept packages that state no licence."`
	Except       Map[string] `key:"except" help:"Packages that are spared, as pattern: reason; the claim lists them."`
}

// SBOM names the published list of minimum elements that a gate's SBOMs must have.
type SBOM struct {
	Line    int
	Profile Profile `key:"profile,required" help:"The list: NTIA's of 2021, CISA's of 2026, or BSI TR-03183-2 2.1.0."`
}

// Profile names a list of minimum elements.
type Profile string

// Choices lists the valid values.
func (Profile) Choices() []string { return []string{"ntia", "cisa", "bsi"} }

// Coverage says where the published capabilities are listed.
type Coverage struct {
	Line      int
	Catalogue Catalogue `key:"catalogue,required" help:"Where the rows come from."`
	Count     *int      `key:"count" help:"How many rows there must be."`
}

// Catalogue maps a list in one gate's files to rows; the element is `it`.
type Catalogue struct {
	Gate     Ref        `key:"gate,required" help:"The gate whose files hold the list."`
	Each     *Expr      `key:"each,required" help:"The list; its element is it."`
	ID       *Expr      `key:"id,required" help:"The row's identifier."`
	Key      *Expr      `key:"key" help:"The name by which covers refers to the row; the identifier by default."`
	Contract Map[*Expr] `key:"contract" help:"Fields that every row must have."`
}

// Requirements says where the requirements are listed. YAML may give the path alone.
type Requirements struct {
	Path     Ref  `key:"path,required,alone" help:"A CSV or Markdown list in evidence/; may hold * and **."`
	Required bool `key:"required" help:"A requirement that has not passed keeps the record from passing."`
}

// Secrets tunes the secret scan.
type Secrets struct {
	OnFind   OnFind `key:"on_find" help:"Whether a masked secret fails the record."`
	Allow    []Ref  `key:"allow" help:"Regular expressions for text that is no secret."`
	Patterns []Ref  `key:"patterns" help:"Regular expressions for further secrets."`
}

// Review says who must review a record.
type Review struct {
	Line      int
	Required  int             `key:"required" help:"How many reviewers must accept."`
	Reviewers Map[*PublicKey] `key:"reviewers" help:"Who may review, by name: a key, or an issuer and an identity."`
	Checklist []string        `key:"checklist" help:"Questions added to the reviewer's checklist."`
}

// Phrase defines a guarded phrase and says what proves it.
type Phrase struct {
	Means    string `key:"means" help:"What the phrase means here."`
	ProvedBy []Ref  `key:"proved_by" help:"The checks (GATE.CHECK) that prove it; with none, the phrase is forbidden."`
}

// Gate returns the gate with that ID, or nil.
func (c *Campaign) Gate(id string) *Gate {
	for _, gate := range c.Gates {
		if gate.ID == id {
			return gate
		}
	}
	return nil
}
