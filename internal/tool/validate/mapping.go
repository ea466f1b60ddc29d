package validate

import (
	"errors"
	"slices"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/resource/mapping"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// errNeedsCluster stops a mapping where only a running provider could go on.
var errNeedsCluster = errors.New("only a cluster can tell")

// checkMapping finds what the runtime would refuse in a config's own fields, whatever its Secrets, flags and hooks.
func checkMapping(r *descriptor.Resource, spec tf.Object, namespaced bool, given tf.Object) error {
	_, err := mapping.Apply(mapping.Request{
		Provider: r, Spec: spec, Given: given, Hooked: true, Sources: noCluster{namespaced}, Getenv: func(string) string { return "" },
	})
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return errors.Join(slices.DeleteFunc(slices.Clone(joined.Unwrap()), func(e error) bool { return errors.Is(e, errNeedsCluster) })...)
	}
	return err
}

type noCluster struct{ namespaced bool }

func (c noCluster) Secret(ref apis.KeyReference, at string) (map[string][]byte, error) {
	if ref.Namespace == "" && !c.namespaced {
		return nil, fault(at+".namespace", "is required in a cluster-scoped object")
	}
	return nil, errNeedsCluster
}

func (noCluster) Pod(string) (mapping.Pod, error) { return nil, errNeedsCluster }
