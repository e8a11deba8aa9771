package fact

import (
	"cmp"
	"maps"
	"slices"
)

// candidate is all that a record's image files say of one image for one platform.
type candidate struct {
	own      map[string]bool // its config and manifests, and digests of unknown kind
	indexes  map[string]bool // the indexes that list it
	siblings map[string]bool // the other manifests of those indexes
	config   string
	layers   []string
	blobs    []string
	revision string
	platform Platform
}

// pool returns a candidate for each image or platform in image, filled in from the tied files.
func pool(image *Images, tied []*Images) []*candidate {
	if image == nil {
		return nil
	}
	// A layout's index.json names an index whose platforms another file may list.
	for _, file := range tied {
		if file != nil && len(image.List)+len(image.Platforms) == 0 && image.IndexDigest != "" && file.IndexDigest == image.IndexDigest {
			image = file
		}
	}
	var indexes []*Images
	var images []*Image
	for _, file := range append([]*Images{image}, tied...) {
		if file == nil {
			continue
		}
		if file.IndexDigest != "" || len(file.Platforms) > 0 {
			indexes = append(indexes, file)
		}
		if file != image || len(file.Platforms) > 0 {
			for i := range file.List {
				images = append(images, &file.List[i])
			}
		}
	}

	var candidates []*candidate
	for _, platform := range image.Platforms {
		c := newCandidate()
		c.own[platform.Digest], c.platform = true, platform
		candidates = append(candidates, c)
	}
	for i := range image.List {
		c := newCandidate()
		c.absorb(&image.List[i])
		candidates = append(candidates, c)
	}
	if len(candidates) == 0 && image.IndexDigest != "" {
		c := newCandidate()
		c.indexes[image.IndexDigest] = true
		candidates = append(candidates, c)
	}
	for _, c := range candidates {
		c.grow(slices.Clone(images), slices.Clone(indexes))
	}
	return candidates
}

func newCandidate() *candidate {
	return &candidate{own: map[string]bool{}, indexes: map[string]bool{}, siblings: map[string]bool{}}
}

// grow follows shared digests, such as from an index to a manifest to a config, until none is left.
func (c *candidate) grow(images []*Image, indexes []*Images) {
	for left := -1; left != len(images)+len(indexes); {
		left = len(images) + len(indexes)
		indexes = slices.DeleteFunc(indexes, c.joinIndex)
		images = slices.DeleteFunc(images, c.joinImage)
	}
	maps.DeleteFunc(c.own, func(digest string, _ bool) bool { return c.indexes[digest] })
}

// joinImage takes in another file's account of the same image. Two platforms of one tag share
// the index's digest, so a shared digest is not enough: nothing may speak against it.
func (c *candidate) joinImage(image *Image) bool {
	digests := image.digests()
	direct := firstText(digests, func(digest string) bool { return c.own[digest] && !c.indexes[digest] }) != ""
	platform := Platform{OS: image.OS, Architecture: image.Architecture, Variant: image.Variant}
	switch {
	case !direct && (shared(digests, c.indexes) == "" || !samePlatform(c.platform, platform)),
		shared(digests, c.siblings) != "",
		differ(c.config, image.ConfigDigest),
		differ(c.platform.Architecture, image.Architecture),
		len(c.layers) > 0 && len(image.Layers) > 0 && !slices.Equal(c.layers, image.Layers):
		return false
	}
	c.absorb(image)
	return true
}

func (c *candidate) absorb(image *Image) {
	maps.Copy(c.own, setOf(image.digests()))
	c.config = cmp.Or(c.config, image.ConfigDigest)
	c.revision = cmp.Or(c.revision, image.Revision())
	if len(c.layers) == 0 {
		c.layers = image.Layers
	}
	if len(c.blobs) == 0 {
		c.blobs = image.Blobs
	}
	if c.platform.Architecture == "" {
		c.platform = Platform{OS: image.OS, Architecture: image.Architecture, Variant: image.Variant}
	}
}

// joinIndex takes in an index that lists the candidate, or that the candidate names.
func (c *candidate) joinIndex(index *Images) bool {
	var listed, alike []Platform
	for _, platform := range index.Platforms {
		if c.own[platform.Digest] {
			listed = append(listed, platform)
		} else if samePlatform(c.platform, platform) {
			alike = append(alike, platform)
		}
	}
	if len(listed) == 0 && !c.own[index.IndexDigest] {
		return false
	}
	if index.IndexDigest != "" {
		c.indexes[index.IndexDigest] = true
	}
	if len(listed) == 0 {
		if len(alike) != 1 {
			return true
		}
		listed = alike
		c.own[alike[0].Digest] = true
	}
	for _, platform := range index.Platforms {
		// Entries without a platform, as in a layout, may be one image in two encodings.
		if !c.own[platform.Digest] && platform.Architecture != "" && !samePlatform(listed[0], platform) {
			c.siblings[platform.Digest] = true
		}
	}
	if c.platform.Architecture == "" {
		c.platform = listed[0]
	}
	return true
}

func samePlatform(a, b Platform) bool {
	return a.Architecture != "" && a.Architecture == b.Architecture && !differ(a.OS, b.OS) && !differ(a.Variant, b.Variant)
}

// differ reports whether both values are known and unequal.
func differ(a, b string) bool { return a != "" && b != "" && a != b }
