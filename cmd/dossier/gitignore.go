package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/tree"
)

// keepOutOfGit sees to it that `git add -A` leaves a file alone, and returns where it wrote that down, if it had to.
// In a repository that is info/exclude, since a changed .gitignore would make the checkout dirty.
func keepOutOfGit(ctx context.Context, path string) (string, error) {
	dir, name := filepath.Dir(path), filepath.Base(path)
	git := func(args ...string) (string, error) {
		out, err := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...).Output()
		return strings.TrimSuffix(string(out), "\n"), err
	}
	ignored := func() bool {
		_, err := git("check-ignore", "--quiet", "--", "./"+name)
		return err == nil
	}
	beside := filepath.Join(dir, ".gitignore")
	prefix, err := git("rev-parse", "--show-prefix")
	if err != nil { // no repository yet
		return beside, addIgnoreRule(beside, name)
	}
	if ignored() {
		return "", nil
	}
	if exclude, err := git("rev-parse", "--git-path", "info/exclude"); err == nil {
		if !filepath.IsAbs(exclude) {
			resolved, _ := tree.Resolve(dir)
			exclude = filepath.Join(resolved, exclude)
		}
		if addIgnoreRule(exclude, prefix+name) == nil && ignored() {
			return exclude, nil
		}
	}
	// Any .gitignore outranks info/exclude, and the last line of the nearest outranks them all.
	if err := addIgnoreRule(beside, name); err != nil || ignored() {
		return beside, err
	}
	return "", errors.New("git already tracks a file of that name")
}

var globCharacter = lazy.Regexp(`[\\*?\[]`)

func addIgnoreRule(file, path string) error {
	rule := "/" + globCharacter().ReplaceAllString(path, `\$0`) + "\n"
	if present, _ := os.ReadFile(file); len(present) > 0 && !bytes.HasSuffix(present, []byte("\n")) {
		rule = "\n" + rule
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return appendTo(file, func(w io.Writer) error {
		_, err := io.WriteString(w, rule)
		return err
	})
}
