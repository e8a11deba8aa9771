package download

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/campaign"
)

func TestPlaces(t *testing.T) {
	rules, err := campaign.Parse([]byte("{dossier: 1, name: a, gates: [{id: db, legs: [postgres, MySQL]}, {id: smoke-linux}, {id: lint}]}"))
	if err != nil {
		t.Fatal(err)
	}
	for names, want := range map[string]string{
		"unit-linux,unit-macos,e2e":                   "unit/linux unit/macos e2e",
		"test-unit,test-e2e":                          "test-unit test-e2e",
		"test-results-ubuntu-22.04-py3.12":            "test-results/ubuntu-22.04-py3.12",
		"Unit tests (3.12),junit_node20,blob-2":       "Unit-tests/3.12 junit/node20 blob/2",
		"unit,unit-linux":                             "unit unit-linux",
		"linux,winter-report,gate-machine,..":         "linux winter-report gate-machine download",
		"db-postgres,DB-mysql,db-linux,db-migrations": "db/postgres db/MySQL db/linux db-migrations",
		"smoke-linux,lint-linux":                      "smoke-linux lint-linux",
	} {
		var got []string
		for _, place := range Places(strings.Split(names, ","), rules.Gates) {
			got = append(got, path.Join(place.Gate, place.Leg))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: %s", names, got)
		}
	}
}

func zipOf(names ...string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range names {
		w, _ := archive.Create(name)
		_, _ = io.WriteString(w, "content")
	}
	_ = archive.Close()
	return out.Bytes()
}

func tarWithLink() []byte {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	_ = archive.WriteHeader(&tar.Header{Name: "./link", Typeflag: tar.TypeSymlink, Linkname: "../elsewhere"})
	_ = archive.WriteHeader(&tar.Header{Name: "./link/a", Typeflag: tar.TypeReg})
	_ = archive.Close()
	return out.Bytes()
}

func list(archive []byte) ([]File, error) {
	return members("a.zip", bytes.NewReader(archive), int64(len(archive)), func(content io.Reader) (string, error) {
		_, err := io.Copy(io.Discard, content)
		return "stored", err
	})
}

func TestMembers(t *testing.T) {
	for _, c := range []struct {
		archive []byte
		want    string
	}{
		{zipOf("./a.xml", `r\b.xml`, "__MACOSX/._a.xml", "r/.DS_Store", ".git/config"), "a.xml=stored r/b.xml=stored "},
		{tarWithLink(), "link= link/a=stored "},
		{zipOf("a", "../b"), "would lie outside"},
		{zipOf("r/../../b"), "would lie outside"},
		{zipOf("/b"), "would lie outside"},
		{zipOf(`C:\b`), "would lie outside"},
		{zipOf("a")[:50], "cut short"},
		{[]byte("<html>Sign in</html>"), "no zip or tar"},
		{nil, "no zip or tar"},
	} {
		files, err := list(c.archive)
		got := ""
		for _, file := range files {
			got += file.Name + "=" + file.Path + " "
		}
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && got != c.want {
			t.Errorf("got %q, %v; want %q", got, err, c.want)
		}
	}
}

func FuzzMembers(f *testing.F) {
	f.Add(zipOf("a.xml", "r/../b"))
	f.Add(tarWithLink())
	f.Fuzz(func(t *testing.T, archive []byte) {
		files, _ := list(archive)
		for _, file := range files {
			if !fs.ValidPath(strings.ToValidUTF8(file.Name, "_")) || file.Name == "." || strings.Contains(file.Name, `\`) {
				t.Errorf("%q is no path inside a folder", file.Name)
			}
		}
	})
}

func FuzzPlaces(f *testing.F) {
	folder := regexp.MustCompile(`^[\pL\pN_]([\pL\pN_.+-]{0,98}[\pL\pN_+-])?$`)
	f.Add("unit-linux")
	f.Add("Tests (3.12, ü)")
	f.Fuzz(func(t *testing.T, name string) {
		if place := Places([]string{name}, nil)[0]; !folder.MatchString(place.Gate) || place.Leg != "" && !folder.MatchString(place.Leg) {
			t.Errorf("%q becomes %+v", name, place)
		}
	})
}
