package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jetway-io/jetway/internal/tool/crds"
	"github.com/jetway-io/jetway/internal/tool/project"
)

func newCRDsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "crds",
		Short: "Manage a provider's CRDs in a cluster",
		Args:  argCount(0, 0),
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newCRDsApplyCommand())
	return cmd
}

func newCRDsApplyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply [PATH...]",
		Short: "Install or update CRDs without losing data",
		Long: `Apply creates and updates CRDs with server-side apply. It never deletes a CRD or drops
a version. It checks every CRD and every live object first, and if one object would
lose a field or become invalid, it names it, changes nothing and exits 1.

Each PATH is a project, or a folder or a file of CRDs. The default is the current folder.`,
		Example: `  jetway crds apply --dry-run
  jetway crds apply provider-aws --context production
  jetway crds apply package/crds/s3.*.yaml package/crds/iam.*.yaml`,
		Args: cobra.ArbitraryArgs,
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "check everything, and change nothing")
	access, format := addClusterFlags(cmd), addOutputFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			args = []string{"."}
		}
		source, err := crds.OpenAll(args...)
		if err != nil {
			return err
		}
		cluster, err := crds.Connect(*access)
		if err != nil {
			return err
		}
		plan, err := cluster.Plan(cmd.Context(), source)
		if err != nil {
			return err
		}
		applied := !*dryRun && !plan.Refused()
		if applied {
			if err := publish(cmd, args); err != nil {
				return err
			}
			if err := cluster.Apply(cmd.Context(), plan); err != nil {
				return err
			}
		}
		if *format == formatJSON {
			err = printJSON(cmd.OutOrStdout(), struct {
				Applied bool      `json:"applied"`
				CRDs    crds.Plan `json:"crds"`
			}{applied, plan})
		} else {
			printPlan(cmd.OutOrStdout(), plan, applied)
		}
		return finding(plan.Refused(), err)
	}
	return cmd
}

// publish ends the draft of each project whose CRDs are about to be installed, since a cluster's users may then rely on them.
func publish(cmd *cobra.Command, paths []string) error {
	for _, path := range paths {
		if wasDraft, err := project.Publish(path); err != nil {
			return err
		} else if wasDraft {
			fmt.Fprintln(cmd.ErrOrStderr(), project.PublishedNote)
		}
	}
	return nil
}

func printPlan(w io.Writer, plan crds.Plan, applied bool) {
	counts := map[crds.Action]int{}
	for _, step := range plan {
		if counts[step.Action]++; step.Action == crds.Unchanged {
			continue
		}
		fmt.Fprintf(w, "%-7s %s\n", step.Action, step.Name)
		if len(step.KeptVersions) > 0 {
			fmt.Fprintf(w, "        keeps %s, which this release lacks\n", strings.Join(step.KeptVersions, ", "))
		}
		for _, problem := range step.Problems {
			fmt.Fprintf(w, "        %s\n", strings.TrimSpace(problem.Object+" "+problem.Message))
		}
	}
	switch {
	case plan.Refused():
		fmt.Fprintf(w, "Refused %s, so nothing was changed.\n", count(counts[crds.Refuse], "CRD"))
	case applied:
		fmt.Fprintf(w, "CRDs: %d created, %d updated, %d unchanged.\n", counts[crds.Create], counts[crds.Update], counts[crds.Unchanged])
	default:
		fmt.Fprintf(w, "Dry run: %d to create, %d to update, %d unchanged.\n", counts[crds.Create], counts[crds.Update], counts[crds.Unchanged])
	}
}
