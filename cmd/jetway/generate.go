package main

import (
	"github.com/spf13/cobra"

	"github.com/jetway-io/jetway/internal/project"
)

func newGenerateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "generate [DIR]",
		Short: "Regenerate a provider from jetway.yaml and the schema snapshot",
		Long: `Generate rewrites the files that Jetway owns, and removes those that it no longer
generates. It runs no plugin and needs no network.

DIR holds jetway.yaml, and defaults to the current folder.`,
		Example: `  jetway generate
  jetway generate provider-aws --check`,
		Args: argCount(0, 1),
	}
	check := cmd.Flags().Bool("check", false, "change nothing; name the stale files, and exit 1 if there are any")
	format := addOutputFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir := "."
		if len(args) > 0 {
			dir = args[0]
		}
		p, err := project.Open(cmd.Context(), dir)
		if err != nil {
			return err
		}
		generate, printText := p.Generate, printSummary
		if *check {
			generate, printText = p.Check, printStale
		}
		bar := newProgressBar("Generating")
		report, err := generate(cmd.Context(), bar.update)
		bar.clear()
		if err != nil {
			return err
		}

		if *format == formatText {
			printText(cmd.OutOrStdout(), report)
		} else if err := printReportJSON(cmd.OutOrStdout(), report); err != nil {
			return err
		}
		if *check && len(report.Changes.Stale()) > 0 {
			return errFinding
		}
		return nil
	}
	return cmd
}
