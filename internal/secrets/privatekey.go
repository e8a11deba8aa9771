package secrets

const (
	keyRule = "private-key"
	maxKey  = 256 << 10
	// maxKeyGap is how much may stand between two lines of a key, such as a log's prefix or the
	// rest of a JSON event. A key that was cut short ends there.
	maxKeyGap = 1 << 10
)

var labelChars = setOf(upperChars + digitChars + " ")

// inspectKey masks a private key line by line, and leaves what a log has put around the lines.
func inspectKey(w *window, at, headerEnd int) {
	label := w.spanBack(at, labelChars, 40)
	if at < w.pastKey || w.text[at+1] == 'R' && !w.has(w.span(label, blanks), "BEGIN ") {
		return
	}
	lines, end := w.keyLines(headerEnd)
	if w.pastKey = end; w.waitsFor(label, end, maxKey) || len(lines) == 0 || w.allowed(label, lines[len(lines)-1][1]) {
		return
	}
	rule := keyRule
	for _, line := range lines {
		w.mask(line[0], line[1], rule, []byte(maskWord))
		rule = continued
	}
}

func (w *window) keyLines(at int) (lines [][2]int, end int) {
	var short [][2]int // what may be the last line, and after it a PGP checksum
	for lastLine := at; at < len(w.text) && at-lastLine <= maxKeyGap; {
		if w.has(at, "--END") || w.has(at, "-- END") || w.has(at, "Private-MAC") {
			return append(lines, short...), at
		}
		if w.has(at, "--BEGIN") {
			break
		}
		start := at
		if at = w.skip(at, base64Chars); at == start {
			at++
			continue
		}
		run, next := w.text[start:at], w.at(at)
		switch {
		case isKeyLine(run, whiteSpace[next] || next == '-'):
			lines, short, lastLine = append(lines, [2]int{start, at}), nil, at
		case len(lines) > 0 && w.standsLike(start, at, lines[len(lines)-1]) && string(run) != maskWord:
			short = append(short[max(0, len(short)-1):], [2]int{start, at})
		}
	}
	return lines, at
}

// standsLike reports whether a run has the same surroundings as an earlier line, and so is no name
// or number of the document around the key.
func (w *window) standsLike(start, end int, line [2]int) bool {
	before, after := w.at(start-1), w.at(end)
	if before != w.at(line[0]-1) && (w.at(line[0]-1) != '-' || !whiteSpace[before]) {
		return false
	}
	if w.has(end, "--") {
		return true
	}
	if end == len(w.text) || after != w.at(line[1]) || w.isEscaped(end) != w.isEscaped(line[1]) {
		return false
	}
	return whiteSpace[after] || (end-start)%4 == 0 && w.at(end+1) == w.at(line[1]+1) && w.at(start-2) == w.at(line[0]-2)
}

func isKeyLine(run []byte, endsLine bool) bool {
	if len(run) < 20 || !uppers.hasAny(run) || !lowers.hasAny(run) || isFiller(run) && len(run) < 60 {
		return false
	}
	// A key's first lines are mostly structure, and need not look random.
	return len(run) >= 60 && (endsLine || notWords(run)) || (endsLine || len(run) >= 40) && notWords(run)
}
