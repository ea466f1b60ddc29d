package project

import (
	"context"
	"errors"

	"github.com/go-logr/logr"

	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/internal/tf/install"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// completeSchema adds what the CLI did not print, by asking the plugin itself.
func completeSchema(ctx context.Context, provider *schema.Provider, cli install.CLI, plugin install.Plugin) error {
	eng, err := engine.New(engine.Options{Plugin: plugin.Executable, Address: plugin.Address, MaxConcurrency: 1, MaxPlugins: 1, Log: logr.Discard()})
	if err != nil {
		return err
	}
	own, err := eng.Schema(ctx)
	if err := errors.Join(err, eng.Close()); err != nil {
		return err
	}
	for extra, names := range install.Extras(own) {
		provider.SetExtra(extra, names)
	}
	if cli.KnowsWriteOnly() {
		return nil
	}
	// Unmarked, a write-only secret could become a plain field of the API.
	for name, resource := range provider.Resources {
		paths, err := install.WriteOnlyArguments(own, name)
		if err != nil {
			return err
		}
		for _, path := range paths {
			// Only the members of object types are shared, and they have no flags.
			if f := fieldAt(resource.Fields, path); f != nil {
				f.WriteOnly = true
			}
		}
	}
	return nil
}

func fieldAt(fields schema.Fields, path []string) *schema.Field {
	f := fields.Get(path[0])
	if f == nil || len(path) == 1 {
		return f
	}
	return fieldAt(f.Type.Innermost().Fields, path[1:])
}
