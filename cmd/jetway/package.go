package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jetway-io/jetway/internal/tool/xpkg"
)

func newPackageCommand() *cobra.Command {
	var opts xpkg.Options
	cmd := &cobra.Command{
		Use:   "package [DIR]",
		Short: "Build the Crossplane package, without Docker",
		Long: `Package compiles the provider, and writes one image that Crossplane installs and runs.
It holds the CRDs, the provider, OpenTofu and the Terraform provider's plugin, so it
downloads nothing when it starts. The same inputs give the same bytes.

The plugin must match its checksum in jetway.lock. A platform that has none yet gets
one. A program that could not run in the image is refused: one for another
architecture, or one whose loader or libraries the base image lacks.

With --family, the file holds a package for each API group, provider-NAME-GROUP, and
one for the provider configs, provider-family-NAME, on which the others depend.`,
		Example: `  jetway package --file provider-aws.xpkg
  jetway package provider-aws --base gcr.io/distroless/base-debian12
  jetway package --family ghcr.io/acme
  jetway package --platform linux/amd64,linux/arm64 --terraform-binary amd64/tofu --terraform-binary arm64/tofu`,
		Args: argCount(0, 1),
	}
	flags := cmd.Flags()
	flags.StringVarP(&opts.File, "file", "f", "", "write the package to this `file` (default: provider-NAME.xpkg)")
	flags.StringVar(&opts.Base, "base", "",
		"build on this `image`: a reference, a saved image, an OCI layout or a tar file of a root file system (default: none)")
	flags.StringSliceVar(&opts.Platforms, "platform", nil,
		"build for these `platforms`, of linux/amd64 and linux/arm64 (default: Linux on this machine's architecture)")
	flags.StringVar(&opts.Family, "family", "", "build a family of packages, to be pushed under this `registry/organization`")
	flags.StringVar(&opts.FamilyVersion, "family-version", "", "the oldest `version` of provider-family-NAME that its members accept (default: any)")
	flags.StringArrayVar(&opts.CLIs, "terraform-binary", nil,
		"the `path` of an OpenTofu for Linux; repeat it for each platform (default: $JETWAY_TERRAFORM_BINARY, then tofu on PATH, then a download)")
	flags.StringVar(&opts.PluginDir, "plugin-dir", "",
		"take the plugin from the filesystem mirror in this `folder`, not the registry (default: $JETWAY_PLUGIN_DIR)")
	flags.StringVar(&opts.PluginLicense, "plugin-license", "", "the `file` that holds the plugin's licence (default: the one that came with it)")
	flags.BoolVar(&opts.Repin, "repin", false, "accept a plugin that differs from jetway.lock, and pin it there")
	format := addOutputFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		opts.Dir = dirArgument(args)
		opts.PluginDir = cmp.Or(opts.PluginDir, os.Getenv("JETWAY_PLUGIN_DIR"))
		if cli := os.Getenv("JETWAY_TERRAFORM_BINARY"); cli != "" && len(opts.CLIs) == 0 {
			opts.CLIs = []string{cli}
		}
		bar := newProgressBar("Checking the project")
		opts.Step, opts.Log = bar.announce, bar
		result, err := xpkg.Build(cmd.Context(), opts)
		bar.clear()
		if err != nil {
			return err
		}
		for _, warning := range result.Warnings {
			fmt.Fprintln(cmd.ErrOrStderr(), "jetway: warning:", warning)
		}
		out := cmd.OutOrStdout()
		if *format == formatJSON {
			return printJSON(out, result)
		}
		fmt.Fprintf(out, "Wrote %s for %s: %s, %s\n", result.File, strings.Join(result.Platforms, " and "), mebibytes(result.Bytes), result.Digest)
		if len(result.Members) > 0 {
			fmt.Fprintf(out, "That is the root of a family with %s.\n", count(len(result.Members), "member"))
		}
		for _, note := range result.Notes {
			fmt.Fprintln(out, note)
		}
		return nil
	}
	return cmd
}

func mebibytes(n int64) string { return fmt.Sprintf("%.1f MiB", float64(n)/(1<<20)) }

func newPushCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "push FILE REGISTRY/REPOSITORY:TAG",
		Short: "Upload a package to a registry",
		Long: `Push uploads a package that "jetway package" wrote, with all its platforms. It sends
only the layers that the registry lacks. For a family, name provider-family-NAME: the
members go beside it, with the same tag.

Credentials are Docker's: config.json in $DOCKER_CONFIG or ~/.docker, with its
credential helpers, or else Podman's auth.json.`,
		Example: `  jetway push provider-aws.xpkg ghcr.io/acme/provider-aws:v1.0.0
  jetway push provider-aws.xpkg ghcr.io/acme/provider-family-aws:v1.0.0`,
		Args: argCount(2, 2),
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
		for _, one := range append([]xpkg.Pushed{*pushed}, pushed.Members...) {
			fmt.Fprintf(cmd.OutOrStdout(), "Pushed %s@%s\n", one.Reference, one.Digest)
		}
		return nil
	}
	return cmd
}
