package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dossier/dossier/internal/atomicfs"
	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/report"
	"github.com/dossier/dossier/report/diff"
)

// Updated says what [Update] changed, and what it left to a person.
type Updated struct{ Changes, Remarks []string }

// update is a campaign while it is being brought up to date.
type update struct {
	Updated
	yamlText
	campaign *campaign.Campaign // as it was
	release  *campaign.Release
	grown    map[string]bool // the gates that were given a file
}

// Update adds to the campaign in dir the gates, legs and files that are new in the evidence, and
// raises its counts. It changes no other byte, and lowers a count only for a case that the release
// names as removed or waived.
func Update(ctx context.Context, dir string) (_ *Updated, err error) {
	name, err := filepath.EvalSymlinks(filepath.Join(dir, campaignFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, problem.New("there is no %s to update", campaignFile).Hint("run `dossier init` without --update")
	} else if err != nil {
		return nil, err
	}
	original, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	u, err := newUpdate(dir, original)
	if err != nil {
		return nil, err
	}
	if err := u.addNew(os.DirFS(filepath.Join(dir, evidenceDir))); err != nil {
		return nil, err
	}
	if err := u.checkNoWeaker(); err != nil {
		return nil, err
	}
	// Only the judge can count cases, and it reads the campaign from the folder.
	saved := u.Changes
	if err := u.save(name, original, nil); err != nil {
		return nil, err
	}
	record, err := site.Check(ctx, dir, site.BuildOptions{})
	if err == nil {
		u.setCounts(record)
		err = u.save(name, original, saved)
	}
	if err != nil && len(saved) > 0 {
		err = errors.Join(err, replaceFile(name, original))
	}
	return &u.Updated, err
}

const byteOrderMark = "\ufeff"

func newUpdate(dir string, original []byte) (u *update, err error) {
	u = &update{grown: map[string]bool{}}
	if u.campaign, err = campaign.Parse(original); err != nil {
		return nil, err
	}
	if !utf8.Valid(original) {
		return nil, problem.New("only a campaign in UTF-8 can be updated").At(campaignFile, 0).Hint("save it as UTF-8")
	}
	u.text = strings.ReplaceAll(strings.TrimPrefix(string(original), byteOrderMark), "\r\n", "\n")
	release, err := os.ReadFile(filepath.Join(dir, releaseFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	// A release may already speak of what the update is to add; the judge reads it again afterwards.
	u.release, err = campaign.ParseRelease(release, nil)
	return u, err
}

// checkNoWeaker holds the edits to the same test as `dossier diff`.
func (u *update) checkNoWeaker() error {
	edited, err := campaign.Parse([]byte(u.text))
	if err == nil {
		rules := diff.Compare(&report.Record{Campaign: u.campaign}, &report.Record{Campaign: edited}).Rules
		if i := slices.IndexFunc(rules, func(c diff.Change) bool { return c.Regression }); i >= 0 {
			err = fmt.Errorf("%s %s would change", rules[i].Gate, rules[i].Name)
		}
	}
	if err != nil {
		return problem.New("the campaign is left as it is, since it cannot be extended safely: %v", err).
			Hint("add this by hand: %s", strings.Join(u.Changes, "; "))
	}
	return nil
}

// save writes the text in the original's form, if there are more changes than were saved.
func (u *update) save(name string, original []byte, saved []string) error {
	if len(u.Changes) == len(saved) {
		return nil
	}
	text := u.text
	if strings.Contains(string(original), "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if strings.HasPrefix(string(original), byteOrderMark) {
		text = byteOrderMark + text
	}
	if _, err := campaign.Parse([]byte(text)); err != nil {
		return err
	}
	return replaceFile(name, []byte(text))
}

func replaceFile(name string, data []byte) error {
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	return atomicfs.WriteFile(name, data, info.Mode().Perm())
}

// note records an edit, or that it could not be made.
func (u *update) note(err error, format string, args ...any) bool {
	if what := fmt.Sprintf(format, args...); err == nil {
		u.Changes = append(u.Changes, what)
	} else {
		u.Remarks = append(u.Remarks, fmt.Sprintf("Make this edit by hand, since %v: %s.", err, what))
	}
	return err == nil
}
