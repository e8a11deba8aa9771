package site

import (
	"context"

	"github.com/dossier/dossier/internal/judge"
	"github.com/dossier/dossier/internal/judge/record"
	"github.com/dossier/dossier/internal/verify"
)

// Check judges as [Build] would, and writes nothing.
func Check(ctx context.Context, dir string, o BuildOptions) (*record.Record, error) {
	return inPlace(ctx, dir, o, judge.Judge)
}

// Eval evaluates an expression on the files of a gate, as [judge.Eval] does, with secrets masked.
func Eval(ctx context.Context, dir, gate, leg, expression string, o BuildOptions) ([]judge.Evaluation, error) {
	return inPlace(ctx, dir, o, func(in record.Input) ([]judge.Evaluation, error) { return judge.Eval(in, gate, leg, expression) })
}

// inPlace lets the judge read the input itself, and not a copy.
func inPlace[T any](ctx context.Context, dir string, o BuildOptions, judge func(record.Input) (T, error)) (T, error) {
	var none T
	b, err := newBuilder(ctx, dir, o)
	if err != nil {
		return none, err
	}
	defer b.close()
	files, err := b.input.Copy(ctx, "", b.copied)
	if err != nil {
		return none, err
	}
	in, _ := b.judgeInput(ctx, b.input.FS(), files)
	if err := verify.CheckRoot(b.dir, b.Roots, in.Root); err != nil {
		return none, err
	}
	result, err := judge(in)
	if changed := b.input.Unchanged(ctx); changed != nil {
		return none, changed
	}
	return result, err
}
