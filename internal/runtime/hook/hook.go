// Package hook calls an author's Go hooks. It gives each call values of its own,
// survives a panic, and checks what comes back against the schema.
package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/text/suggest"
	"github.com/jetway-io/jetway/internal/tf"
)

// timeout bounds the context of one call.
const timeout = time.Minute

// A Set holds all the hooks of a provider. Its zero value has none.
type Set struct {
	Resources                   map[Type]Resource
	ClusterConfig, TenantConfig Config
	Log                         logr.Logger

	// cache holds a *cacheEntry for each config, by its ID.
	cache sync.Map
}

// A Type is a Terraform resource or data source.
type Type struct {
	Name string
	Mode tf.Mode
}

// A Resource holds the hooks of one type. Either may be nil.
type Resource struct {
	Arguments func(context.Context, *metav1.ObjectMeta, tf.Object) error
	Details   func(context.Context, *metav1.ObjectMeta, tf.Object) (map[string][]byte, error)
}

// Arguments returns the values as the type's hook changes them, or else as they are.
func (s *Set) Arguments(ctx context.Context, r *descriptor.Resource, m *metav1.ObjectMeta, values tf.Object) (tf.Object, error) {
	f := s.Resources[Type{r.Type, r.Mode}].Arguments
	if f == nil {
		return values, nil
	}
	edited, err := edit(ctx, r.Root, values, func(ctx context.Context, v tf.Object) error { return f(ctx, m, v) })
	if err != nil {
		return values, fmt.Errorf("the provider's hook for arguments failed: %w", err)
	}
	return edited, nil
}

// Details returns the connection details that the type's hook derives, if it has one.
func (s *Set) Details(ctx context.Context, r *descriptor.Resource, m *metav1.ObjectMeta, values tf.Object) (details map[string][]byte, err error) {
	f := s.Resources[Type{r.Type, r.Mode}].Details
	if f == nil {
		return nil, nil
	}
	err = call(ctx, func(ctx context.Context) (err error) {
		details, err = f(ctx, m, clone(values))
		return err
	})
	for _, key := range slices.Sorted(maps.Keys(details)) {
		if prefix := convert.ReservedPrefix(key); prefix != "" {
			err = errors.Join(err, fmt.Errorf("the key %q is reserved, as are all that start with %q", key, prefix))
		} else if len(validation.IsConfigMapKey(key)) > 0 {
			err = errors.Join(err, fmt.Errorf("%q cannot be a key of a Secret", key))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the provider's hook for connection details failed: %w", err)
	}
	return details, nil
}

func call(ctx context.Context, f func(context.Context) error) (err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return f(ctx)
}

func clone(values tf.Object) tf.Object {
	copied, _ := convert.Clone(values).(tf.Object)
	return copied
}

// edit lets f change a copy of the values, and returns that as decoded JSON.
func edit(ctx context.Context, root *descriptor.Type, values tf.Object, f func(context.Context, tf.Object) error) (tf.Object, error) {
	values = clone(values)
	var data []byte
	err := call(ctx, func(ctx context.Context) (err error) {
		if err = f(ctx, values); err == nil {
			data, err = json.Marshal(values)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	decoded, err := tf.DecodeJSON(data)
	if err != nil {
		return nil, err
	}
	values, _ = decoded.(tf.Object)
	return values, validate(root, values)
}

// validate finds what the runtime would otherwise drop silently. It quotes no value.
func validate(root *descriptor.Type, values tf.Object) error {
	errs := unknownFields(convert.Node{Type: root, Value: values})
	convert.Walk(root, values, func(n convert.Node) bool {
		if !convert.HasType(n.Type, n.Value) {
			errs = append(errs, fmt.Errorf("%s must be of the type %s", n.Path, n.Type.Kind))
			return false
		}
		errs = append(errs, unknownFields(n)...)
		return n.Type.Kind != descriptor.Dynamic
	})
	return errors.Join(errs...)
}

func unknownFields(n convert.Node) (errs []error) {
	if n.Type.Kind != descriptor.Object {
		return nil
	}
	members, _ := n.Value.(tf.Object)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if n.Type.Field(name) != nil {
			continue
		}
		names := make([]string, len(n.Type.Fields))
		for i, f := range n.Type.Fields {
			names[i] = f.Name
		}
		errs = append(errs, fmt.Errorf("the schema has no %s%s", n.Path.Member(name), suggest.Hint(name, names)))
	}
	return errs
}
