package main

import (
	"github.com/spf13/cobra"

	"github.com/dossier/dossier/internal/oci"
	"github.com/dossier/dossier/internal/site"
	"github.com/dossier/dossier/viewer"
)

// sourceFlags say how to get records from a folder or a registry, and what to hold them against.
type sourceFlags struct {
	anchors    anchorFlags
	pins       pinFlags
	connection oci.Connection
	maxSize    sizeFlag
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	f.anchors.register(cmd)
	f.pins.register(cmd)
	f.pins.registerNotices(cmd)
	registerConnection(cmd, &f.connection)
	cmd.Flags().Var(&f.maxSize, "max-size", "receive no export larger than `SIZE`, such as 500MiB (default 8GiB)")
}

func (f *sourceFlags) policy() (site.Policy, error) {
	policy, err := f.anchors.policy()
	if err == nil {
		err = f.pins.addTo(&policy)
	}
	return policy, err
}

func (f *sourceFlags) at(location string) (viewer.Source, error) {
	policy, err := f.policy()
	return viewer.Source{Location: location, Policy: policy, Registry: f.connection, MaxSize: int64(f.maxSize)}, err
}

func registerConnection(cmd *cobra.Command, connection *oci.Connection) {
	cmd.Flags().BoolVar(&connection.PlainHTTP, "plain-http", false, "reach a registry on another machine without TLS")
	cmd.Flags().StringVar(&connection.CAFile, "ca-file", "", "also trust the registry's CA certificate in this `FILE`")
}
