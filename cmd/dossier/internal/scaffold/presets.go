package scaffold

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dossier/dossier/cmd/dossier/internal/checkout"
	"github.com/dossier/dossier/internal/campaign"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/internal/words"
)

const containerPreset = "container"

// language is a preset for a repository's tests.
type language struct {
	name         string
	markers      []string // a file of one of these names shows it
	path, format string   // of the results, below the gate's folder
	arguments    func(dir string) string
}

var languages = []language{
	{"go", []string{"go.mod", "go.work"}, "output.log", "gotest", func(string) string { return "-- go test -json -count=1 ./..." }},
	{"python", []string{"pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "requirements.txt"}, "junit.xml", "junit",
		func(string) string { return "--collect junit.xml -- python3 -B -m pytest --junitxml=junit.xml" }},
	{"node", []string{"package.json"}, "junit.xml", "junit", func(dir string) string { return "--collect junit.xml -- " + nodeRunner(dir) }},
}

func nodeRunner(dir string) string {
	manifest, _ := os.ReadFile(filepath.Join(dir, "package.json"))
	switch {
	case bytes.Contains(manifest, []byte(`"vitest"`)):
		return "npx vitest run --reporter=default --reporter=junit --outputFile.junit=junit.xml"
	case bytes.Contains(manifest, []byte(`"jest"`)):
		return "npx jest --reporters=default --reporters=jest-junit"
	case bytes.Contains(manifest, []byte(`"mocha"`)):
		return "npx mocha --reporter xunit --reporter-option output=junit.xml"
	}
	return "node --test --test-reporter=junit --test-reporter-destination=junit.xml"
}

func presetNames() []string {
	var names []string
	for _, l := range languages {
		names = append(names, l.name)
	}
	return append(names, containerPreset)
}

// fromPresets adds the gates of the presets named, or of those that suit dir, and says which.
func (d *draft) fromPresets(dir, preset string) (basis string, err error) {
	names := strings.FieldsFunc(preset, func(r rune) bool { return r == ',' || r == ' ' })
	for _, name := range names {
		if !slices.Contains(Presets(), name) {
			return "", problem.New("there is no preset %q", name).Hint("%s", words.Suggest(name, Presets()))
		}
		if !slices.Contains(presetNames(), name) {
			return "", problem.New("%s is a whole campaign, and cannot be joined with another", name).Hint("give it alone")
		}
	}
	if len(names) == 0 {
		names = d.detect(dir)
	}
	chosen := slices.DeleteFunc(slices.Clone(languages), func(l language) bool { return !slices.Contains(names, l.name) })
	for _, l := range chosen {
		g := &gate{id: "unit", title: "Unit tests"}
		if len(chosen) > 1 {
			g.id, g.title = l.name, "Unit tests ("+l.name+")"
		}
		g.add(&file{name: resultsName, path: g.id + "/" + l.path, format: l.format})
		d.addRun(dir, g, l.arguments(dir))
		if strings.Contains(g.command, "jest-junit") {
			d.remarks = append(d.remarks, "Jest writes JUnit through the jest-junit package; install it if you have not.")
		}
	}
	if slices.Contains(names, containerPreset) {
		d.addContainer(dir)
	}
	if len(names) == 0 {
		g := &gate{id: "unit", title: "Unit tests"}
		g.add(&file{name: resultsName, path: "unit/**/*.xml", optional: true, comment: "any report that --collect keeps"})
		d.addRun(dir, g, "-- YOUR-TEST-COMMAND")
		return "a general outline", nil
	}
	return "the " + words.List(names, len(names)) + " preset", nil
}

func (d *draft) detect(dir string) (names []string) {
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	for _, l := range languages {
		if slices.ContainsFunc(l.markers, has) {
			names = append(names, l.name)
		}
	}
	switch {
	case !has("Dockerfile") && !has("Containerfile"):
	case len(names) == 0:
		names = append(names, containerPreset)
	default:
		d.remarks = append(d.remarks, "To judge the container image too, start again with --preset "+strings.Join(append(slices.Clone(names), containerPreset), ",")+".")
	}
	return names
}

func (d *draft) addRun(dir string, g *gate, arguments string) {
	g.receipts, g.command = true, "dossier run --gate "+g.id+" "+arguments
	if checkout.InRepository(dir) {
		d.bind(g, member{name: campaign.SourceCommit, kind: campaign.Git})
	}
	d.gates = append(d.gates, g)
}

func (d *draft) addContainer(dir string) {
	image := &gate{id: "image", title: "Container image"}
	d.addRun(dir, image, "-- docker image inspect IMAGE")
	inspect := image.add(&file{name: "image", path: "image/output.log", format: "image", identity: [][2]string{{imageID, "image.image_id"}}})
	d.bind(image, member{name: imageID, kind: campaign.Digest})
	image.checks = append(image.checks, notRoot(inspect.name))
	if slices.Contains(image.binds, campaign.SourceCommit) {
		inspect.identity = append(inspect.identity, [2]string{campaign.SourceCommit, "image.revision"})
		image.checks = append(image.checks, check{id: "revision", title: "Its org.opencontainers.image.revision label is set", expr: "image.revision != ''"})
	}

	inventory := &gate{id: "sbom", title: "Inventory of the image"}
	d.addRun(dir, inventory, "-- syft IMAGE -o spdx-json")
	inventory.add(&file{name: "sbom", path: "sbom/output.log", format: "spdx", describes: "image.image", byLayers: true, comment: byLayersComment})
	inventory.checks = append(inventory.checks, listsPackages("sbom"))
}
