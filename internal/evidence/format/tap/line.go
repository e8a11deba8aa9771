package tap

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/dossier/dossier/internal/lazy"
)

var (
	versionLine = lazy.Regexp(`^TAP [vV]ersion (\d+)$`)
	planLine    = lazy.Regexp(`^1\.\.(\d{1,9})\s*(#.*)?$`)
	// What Node, tape and Test::More say last. It may be the only sign of a failure outside any test.
	totalsLine = lazy.Regexp(`^# (?:(?:fail|cancelled) +[1-9]\d*$|Looks like (?:you failed|your test (?:exited|died)))`)
	directive  = lazy.Regexp(`^#\s*(?i:(skip\S*)|(todo)\b:?)\s*`)
	timing     = lazy.Regexp(`\s*# (?:time=|in )([\d.]+) ?(ms|s)\s*$`)
	unescaper  = strings.NewReplacer(`\\`, `\`, `\#`, `#`)
)

// point is one "ok" or "not ok" line.
type point struct {
	ok          bool
	number      int // 0 if it has none
	description string
	skip, todo  bool
	reason      string
	duration    string // with its unit
	opensBlock  bool   // its subtests follow it, in braces
}

func isPoint(text []byte) bool {
	if rest, ok := bytes.CutPrefix(text, []byte("not ok")); ok {
		return len(rest) == 0 || rest[0] < 'A'
	}
	rest, ok := bytes.CutPrefix(text, []byte("ok"))
	return ok && (len(rest) == 0 || rest[0] == ' ' || rest[0] == '\t' || rest[0] == '#')
}

func isBailOut(text []byte) bool {
	const words = "bail out!"
	return len(text) >= len(words) && bytes.EqualFold(text[:len(words)], []byte(words))
}

func parsePoint(text string) point {
	text, failed := strings.CutPrefix(text, "not ")
	p := point{ok: !failed}
	text = strings.TrimSpace(text[len("ok"):])
	word, rest := text, ""
	if end := strings.IndexAny(text, " \t"); end >= 0 {
		word, rest = text[:end], text[end:]
	}
	if number, err := strconv.ParseUint(word, 10, 31); err == nil {
		p.number, text = int(number), rest
	}
	text, p.opensBlock = strings.CutSuffix(" "+strings.TrimSpace(text), " {")
	if strings.Contains(text, "#") {
		if m := timing().FindStringSubmatch(text); m != nil {
			p.duration, text = m[1]+m[2], strings.TrimSuffix(text, m[0])
		}
		text = p.cutDirective(text)
	}
	text = strings.TrimSpace(text)
	if text == "-" || strings.HasPrefix(text, "- ") {
		text = strings.TrimSpace(text[1:])
	}
	p.description = unescaper.Replace(text)
	return p
}

// cutDirective returns the text before a SKIP or TODO. The specification reads one only at the first
// unescaped #, and so does this where it would excuse a failure. After "ok" any will do, since writers
// that do not escape would otherwise have a skipped test pass.
func (p *point) cutDirective(text string) string {
	for i := 1; i < len(text); i++ {
		if text[i] == '\\' {
			i++
			continue
		}
		if text[i] != '#' || !p.ok && text[i-1] != ' ' && text[i-1] != '\t' {
			continue
		}
		if m := directive().FindStringSubmatch(text[i:min(len(text), i+64)]); m != nil {
			p.skip, p.todo, p.reason = m[1] != "", m[2] != "", unescaper.Replace(text[i+len(m[0]):])
			return text[:i]
		}
		// "#12" in a name is no attempt at a directive.
		if !p.ok && i+1 < len(text) && text[i+1] == ' ' {
			break
		}
	}
	return text
}

// indentation returns the width of a line's leading space, and the rest of it.
func indentation(line []byte) (width int, text []byte) {
	for len(line) > 0 && (line[0] == ' ' || line[0] == '\t') {
		if width++; line[0] == '\t' {
			width += subtestIndent - 1
		}
		line = line[1:]
	}
	return width, bytes.TrimRight(line, " \t")
}

var diagnosticMessage = lazy.Regexp(`(?m)^\s*(?:message|error): +(?:[|>][-+]?\s+)?['"]?(.*?)['"]?$`)

// messageIn finds the cause of a failure in a YAML block or in comments.
func messageIn(diagnostics string) string {
	if m := diagnosticMessage().FindStringSubmatch(diagnostics); m != nil {
		return m[1]
	}
	return ""
}
