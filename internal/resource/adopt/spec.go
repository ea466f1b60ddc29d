package adopt

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// A specWriter puts a resource's arguments in the API's shape, and takes the
// secrets and the IDs of other resources out of them.
type specWriter struct {
	*Resource
	links *Links

	secrets    map[string][]byte
	valuesFrom []apis.ValueFrom
}

// value converts a value. With plain, it is meant for a Secret, and all stays in it.
func (w *specWriter) value(t *descriptor.Type, v any, path tf.Path, plain bool) any {
	items, isList := v.([]any)
	members, isObject := v.(tf.Object)
	switch {
	case t.Listed:
		return []any{w.object(t, members, path, plain)}
	case t.Kind == descriptor.Object:
		return w.object(t, members, path, plain)
	case t.Kind == descriptor.Map && isObject:
		out := tf.Object{}
		for _, key := range slices.Sorted(maps.Keys(members)) {
			if at := path.Member(key); plain || !w.viaSecret(t.Elem, members[key], at) {
				out[key] = w.value(t.Elem, members[key], at, plain)
			}
		}
		return out
	case t.Single && len(items) > 0:
		return w.value(t.Elem, items[0], path.Element(0), plain)
	case t.Sequence() && isList:
		out := make([]any, len(items))
		for i, item := range items {
			out[i] = w.value(t.Elem, item, path.Element(i), plain)
		}
		return out
	case t.ShownAs != "":
		shown, _ := convert.FromValue(&descriptor.Type{Kind: t.ShownAs}, v, "") // What the API cannot hold is left out.
		return shown
	}
	return v
}

func (w *specWriter) object(t *descriptor.Type, values tf.Object, path tf.Path, plain bool) tf.Object {
	out := tf.Object{}
	for _, f := range t.Fields {
		v, at := values[f.Name], path.Member(f.Name)
		switch {
		case v == nil:
		case plain:
			out[f.JSON] = w.value(f.Type, v, at, true)
		case f.Sensitive:
			out[f.SecretRef] = apis.SecretReference(w.keep(f.Type, v, at))
		case w.viaSecret(f.Type, v, at), w.refer(f, v, at, out):
		default:
			out[f.JSON] = w.value(f.Type, v, at, false)
		}
	}
	return out
}

// viaSecret sends a secret in a field that is not sensitive through valuesFrom.
func (w *specWriter) viaSecret(t *descriptor.Type, v any, path tf.Path) bool {
	if w.isMarked(path) {
		w.valuesFrom = append(w.valuesFrom, apis.ValueFrom{ToFieldPath: w.Field(path), SecretKeyRef: new(w.keep(t, v, path))})
	}
	return w.isMarked(path)
}

// refer takes a field's value from other resources, if it can.
func (w *specWriter) refer(f *descriptor.Field, v any, path tf.Path, out tf.Object) bool {
	switch refs := w.links.references(w.Resource, f, v); {
	case len(refs) > 0 && f.Type.Sequence() && !f.Type.Single:
		out[f.Reference.Ref] = refs
		return true
	case len(refs) > 0:
		out[f.Reference.Ref] = refs[0]
		return true
	case len(path) > 1:
		return false
	}
	ref := w.links.fieldReference(w.Resource, f, v)
	if ref != nil {
		w.valuesFrom = append(w.valuesFrom, apis.ValueFrom{ToFieldPath: w.Field(path), ResourceRef: ref})
	}
	return ref != nil
}

// maxKey leaves room for a number, below the limit on a Secret's keys.
const maxKey = 200

var notInKey = regexp.MustCompile(`[^A-Za-z0-9._-]`)

// keep puts a value in the resource's Secret.
func (w *specWriter) keep(t *descriptor.Type, v any, path tf.Path) apis.KeyReference {
	base := notInKey.ReplaceAllString(path.String(), "_")
	base = base[:min(len(base), maxKey)]
	key := base
	for n := 2; w.secrets[key] != nil; n++ {
		key = fmt.Sprintf("%s-%d", base, n)
	}
	w.secrets[key] = append([]byte{}, convert.Display(w.value(t, v, path, true))...)
	return apis.KeyReference{Name: w.SecretName, Namespace: w.SecretNamespace, Key: key}
}
