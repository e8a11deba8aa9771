package quorum

import "bytes"

// origin is what a trust file was read from.
type origin struct {
	loader Loader
	read   map[string][]byte // the file and those that it names
}

// Reload returns the trust file as it now is on disk, which is f itself if nothing has changed.
func (f *File) Reload() (*File, error) {
	for path, before := range f.origin.read {
		if now, refusal := f.origin.loader.readFile(path); refusal != nil || !bytes.Equal(now, before) {
			return f.origin.loader.Load(f.name)
		}
	}
	return f, nil
}
