package reconcile

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/jetway-io/jetway/internal/convert"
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
		p.setCondition(xpv2.Available())
	}
	return nil
}

// show puts values in the status and the connection Secret.
func (p *pass) show(ctx context.Context, values convert.Object) (err error) {
	if p.status.AtProvider, err = p.atProvider(convert.ToAPI(p.resource.Root, values, p.secrets.secrecy())); err != nil {
		return err
	}
	details := convert.ConnectionDetails(p.resource.Root, values)
	maps.Copy(details, convert.AliasedDetails(p.resource, values))
	if p.object.Spec.ConnectionSecret != nil {
		derived, err := p.Resolver.Hooks.Details(ctx, p.resource, &p.object.ObjectMeta, values)
		if err != nil {
			return err
		}
		maps.Copy(details, derived)
	}
	return p.writeConnection(ctx, details)
}

// maxAtProvider leaves room for the spec within the size that etcd allows an object.
const maxAtProvider = 512 << 10

// atProvider encodes the status's values, without the largest if they would not
// fit. It returns the present text if that means the same, since the API server
// spells some values otherwise than we do.
func (p *pass) atProvider(values convert.Object) (json.RawMessage, error) {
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
