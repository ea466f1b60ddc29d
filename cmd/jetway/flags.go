package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jetway-io/jetway/internal/tool/crds"
	"github.com/jetway-io/jetway/internal/tool/kube"
)

// The values of --output.
const (
	formatText     = "text"
	formatJSON     = "json"
	formatMarkdown = "markdown"
)

type formatFlag struct {
	value   string
	choices []string
}

// addOutputFlag offers text, JSON and any further formats.
func addOutputFlag(cmd *cobra.Command, more ...string) *string {
	f := &formatFlag{value: formatText, choices: append([]string{formatText, formatJSON}, more...)}
	cmd.Flags().VarP(f, "output", "o", strings.Join(f.choices, " or "))
	return &f.value
}

func (f *formatFlag) String() string { return f.value }
func (f *formatFlag) Type() string   { return "format" }

func (f *formatFlag) Set(value string) error {
	if f.value = value; !slices.Contains(f.choices, value) {
		return fmt.Errorf("it must be %s", strings.Join(f.choices, " or "))
	}
	return nil
}

// addSchemaFlags adds the flags that say where a provider's schema comes from.
func addSchemaFlags(cmd *cobra.Command, schemaFile, terraformBinary, pluginDir *string) {
	cmd.Flags().StringVar(schemaFile, "schema", "", "read the output of 'tofu providers schema -json' from this `file`, and run no plugin")
	addPluginFlags(cmd, terraformBinary, pluginDir)
}

// addPluginFlags adds the flags that say where the CLI and the plugin are.
func addPluginFlags(cmd *cobra.Command, terraformBinary, pluginDir *string) {
	flags := cmd.Flags()
	flags.StringVar(terraformBinary, "terraform-binary", "",
		"the CLI's `path` (default: $JETWAY_TERRAFORM_BINARY, then tofu or terraform on PATH, then a download)")
	flags.StringVar(pluginDir, "plugin-dir", "",
		"take the plugin from the filesystem mirror in this `folder`, not the registry (default: $JETWAY_PLUGIN_DIR)")
	cmd.PreRun = func(*cobra.Command, []string) {
		*terraformBinary = cmp.Or(*terraformBinary, os.Getenv("JETWAY_TERRAFORM_BINARY"))
		*pluginDir = cmp.Or(*pluginDir, os.Getenv("JETWAY_PLUGIN_DIR"))
	}
}

func addAcceptFlag(cmd *cobra.Command, accept *bool) {
	cmd.Flags().BoolVar(accept, "accept-breaking", false, "go ahead even if that breaks the API in jetway.lock")
}

func addClusterFlags(cmd *cobra.Command) *crds.Access {
	access := &crds.Access{}
	addKubeconfigFlags(cmd, &access.Kubeconfig, &access.Context)
	return access
}

func addKubeconfigFlags(cmd *cobra.Command, kubeconfig, context *string) {
	cmd.Flags().StringVar(kubeconfig, "kubeconfig", "", "the kubeconfig `file` (default: $KUBECONFIG, then ~/.kube/config)")
	cmd.Flags().StringVar(context, "context", "", "the `name` of a context in the kubeconfig (default: the current one)")
}

// addNamespaceFlags adds kubectl's flags for a command that works in one namespace.
func addNamespaceFlags(cmd *cobra.Command) *kube.Access {
	access := &kube.Access{}
	addKubeconfigFlags(cmd, &access.Kubeconfig, &access.Context)
	cmd.Flags().StringVarP(&access.Namespace, "namespace", "n", "", "the `namespace` (default: that of the context)")
	return access
}

// addSelectionFlags adds -A and -l to those.
func addSelectionFlags(cmd *cobra.Command) *kube.Access {
	access := addNamespaceFlags(cmd)
	cmd.Flags().BoolVarP(&access.AllNamespaces, "all-namespaces", "A", false, "look in every namespace")
	cmd.Flags().StringVarP(&access.Selector, "selector", "l", "", "take only the objects with these `labels`, such as app=shop,tier!=test")
	return access
}

// dirArgument returns the optional argument DIR.
func dirArgument(args []string) string {
	if len(args) > 0 {
		return args[0]
	}
	return "."
}
