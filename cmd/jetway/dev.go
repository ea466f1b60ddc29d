package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/jetway-io/jetway/internal/tool/dev"
)

func newDevCommand() *cobra.Command {
	var opts dev.Options
	cmd := &cobra.Command{
		Use:   "dev [DIR]",
		Short: "Run the provider on a local control plane",
		Long: `Dev generates and builds the provider, starts etcd and an API server on loopback,
installs the CRDs, and runs the provider. It does so again when jetway.yaml changes.
It needs no cluster and no Docker. The resources that you apply are real.

The data, which holds their state, stays in DIR/.jetway/dev between runs. Ctrl-C lets
running changes finish, and then stops everything.

It looks for OpenTofu, etcd, kube-apiserver and kubectl in KUBEBUILDER_ASSETS and on
PATH, and fetches what is missing. With over 200 kinds, it installs each CRD when you
first apply an object of its kind.

DIR holds jetway.yaml, and defaults to the current folder.`,
		Example: `  jetway dev provider-random
  jetway dev --kubeconfig-out /tmp/dev.kubeconfig
  jetway dev --kubeconfig ~/.kube/config`,
		Args: argCount(0, 1),
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.KubeconfigOut, "kubeconfig-out", "", "once all is ready, copy the control plane's kubeconfig to this `file`")
	flags.StringVar(&opts.Kubeconfig, "kubeconfig", "", "use the current context of this kubeconfig `file`, and start no control plane")
	cmd.MarkFlagsMutuallyExclusive("kubeconfig", "kubeconfig-out")
	addPluginFlags(cmd, &opts.TerraformBinary, &opts.PluginDir)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, stop := outlastTerminal(cmd.Context())
		defer stop()
		opts.Dir, opts.Progress = dirArgument(args), cmd.OutOrStdout()
		err := dev.Run(ctx, opts)
		if errors.Is(err, dev.ErrRefused) {
			fmt.Fprintln(cmd.ErrOrStderr(), "jetway:", err)
			return errFinding
		}
		return keepVisible(cmd, err)
	}
	return cmd
}

// outlastTerminal makes a closed terminal mean what Ctrl-C does, and lets the
// command finish after the reader of its output, such as tee, has gone.
func outlastTerminal(ctx context.Context) (context.Context, context.CancelFunc) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if signal.Ignored(syscall.SIGHUP) { // As under nohup.
		return context.WithCancel(ctx)
	}
	return signal.NotifyContext(ctx, syscall.SIGHUP)
}

// keepVisible prints an error that came after Ctrl-C, of which run would only say "interrupted".
func keepVisible(cmd *cobra.Command, err error) error {
	if cause := context.Cause(cmd.Context()); err != nil && cause != nil && !errors.Is(err, cause) && !errors.Is(err, context.Canceled) {
		fmt.Fprintln(cmd.ErrOrStderr(), "jetway:", err)
	}
	return err
}
