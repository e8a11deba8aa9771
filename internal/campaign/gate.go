package campaign

import (
	"slices"
	"strings"
)

// The variables that expressions have besides a gate's files. A file may take any of these
// names but the first two.
const (
	ElementVariable  = "it"
	IdentityVariable = "identity"
	LegVariable      = "leg"
	ReceiptVariable  = "receipt" // the newest current receipt

	receiptsVariable = "receipts" // every current receipt, oldest first
)

// The IDs of the checks that dossier supplies.
const (
	ExitCheck            = "exit-code"
	VulnerabilitiesCheck = "vulnerabilities"
	ScanAgeCheck         = "scan-age"
	ComponentCheck       = "component"
	LicensesCheck        = "licenses"
	SBOMCheck            = "sbom-profile"
)

// Variables lists what every expression of the gate can use.
func (g *Gate) Variables() []string {
	names := g.Files.Names()
	implicit := []string{ReceiptVariable, receiptsVariable}
	if len(g.Legs) > 0 {
		implicit = append(implicit, LegVariable)
	}
	for _, name := range implicit {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// MappingExpressions lists the expressions that make cases: first the list, then those that see its element. Some may be nil.
func MappingExpressions(rule *Cases) []*Expr {
	return []*Expr{rule.Each, rule.Name, rule.Status, rule.Time, rule.Detail, rule.Covers, rule.Failure, rule.Controls}
}

// CatalogueExpressions is [MappingExpressions] for the rows of the coverage matrix.
func CatalogueExpressions(rule *Catalogue) []*Expr {
	expressions := []*Expr{rule.Each, rule.ID, rule.Key}
	for _, field := range rule.Contract {
		expressions = append(expressions, field.Value)
	}
	return expressions
}

// checkIDs lists the gate's own checks and those that dossier may supply.
func (g *Gate) checkIDs() []string {
	ids := append(g.policyChecks(), ExitCheck)
	for _, check := range g.Checks {
		ids = append(ids, check.ID)
	}
	return ids
}

func (g *Gate) policyChecks() []string {
	var ids []string
	if g.Vulnerabilities != nil {
		ids = append(ids, VulnerabilitiesCheck)
		if g.Vulnerabilities.MaxAge > 0 {
			ids = append(ids, ScanAgeCheck)
		}
	}
	if g.Licenses != nil {
		ids = append(ids, LicensesCheck)
	}
	if g.SBOM != nil {
		ids = append(ids, SBOMCheck)
	}
	return ids
}

// Described returns the gate and the name of the image file that a file of g describes.
func (c *Campaign) Described(g *Gate, file *File) (*Gate, string) {
	dot := strings.LastIndex(file.Describes.Text, ".")
	if dot < 0 {
		return g, file.Describes.Text
	}
	return c.Gate(file.Describes.Text[:dot]), file.Describes.Text[dot+1:]
}

// DescribesValue reports whether a file of g describes an identity value. An image file of that name comes first.
func (c *Campaign) DescribesValue(g *Gate, file *File) bool {
	if owner, name := c.Described(g, file); owner != nil && slices.Contains(owner.Files.Names(), name) {
		return false
	}
	kind, _ := c.KindOf(file.Describes.Text)
	return kind == Digest
}

// RecordFormat is the format of a file that is another record: an export, or a record's folder.
const RecordFormat = "record"

// IsRecord reports whether the file is a component's record.
func (f *File) IsRecord() bool { return f.Format.Text == RecordFormat }
