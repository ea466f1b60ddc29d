package plugin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/go-logr/logr"

	"github.com/jetway-io/jetway/internal/convert"
	"github.com/jetway-io/jetway/internal/descriptor"
	"github.com/jetway-io/jetway/internal/terraform"
	"github.com/jetway-io/jetway/internal/wire"
)

// offlineTimeout bounds a call that should only compute.
const offlineTimeout = time.Minute

// An Offline is a plugin that is never configured, and has none of our
// environment. So it holds no credentials, and knows of no outside system.
//
// Its process starts on first use, and again after a crash. It serves one goroutine.
type Offline struct {
	address    terraform.Address
	executable string
	dir        string

	schemas catalog
	process *process
}

// ErrNotAtHand means that no folder holds the plugin.
var ErrNotAtHand = errors.New("the plugin is not at hand")

// OpenOffline takes a release from the first of the filesystem mirrors that has
// it. It downloads nothing. The result must be closed.
func OpenOffline(ctx context.Context, source, version string, mirrors ...string) (*Offline, error) {
	address, err := terraform.ParseAddress(source)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "jetway-")
	if err != nil {
		return nil, err
	}
	var first error
	for _, mirror := range slices.DeleteFunc(slices.Clone(mirrors), func(m string) bool { return m == "" }) {
		executable, err := terraform.FindPlugin(ctx, "", address, version, mirror, dir)
		if err == nil {
			return &Offline{address: address, executable: executable, dir: dir}, nil
		}
		if first == nil {
			first = err
		}
	}
	if first == nil {
		first = fmt.Errorf("name a folder that holds %s %s with --plugin-dir or $JETWAY_PLUGIN_DIR", address.Source(), version)
	}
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

func (o *Offline) typeOf(ctx context.Context, r *descriptor.Resource) (*Type, error) {
	if err := o.ready(ctx); err != nil {
		return nil, err
	}
	if r.Mode == descriptor.Provider {
		return &Type{Name: r.Type, Shape: o.schemas.provider}, nil
	}
	return o.schemas.lookup(typeKey{r.Type, r.Mode == descriptor.Data})
}

// Validate returns what the plugin finds wrong with the configuration of a
// resource, a data source or the provider. Any value may be [wire.Unknown].
func (o *Offline) Validate(ctx context.Context, r *descriptor.Resource, values convert.Object) (wire.Problems, error) {
	t, err := o.typeOf(ctx, r)
	if err != nil {
		return nil, err
	}
	config, err := t.Shape.Configuration(values)
	if err != nil {
		return wire.Problems{{Message: err.Error()}}, nil // The fault is in the values.
	}
	ctx, cancel := context.WithTimeout(ctx, offlineTimeout)
	defer cancel()
	var response interface{ GetDiagnostics() []*wire.Diagnostic } = &wire.DiagnosticsResponse{}
	switch r.Mode {
	case descriptor.Provider:
		response = &wire.ValidateProviderResponse{}
		err = o.process.call(ctx, wire.ValidateProvider, &wire.ValidateProviderRequest{Config: config}, response)
	case descriptor.Data:
		err = o.process.call(ctx, wire.ValidateData, &wire.ValidateDataRequest{TypeName: t.Name, Config: config}, response)
	default:
		err = o.process.call(ctx, wire.ValidateResource, &wire.ValidateResourceRequest{TypeName: t.Name, Config: config, ClientCapabilities: Capabilities()}, response)
	}
	if err != nil && !o.process.alive() {
		return wire.Problems{{Message: "the Terraform provider crashed on this configuration"}}, nil // Others may yet pass.
	}
	problems, _ := errors.AsType[wire.Problems](wire.Errors(response.GetDiagnostics()))
	return problems, err
}

// Upgrade returns the values of a resource whose state has an older schema
// version. It fails where the provider's upgrader needs a configuration.
func (o *Offline) Upgrade(ctx context.Context, r *descriptor.Resource, version int64, attributes []byte) (convert.Object, error) {
	t, err := o.typeOf(ctx, r)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, offlineTimeout)
	defer cancel()
	response := &wire.UpgradeStateResponse{}
	request := &wire.UpgradeStateRequest{TypeName: t.Name, Version: version, RawState: &wire.RawState{Json: attributes}}
	if err := errors.Join(o.process.call(ctx, wire.UpgradeState, request, response), wire.Errors(response.GetDiagnostics())); err != nil {
		return nil, err
	}
	v, err := t.Shape.Decode(response.GetUpgradedState())
	if err != nil {
		return nil, err
	}
	values, ok := wire.Plain(t.Shape.Storable(v)).(convert.Object)
	if !ok {
		return nil, fmt.Errorf("%s returned no state", wire.UpgradeState)
	}
	return values, nil
}
