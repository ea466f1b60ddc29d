package plugin

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/protocol"
)

// A Config says which process to lease, and on what terms.
type Config struct {
	// Owner names the object that the configuration comes from.
	Owner string
	// Digest is equal for configs whose Values, Env and Isolated are equal, for each Variant.
	Digest string

	// Values is the provider block.
	Values tf.Object
	// Variant tells apart the blocks that one config gives to resources in different regions. They share its Digest.
	Variant string
	// Env holds further variables, as NAME=value.
	Env []string
	// Isolated keeps this process's environment and folders from the plugin.
	Isolated bool

	// MaxAge is how long a process takes new leases.
	MaxAge time.Duration
	// CallsPerSecond, unless it is zero, limits the owner's calls. See [Lease.AwaitTurn].
	CallsPerSecond float64
	// Solo, if set, names a resource that is to have a process to itself.
	Solo string
}

// A ConfigError means that the plugin rejected its configuration, crashed on it or took too long with it.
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
func configure(ctx context.Context, p *process, schemas *schemaCache, values tf.Object, timeout time.Duration) error {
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
		return ConfigError{err}
	}
	if err := protocol.Errors(validated.GetDiagnostics()); err != nil {
		return ConfigError{err}
	}
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = WithTimeout(ctx, timeout)
		defer cancel()
	}
	configured := &protocol.DiagnosticsResponse{}
	request := &protocol.ConfigureRequest{TerraformVersion: terraformVersion, Config: config, ClientCapabilities: Capabilities()}
	if err := p.call(ctx, protocol.Configure, request, configured); err != nil {
		return ConfigError{err}
	}
	if err := protocol.Errors(configured.GetDiagnostics()); err != nil {
		return ConfigError{err}
	}
	return nil
}

// ErrTimeout marks a call that was given up.
var ErrTimeout = errors.New("timed out")

// WithTimeout returns a context whose calls fail with [ErrTimeout]. The plugin is not told of the
// deadline, or it might answer first with an error in its own words.
func WithTimeout(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(d, func() { cancel(fmt.Errorf("%w: no answer came within %s", ErrTimeout, d)) })
	return ctx, func() {
		timer.Stop()
		cancel(nil)
	}
}
