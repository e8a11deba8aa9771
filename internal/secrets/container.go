package secrets

import (
	"bytes"
	"slices"
	"strings"
)

// In `docker run --entrypoint curl -u USER:GROUP IMAGE`, curl's own words begin only after the image.

var (
	// namingOptions may have curl as their value.
	namingOptions = []string{"--entrypoint", "--name", "--hostname", "--network-alias"}
	// containerSwitches are the long options of docker, podman and compose that take no value.
	containerSwitches = strings.Fields(`--build --detach --disable-content-trust --env-host --http-proxy --init --interactive
		--no-TTY --no-deps --no-healthcheck --no-hosts --no-tty --oom-kill-disable --privileged --publish-all --quiet --quiet-build
		--quiet-pull --read-only --read-only-tmpfs --remove-orphans --replace --rm --rmi --service-ports --sig-proxy --tls-verify
		--tty --use-aliases --use-api-socket`)
	shortContainerSwitches = setOf("diPqtT")
	pathChars              = setOf(alnumChars + "_-./")
	optionGap              = setOf(" \t\r\n\\=,\"'")
)

// namesContainerPart reports whether the name from at to end is the whole value of an option such as --entrypoint.
func (w *window) namesContainerPart(at, end int) bool {
	start := w.spanBack(at, pathChars, 128)
	if quotes[w.at(start-1)] && !quotes[w.at(end)] {
		return false // a command with its arguments
	}
	optionEnd := w.spanBack(start, optionGap, 64)
	return slices.ContainsFunc(namingOptions, func(option string) bool { return w.has(optionEnd-len(option), option) })
}

// containerOptions follows the words of a container's command line up to its image.
type containerOptions struct{ open, wantsValue bool }

// take reports whether the word is the container's, as its image still is.
func (c *containerOptions) take(word []byte) bool {
	if !c.open {
		return false
	}
	switch word = bytes.Trim(word, `"'`); {
	case c.wantsValue:
		c.wantsValue = false
	case len(word) < 2 || word[0] != '-':
		c.open = false
	case word[1] == '-':
		c.wantsValue = len(word) > 2 && !bytes.ContainsRune(word, '=') && !slices.Contains(containerSwitches, string(word))
	default:
		// The first letter that is no switch takes the rest of the word, or else the next word.
		c.wantsValue = slices.IndexFunc(word[1:], func(letter byte) bool { return !shortContainerSwitches[letter] }) == len(word)-2
	}
	return true
}
