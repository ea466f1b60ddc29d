package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jetway-io/jetway/internal/tool/dev"
	"github.com/jetway-io/jetway/internal/tool/importer"
)

func newImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import [--dir DIR] [--manage] STATE",
		Short: "Print a Terraform state file as manifests",
		Long: `Import prints an object and a state Secret for each of the provider's resources in a
Terraform or OpenTofu state file. STATE is that file, or - for standard input.

IDs of other imported resources become references, and sensitive values become Secrets.
The objects only observe, unless --manage is given. What is skipped, and why, goes to
standard error.

The output holds secrets. It may be applied in any order, and more than once. Import
itself changes nothing, and talks to no cluster and no cloud. It cannot plan, so apply
its output without --manage first, and see that each object reports Drifted=False.

The plugin's own validation decides which values a spec can hold. Besides the folders
of --plugin-dir, the plugin is looked for in .terraform, beside STATE and in the
current folder.`,
		Example: `  jetway import --dir provider-aws --namespace team-a terraform.tfstate > imported.yaml
  tofu state pull | jetway import --dir ../provider-aws --namespace team-a - | kubectl apply --server-side -f -`,
		Args: argCount(1, 1),
	}
	var options importer.Options
	source := addAPIFlags(cmd)
	cmd.Flags().BoolVar(&options.Manage, "manage", false, "let the provider update and delete the resources, and not only observe them")
	cmd.Flags().StringVarP(&options.Namespace, "namespace", "n", "default", "the `namespace` of the objects and of their Secrets")
	cmd.Flags().StringVar(&options.ProviderNamespace, "provider-namespace", "crossplane-system", "the `namespace` in which the provider runs and keeps its state; under jetway dev, that is "+dev.Namespace)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name, state := "standard input", cmd.InOrStdin()
		if args[0] != "-" {
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			name, state = args[0], file
		}
		installed := filepath.Join(".terraform", "providers")
		loaded, err := source.load(cmd, filepath.Join(filepath.Dir(args[0]), installed), installed)
		if err != nil {
			return err
		}
		defer loaded.close()
		options.API, options.Plugin = loaded.api, loaded.plugin
		result, err := importer.Import(cmd.Context(), options, name, state)
		if err != nil {
			return err
		}
		if _, err := cmd.OutOrStdout().Write(result.Manifests); err != nil {
			return err
		}
		printImport(cmd.ErrOrStderr(), result, options.ProviderNamespace, loaded.noPlugin)
		return nil
	}
	return cmd
}

func printImport(w io.Writer, r *importer.Result, providerNamespace, noPlugin string) {
	for _, skipped := range r.Skipped {
		fmt.Fprintf(w, "skipped %s: %s\n", skipped.Address, skipped.Message)
	}
	for _, note := range r.Notes {
		fmt.Fprintf(w, "note    %s: %s\n", note.Address, note.Message)
	}
	fmt.Fprintf(w, "Imported %s (%d managed, %d observed), and skipped %d.\n", count(r.Imported, "resource"), r.Managed, r.Imported-r.Managed, len(r.Skipped))
	if r.Imported == 0 {
		return
	}
	fmt.Fprintf(w, "They need %s, and a provider that runs in the namespace %s.\n", strings.Join(r.Configs, ", "), providerNamespace)
	if noPlugin != "" {
		fmt.Fprintf(w, "The specs are unchecked, and may list in ignoreChanges what they could have set, since %s.\n", noPlugin)
	}
	if r.Managed > 0 {
		fmt.Fprintln(w, "Deleting a managed object destroys its resource. Take the resources out of Terraform's state with `state rm`, not `destroy`.")
	}
}
