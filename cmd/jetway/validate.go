package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/spf13/cobra"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/tf/plugin"
	"github.com/jetway-io/jetway/internal/tool/project"
	"github.com/jetway-io/jetway/internal/tool/validate"
)

func newValidateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate [--dir DIR] FILE...",
		Short: "Check manifests offline",
		Long: `Validate checks manifests as the API server would, then as the provider's controller
would, and then with the Terraform provider's own validation if its plugin is at hand.
It needs no cluster and no credentials, and never configures the plugin.

Each FILE is YAML or JSON, a folder of such files, or - for standard input. Objects of
other kinds are passed over, but the provider's resources within patch-and-transform
Compositions are checked, and so are the paths that patches name in them.

It exits 1 if a manifest is invalid.`,
		Example: `  jetway validate examples/
  jetway validate --dir provider-aws --plugin-dir mirror network.yaml
  kustomize build . | jetway validate --dir provider-aws --output json -`,
		Args: argCount(1, math.MaxInt),
	}
	source, format := addAPIFlags(cmd), addOutputFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		loaded, err := source.load(cmd)
		if err != nil {
			return err
		}
		defer loaded.close()
		report, err := validate.Paths(cmd.Context(), validate.Options{API: loaded.api, Plugin: loaded.plugin, Stdin: cmd.InOrStdin()}, args...)
		if err != nil {
			return err
		}
		if *format == formatJSON {
			err = printJSON(cmd.OutOrStdout(), struct {
				Valid bool `json:"valid"`
				*validate.Report
				ProviderValidation bool   `json:"providerValidation"`
				Reason             string `json:"providerValidationSkipped,omitempty"`
			}{len(report.Findings) == 0, report, loaded.plugin != nil, loaded.noPlugin})
		} else {
			printFindings(cmd.OutOrStdout(), report, loaded.noPlugin)
		}
		return finding(len(report.Findings) > 0, err)
	}
	return cmd
}

func printFindings(w io.Writer, report *validate.Report, noPlugin string) {
	for _, f := range report.Findings {
		fmt.Fprintln(w, f)
	}
	fmt.Fprintf(w, "Checked %s, and found %s.", count(report.Checked, "object"), count(len(report.Findings), "problem"))
	if report.Foreign > 0 {
		fmt.Fprintf(w, " Passed over %s of other kinds.", count(report.Foreign, "object"))
	}
	if fmt.Fprintln(w); noPlugin != "" {
		fmt.Fprintf(w, "The Terraform provider's own validation did not run, since %s.\n", noPlugin)
	}
}

// apiFlags say which provider's manifests a command reads or writes.
type apiFlags struct{ dir, pluginDir string }

func addAPIFlags(cmd *cobra.Command) *apiFlags {
	f := &apiFlags{}
	cmd.Flags().StringVar(&f.dir, "dir", ".", "the `folder` that holds jetway.yaml")
	cmd.Flags().StringVar(&f.pluginDir, "plugin-dir", "",
		"take the plugin from the filesystem mirror in this `folder` (default: $JETWAY_PLUGIN_DIR, then $TF_PLUGIN_CACHE_DIR)")
	return f
}

// A loadedAPI has a plugin, or else the reason why not.
type loadedAPI struct {
	api      *generator.API
	plugin   *plugin.Offline
	noPlugin string
}

// load looks for the plugin in the further mirrors too. Only the lack of one
// that the flag asks for is an error.
func (f *apiFlags) load(cmd *cobra.Command, further ...string) (*loadedAPI, error) {
	p, err := project.Open(cmd.Context(), f.dir)
	if err != nil {
		return nil, err
	}
	l := &loadedAPI{}
	if l.api, err = p.API(cmd.Context()); err != nil {
		return nil, err
	}
	mirrors := []string{cmp.Or(f.pluginDir, os.Getenv("JETWAY_PLUGIN_DIR"))}
	if f.pluginDir == "" {
		for _, dir := range append([]string{os.Getenv("TF_PLUGIN_CACHE_DIR")}, further...) {
			if _, err := os.Stat(dir); err == nil {
				mirrors = append(mirrors, dir)
			}
		}
	}
	release := l.api.Config.Terraform
	l.plugin, err = plugin.OpenOffline(cmd.Context(), release.Source, release.Version, mirrors...)
	if errors.Is(err, plugin.ErrNotAtHand) && f.pluginDir == "" {
		l.noPlugin, err = err.Error(), nil
	}
	return l, err
}

func (l *loadedAPI) close() {
	if l.plugin != nil {
		l.plugin.Close()
	}
}
