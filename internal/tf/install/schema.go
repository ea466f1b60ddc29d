package install

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

// FetchSchema returns the plugin's schema, as `providers schema -json` prints it.
//
// The plugin runs with an empty home folder and almost no environment. An SDKv2
// provider calls a required argument optional when a variable supplies it, so
// the schema would otherwise depend on who asks.
func FetchSchema(ctx context.Context, cli string, plugin Plugin) ([]byte, error) {
	text, err := fetchSchema(ctx, cli, plugin)
	if err != nil {
		return nil, fmt.Errorf("cannot get the schema of %s %s: %w", plugin.Address.Source(), plugin.Version, err)
	}
	return text, nil
}

func fetchSchema(ctx context.Context, cli string, plugin Plugin) ([]byte, error) {
	workspace, err := os.MkdirTemp("", "jetway-schema-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(workspace)

	// A mirror of this one plugin keeps the CLI off the network.
	mirror := filepath.Join(workspace, "mirror")
	link := unpackedRelease(mirror, plugin.Address, plugin.Version)
	if err := os.MkdirAll(filepath.Dir(link), 0o700); err != nil {
		return nil, err
	}
	if err := os.Symlink(filepath.Dir(plugin.Executable), link); err != nil {
		return nil, err
	}
	settings := filepath.Join(workspace, "cli.tfrc")
	installation := "provider_installation {\n  filesystem_mirror {\n    path = " + strconv.Quote(mirror) + "\n  }\n}\n"
	if err := os.WriteFile(settings, []byte(installation), 0o600); err != nil {
		return nil, err
	}

	tf, err := newWorkspace(cli, workspace, plugin.Address.String(), plugin.Version, map[string]string{
		"TF_CLI_CONFIG_FILE": settings,
		"HOME":               workspace,
		"PATH":               os.Getenv("PATH"),
	})
	if err != nil {
		return nil, err
	}
	if err := initWorkspace(ctx, tf); err != nil {
		return nil, err
	}
	// terraform-exec decodes the schema, and we want the text.
	var text bytes.Buffer
	tf.SetStdout(&text)
	if _, err := tf.ProvidersSchema(ctx); err != nil {
		return nil, err
	}
	return text.Bytes(), nil
}
