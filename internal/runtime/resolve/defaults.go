package resolve

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/text/suggest"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// applyDefaults fills the gaps in values. A default for the kind wins over one
// for all kinds, and otherwise the earlier wins. The config has been checked,
// so a field that does not fit here is meant for other kinds.
func applyDefaults(kind *cluster.ManagedKind, root *descriptor.Type, values tf.Object, defaults []apis.Default) {
	for _, specific := range []bool{true, false} {
		for _, d := range defaults {
			if (d.Kind != "") != specific || !appliesTo(d, kind) {
				continue
			}
			for name, v := range defaultFields(d) {
				if fallback, err := defaultValue(root, name, v, ""); err == nil {
					convert.Merge(root, values, fallback)
				}
			}
		}
	}
}

// appliesTo leaves Lookups out of a default for all kinds: there it would change what is found.
func appliesTo(d apis.Default, kind *cluster.ManagedKind) bool {
	return isKind(kind, d.Kind) || d.Kind == "" && kind.Mode == tf.Managed
}

func defaultFields(d apis.Default) tf.Object {
	v, _ := tf.DecodeJSON(d.ForProvider.Raw) // The API server has checked that it is an object.
	fields, _ := v.(tf.Object)
	return fields
}

func defaultValue(root *descriptor.Type, name string, v any, at string) (tf.Object, error) {
	if f := root.APIField(name); f != nil && f.Required {
		return nil, &convert.FieldError{Path: at + "." + name, Problem: "is required, and only optional fields can have a default"}
	}
	return convert.FromAPI(root, tf.Object{name: v}, at, literalsOnly{})
}

// literalsOnly refuses the indirect ways to give a value.
type literalsOnly struct{}

func (literalsOnly) Secret(input convert.Indirect) (any, error) {
	return nil, &convert.FieldError{Path: input.Parent + "." + input.Field.SecretRef, Problem: "cannot have a default"}
}

func (literalsOnly) Reference(input convert.Indirect, _ any) (any, error) {
	return nil, &convert.FieldError{Path: input.Parent + "." + input.Field.JSON, Problem: "cannot have a reference as its default"}
}

// A validation is the result of validating one generation of a config.
type validation struct {
	version string
	err     error
}

// validateDefaults makes sure that each default fits some kind. The result is
// cached, since validating may decode many descriptors.
func (r *Resolver) validateDefaults(key cluster.Key, c *cluster.Config) error {
	if len(c.Spec.Defaults) == 0 {
		return nil
	}
	version := fmt.Sprint(c.UID, c.Generation)
	cached, _ := r.validatedDefaults.Load(key)
	if v, ok := cached.(validation); ok && v.version == version {
		return v.err
	}
	var errs []error
	for i, d := range c.Spec.Defaults {
		at := fmt.Sprintf("spec.defaults[%d]", i)
		kinds := slices.DeleteFunc(slices.Clone(r.Cluster.ManagedKinds()), func(k *cluster.ManagedKind) bool { return !appliesTo(d, k) })
		if len(kinds) == 0 {
			errs = append(errs, &convert.FieldError{Path: at + ".kind", Problem: fmt.Sprintf("this provider has no kind %q%s", d.Kind, r.kindHint(d.Kind))})
			continue
		}
		fields := defaultFields(d)
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			errs = append(errs, validateDefault(kinds, d.Kind != "", name, fields[name], at+".forProvider"))
		}
	}
	err := errors.Join(errs...)
	r.validatedDefaults.Store(key, validation{version, err})
	return err
}

func (r *Resolver) kindHint(kind string) string {
	var names []string
	for _, k := range r.Cluster.ManagedKinds() {
		names = append(names, k.Kind.Kind)
	}
	return suggest.Hint(kind, names)
}

// validateDefault accepts a field that fits any of the kinds. It explains a mismatch in terms
// of a kind that the default names, or that has the field.
func validateDefault(kinds []*cluster.ManagedKind, named bool, name string, v any, at string) error {
	var mismatch error = &convert.FieldError{Path: at + "." + name, Problem: "is not a field of any kind that the default applies to"}
	for _, k := range kinds {
		if !named && !k.MayHaveField(name) {
			continue
		}
		d, err := k.Descriptor()
		if err != nil {
			return err
		}
		if _, err = defaultValue(d.Root, name, v, at); err == nil {
			return nil
		}
		if named || d.Root.APIField(name) != nil {
			mismatch = err
		}
	}
	return mismatch
}

// Forget drops what is remembered about a config that is gone.
func (r *Resolver) Forget(key cluster.Key) {
	r.validatedDefaults.Delete(key)
	r.Hooks.Forget(key.ID())
}
