package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jetway-io/jetway/internal/tool/project"
)

func newUpgradeCommand() *cobra.Command {
	var opts project.UpgradeOptions
	cmd := &cobra.Command{
		Use:   "upgrade [DIR]",
		Short: "Move a provider to another release of its Terraform provider",
		Long: `Upgrade fetches the schema and the docs of a release, regenerates, and reports how the API changes.

It keeps to jetway.lock, and absorbs what it can. If something would still break, it
changes no file, says how to resolve each break, and exits 1.`,
		Example: `  jetway upgrade --version 6.46.0
  jetway upgrade provider-aws --output markdown`,
		Args: argCount(0, 1),
	}
	cmd.Flags().StringVar(&opts.Version, "version", "", "the Terraform provider's `version` (default: the newest)")
	addSchemaFlags(cmd, &opts.SchemaFile, &opts.TerraformBinary, &opts.PluginDir)
	addAcceptFlag(cmd, &opts.AcceptBreaking)
	docs := addDocsFlag(cmd)
	format := addOutputFlag(cmd, formatMarkdown)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		opts.Dir, opts.Docs = dirArgument(args), docs()
		bar := newProgressBar("Reading the provider's schema")
		opts.Progress, opts.Log = bar.update, bar
		report, err := project.Upgrade(cmd.Context(), opts)
		bar.clear()
		if err != nil {
			return err
		}
		words := slices.Concat([]string{"upgrade"}, args, []string{"--version", report.Config.Terraform.Version})
		if opts.SchemaFile != "" {
			words = append(words, "--schema", opts.SchemaFile)
		}
		if cmd.Flags().Changed("docs") && !strings.ContainsAny(opts.Docs.Source, "@?") { // Such a URL may hold a token.
			words = append(words, "--docs", opts.Docs.Source)
		}
		command := commandLine(words...)
		switch out := cmd.OutOrStdout(); *format {
		case formatJSON:
			err = printReportJSON(out, report)
		case formatMarkdown:
			printUpgradeMarkdown(out, report, command)
		default:
			printOutcome(out, report, report.API, command)
		}
		return finding(report.Refused, err)
	}
	return cmd
}
