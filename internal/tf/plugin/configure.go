package plugin

import (
	"context"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/protocol"
)

// A Config is all that sets one plugin process apart from another.
type Config struct {
	// Owner names the object that the configuration comes from.
	Owner string
	// Digest is equal for configs whose Values, Env and Isolated are equal.
	Digest string

	// Values is the provider block.
	Values tf.Object
	// Env holds further variables, as NAME=value.
	Env []string
	// Isolated keeps this process's environment and folders from the plugin.
	Isolated bool
}

// A ConfigError means that the plugin rejected its configuration.
type ConfigError struct{ error }

func (e ConfigError) Unwrap() error { return e.error }

// terraformVersion is what plugins are told. They use it in their user agent,
// and to refuse releases from before 0.12.
const terraformVersion = "1.11.0"

// Capabilities is what we tell plugins that we support.
func Capabilities() *protocol.ClientCapabilities {
	return &protocol.ClientCapabilities{WriteOnlyAttributesAllowed: true}
}

// configure gives a new process its one and only configuration.
func configure(ctx context.Context, p *process, schemas *schemaCache, values tf.Object) error {
	codec, err := schemas.prepare(ctx, p)
	if err != nil {
		return err
	}
	config, err := codec.Configuration(values)
	if err != nil {
		return ConfigError{err}
	}
	validated := &protocol.ValidateProviderResponse{}
	if err := p.call(ctx, protocol.ValidateProvider, &protocol.ValidateProviderRequest{Config: config}, validated); err != nil {
		return err
	}
	if err := protocol.Errors(validated.GetDiagnostics()); err != nil {
		return ConfigError{err}
	}
	configured := &protocol.DiagnosticsResponse{}
	request := &protocol.ConfigureRequest{TerraformVersion: terraformVersion, Config: config, ClientCapabilities: Capabilities()}
	if err := p.call(ctx, protocol.Configure, request, configured); err != nil {
		return err
	}
	if err := protocol.Errors(configured.GetDiagnostics()); err != nil {
		return ConfigError{err}
	}
	return nil
}
