//go:build js

// Command wasm is the verifier inside the page. It runs in a worker, where page/worker.js calls it.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"sync"
	"syscall/js"

	"github.com/dossier/dossier/cmd/verifier/internal/audit"
	"github.com/dossier/dossier/internal/verify"
)

// shown returns the files of the record that was last found authentic. It is nil if there is none.
var shown func() (fs.FS, error)

func main() {
	js.Global().Set("dossier", map[string]any{"generator": verify.Generator(), "verify": handler(check), "open": handler(open)})
	select {}
}

// handler makes a function of a request and a callback. Go may not block inside a call from JavaScript.
func handler(answer func(request js.Value) any) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		go func() { args[1].Invoke(answer(args[0])) }()
		return nil
	})
}

func check(given js.Value) any {
	shown = nil
	export := &browserFile{read: given.Get("read"), size: int64(given.Get("size").Float())}
	answer, record := audit.Check(context.Background(), audit.Request{
		Name: given.Get("name").String(), Export: export, Size: export.size,
		Anchors: smallFiles(given.Get("anchors")), Digest: given.Get("digest").String(),
		Notices: smallFiles(given.Get("notices")), AllowWithheld: given.Get("withheld").Bool(),
	})
	if export.err != nil { // what follows from it says nothing about the record
		answer, record = audit.Failure(fmt.Errorf("the file could not be read, or changed since it was chosen: %w", export.err)), nil
	}
	if record != nil {
		shown = sync.OnceValues(func() (fs.FS, error) {
			_, files, err := record.Shown()
			return files, err
		})
	}
	encoded, _ := json.Marshal(answer) // it holds nothing that cannot be encoded
	return string(encoded)
}

// open returns a file's bytes, or null.
func open(name js.Value) any {
	if shown == nil {
		return nil
	}
	files, err := shown()
	if err != nil {
		return nil
	}
	content, err := fs.ReadFile(files, name.String())
	if err != nil {
		return nil
	}
	bytes := js.Global().Get("Uint8Array").New(len(content))
	js.CopyBytesToJS(bytes, content)
	return bytes
}

func smallFiles(list js.Value) []audit.File {
	files := make([]audit.File, list.Length())
	for i := range files {
		files[i] = audit.File{Name: list.Index(i).Get("name").String(), Content: bytesOf(list.Index(i).Get("bytes"))}
	}
	return files
}

func bytesOf(array js.Value) []byte {
	content := make([]byte, array.Length())
	js.CopyBytesToGo(content, array)
	return content
}
