package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/dossier/dossier/internal/verify"
)

// addVersionFlag does without cobra's own, which would have every verb work out the generator.
func addVersionFlag(root *cobra.Command) {
	asked := root.Flags().Bool("version", false, "print the version, and the generator that its records name")
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		if !*asked {
			return cmd.Help()
		}
		version := "(devel)"
		if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
			version = info.Main.Version
		}
		fmt.Fprintf(cmd.OutOrStdout(), "dossier %s, generator %s, %s %s/%s\n", version, verify.Generator(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		return nil
	}
}
