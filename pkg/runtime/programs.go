package runtime

import (
	"context"
	"strings"

	"github.com/go-logr/logr"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf/install"
	"github.com/jetway-io/jetway/internal/tf/protocol"
)

// findPlugin returns the plugin's executable. One that must be downloaded or
// unpacked is kept in the user's private cache.
func findPlugin(ctx context.Context, cli string, address install.Address, version, mirror string, log logr.Logger) (string, error) {
	version, err := install.ParseVersion(version)
	if err != nil {
		return "", err
	}
	plugin, err := install.ResolvePlugin(ctx, cli, address, version, mirror, "")
	for _, warning := range plugin.Warnings {
		log.Info("Check the source of the Terraform provider", "warning", warning)
	}
	return plugin.Executable, err
}

// verifyCLI fails if the CLI is too old for an argument that the API offers. It goes
// by the plugin's schema, since descriptors that were made with such a CLI may not say.
func verifyCLI(ctx context.Context, path string, schema *protocol.SchemaResponse, controllers []Controller) error {
	cli, err := install.CheckCLI(ctx, path)
	if err != nil || cli.KnowsWriteOnly() {
		return err
	}
	for _, c := range controllers {
		if c.DataSource {
			continue
		}
		arguments, err := install.WriteOnlyArguments(schema, c.TerraformType)
		if err != nil {
			return err
		}
		for _, names := range arguments {
			resource, err := descriptor.Decode(c.Descriptor)
			if err != nil {
				return err
			}
			if offers(resource.Root, names) {
				return cli.TooOldFor(c.TerraformType + "." + strings.Join(names, "."))
			}
		}
	}
	return nil
}

// offers reports whether the API has the field that the Terraform names lead to.
func offers(t *descriptor.Type, names []string) bool {
	for _, name := range names {
		for t.Elem != nil {
			t = t.Elem
		}
		f := t.Field(name)
		if f == nil || f.JSON == "" {
			return false
		}
		t = f.Type
	}
	return true
}
