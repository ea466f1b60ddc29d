package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Metadata is the part of an object's metadata that the runtime writes.
type Metadata struct {
	Annotations map[string]string
	Finalizers  []string
}

// Hold adds or removes a finalizer.
func (m *Metadata) Hold(finalizer string, held bool) {
	if !held {
		m.Finalizers = slices.DeleteFunc(m.Finalizers, func(f string) bool { return f == finalizer })
	} else if !slices.Contains(m.Finalizers, finalizer) {
		m.Finalizers = append(m.Finalizers, finalizer)
	}
}

// metadataPatch returns the merge patch that edit makes, or nil if it changes nothing.
func metadataPatch(obj metav1.Object, edit func(*Metadata)) ([]byte, error) {
	m := Metadata{Annotations: map[string]string{}, Finalizers: slices.Clone(obj.GetFinalizers())}
	maps.Copy(m.Annotations, obj.GetAnnotations())
	edit(&m)
	annotations := map[string]*string{}
	for name := range obj.GetAnnotations() {
		if _, kept := m.Annotations[name]; !kept {
			annotations[name] = nil
		}
	}
	for name, value := range m.Annotations {
		if old, had := obj.GetAnnotations()[name]; !had || old != value {
			annotations[name] = &value
		}
	}
	if len(annotations) == 0 && slices.Equal(m.Finalizers, obj.GetFinalizers()) {
		return nil, nil
	}
	type metadata struct {
		ResourceVersion string             `json:"resourceVersion"`
		Annotations     map[string]*string `json:"annotations,omitempty"`
		Finalizers      []string           `json:"finalizers"`
	}
	return json.Marshal(map[string]metadata{"metadata": {obj.GetResourceVersion(), annotations, m.Finalizers}})
}

const conflictRetries = 10

// EditMetadata changes annotations and finalizers, and returns the object as it
// is then. It writes nothing if edit changes nothing, and runs edit again if
// someone else wrote first.
func (c *Collection[T]) EditMetadata(ctx context.Context, obj T, edit func(*Metadata)) (T, error) {
	for try := 0; ; try++ {
		var edited *Metadata
		patch, err := metadataPatch(obj, func(m *Metadata) { edit(m); edited = m })
		if patch == nil {
			return obj, err
		}
		failed := c.expectEcho(obj, edited)
		saved, err := c.do(ctx, c.request(http.MethodPatch, c.KeyOf(obj)).SetHeader("Content-Type", string(types.MergePatchType)).Body(patch))
		if err == nil {
			return saved, nil
		}
		if failed(); apierrors.IsConflict(err) && try < conflictRetries {
			if saved, err = c.Fetch(ctx, obj); err == nil {
				obj = saved
				continue
			}
		}
		return obj, fmt.Errorf("cannot update the metadata of %s: %w", c.KeyOf(obj), err)
	}
}
