package reconcile

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/tf"
)

// publish shows what was observed. A resource is Ready only once its connection
// details are out.
func (p *pass) publish(ctx context.Context) error {
	if p.observed == nil {
		p.status.AtProvider = nil
		if p.status.GetCondition(xpv2.TypeReady).Reason != xpv2.ReasonCreating || !p.policies.ShouldCreate() {
			p.setCondition(xpv2.Unavailable())
		}
		// Nothing is created whose secrets would have nowhere to go.
		return p.checkConnection(ctx)
	}
	if err := p.show(ctx, p.observed.Values); err != nil {
		return err
	}
	if p.observed.Instance.Tainted {
		p.setCondition(xpv2.Creating())
	} else {
		p.reportAvailable()
	}
	return nil
}

// reportAvailable leaves Ready as it is while connection details are held up.
func (p *pass) reportAvailable() {
	if p.unpublished == nil {
		p.setCondition(xpv2.Available())
	}
}

// show puts values in the status and the connection Secret.
func (p *pass) show(ctx context.Context, values tf.Object) (err error) {
	if p.status.AtProvider, err = p.atProvider(convert.ToAPI(p.resource.Root, values, p.secrets.secrecy())); err != nil {
		return err
	}
	details := convert.ConnectionDetails(p.resource.Root, values)
	maps.Copy(details, convert.AliasedDetails(p.resource, values))
	if p.object.Spec.ConnectionSecret != nil && !p.lacksSecrets(ctx, details) {
		derived, err := p.Resolver.Hooks.Details(ctx, p.resource, &p.object.ObjectMeta, values)
		if p.unpublished = err; err != nil {
			return nil //nolint:nilerr // The pass goes on, and reports it last.
		}
		maps.Copy(details, derived)
	}
	return p.writeConnection(ctx, details)
}

// lacksSecrets reports whether the connection Secret has a secret that went with
// lost state. What a hook derived from that must not be derived again without it.
func (p *pass) lacksSecrets(ctx context.Context, details map[string][]byte) bool {
	if p.state == nil || !p.state.Recovered || p.config.Store != nil {
		return false
	}
	_, present, _ := p.connectionSecret(ctx) // The write reports a failure.
	if present == nil {
		return false
	}
	for name, value := range present.Data {
		if strings.HasPrefix(name, convert.DetailPrefix) && len(value) > 0 && len(details[name]) == 0 {
			return true
		}
	}
	return false
}

// maxAtProvider leaves room for the spec within the size that etcd allows an object.
const maxAtProvider = 512 << 10

// atProvider encodes the status's values, without the largest if they would not
// fit. It returns the present text if that means the same, since the API server
// spells some values otherwise than we do.
func (p *pass) atProvider(values tf.Object) (json.RawMessage, error) {
	data, err := json.Marshal(values)
	for err == nil && len(data) > maxAtProvider {
		largest := slices.MaxFunc(slices.Sorted(maps.Keys(values)), func(a, b string) int {
			return len(convert.Display(values[a])) - len(convert.Display(values[b]))
		})
		p.log().V(1).Info("Leaving a large field out of status.atProvider", "field", largest)
		delete(values, largest)
		data, err = json.Marshal(values)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot encode status.atProvider: %w", err)
	}
	if present := p.object.Status.AtProvider; bytes.Equal(data, present) || sameJSON(data, present) {
		return present, nil
	}
	return data, nil
}

// sameJSON compares as the API server stores: whole numbers exactly, and others as float64.
func sameJSON(a, b []byte) bool {
	var x, y any
	return kjson.Unmarshal(a, &x) == nil && kjson.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}
