package capture

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/bag"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/receipt"
	"github.com/dossier/dossier/internal/yamltree"
)

// contract bounds an operator's run. It is in force when it lies beside the campaign.
type contract struct {
	Objective        string
	AllowedMutations []string
	Forbidden        []string
	SuccessProof     []string
	RealBlockers     []string
	ExecutionPolicy  []string

	data   []byte
	digest string
}

// readContract returns nil if the project has no run contract.
func readContract(dir string) (*contract, error) {
	data, err := os.ReadFile(filepath.Join(dir, receipt.ContractName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	c := &contract{data: data, digest: bag.Digest(data)}
	if err := c.parse(); err != nil {
		return nil, err
	}
	for _, part := range []struct {
		key   string
		items []string
	}{
		{"objective", []string{c.Objective}}, {"forbidden", c.Forbidden}, {"success_proof", c.SuccessProof},
		{"real_blockers", c.RealBlockers}, {"execution_policy", c.ExecutionPolicy},
	} {
		if len(part.items) == 0 || slices.ContainsFunc(part.items, blank) {
			return nil, problem.New("%s is empty", part.key).At(receipt.ContractName, 0).Hint("fill it in before the first command")
		}
	}
	return c, nil
}

func (c *contract) parse() error {
	const shapes = "give objective as text, packages and pinned as mappings, and allowed_mutations, forbidden, success_proof, real_blockers, execution_policy, lifecycle_owners and reloads as lists"
	doc := &yamltree.Document{Name: receipt.ContractName}
	root, err := doc.Parse(c.data)
	if err != nil {
		return err
	}
	lists := map[string]*[]string{
		"allowed_mutations": &c.AllowedMutations, "forbidden": &c.Forbidden, "success_proof": &c.SuccessProof,
		"real_blockers": &c.RealBlockers, "execution_policy": &c.ExecutionPolicy,
		"lifecycle_owners": new([]string), "reloads": new([]string), // only the campaign's checks read these
	}
	for _, field := range root.Fields {
		want := yamltree.Sequence
		switch {
		case field.Name == "objective":
			want, c.Objective = yamltree.Scalar, field.Value.Text
		case field.Name == "packages" || field.Name == "pinned":
			want = yamltree.Mapping
		case lists[field.Name] == nil:
			return doc.ErrorAt(field.Line, "unknown field %q", field.Name).Hint(shapes)
		}
		if shape := field.Value.Shape; shape != want && shape != yamltree.Null {
			return doc.ErrorAt(field.Line, "%s is %s, not %s", field.Name, shape, want).Hint(shapes)
		}
		for _, item := range field.Value.Items {
			if item.Shape != yamltree.Scalar && item.Shape != yamltree.Null {
				return doc.ErrorAt(item.Line, "an entry of %s is %s", field.Name, item.Shape).Hint("put the entry in double quotes")
			}
			*lists[field.Name] = append(*lists[field.Name], item.Text)
		}
	}
	return nil
}

// admit refuses an attempt that the contract, or the lack of one, does not cover.
func (c *contract) admit(o *Options, draft *receipt.Receipt, earlier, failures []attempt) error {
	for _, a := range earlier {
		if a.receipt != nil && a.receipt.Contract != "" && (c == nil || a.receipt.Contract != c.digest) {
			return problem.New("this is not the contract under which the run began").At(receipt.ContractName, 0).
				Hint("restore it from %s, or move evidence/ aside to begin another run", filepath.Join(a.folder, receipt.ContractName))
		}
	}
	if c == nil {
		if len(o.Mutates) > 0 {
			return problem.New("--mutates needs a run contract").Hint("write %s; `dossier init --preset operator-run` starts one", receipt.ContractName)
		}
		return nil
	}
	for _, resource := range o.Mutates {
		if !slices.Contains(c.AllowedMutations, resource) || slices.Contains(c.Forbidden, resource) {
			return problem.New("the run contract does not allow changing %q", resource).
				Hint("stay within allowed_mutations (%s), or record `--blocked authority`", strings.Join(c.AllowedMutations, ", "))
		}
	}
	if o.Blocked != "" && !slices.ContainsFunc(c.RealBlockers, func(text string) bool { return namesBlocker(text, o.Blocked) }) {
		return problem.New("the run contract does not count %q as a blocker", o.Blocked).Hint("use one of real_blockers (%s)", strings.Join(c.RealBlockers, ", "))
	}
	if len(failures) > 0 && o.Note == nil && o.Blocked == "" {
		return problem.New("the last attempt failed, and the run contract wants it accounted for first").
			Hint("add %s", strings.Join(missingFrom(&receipt.Note{}), ", "))
	}
	if failed := sameSetUp(draft, earlier); failed != nil && !failed.Passed() && o.Blocked == "" {
		return problem.New("this command failed with this same recovery in attempt %d", failed.Attempt).Hint("change the command or the live state, and say what is new in --recovery")
	}
	return nil
}

// namesBlocker lets a contract use its own words, as in "missing authority or credentials".
func namesBlocker(text, kind string) bool {
	return !slices.ContainsFunc(strings.Split(kind, "-"), func(word string) bool {
		return !strings.Contains(strings.ToLower(text), strings.TrimSuffix(word, "s"))
	})
}

// sameSetUp returns the last attempt of the draft's gate and leg that ran its command under the same
// recovery. A command runs under that of the newest note so far.
func sameSetUp(draft *receipt.Receipt, earlier []attempt) *receipt.Receipt {
	var chain []*receipt.Receipt
	for _, a := range earlier {
		if a.receipt != nil && a.receipt.Gate == draft.Gate && a.receipt.Leg == draft.Leg {
			chain = append(chain, a.receipt)
		}
	}
	slices.SortStableFunc(chain, func(a, b *receipt.Receipt) int { return a.Attempt - b.Attempt })
	recovery, last := "", map[string]*receipt.Receipt{}
	for _, r := range append(chain, draft) {
		if r.Note != nil {
			recovery = strings.Join(strings.FieldsFunc(strings.ToLower(r.Note.Recovery), func(r rune) bool { return strings.ContainsRune(" \t\n.,", r) }), " ")
		}
		if r != draft && r.Blocked == "" && slices.Equal(r.Command, draft.Command) {
			last[recovery] = r
		}
	}
	return last[recovery]
}
