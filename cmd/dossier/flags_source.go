package main

import (
	"github.com/spf13/cobra"

	"github.com/dossier/dossier/internal/hosting/records"
	"github.com/dossier/dossier/internal/registry"
	"github.com/dossier/dossier/internal/verify"
)

// sourceFlags say how to get records from a folder or a registry, and what to hold them against.
type sourceFlags struct {
	anchors    anchorFlags
	pins       pinFlags
	connection registry.Connection
	maxSize    sizeFlag
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	f.anchors.register(cmd)
	f.pins.register(cmd)
	f.pins.registerNotices(cmd)
	registerConnection(cmd, &f.connection)
	cmd.Flags().Var(&f.maxSize, "max-size", "receive no export larger than `SIZE`, such as 500MiB (default 8GiB)")
}

func (f *sourceFlags) policy() (verify.Policy, error) {
	return f.pins.addTo(f.anchors.policy())
}

func (f *sourceFlags) at(location string) (records.Origin, error) {
	policy, err := f.policy()
	return records.Origin{Location: location, Policy: policy, Registry: f.connection, MaxSize: int64(f.maxSize)}, err
}

func registerConnection(cmd *cobra.Command, connection *registry.Connection) {
	cmd.Flags().BoolVar(&connection.PlainHTTP, "plain-http", false, "reach a registry on another machine without TLS")
	cmd.Flags().StringVar(&connection.CAFile, "ca-file", "", "also trust the registry's CA certificate in this `FILE`")
}
