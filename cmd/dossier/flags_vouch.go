package main

import (
	"crypto"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/internal/verify"
)

// vouchFlags say which record a verb that signs is meant to vouch for.
type vouchFlags struct {
	anchors anchorFlags
	pins    pinFlags
}

func (f *vouchFlags) register(cmd *cobra.Command) {
	f.anchors.registerBasic(cmd, "signed-by")
	f.pins.register(cmd)
}

func (f *vouchFlags) open(cmd *cobra.Command, path string) (*site.Record, error) {
	policy, err := f.pins.addTo(f.anchors.optionalPolicy())
	if err != nil {
		return nil, err
	}
	return site.Open(cmd.Context(), path, policy)
}

// registerAnchored is register for a verb that uses [vouchFlags.openAnchored].
func (f *vouchFlags) registerAnchored(cmd *cobra.Command) {
	f.register(cmd)
	f.pins.registerNotices(cmd)
	cmd.Flags().BoolVar(&f.anchors.unanchored, "unanchored", false, "take a record that nobody you trust has signed")
}

// openAnchored is open for a verb that passes a verdict on. With no anchor, the signer's own key is one.
func (f *vouchFlags) openAnchored(cmd *cobra.Command, path string, signer *signerFlags) (*site.Record, error) {
	const fix = "name the key that signed the record with --signed-by, or give --trust; --unanchored takes any record"
	if f.anchors.given() {
		return f.open(cmd, path)
	}
	if signer.public == nil {
		return nil, problem.New("%s has no anchor, and anyone can make a record", cmd.Name()).Hint(fix)
	}
	policy, err := f.pins.addTo(verify.Policy{Keys: []crypto.PublicKey{signer.public}}, nil)
	if err != nil {
		return nil, err
	}
	record, err := site.Open(cmd.Context(), path, policy)
	if refused, ok := errors.AsType[*verify.NotAuthenticError](err); ok && refused.Verification.Problems[0].Class == "anchor" {
		return nil, problem.New("%w", err).Hint(fix)
	}
	return record, err
}

// printVouched says what a new signature stands for.
func printVouched(w io.Writer, v *verify.Verification) {
	fmt.Fprintf(w, "  evidence root  %s\n", v.EvidenceRoot)
	if !v.Anchored {
		fmt.Fprintln(w, "Nothing checked that this is the root you meant; --root or --signed-by would.")
	}
	if !v.Rendered {
		fmt.Fprintf(w, "The pages were not rendered again, because %q wrote them.\n", v.Generator)
	}
	printSentences(w, "Run out", v.Lapsed)
}
