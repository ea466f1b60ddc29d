package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/jetway-io/jetway/internal/tool/project"
)

func newInitCommand() *cobra.Command {
	var opts project.InitOptions
	cmd := &cobra.Command{
		Use:   "init DIR --source NAMESPACE/TYPE",
		Short: "Start a provider project, and generate it",
		Long: `Init takes a snapshot of a Terraform provider's schema, writes a Go module that
builds, and generates the Crossplane provider in it.

It also reads the provider's docs, from its repository at the release's tag, for
descriptions, import IDs, references and examples. Without them all still works.

It never overwrites a file of yours. Where DIR has a jetway.yaml, init follows that
file, takes a new snapshot, and adds what is missing.

With --from-upjet, the project gets the API of an Upjet provider, and can take its
place. The source, version and schema then come from that checkout, unless flags
give them. None of its code is run.`,
		Example: `  jetway init provider-random --source hashicorp/random
  jetway init provider-aws --source hashicorp/aws --version 6.46.0 --include 'aws_s3_*' --include 'aws_iam_*'
  jetway init provider-tls --source hashicorp/tls --version 4.3.0 --schema schema.json --docs ../terraform-provider-tls
  jetway init provider-vault --from-upjet ../upjet-provider-vault`,
		Args: argCount(1, 1),
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Source, "source", "", "the Terraform provider's `address`, such as hashicorp/aws")
	flags.StringVar(&opts.Version, "version", "", "the Terraform provider's `version` (default: the newest)")
	flags.StringVar(&opts.Module, "module", "", "the Go module's `path` (default: example.com/provider-NAME)")
	flags.StringVar(&opts.APIGroup, "api-group", "", "the root API `group` (default: NAME.jetway.io)")
	flags.StringSliceVar(&opts.Include, "include", nil, "generate only the types that match this `glob`; may be repeated")
	flags.StringVar(&opts.FromUpjet, "from-upjet", "", "take the API from the checkout of an Upjet provider in this `folder`")
	addSchemaFlags(cmd, &opts.SchemaFile, &opts.TerraformBinary, &opts.PluginDir)
	docs := addDocsFlag(cmd)
	format := addOutputFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		opts.Dir, opts.Docs = filepath.Clean(args[0]), docs()
		bar := newProgressBar("Reading the provider's schema")
		opts.Progress, opts.Log = bar.update, bar
		report, err := project.Init(cmd.Context(), opts)
		bar.clear()
		if err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		if *format == formatJSON {
			return finding(report.Refused, printReportJSON(out, report))
		}
		if printOutcome(out, report, notable(report.API), "upgrade --version "+report.Config.Terraform.Version); report.Refused {
			return errFinding
		}
		if report.Upjet != nil {
			fmt.Fprint(out, report.Upjet.Text())
		}
		fmt.Fprintf(out, "\nNext: `jetway dev %[1]s` runs the provider, and `jetway describe %[1]s` lists its kinds.\n", opts.Dir)
		return nil
	}
	return cmd
}
