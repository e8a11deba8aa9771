package tree

import "strings"

// IsFileManagerFile reports whether a file's name is one that Finder or Explorer leaves in a folder.
func IsFileManagerFile(name string) bool {
	return name == ".DS_Store" || strings.HasPrefix(name, "._") || strings.EqualFold(name, "Thumbs.db") || strings.EqualFold(name, "desktop.ini")
}
