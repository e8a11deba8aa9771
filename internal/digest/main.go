// Command digest prints the digest of the source, for .ci/binary to stamp into the command.
package main

import (
	"fmt"

	"github.com/dossier/dossier"
)

func main() { fmt.Println(dossier.SourceDigest()) }
