package image

import (
	"slices"
	"strings"

	"github.com/dossier/dossier/internal/jsondoc"
	"github.com/dossier/dossier/internal/source"
)

// statedAt says, for each key of the view, where the tools write it. Letter case differs from tool to tool.
var statedAt = map[string][]string{
	"image_id":         {"id", "config/digest", "containerimage.config.digest"},
	"manifest_digests": {"repodigests", "digest", "manifests"},
	"platforms":        {"manifests"},
	"layers":           {"rootfs/layers", "rootfs/diff_ids", "layers"},
	"user":             {"config/user"},
	"entrypoint":       {"config/entrypoint"},
	"command":          {"config/cmd"},
	"env":              {"config/env", "env"},
	"labels":           {"config/labels", "labels"},
	"revision":         {"config/labels/org.opencontainers.image.revision", "labels/org.opencontainers.image.revision"},
	"version":          {"config/labels/org.opencontainers.image.version", "labels/org.opencontainers.image.version"},
}

// locator finds the line of a part of the view, or else that of its image.
func locator(src *source.Source, spans []jsondoc.Span) func(path []any) int {
	return func(path []any) int {
		start := spans[0].Start
		if len(path) > 1 && path[0] == "images" {
			if i, ok := source.Index(path[1:], len(spans)); ok {
				start, path = spans[i].Start, path[2:]
			}
		}
		if len(path) == 0 {
			return src.Line(start)
		}
		key, _ := path[0].(string)
		for _, place := range slices.Concat(statedAt[key], []string{key}) {
			if at, ok := follow(src.Data, start, strings.Split(place, "/")); ok {
				return (&jsondoc.Locator{Source: src}).Line(at, path[1:])
			}
		}
		return src.Line(start)
	}
}

func follow(data []byte, start int, keys []string) (int, bool) {
	if len(keys) == 0 {
		return start, true
	}
	for key, at := range jsondoc.Members(data, start) {
		if strings.EqualFold(key, keys[0]) {
			return follow(data, at, keys[1:])
		}
	}
	return 0, false
}
