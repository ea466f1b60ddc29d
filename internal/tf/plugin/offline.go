package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/go-logr/logr"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/install"
	"github.com/jetway-io/jetway/internal/tf/protocol"
)

// offlineTimeout bounds a call that should only compute.
const offlineTimeout = time.Minute

// An Offline is a plugin that is never configured, and has none of our
// environment. So it holds no credentials, and knows of no outside system.
//
// Its process starts on first use, and again after a crash. It serves one goroutine.
type Offline struct {
	address    install.Address
	executable string
	dir        string

	schemas schemaCache
	process *process
}

// ErrNotAtHand means that no folder holds the plugin.
var ErrNotAtHand = errors.New("the plugin is not at hand")

// OpenOffline takes a release from the first of the filesystem mirrors that has
// it. It downloads nothing. The result must be closed.
func OpenOffline(ctx context.Context, source, version string, mirrors ...string) (*Offline, error) {
	address, err := install.ParseAddress(source)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "jetway-")
	if err != nil {
		return nil, err
	}
	var first error
	for _, mirror := range slices.DeleteFunc(slices.Clone(mirrors), func(m string) bool { return m == "" }) {
		executable, err := install.FindPlugin(ctx, "", address, version, mirror, dir)
		if err == nil {
			return &Offline{address: address, executable: executable, dir: dir}, nil
		}
		first = cmp.Or(first, err)
	}
	first = cmp.Or(first, fmt.Errorf("name a folder that holds %s %s with --plugin-dir or $JETWAY_PLUGIN_DIR", address.Source(), version))
	return nil, errors.Join(fmt.Errorf("%w: %w", ErrNotAtHand, first), os.RemoveAll(dir))
}

// Close stops the process, and removes its files.
func (o *Offline) Close() {
	o.stop()
	_ = os.RemoveAll(o.dir) // It is a temporary folder, and holds no secret.
}

func (o *Offline) stop() {
	if o.process != nil {
		o.process.stop()
		o.process = nil
	}
}

func (o *Offline) ready(ctx context.Context) (err error) {
	if o.process != nil && o.process.alive() {
		return nil
	}
	o.stop()
	options := Options{Executable: o.executable, Name: o.address.Type, Dir: o.dir, Log: logr.Discard()}
	if o.process, err = start(options, Config{Isolated: true}); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if _, err = o.schemas.prepare(ctx, o.process); err != nil {
		o.stop()
	}
	return err
}

func (o *Offline) typeOf(ctx context.Context, mode tf.Mode, typeName string) (*Type, error) {
	if err := o.ready(ctx); err != nil {
		return nil, err
	}
	if mode == tf.Provider {
		return &Type{Name: typeName, Shape: o.schemas.provider}, nil
	}
	return o.schemas.lookup(typeKey{typeName, mode == tf.Data})
}

// Validate returns what the plugin finds wrong with the configuration of a
// resource, a data source or the provider. Any value may be [protocol.Unknown].
func (o *Offline) Validate(ctx context.Context, mode tf.Mode, typeName string, values tf.Object) (protocol.Problems, error) {
	t, err := o.typeOf(ctx, mode, typeName)
	if err != nil {
		return nil, err
	}
	config, err := t.Shape.Configuration(values)
	if err != nil {
		return protocol.Problems{{Message: err.Error()}}, nil // The fault is in the values.
	}
	ctx, cancel := context.WithTimeout(ctx, offlineTimeout)
	defer cancel()
	var response protocol.Response = &protocol.DiagnosticsResponse{}
	switch mode {
	case tf.Provider:
		response = &protocol.ValidateProviderResponse{}
		err = o.process.call(ctx, protocol.ValidateProvider, &protocol.ValidateProviderRequest{Config: config}, response)
	case tf.Data:
		err = o.process.call(ctx, protocol.ValidateData, &protocol.ValidateDataRequest{TypeName: t.Name, Config: config}, response)
	default:
		err = o.process.call(ctx, protocol.ValidateResource, &protocol.ValidateResourceRequest{TypeName: t.Name, Config: config, ClientCapabilities: Capabilities()}, response)
	}
	if err != nil && !o.process.alive() {
		return protocol.Problems{{Message: "the Terraform provider crashed on this configuration"}}, nil // Others may yet pass.
	}
	problems, _ := errors.AsType[protocol.Problems](protocol.Errors(response.GetDiagnostics()))
	return problems, err
}

// Upgrade returns the values of a resource whose state has an older schema
// version. It fails where the provider's upgrader needs a configuration.
func (o *Offline) Upgrade(ctx context.Context, typeName string, version int64, attributes []byte) (tf.Object, error) {
	t, err := o.typeOf(ctx, tf.Managed, typeName)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, offlineTimeout)
	defer cancel()
	response := &protocol.UpgradeStateResponse{}
	request := &protocol.UpgradeStateRequest{TypeName: t.Name, Version: version, RawState: &protocol.RawState{Json: attributes}}
	if err := errors.Join(o.process.call(ctx, protocol.UpgradeState, request, response), protocol.Errors(response.GetDiagnostics())); err != nil {
		return nil, err
	}
	values, err := t.Shape.Values(response.GetUpgradedState())
	if err == nil && values == nil {
		err = fmt.Errorf("%s returned no state", protocol.UpgradeState)
	}
	return values, err
}
