package validate

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/resource/variant"
	"github.com/jetway-io/jetway/internal/tf"
)

// storedSpec returns an object's spec as the runtime would have it, whichever version it is written in.
func storedSpec(o *object, k *kind, r *descriptor.Resource) (tf.Object, error) {
	data, err := json.Marshal(o.value)
	if err != nil {
		return nil, err
	}
	decoded, _ := tf.DecodeJSON(data) // It was encoded a moment ago.
	whole, _ := decoded.(tf.Object)
	versions := variant.Of(r, k.Namespaced)
	if whole, err = versions.Convert(whole, k.version, k.Version); err != nil {
		return nil, err
	}
	spec, _ := whole["spec"].(tf.Object)
	for _, part := range []string{"forProvider", "initProvider"} {
		if spec[part] != nil {
			spec[part] = versions.Complete(part, spec[part], (&unstructured.Unstructured{Object: whole}).GetAnnotations())
		}
	}
	return spec, nil
}
