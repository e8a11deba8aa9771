package listing

import (
	"bytes"
	"encoding/json"
	"html"
	"slices"
	"strconv"
	"strings"
)

// Spot is something that a minified line names among many others, such as a test or a package.
type Spot struct {
	Line int
	Name string
	Kind string // tells apart two of one name
}

// Target is a spot to look for. Readers give only its line, so it is found by its name.
type Target struct {
	Spot
	Also []Spot // what else should lead there
	Mark Mark
}

type position struct{ page, number int }

// FindSpot returns the index of the page that shows a spot, and what its id has after [Options.Prefix].
func (l *Listing) FindSpot(spot Spot) (page int, anchor string, ok bool) {
	at, ok := l.spots[spot]
	if !ok {
		return 0, "", false
	}
	return at.page, "L" + strconv.Itoa(spot.Line) + "-" + strconv.Itoa(at.number), true
}

// finder gives each target the first free piece that names it. Targets come in the file's order,
// which settles those of one name.
type finder struct {
	json    bool
	waiting map[string][]*Target // by the last word of their names
}

// Of the targets that end in one word, only so many are tried, which keeps the search linear.
const triedTargets = 64

func newFinder(targets []Target, json bool) *finder {
	f := &finder{json, map[string][]*Target{}}
	for i := range targets {
		word := lastWord(stem(targets[i].Name))
		f.waiting[word] = append(f.waiting[word], &targets[i])
	}
	return f
}

func lastWord(name string) string {
	for i := len(name); i > 0; i-- {
		switch name[i-1] {
		case ' ', '.', '/', ':', '>', '#':
			return name[i:]
		}
	}
	return name
}

// stem drops what a reader adds to tell tests of one name apart, as in "adds (2)" or "adds [firefox]".
func stem(name string) string {
	for _, brackets := range []string{"()", "[]"} {
		if at := strings.LastIndex(name, " "+brackets[:1]); at > 0 && strings.HasSuffix(name, brackets[1:]) {
			return name[:at]
		}
	}
	return name
}

func (f *finder) done() bool { return f == nil || len(f.waiting) == 0 }

// match returns the target that piece names. A test's name ends in the one that its file gives it.
func (f *finder) match(piece []byte) *Target {
	if f.done() {
		return nil
	}
	var name, class string
	if f.json {
		name = jsonName(piece)
	} else {
		name, class = xmlName(piece)
	}
	if name == "" {
		return nil
	}
	names := func(whole string) bool {
		start, ends := strings.CutSuffix(whole, name)
		return ends && (start == "" || lastWord(start) == "" && strings.Contains(start, class))
	}
	word := lastWord(stem(name))
	queue := f.waiting[word]
	tried := queue[:min(len(queue), triedTargets)]
	i := slices.IndexFunc(tried, func(t *Target) bool { return names(t.Name) })
	if i < 0 {
		i = slices.IndexFunc(tried, func(t *Target) bool { return names(stem(t.Name)) })
	}
	if i < 0 {
		return nil
	}
	target := queue[i]
	copy(queue[1:], queue[:i])
	if f.waiting[word] = queue[1:]; len(queue) == 1 {
		delete(f.waiting, word)
	}
	return target
}

// jsonName returns the value of a member whose key says that it is a name.
func jsonName(piece []byte) (name string) {
	key, value, _ := bytes.Cut(piece, []byte(`": "`))
	isName := slices.ContainsFunc([]string{"name", "title", "id", "test", "case"}, func(end string) bool {
		return len(key) > len(end) && key[len(key)-1]|' ' == end[len(end)-1] && strings.EqualFold(string(key[len(key)-len(end):]), end)
	})
	if value = bytes.TrimSuffix(value, []byte(",")); !isName {
		return ""
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return string(bytes.TrimSuffix(value, []byte(`"`)))
	}
	_ = json.Unmarshal(append([]byte(`"`), value...), &name) // what is malformed names nothing
	return name
}

func xmlName(piece []byte) (name, class string) {
	for _, element := range []string{"<name>", "<id>"} {
		if text, ok := bytes.CutPrefix(piece, []byte(element)); ok {
			if data, ok := bytes.CutPrefix(text, []byte("<![CDATA[")); ok {
				data, _, _ = bytes.Cut(data, []byte("]]>"))
				return string(data), ""
			}
			text, _, _ = bytes.Cut(text, []byte("<"))
			return html.UnescapeString(string(text)), ""
		}
	}
	if name = attribute(piece, " name="); name == "" {
		name = attribute(piece, " testName=")
	}
	return name, attribute(piece, " classname=")
}

func attribute(piece []byte, opening string) string {
	_, value, _ := bytes.Cut(piece, []byte(opening))
	if len(value) == 0 {
		return ""
	}
	value, _, _ = bytes.Cut(value[1:], value[:1])
	return html.UnescapeString(string(value))
}
