package receipt

import (
	"io/fs"
	"time"

	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/lazy"
	"github.com/dossier/dossier/internal/source"
)

const fixRerun = "restore the receipt as dossier wrote it, from the job's artifact or a record that holds it"

var digestForm = lazy.Regexp(`^sha256:[0-9a-f]{64}$`)

// Parse reads a receipt. An unknown key is refused, since it may be one that fails the attempt.
// Its errors are of type *fact.Corrupt.
func Parse(data []byte) (*Receipt, error) {
	src := source.New(data)
	span, err := jsondoc.One(src)
	if err != nil {
		return nil, err
	}
	var header struct {
		Format jsondoc.Text `json:"format"`
	}
	if err := span.Decode(src, &header); err != nil {
		return nil, err
	}
	if header.Format != Format {
		return nil, source.Corrupt(0, "if a newer dossier wrote it, use that version; if it is no receipt, give it another name or format",
			"its format is %s, not %s", source.Quote(string(header.Format)), Format)
	}
	r := new(Receipt)
	if err := span.DecodeExact(src, r); err != nil {
		return nil, err
	}
	if fault := r.fault(); fault != "" {
		return nil, source.Corrupt(0, fixRerun, "the receipt %s", fault)
	}
	return r, nil
}

func (r *Receipt) fault() string {
	switch {
	case r.Gate == "":
		return "names no gate"
	case r.Attempt < 1:
		return "has no attempt number"
	case r.Started.IsZero():
		return "has no starting time"
	case r.Imported != nil && (len(r.Command) > 0 || r.ExitCode != nil || r.Signal != ""):
		return "is imported, and yet states a command"
	case r.Previous != "" && !digestForm().MatchString(r.Previous):
		return "names the one before it by something that is no SHA-256 digest"
	}
	listed := make(map[string]bool, len(r.Files))
	for _, f := range r.Files {
		switch {
		case !fs.ValidPath(f.Name) || f.Name == ".":
			return "lists " + source.Quote(f.Name) + ", which is no path inside its folder"
		case listed[f.Name]:
			return "lists " + source.Quote(f.Name) + " twice"
		case !digestForm().MatchString(f.Digest):
			return "has no SHA-256 digest for " + source.Quote(f.Name)
		}
		listed[f.Name] = true
	}
	return ""
}

// View returns what expressions see of the attempt. The exit code, the finishing time and the note are null if there is none.
func (r *Receipt) View() any {
	identity := make(map[string]any, len(r.Identity))
	for name, value := range r.Identity {
		identity[name] = value
	}
	files := make([]any, len(r.Files))
	for i, f := range r.Files {
		files[i] = map[string]any{"name": f.Name, "digest": f.Digest, "size": f.Size}
	}
	view := map[string]any{
		"gate": r.Gate, "leg": r.Leg, "attempt": int64(r.Attempt), "command": listView(r.Command), "passed": r.Passed(), "imported": r.Imported != nil,
		"exit_code": nil, "started": r.Started.UTC().Format(time.RFC3339Nano), "finished": nil,
		"identity": identity, "files": files,
		"operator": r.Operator, "retry": r.Retry, "note": nil, "blocked": r.Blocked, "contract": r.Contract, "mutates": listView(r.Mutates),
		"reason": r.Reason, "masked": listView(r.Masked),
	}
	if n := r.Note; n != nil {
		view["note"] = map[string]any{"surface": n.Surface, "condition": n.Condition, "diagnosis": n.Diagnosis, "recovery": n.Recovery, "proof": n.Proof}
	}
	if r.ExitCode != nil {
		view["exit_code"] = int64(*r.ExitCode)
	}
	if r.Finished != nil {
		view["finished"] = r.Finished.UTC().Format(time.RFC3339Nano)
	}
	return view
}

func listView(texts []string) []any {
	list := make([]any, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list
}
