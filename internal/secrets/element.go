package secrets

import "bytes"

const elementRule = "password-element"

var tagNameChars = setOf(alnumChars + "_-.:")

// inspectElement reads <password>VALUE</password>. Without the closing tag it is a usage text.
func (w *window) inspectElement(nameEnd int) {
	if c := w.at(nameEnd); c != '>' && c != ' ' {
		return
	}
	tag := w.spanBack(nameEnd, tagNameChars, 64)
	if w.at(tag-1) != '<' {
		return
	}
	limit := min(len(w.text), nameEnd+maxValue)
	open := bytes.IndexByte(w.text[nameEnd:min(limit, nameEnd+512)], '>')
	if open < 0 || w.at(nameEnd+open-1) == '/' {
		return
	}
	start := w.span(nameEnd+open+1, whiteSpace)
	length := bytes.Index(w.text[min(start, limit):min(limit, start+1024)], []byte("</"+string(w.text[tag:nameEnd])+">"))
	if length < 0 {
		if limit-start < 1024 && bytes.Count(w.text[min(start, limit):limit], newline) < 2 {
			w.waitsFor(tag-1, limit, maxValue)
		}
		return
	}
	end := w.spanBack(start+length, whiteSpace, length)
	literal := w.has(start, "<![CDATA[") && w.has(end-len("]]>"), "]]>")
	if literal {
		start, end = start+len("<![CDATA["), end-len("]]>")
	}
	value := w.text[start:end]
	if at := bytes.IndexByte(value, '<'); at >= 0 && !literal && w.isEscaped(start+at) == w.isEscaped(tag-1) || bytes.ContainsAny(value, "\r\n") || !isSecretValue(value) {
		return
	}
	for i := start; i < end; i++ {
		if w.leavesText(tag-1, i) {
			return
		}
	}
	switch secrecyOf(w.text[tag:nameEnd]) {
	case passwordName:
		if bytes.Count(value, []byte(" ")) < 2 || bytes.HasSuffix(w.text[tag:nameEnd], []byte("hrase")) {
			w.report(start, end, elementRule)
		}
	case tokenName, resourceName:
		if looksRandom(value) && anyBase64.hasAll(value) || isHexKey(value) && isCredentialName(w.text[tag:nameEnd]) {
			w.report(start, end, elementRule)
		}
	}
}
