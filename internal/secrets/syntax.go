package secrets

import "bytes"

// syntax is what a file's first characters say of its structure.
type syntax int

const (
	unknownSyntax syntax = iota
	plainSyntax
	jsonSyntax
	xmlSyntax
	csvSyntax
)

func syntaxOf(head []byte) syntax {
	head = bytes.TrimLeft(bytes.TrimPrefix(head, []byte("\ufeff")), " \t\r\n")
	if len(head) == 0 {
		return unknownSyntax
	}
	rest := bytes.TrimLeft(head[1:], " \t\r\n")
	switch {
	case head[0] == '<':
		return xmlSyntax
	case (head[0] == '{' || head[0] == '[') && (len(rest) == 0 || bytes.ContainsAny(rest[:1], `"{[`)),
		head[0] == '[' && bytes.HasPrefix(bytes.TrimLeft(rest, digitChars+".-"), []byte(",")):
		return jsonSyntax
	case isCSVHeader(head):
		return csvSyntax
	}
	return plainSyntax
}

var columnNameChars = setOf(alnumChars + "_-.()/#% \",")

func isCSVHeader(head []byte) bool {
	end := 0
	for end < len(head) && columnNameChars[head[end]] {
		end++
	}
	line := head[:end]
	return (hasAt(head, end, "\n") || hasAt(head, end, "\r")) && bytes.Contains(line, []byte(",")) && !bytes.Contains(line, []byte(", "))
}
