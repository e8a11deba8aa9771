package secrets

import (
	"bytes"
	"slices"
)

// seam is a range of the raw text that a reader leaves out, joining what stands on either side. It
// is structure, so a mask keeps it, and it may hold a secret of its own, so it is scanned too.
type seam struct{ start, end int }

// findSeams returns those of the window, in order.
func (w *window) findSeams() []seam {
	switch {
	case w.writer.syntax == xmlSyntax:
		return markupSeams(w.raw)
	case bytes.Contains(w.raw[:min(len(w.raw), margin)], []byte(`"Action":`)):
		return eventSeams(w.raw)
	}
	return slices.Clone(w.wraps)
}

// eventSeams finds where `go test -json` has spread a long line over several events.
func eventSeams(raw []byte) (seams []seam) {
	const ending = `"}`
	open, at := -1, 0
	for line := range bytes.Lines(raw) {
		if open >= 0 {
			if value := outputStart(line); value >= 0 {
				seams = append(seams, seam{open, at + value})
			}
		}
		end := len(line)
		for end > 0 && whiteSpace[line[end-1]] {
			end--
		}
		end -= len(ending)
		if open = -1; end > 2 && hasAt(line, end, ending) && (!hasAt(line, end-2, `\n`) || line[end-3] == '\\') {
			if value := outputStart(line); value >= 0 && value <= end {
				open = at + end
			}
		}
		at += len(line)
	}
	if open >= 0 {
		seams = append(seams, seam{open, len(raw)})
	}
	return seams
}

// outputStart returns where the text of an event starts, or -1.
func outputStart(line []byte) int {
	_, value, _ := bytes.Cut(line, []byte(`Output":`))
	if value, ok := bytes.CutPrefix(bytes.TrimLeft(value, " "), []byte(`"`)); ok {
		return len(line) - len(value)
	}
	return -1
}

// markupSeams finds the comments and the bounds of CDATA that stand within a word.
func markupSeams(raw []byte) (seams []seam) {
	for _, mark := range []string{"<!", "]]>"} {
		eachIndex(raw, []byte(mark), func(start int) {
			if start == 0 || !credentialChars[raw[start-1]] {
				return
			}
			if end := markupEnd(raw, start); end > start && end < len(raw) && credentialChars[raw[end]] {
				seams = append(seams, seam{start, end})
			}
		})
	}
	slices.SortFunc(seams, func(a, b seam) int { return a.start - b.start })
	end := 0
	return slices.DeleteFunc(seams, func(s seam) bool {
		inside := s.start < end
		end = max(end, s.end)
		return inside
	})
}

func markupEnd(raw []byte, at int) int {
	for limit := min(len(raw), at+256); ; {
		switch {
		case hasAt(raw[:limit], at, "]]>"):
			at += len("]]>")
		case hasAt(raw[:limit], at, "<![CDATA["):
			at += len("<![CDATA[")
		case hasAt(raw[:limit], at, "<!--") && bytes.Contains(raw[at:limit], []byte("-->")):
			at += bytes.Index(raw[at:limit], []byte("-->")) + len("-->")
		default:
			return at
		}
	}
}

// noteWrap notes a backslash that carries a word on to the next line, as in YAML's double quotes.
func (v *view) noteWrap(raw []byte, at int) {
	end := at + 1
	if hasAt(raw, end, "\r") {
		end++
	}
	if at > 0 && raw[at] == '\\' && !whiteSpace[raw[at-1]] && hasAt(raw, end, "\n") {
		v.wraps = append(v.wraps, seam{at, len(raw) - len(bytes.TrimLeft(raw[end+1:], " \t"))})
	}
}

// holdOpenSeam holds back the lines that join up with text still to come.
func (w *window) holdOpenSeam() {
	from := len(w.raw)
	if w.last || w.seams[len(w.seams)-1].end < from {
		return
	}
	for _, s := range slices.Backward(w.seams) {
		if s.end < from || len(w.raw)-from > maxRegion {
			break
		}
		from = bytes.LastIndexByte(w.raw[:s.start], '\n') + 1
	}
	w.undecided = min(w.undecided, from)
}

// cutAtSeams turns an edit into one for each piece between seams. The first takes the mask.
func (w *window) cutAtSeams(e edit) {
	first, _ := slices.BinarySearchFunc(w.seams, e.start, func(s seam, at int) int { return s.start - at })
	for _, s := range w.seams[first:] {
		if s.start >= e.end {
			break
		}
		w.edits = append(w.edits, edit{start: e.start, end: s.start, reach: e.end, rule: e.rule, with: e.with})
		e.start, e.rule, e.with = s.end, continued, []byte{}
	}
	w.edits = append(w.edits, e)
}
