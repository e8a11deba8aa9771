package payload

import (
	"context"
	"io"

	"github.com/dossier/dossier/internal/judge/unread"
	"github.com/dossier/dossier/internal/unpack"
)

// memberWatch learns during the secret scan whether the judge need unpack an archive again.
type memberWatch struct {
	ctx          context.Context
	watcher      *unread.Watcher // of the member being read
	layers, zips int
	needed       bool
}

func (w *memberWatch) Layer(format unpack.Format) {
	if w.layers++; format == unpack.Zip {
		// The judge has less room for a zip within a zip, as it holds the outer one in memory too.
		w.zips++
		w.needed = w.needed || w.layers > 1
	}
}

func (w *memberWatch) Unopened() { w.needed = true }

func (w *memberWatch) Member(m unpack.Member) io.Writer {
	if w.watcher == nil {
		w.watcher = new(unread.Watcher)
	} else {
		w.needed = w.needed || w.watcher.MayHoldResults()
	}
	w.needed = w.needed || m.Within == nil // the scan does not know its name
	w.watcher.Reset(m.Name)
	return w
}

func (w *memberWatch) Write(p []byte) (int, error) {
	if !w.needed {
		_, _ = w.watcher.Write(p)
	}
	return len(p), w.ctx.Err()
}

func (w *memberWatch) onlyPlainLogs(size int64) bool {
	return w.watcher != nil && !w.needed && (w.zips == 0 || size <= unpack.MaxBuffered) && !w.watcher.MayHoldResults()
}
