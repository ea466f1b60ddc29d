package main

import (
	"github.com/spf13/cobra"

	"github.com/jetway-io/jetway/internal/tool/project"
)

func newGenerateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "generate [DIR]",
		Short: "Regenerate a provider from jetway.yaml and the schema snapshot",
		Long: `Generate rewrites the files that Jetway owns, and removes those that it no longer
generates. It runs no plugin and needs no network. If the result would break the API
that jetway.lock records, it changes no file, and exits 1. A new project may change freely
until you commit that file, or package the provider.

DIR holds jetway.yaml, and defaults to the current folder.`,
		Example: `  jetway generate
  jetway generate provider-aws --check`,
		Args: argCount(0, 1),
	}
	check := cmd.Flags().Bool("check", false, "change nothing; name the stale files, and exit 1 if there are any")
	var opts project.Options
	addAcceptFlag(cmd, &opts.AcceptBreaking)
	format := addOutputFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := project.Open(cmd.Context(), dirArgument(args))
		if err != nil {
			return err
		}
		generate := p.Generate
		if *check {
			generate = p.Check
		}
		bar := newProgressBar("Generating")
		opts.Progress = bar.update
		report, err := generate(cmd.Context(), opts)
		bar.clear()
		if err != nil {
			return err
		}

		command := commandLine(append([]string{"generate"}, args...)...)
		switch out := cmd.OutOrStdout(); {
		case *format == formatJSON:
			err = printReportJSON(out, report)
		case *check:
			printStale(out, report, command)
		default:
			printOutcome(out, report, notable(report.API), command)
		}
		return finding(report.Refused || *check && len(report.Changes.Stale()) > 0, err)
	}
	return cmd
}
