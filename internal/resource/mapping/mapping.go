// Package mapping turns the fields that provider configs have beside Jetway's own,
// such as Upjet's credentials, into the provider block.
//
// The generator takes the fields of each [Shipped] mapping from here, and adds those of
// jetway.yaml. The runtime and `jetway validate` call [Apply]. It reaches Secrets and the
// pod only through [Sources], which is where a tenant is confined. No error quotes a value.
package mapping

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// Sources are what a config may draw on. at is the place in the spec that asks.
type Sources interface {
	// Secret returns all the data of a Secret.
	Secret(ref apis.KeyReference, at string) (map[string][]byte, error)
	// Pod returns an error if the config may not use the pod's identity, files or environment.
	Pod(at string) (Pod, error)
}

// A Pod is where the provider runs.
type Pod interface {
	Getenv(name string) string
	ReadFile(name string) ([]byte, error)
}

// A Request is one config.
type Request struct {
	// Provider describes the provider block, and has a Spec.
	Provider *descriptor.Resource
	// Spec is the config's whole spec, as decoded JSON.
	Spec tf.Object
	// Given is the block that spec.config and spec.valuesFrom make. It wins over the mapping.
	Given tf.Object
	// Getenv looks in the environment that the plugin has in any case.
	Getenv  func(name string) string
	Sources Sources
	// Hooked is set if a hook will see the config, and so may know what the mapping does not.
	Hooked bool
}

// A Result is what a config comes to. Secrets and Masked are valid even after an error.
type Result struct {
	// Values is the whole provider block.
	Values tf.Object
	// Chosen is the part that the config's own fields and credentials have set freely.
	Chosen tf.Object
	// Identity is set if the plugin is to find the pod's identity in its environment.
	Identity bool
	// Renewed are the places of tokens that change while the config does not.
	Renewed []string
	// Regions is nil unless a resource's region has a say in the block.
	Regions *Regions

	// Credentials is the text that the source of credentials gave.
	Credentials string
	// Secrets is the text that is secret. Masked came from the same places, but may
	// be as plain as an account's ID.
	Secrets, Masked []string
	// Unused are the places in the spec that have no effect.
	Unused []string
}

// A run is one call of Apply.
type run struct {
	Request
	Result
	// fixed holds the arguments that the mapping has chosen itself, or that Sources have allowed.
	fixed tf.Object
	errs  []error
}

// Apply maps a config, and reports all its faults together.
func Apply(req Request) (Result, error) {
	r := &run{Request: req, fixed: tf.Object{}, Result: Result{Chosen: tf.Object{}}}
	s := Find(req.Provider.Spec.Credentials)
	if s == nil && req.Provider.Spec.Credentials != "" {
		return Result{}, fmt.Errorf("this runtime has no mapping for %s credentials: run go generate", req.Provider.Spec.Credentials)
	}
	if s != nil {
		s.apply(r)
	}
	for _, f := range req.Provider.Spec.Fields {
		r.field(f)
	}
	r.Values = convert.Clone(req.Given).(tf.Object)
	convert.Merge(req.Provider.Root, r.Values, r.Chosen)
	convert.Merge(req.Provider.Root, r.Values, r.fixed)
	if s != nil && s.finish != nil {
		s.finish(r)
	}
	return r.Result, errors.Join(r.errs...)
}

// field carries out what is declared for a field.
func (r *run) field(f descriptor.SpecField) {
	at := "spec." + f.Path
	for _, v := range valuesAt(r.Spec, f.Path) {
		switch {
		case f.Path == credentials: // The shipped mapping has read them.
		case f.To != "" && f.Secret:
			if text, ok := r.secretKey(f.Path); ok {
				r.set(r.Chosen, f.To, text, at)
			}
		case f.To != "":
			r.set(r.Chosen, f.To, v, at)
		case convert.Blank(v) || isDefault(f, v):
		case f.Ignored:
			r.Unused = append(r.Unused, at)
		case f.ForHook && !r.Hooked:
			r.failf(at, "is not mapped to the Terraform provider, and would be lost; set its argument in spec.config instead")
		}
	}
}

func isDefault(f descriptor.SpecField, v any) bool {
	data, _ := json.Marshal(v) // It was decoded from JSON.
	return string(data) == f.Default
}

func (r *run) failf(at, format string, args ...any) {
	r.errs = append(r.errs, &convert.FieldError{Path: at, Problem: fmt.Sprintf(format, args...)})
}

// ok notes an error, and reports whether there was none.
func (r *run) ok(err error) bool {
	r.errs = append(r.errs, err)
	return err == nil
}

// SecretRefs returns the Secrets that a config names in its own fields.
func SecretRefs(d *descriptor.Spec, spec tf.Object) []apis.KeyReference {
	var refs []apis.KeyReference
	for _, f := range d.Fields {
		if !f.Secret {
			continue
		}
		for _, v := range valuesAt(spec, f.Path) {
			refs = append(refs, keyReference(v))
		}
	}
	return refs
}

// Borrows says why a plugin with this block would act as the pod or its node, or returns "".
func Borrows(d *descriptor.Spec, values tf.Object) string {
	if s := Find(d.Credentials); s != nil && s.borrows != nil {
		return s.borrows(values)
	}
	return ""
}

// hasAny reports whether a block gives any of the arguments at dotted paths.
func hasAny(values tf.Object, paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		return slices.ContainsFunc(valuesAt(values, path), func(v any) bool { return !convert.Blank(v) })
	})
}
