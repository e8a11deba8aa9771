package fact

import (
	"slices"
	"testing"
)

func TestDescribes(t *testing.T) {
	list := func(texts ...string) []string { return texts }
	one := func(image Image) *Images { return &Images{List: []Image{image}} }
	revision := map[string]string{"org.opencontainers.image.revision": "abcdef0123456789"}
	amd := Image{ID: "amd-config", ConfigDigest: "amd-config", Layers: list("base", "amd-top"), Architecture: "amd64", Labels: revision}
	arm := Image{ID: "arm-config", ConfigDigest: "arm-config", Layers: list("arm-top"), Architecture: "arm64"}
	amdManifest := one(Image{ID: "amd-config", ConfigDigest: "amd-config", ManifestDigests: list("amd-manifest")})
	armManifest := one(Image{ID: "arm-config", ConfigDigest: "arm-config", ManifestDigests: list("arm-manifest")})
	index := &Images{IndexDigest: "index", Platforms: []Platform{
		{OS: "linux", Architecture: "amd64", Digest: "amd-manifest"},
		{OS: "linux", Architecture: "arm64", Digest: "arm-manifest"},
	}}
	containerd := one(Image{ID: "index", ManifestDigests: list("index"), Layers: amd.Layers, Architecture: "amd64"})
	pulledArm := arm
	pulledArm.ManifestDigests = list("index")
	all := []*Images{one(amd), one(arm), amdManifest, armManifest, index}

	for name, c := range map[string]struct {
		subject  Subject
		image    *Images
		tied     []*Images
		want     Answer
		byLayers bool
	}{
		"config digest":                         {Subject{Digests: list("amd-config")}, one(amd), nil, ThisImage, false},
		"nothing named":                         {Subject{}, one(amd), nil, NotShown, false},
		"no image":                              {Subject{Digests: list("x")}, &Images{}, nil, NotShown, false},
		"unknown manifest":                      {Subject{Digests: list("made-up"), Layers: list("base")}, one(amd), nil, NotShown, true},
		"foreign layer beats a digest":          {Subject{Digests: list("amd-config"), Layers: list("base", "x")}, one(amd), nil, AnotherImage, false},
		"whole list lacks a layer":              {Subject{Layers: list("base"), AllLayers: true}, one(amd), nil, AnotherImage, false},
		"whole list in another order":           {Subject{Layers: list("amd-top", "base"), AllLayers: true}, one(amd), nil, NotShown, true},
		"another revision":                      {Subject{Layers: list("base"), Revision: "0123456"}, one(amd), nil, AnotherImage, false},
		"short revision":                        {Subject{Layers: list("base"), Revision: "ABCDEF0"}, one(amd), nil, NotShown, true},
		"a copy with another config":            {Subject{Digests: list("copy"), ConfigDigest: "copy", Layers: amd.Layers}, one(amd), nil, AnotherImage, false},
		"containerd ID is no config":            {Subject{Digests: list("amd-config"), ConfigDigest: "amd-config", Layers: amd.Layers}, containerd, nil, NotShown, true},
		"blobs cannot contradict":               {Subject{Layers: list("base")}, one(Image{Blobs: list("blob")}), nil, NotShown, false},
		"manifest from a tied file":             {Subject{Digests: list("amd-manifest")}, one(amd), all, ThisImage, false},
		"unrelated file is not pooled":          {Subject{Digests: list("arm-manifest")}, one(amd), []*Images{armManifest}, NotShown, false},
		"index of the image":                    {Subject{Digests: list("index"), Layers: list("amd-top")}, one(amd), all, ThisImage, false},
		"index, other platform's layer":         {Subject{Digests: list("index"), Layers: list("arm-top")}, one(amd), all, AnotherImage, false},
		"sibling platform":                      {Subject{Digests: list("arm-manifest")}, one(amd), all, AnotherImage, false},
		"platform of an index":                  {Subject{Digests: list("arm-manifest")}, index, nil, ThisImage, false},
		"the index itself":                      {Subject{Digests: list("index")}, index, nil, ThisImage, false},
		"stranger to a bare index":              {Subject{Digests: list("x"), Layers: list("x")}, index, nil, NotShown, false},
		"stranger to a known index":             {Subject{Digests: list("x"), Layers: list("x")}, index, all, AnotherImage, false},
		"config through the index":              {Subject{Digests: list("arm-config"), Layers: arm.Layers}, index, all, ThisImage, false},
		"checked against the platform it names": {Subject{Digests: list("amd-manifest"), Layers: arm.Layers}, index, all, AnotherImage, false},
		"platform chosen from an index":         {Subject{Digests: list("amd-manifest")}, containerd, []*Images{index}, ThisImage, false},
		"shared index merges no images":         {Subject{Digests: list("arm-config")}, containerd, []*Images{one(pulledArm)}, NotShown, false},
		"second of several":                     {Subject{Digests: list("arm-config")}, &Images{List: []Image{amd, arm}}, nil, ThisImage, false},
		"none of several":                       {Subject{Layers: list("base", "arm-top")}, &Images{List: []Image{amd, arm}}, nil, AnotherImage, false},
	} {
		t.Run(name, func(t *testing.T) {
			reversed := slices.Clone(c.tied)
			slices.Reverse(reversed)
			for _, tied := range [][]*Images{c.tied, reversed} {
				if got := Describes(c.subject, c.image, tied...); got.Answer != c.want || got.ByLayers != c.byLayers || got.Reason == "" {
					t.Errorf("got %+v, want %s with ByLayers %v", got, c.want, c.byLayers)
				}
			}
		})
	}
}

func TestTieNamesNoOtherPlatform(t *testing.T) {
	index := &Images{IndexDigest: "index", Platforms: []Platform{{Architecture: "amd64", Digest: "amd"}, {Architecture: "arm64", Digest: "arm"}}}
	for named, want := range map[string][]string{"arm": {"arm", "index"}, "index": {"index"}} {
		if got := Describes(Subject{Digests: []string{named}}, index).Digests; !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", named, got, want)
		}
	}
}

func TestViewOfSeveralImagesHoldsOnlyWhatTheyShare(t *testing.T) {
	view := (&Images{List: []Image{{User: "app", OS: "linux"}, {User: "root", OS: "linux"}}}).View().(map[string]any)
	if _, has := view["user"]; has || view["os"] != "linux" || len(view["images"].([]any)) != 2 {
		t.Errorf("got %v", view)
	}
}
