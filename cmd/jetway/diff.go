package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/jetway-io/jetway/internal/tool/crds"
)

func newDiffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Compare two APIs, and tell what breaks",
		Long: `Diff lists how two APIs differ, and exits 1 if a change is breaking.

Each side is one of:
  a project, or a folder or a file of CRDs
  REVISION:PATH, for any of those in git; a bare REVISION takes the other side's path
  cluster, for the same provider's CRDs in the cluster of your kubeconfig`,
		Example: `  jetway diff v1.4.0 .
  jetway diff cluster provider-aws
  jetway diff old/crds new/crds --output markdown`,
		Args: argCount(2, 2),
	}
	access, format := addClusterFlags(cmd), addOutputFlag(cmd, formatMarkdown)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		changes, err := crds.Diff(cmd.Context(), args[0], args[1], *access)
		if err != nil {
			return err
		}
		switch out := cmd.OutOrStdout(); *format {
		case formatJSON:
			err = printJSON(out, newAPIReport(changes))
		case formatMarkdown:
			fmt.Fprintf(out, "%s\n\n%s", changes.Summary(), changes.Markdown())
		default:
			fmt.Fprintf(out, "%s%s\n", changes.Text(), changes.Summary())
		}
		return finding(changes.Break(), err)
	}
	return cmd
}
