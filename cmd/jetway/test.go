package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/jetway-io/jetway/internal/tool/conformance"
)

func newTestCommand() *cobra.Command {
	var opts conformance.Options
	cmd := &cobra.Command{
		Use:   "test [DIR]",
		Short: "Take the provider's examples through the conformance suite",
		Long: `Test creates, changes and deletes real resources. On a control plane of its own, it
takes each example in DIR/examples through create, poll, update, restart, import and
delete, and checks every condition that the provider writes. It exits 1 if a step fails.

An example declares its update in the annotation conformance.jetway.io/update, as
fields of spec.forProvider. A step that does not apply is reported as skipped.

After a failure or Ctrl-C it deletes what it created. If it cannot, it keeps the state
in DIR/.jetway/test, and the next run tries again.

DIR holds jetway.yaml, and defaults to the current folder.`,
		Example: `  jetway test
  jetway test provider-aws --examples examples/s3 --examples sandbox-config.yaml --junit report.xml`,
		Args: argCount(0, 1),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&opts.Examples, "examples", nil, "test the manifests at this `path`, a file or a folder, instead of DIR/examples; may be repeated")
	flags.DurationVar(&opts.Timeout, "timeout", conformance.DefaultTimeout, "how long each step may take")
	junit := flags.String("junit", "", "also write a JUnit report to this `file`")
	addPluginFlags(cmd, &opts.TerraformBinary, &opts.PluginDir)
	format := addOutputFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if opts.Timeout <= 0 {
			return withUsage(cmd, errors.New("--timeout must be more than 0"))
		}
		// A report that cannot be written should show before any resource is created, and an old one must not pass for new.
		if err := writeJUnit(*junit, nil); err != nil {
			return err
		}
		ctx, stop := outlastTerminal(cmd.Context())
		defer stop()
		opts.Dir, opts.Progress = dirArgument(args), cmd.ErrOrStderr()
		report, err := conformance.Run(ctx, opts)
		if report == nil {
			return keepVisible(cmd, err)
		}
		if out := cmd.OutOrStdout(); *format == formatJSON {
			fmt.Fprint(cmd.ErrOrStderr(), report.Unfinished())
			err = errors.Join(err, printJSON(out, report))
		} else {
			fmt.Fprint(out, report.Text(term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"))
		}
		return finding(!report.Passed, keepVisible(cmd, errors.Join(err, writeJUnit(*junit, report))))
	}
	return cmd
}

// writeJUnit leaves the file empty if there is no report.
func writeJUnit(path string, report *conformance.Report) error {
	if path == "" {
		return nil
	}
	var text bytes.Buffer
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if report != nil {
		err = errors.Join(err, report.WriteJUnit(&text))
	}
	if err := errors.Join(err, os.WriteFile(path, text.Bytes(), 0o644)); err != nil {
		return fmt.Errorf("--junit: %w", err)
	}
	return nil
}
