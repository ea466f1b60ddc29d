package status

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
)

// maxAtProvider leaves room for the spec within the size that etcd allows an object.
const maxAtProvider = 512 << 10

// SetAtProvider shows a resource's values, without its secrets, and without the
// largest if they would not fit. It keeps the present text if that means the same,
// since the API server spells some values otherwise than we do.
func (d *Draft) SetAtProvider(root *descriptor.Type, observed tf.Object) error {
	values := convert.ToAPI(root, observed, d.secrets.Secrecy())
	data, err := json.Marshal(values)
	for err == nil && len(data) > maxAtProvider {
		largest := slices.MaxFunc(slices.Sorted(maps.Keys(values)), func(a, b string) int {
			return len(convert.Display(values[a])) - len(convert.Display(values[b]))
		})
		d.log().V(1).Info("Leaving a large field out of status.atProvider", "field", largest)
		delete(values, largest)
		data, err = json.Marshal(values)
	}
	if d.AtProvider = data; err != nil {
		return fmt.Errorf("cannot encode status.atProvider: %w", err)
	}
	if present := d.object.Status.AtProvider; bytes.Equal(data, present) || sameJSON(data, present) {
		d.AtProvider = present
	}
	return nil
}

// sameJSON compares as the API server stores: whole numbers exactly, and others as float64.
func sameJSON(a, b []byte) bool {
	var x, y any
	return kjson.Unmarshal(a, &x) == nil && kjson.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}
