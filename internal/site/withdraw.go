package site

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/site/payload"
	"github.com/dossier/dossier/internal/verify"
)

const maxReason = 4000

// Withdraw returns a signed notice that the record must not be relied on. It is about the evidence root,
// so it covers every rendering and copy. by is the record that replaces it, and may be nil.
func (r *Record) Withdraw(ctx context.Context, signer dsse.Signer, why string, by *Record) ([]byte, error) {
	why, err := r.checkReason(why)
	if err != nil {
		return nil, err
	}
	replacement := ""
	if by != nil {
		replacement = by.Verification.EvidenceRoot
	}
	if replacement == r.Verification.EvidenceRoot {
		return nil, problem.New("it has the same evidence, so the notice would withdraw it too").At(by.path, 0).Hint("give --by a record of other evidence, or leave it out")
	}
	return verify.SignNotice(ctx, signer, r.Report, why, replacement, time.Now())
}

// checkReason refuses a text that should not be signed and published.
func (r *Record) checkReason(why string) (string, error) {
	switch why = strings.TrimSpace(why); {
	case why == "":
		return "", problem.New("there is no reason").Hint("say with --why what readers should know")
	case len(why) > maxReason || !utf8.ValidString(why):
		return "", problem.New("the reason is not UTF-8 text of at most %d bytes", maxReason).Hint("shorten --why")
	case payload.HoldsSecret(r.Report.Campaign, why):
		return "", problem.New("the reason holds a secret, and it is published").Hint("leave the secret out of --why")
	}
	return why, nil
}
