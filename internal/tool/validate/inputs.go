package validate

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/protocol"
	"github.com/jetway-io/jetway/pkg/apis"
)

const (
	forProvider  = "spec.forProvider"
	initProvider = "spec.initProvider"
	configBlock  = "spec.config"
	policyList   = "spec.managementPolicies"
)

// spec is the part of any kind's spec that decides its arguments.
type spec struct {
	ForProvider        json.RawMessage         `json:"forProvider"`
	InitProvider       json.RawMessage         `json:"initProvider"`
	Config             json.RawMessage         `json:"config"`
	ValuesFrom         []apis.ValueFrom        `json:"valuesFrom"`
	Lifecycle          apis.Lifecycle          `json:"lifecycle"`
	ManagementPolicies xpv2.ManagementPolicies `json:"managementPolicies"`
}

// inputs are an object's arguments as the Terraform provider would get them,
// with [protocol.Unknown] for all that only a cluster can tell.
type inputs struct {
	root   *descriptor.Type
	config bool
	values tf.Object
	// initial are the places that initProvider filled.
	initial []tf.Path
	errs    []error
}

// resolve reports what the runtime would refuse. It returns nil if the runtime
// would not show the arguments to the Terraform provider.
func (c *checker) resolve(o *object, k *kind, r *descriptor.Resource) (*inputs, error) {
	stored, err := storedSpec(o, k, r)
	if err != nil {
		c.add(o, StageSchema, "spec", err.Error())
		return nil, nil // A fault in a manifest is a finding.
	}
	var s spec
	data, err := json.Marshal(stored)
	if err == nil {
		err = json.Unmarshal(data, &s)
	}
	if err != nil {
		return nil, err
	}
	in := &inputs{root: r.Root, config: k.Mode == tf.Provider}
	in.gather(s, o.embedding)
	in.supply(r, o)
	if r.Spec != nil && o.embedding == nil {
		in.errs = append(in.errs, checkMapping(r, stored, k.Namespaced, in.values))
	}

	policies := managed.NewManagementPoliciesResolver(true, s.ManagementPolicies)
	if err := policies.Validate(); err != nil && k.Mode == tf.Managed && !policies.IsPaused() && len(o.embedding.beneath(policyList)) == 0 {
		in.errs = append(in.errs, fault(policyList, "%s", strings.TrimPrefix(err.Error(), "`spec.managementPolicies` ")))
	}
	missing := convert.Missing(r.Root, in.values)
	// An observer need not spell out the resource.
	if k.Mode == tf.Data || k.Mode == tf.Managed && (policies.ShouldCreate() || policies.ShouldUpdate()) {
		for _, path := range missing {
			in.errs = append(in.errs, fault(convert.APIPath(r.Root, forProvider, path), isRequired))
		}
	}
	for _, e := range fieldErrors(errors.Join(in.errs...)) {
		if !o.embedding.suppresses(e.Path, e.Problem == isRequired) {
			c.add(o, StageRuntime, e.Path, e.Problem)
		}
	}
	if len(missing) > 0 && !in.config || o.embedding.replaces(in.at()) {
		return nil, nil
	}
	return in, nil
}

// at is where the arguments stand.
func (in *inputs) at() string {
	if in.config {
		return configBlock
	}
	return forProvider
}

// place returns where in the object the argument at a path was written.
func (in *inputs) place(p tf.Path) string {
	if slices.ContainsFunc(in.initial, p.HasPrefix) {
		return convert.APIPath(in.root, initProvider, p)
	}
	return convert.APIPath(in.root, in.at(), p)
}

// gather takes the values in the runtime's order: valuesFrom, forProvider, initProvider.
func (in *inputs) gather(s spec, e *embedding) {
	if in.config {
		s.ForProvider = s.Config
	}
	in.values = in.parameters(s.ForProvider, in.at(), e)
	for i, entry := range s.ValuesFrom {
		if path := in.path(entry.ToFieldPath, fmt.Sprintf("spec.valuesFrom[%d].toFieldPath", i)); path != nil {
			tf.Set(in.values, path, protocol.Unknown{})
		}
	}
	in.initial = convert.Merge(in.root, in.values, in.parameters(s.InitProvider, initProvider, e))
	ignored := slices.Clone(in.initial)
	for i, text := range s.Lifecycle.IgnoreChanges {
		if path := in.path(text, fmt.Sprintf("spec.lifecycle.ignoreChanges[%d]", i)); path != nil {
			ignored = append(ignored, path)
		}
	}
	_, err := convert.Ignore(in.root, ignored, in.values, nil)
	in.errs = append(in.errs, err)
}

func (in *inputs) parameters(raw json.RawMessage, at string, e *embedding) tf.Object {
	given, _ := tf.DecodeJSON(raw) // It was encoded a moment ago.
	values, err := convert.FromAPI(in.root, given, at, unknowns{})
	if in.errs = append(in.errs, err); values == nil {
		values = tf.Object{}
	}
	for _, patched := range e.beneath(at) {
		// A patch may lead on into a reference, or to every item of a list.
		for ; len(patched) > 0; patched = patched[:len(patched)-1] {
			if path, _, err := convert.ParsePath(in.root, patched.String(), at); err == nil && !slices.ContainsFunc(patched, isWildcard) {
				tf.Set(values, path, protocol.Unknown{})
				break
			}
		}
	}
	return values
}

func (in *inputs) path(text, at string) tf.Path {
	path, _, err := convert.ParsePath(in.root, text, at)
	if !errors.Is(err, convert.ErrIgnored) {
		in.errs = append(in.errs, err)
	}
	return path
}

// supply adds what the runtime itself does: the field that is bound to the
// external name, and the version of each write-only value.
func (in *inputs) supply(r *descriptor.Resource, o *object) {
	if r.NameField != "" && in.values[r.NameField] == nil {
		in.values[r.NameField] = protocol.Unknown{}
		name := textAt(o.value, "metadata", "name")
		if name != "" && o.embedding == nil && textAt(o.value, "metadata", "annotations", meta.AnnotationKeyExternalName) == "" {
			in.values[r.NameField] = name
		}
	}
	convert.Walk(r.Root, in.values, func(n convert.Node) bool {
		if companion := convert.Companion(r.Root, n); companion != nil && tf.Get(in.values, companion) == nil {
			tf.Set(in.values, companion, protocol.Unknown{})
		}
		return true
	})
}

// unknowns is a [convert.Resolver] that has no cluster to ask.
type unknowns struct{}

func (unknowns) Secret(at convert.Indirect) (any, error) {
	ref, _ := at.Siblings[at.Field.SecretRef].(tf.Object)
	if t := at.Field.Type; ref["key"] == nil && t.Kind != descriptor.Map && t.Kind != descriptor.Dynamic {
		return protocol.Unknown{}, fault(at.Parent+"."+at.Field.SecretRef+".key", isRequired)
	}
	return protocol.Unknown{}, nil
}

func (unknowns) Reference(_ convert.Indirect, literal any) (any, error) {
	if literal != nil {
		return literal, nil
	}
	return protocol.Unknown{}, nil
}

// fieldErrors takes joined errors apart.
func fieldErrors(err error) []*convert.FieldError {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []*convert.FieldError
		for _, e := range joined.Unwrap() {
			all = append(all, fieldErrors(e)...)
		}
		return all
	}
	if e, ok := errors.AsType[*convert.FieldError](err); ok {
		return []*convert.FieldError{e}
	} else if err != nil {
		return []*convert.FieldError{{Path: "spec", Problem: err.Error()}}
	}
	return nil
}
