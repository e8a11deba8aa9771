package main

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dossier/dossier/internal/dsse"
	"github.com/dossier/dossier/internal/placement"
	"github.com/dossier/dossier/internal/plain"
	"github.com/dossier/dossier/internal/problem"
	"github.com/dossier/dossier/site/keys"
)

func newKeygenCommand() *cobra.Command {
	var out onceFlag
	var encrypt bool
	cmd := &cobra.Command{
		Use:   "keygen -o NAME",
		Short: "Make a key pair for signing",
		Long: `Write a new ECDSA P-256 key pair to NAME.key and NAME.pub, never over a file, and have git ignore
NAME.key. Keys from openssl and cosign work too.`,
		Example: `  dossier keygen -o release
  dossier keygen -o release --encrypt`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if out == "" || len(args) > 0 {
				return problem.New("keygen takes the key's name after -o").Hint("run `dossier keygen -o release`")
			}
			name := strings.TrimSuffix(string(out), ".key")
			if err := cmp.Or(placement.Apart(name+".key"), placement.OutsideEvidence(name+".key")); err != nil {
				return err
			}
			var password []byte
			if encrypt {
				if password, err = newPassword(cmd); err != nil {
					return err
				}
			}
			public, err := keys.Generate(name, password)
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%[1]s.key signs. Keep it secret.\n%[1]s.pub verifies. Give it to whoever checks your records.\nKey ID: %[2]s\n",
				plain.Line(name), dsse.KeyID(public))
			if rules, err := keepOutOfGit(cmd.Context(), name+".key"); err != nil {
				fmt.Fprintf(cmd.ErrOrStderr(), "dossier: warning: git may commit %s.key: %v\n", plain.Line(name), err)
			} else if rules != "" {
				fmt.Fprintf(cmd.OutOrStdout(), "%s now tells git to ignore the private key.\n", plain.Line(rules))
			}
			return nil
		},
	}
	cmd.Flags().VarP(&out, "output", "o", "write `NAME`.key and NAME.pub")
	cmd.Flags().BoolVar(&encrypt, "encrypt", false, "protect the private key with a password, from a prompt or $DOSSIER_KEY_PASSWORD")
	return cmd
}

func newPassword(cmd *cobra.Command) ([]byte, error) {
	password, err := keyPassword(cmd, "Password for the new key: ")
	if err != nil {
		return nil, err
	}
	again, err := keyPassword(cmd, "The same again: ")
	if err == nil && (len(password) == 0 || !bytes.Equal(password, again)) {
		err = problem.New("the passwords are empty or differ").Hint("run it again, and type one password twice")
	}
	return password, err
}
