package compat

import (
	"cmp"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/jetway-io/jetway/internal/tf"
)

// A CRD is a CustomResourceDefinition.
type CRD = extv1.CustomResourceDefinition

// CRDs compares two sets of CustomResourceDefinitions.
func CRDs(before, after []*CRD) Changes {
	var all Changes
	paired := map[*CRD]bool{}
	successors := map[*CRD]*CRD{}
	// Each way to tell that two CRDs are one kind is tried for all before the next.
	for _, identity := range []func(*CRD) string{
		func(c *CRD) string { return c.Name },
		func(c *CRD) string { return c.Spec.Names.Kind + "." + c.Spec.Group },
		terraformIdentity,
	} {
		free := map[string]*CRD{}
		for _, now := range after {
			if id := identity(now); id != "" && !paired[now] {
				free[id] = now
			}
		}
		for _, old := range before {
			if now := free[identity(old)]; now != nil && successors[old] == nil && !paired[now] {
				successors[old], paired[now] = now, true
			}
		}
	}
	for _, old := range before {
		if now := successors[old]; now != nil {
			all = append(all, compareCRDs(old, now)...)
		} else {
			crdLocation(&all, old).add(Breaking, KindRemoved, "is gone")
		}
	}
	for _, now := range after {
		if !paired[now] {
			crdLocation(&all, now).add(Compatible, KindAdded, "is new")
		}
	}
	all.Sort()
	return all
}

func terraformIdentity(c *CRD) string {
	o := originOf(c)
	if o.terraformType == "" {
		return ""
	}
	return string(c.Spec.Scope) + " " + string(o.mode) + " " + o.terraformType
}

func crdLocation(all *Changes, c *CRD) location {
	o := originOf(c)
	return location{all: all, at: Change{Group: c.Spec.Group, Kind: c.Spec.Names.Kind, TerraformType: o.terraformType, TerraformMode: string(o.mode)}}
}

func compareCRDs(old, now *CRD) Changes {
	var found Changes
	p := crdLocation(&found, old)
	compareNames(p, old, now)
	if old.Spec.Scope != now.Spec.Scope {
		p.add(Breaking, ScopeChanged, "had the scope %s, and now has %s", old.Spec.Scope, now.Spec.Scope)
	}
	if was, is := originOf(old), originOf(now).terraformType; is != was.terraformType && is != "" && was.mode == tf.Managed {
		p.add(Breaking, TerraformTypeChanged, "now stands for %s, which may not read the state of %s", is, was.terraformType)
	}

	served := func(c *CRD) (names []string) {
		for _, v := range c.Spec.Versions {
			if v.Served && v.Storage {
				names = slices.Insert(names, 0, v.Name)
			} else if v.Served {
				names = append(names, v.Name)
			}
		}
		return names
	}
	compareVersions(p, served(old), served(now))
	for _, before := range old.Spec.Versions {
		if !before.Served && !before.Storage {
			continue // Nobody can be using it.
		}
		for _, after := range now.Spec.Versions {
			// What is stored must fit the new storage version too, unless a webhook converts it.
			converted := now.Spec.Conversion != nil && now.Spec.Conversion.Strategy == extv1.WebhookConverter
			if before.Name != after.Name && (converted || !before.Storage || !after.Storage) {
				continue
			}
			compareEndpoints(p, before, after)
			compareSchemas(p, schemaOf(before), schemaOf(after))
		}
	}
	return deduplicate(found)
}

func compareNames(p location, old, now *CRD) {
	a, b := old.Spec.Names, now.Spec.Names
	for _, name := range [][3]string{
		{"group", old.Spec.Group, now.Spec.Group},
		{"kind", a.Kind, b.Kind},
		{"plural", a.Plural, b.Plural},
		{"singular", cmp.Or(a.Singular, strings.ToLower(a.Kind)), cmp.Or(b.Singular, strings.ToLower(b.Kind))},
		{"list kind", cmp.Or(a.ListKind, a.Kind+"List"), cmp.Or(b.ListKind, b.Kind+"List")},
	} {
		if name[1] != name[2] {
			p.add(Breaking, NameChanged, "had the %s %s, and now has %s", name[0], name[1], name[2])
			return // The later names follow from the earlier.
		}
	}
	for _, alias := range without(slices.Concat(a.ShortNames, a.Categories), slices.Concat(b.ShortNames, b.Categories)) {
		p.add(Breaking, NameChanged, "no longer answers to `kubectl get %s`", alias)
	}
}

// compareEndpoints compares what a version serves besides its objects.
func compareEndpoints(p location, old, now extv1.CustomResourceDefinitionVersion) {
	none := &extv1.CustomResourceSubresources{}
	a, b := cmp.Or(old.Subresources, none), cmp.Or(now.Subresources, none)
	switch {
	case a.Status != nil && b.Status == nil:
		p.add(Breaking, FieldRemoved, "no longer has the status subresource")
	case a.Status == nil && b.Status != nil:
		p.add(Breaking, Tightened, "now has the status subresource, so a write to the object leaves its status as it was")
	}
	if a.Scale != nil && b.Scale == nil {
		p.add(Breaking, FieldRemoved, "no longer has the scale subresource")
	}
	for _, field := range without(old.SelectableFields, now.SelectableFields) {
		p.add(Breaking, Tightened, "can no longer be selected by %s", field.JSONPath)
	}
}

func schemaOf(v extv1.CustomResourceDefinitionVersion) *extv1.JSONSchemaProps {
	if v.Schema == nil || v.Schema.OpenAPIV3Schema == nil {
		return &extv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}
	}
	return v.Schema.OpenAPIV3Schema
}

// deduplicate lists a change once, however many versions show it, and whether or
// not initProvider and atProvider repeat what it does to forProvider.
func deduplicate(found Changes) Changes {
	type key struct {
		severity       Severity
		field, message string
	}
	inputs, seen := map[key]bool{}, map[key]bool{}
	for _, c := range found {
		if field, ok := strings.CutPrefix(c.Field, "spec.forProvider."); ok {
			inputs[key{c.Severity, field, c.Message}] = true
			if c.Category == SensitivityChanged {
				inputs[key{c.Severity, field, fieldGone}] = true
			}
		}
	}
	return slices.DeleteFunc(found, func(c Change) bool {
		for _, prefix := range []string{"spec.initProvider.", "status.atProvider."} {
			if field, ok := strings.CutPrefix(c.Field, prefix); ok && inputs[key{c.Severity, field, c.Message}] {
				return true
			}
		}
		k := key{c.Severity, c.Field, c.Message}
		repeated := seen[k]
		seen[k] = true
		return repeated
	})
}
