package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/jetway-io/jetway/internal/tool/xpkg"
)

func newPushCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "push FILE REGISTRY/REPOSITORY:TAG",
		Short: "Upload a package to a registry",
		Long: `Push uploads a package that "jetway package" wrote, with all its platforms. It sends
only the layers that the registry lacks.

Credentials are Docker's: config.json in $DOCKER_CONFIG or ~/.docker, with its
credential helpers, or else Podman's auth.json.`,
		Example: `  jetway push provider-aws.xpkg ghcr.io/acme/provider-aws:v1.0.0`,
		Args:    argCount(2, 2),
	}
	format := addOutputFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		bar := newProgressBar("Connecting")
		pushed, err := xpkg.Push(cmd.Context(), args[0], args[1], func(done, total int64) {
			bar.draw("Pushing "+mebibytes(total), done, total)
		})
		bar.clear()
		if err != nil {
			return err
		}
		if *format == formatJSON {
			return printJSON(cmd.OutOrStdout(), pushed)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Pushed %s@%s\n", pushed.Reference, pushed.Digest)
		return nil
	}
	return cmd
}
