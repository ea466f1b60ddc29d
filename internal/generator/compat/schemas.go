package compat

import (
	"bytes"
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

type props = extv1.JSONSchemaProps

const fieldGone = "is gone, so stored objects lose it"

func (p location) property(name string) location {
	p.at.Field = strings.TrimPrefix(p.at.Field+"."+name, ".")
	return p
}

func (p location) elements() location {
	p.at.Field += "[*]"
	return p
}

// mistyped matches a field, its old type and its new one. In initProvider, Upjet gives the
// reference to a sensitive map or list the type of that map or list, but reads it as a reference.
var mistyped = regexp.MustCompile(`^spec\.initProvider\..*SecretRef( map|\[\*\] string) object$`)

func compareSchemas(p location, old, now *props) {
	if a, b := typeName(old), typeName(now); a != b {
		widened := b == "any" || a == "integer" && b == "number" || b == intOrString && (a == "integer" || a == "string")
		if mistyped.MatchString(p.at.Field + " " + a + " " + b) {
			p.add(Compatible, TypeChanged, "was %s, and now has the form of a reference, without which it never worked", a)
			return
		} else if !widened {
			p.add(Breaking, TypeChanged, "was %s, and is now %s", a, b)
			return
		}
		p.add(Compatible, TypeChanged, "was %s, and is now %s", a, b)
	}
	compareBounds(p, old, now)
	compareConstraints(p, old, now)
	compareRules(p, old, now)
	compareProperties(p, old, now)
	if a, b := elementSchema(old), elementSchema(now); a != nil && b != nil {
		compareSchemas(p.elements(), a, b)
	}
}

const intOrString = "integer or string"

func typeName(s *props) string {
	switch {
	case s.XIntOrString:
		return intOrString
	case s.Type == "object" && elementSchema(s) != nil:
		return "map"
	}
	return cmp.Or(s.Type, "any")
}

// elementSchema returns the schema of a list's items or a map's values, or nil.
func elementSchema(s *props) *props {
	switch {
	case s.Items != nil:
		return s.Items.Schema
	case s.AdditionalProperties != nil:
		return s.AdditionalProperties.Schema
	}
	return nil
}

func freeForm(s *props) bool {
	return s.XPreserveUnknownFields != nil && *s.XPreserveUnknownFields ||
		s.AdditionalProperties != nil && s.AdditionalProperties.Allows && s.AdditionalProperties.Schema == nil
}

func compareProperties(p location, old, now *props) {
	if freeForm(old) && !freeForm(now) {
		p.add(Breaking, Tightened, "was free-form, and now loses the fields that its schema does not list")
	} else if !freeForm(old) && freeForm(now) && old.Type == now.Type {
		p.add(Compatible, Loosened, "is now free-form")
	}
	for _, name := range slices.Sorted(maps.Keys(old.Properties)) {
		before := old.Properties[name]
		_, secret := now.Properties[name+"SecretRef"]
		if after, kept := now.Properties[name]; kept {
			compareSchemas(p.property(name), &before, &after)
		} else if secret {
			p.property(name).add(Breaking, SensitivityChanged, "has turned sensitive, and must now be given as %sSecretRef", name)
		} else if !freeForm(now) {
			p.property(name).add(Breaking, FieldRemoved, fieldGone)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(now.Properties)) {
		switch _, known := old.Properties[name]; {
		case known:
		case !freeForm(old):
			p.property(name).add(Compatible, FieldAdded, "is new")
		case freeForm(now):
			// Until now, any value could have that name.
			compareSchemas(p.property(name), &props{XPreserveUnknownFields: new(true)}, new(now.Properties[name]))
		}
	}
	for _, name := range now.Required {
		if !slices.Contains(old.Required, name) && now.Properties[name].Default == nil {
			p.property(name).add(Breaking, FieldRequired, "is now required")
		}
	}
	for _, name := range old.Required {
		if _, kept := now.Properties[name]; kept && !slices.Contains(now.Required, name) {
			p.property(name).add(Compatible, Loosened, "is no longer required")
		}
	}
}

func compareBounds(p location, old, now *props) {
	const upper, lower = 1, -1
	compareBound(p, "maxItems", upper, old.MaxItems, now.MaxItems)
	compareBound(p, "maxLength", upper, old.MaxLength, now.MaxLength)
	compareBound(p, "maxProperties", upper, old.MaxProperties, now.MaxProperties)
	compareBound(p, "maximum", upper, old.Maximum, now.Maximum)
	// No size is below zero, so that is no bound.
	size := func(n *int64) *int64 { return cmp.Or(n, new(int64(0))) }
	compareBound(p, "minItems", lower, size(old.MinItems), size(now.MinItems))
	compareBound(p, "minLength", lower, size(old.MinLength), size(now.MinLength))
	compareBound(p, "minProperties", lower, size(old.MinProperties), size(now.MinProperties))
	compareBound(p, "minimum", lower, old.Minimum, now.Minimum)

	if now.ExclusiveMaximum && !old.ExclusiveMaximum && reflect.DeepEqual(old.Maximum, now.Maximum) {
		p.add(Breaking, Tightened, "can no longer equal its maximum")
	}
	if now.ExclusiveMinimum && !old.ExclusiveMinimum && reflect.DeepEqual(old.Minimum, now.Minimum) {
		p.add(Breaking, Tightened, "can no longer equal its minimum")
	}
}

// compareBound takes 1 as the direction of an upper bound, and -1 as that of a lower one.
func compareBound[N int64 | float64](p location, keyword string, direction int, old, now *N) {
	switch {
	case old == nil && now == nil:
	case now == nil:
		p.add(Compatible, Loosened, "no longer has %s", keyword)
	case old == nil:
		p.add(Breaking, Tightened, "now has %s %v", keyword, *now)
	case cmp.Compare(*old, *now) == direction:
		p.add(Breaking, Tightened, "had %s %v, and now has %v", keyword, *old, *now)
	case *old != *now:
		p.add(Compatible, Loosened, "had %s %v, and now has %v", keyword, *old, *now)
	}
}

// compareConstraints covers keywords that have no order, so that any change but a
// removal may refuse a value.
func compareConstraints(p location, old, now *props) {
	compareKeyword(p, "pattern", old.Pattern, now.Pattern)
	if old.Format != "int32" || now.Format != "int64" {
		compareKeyword(p, "format", old.Format, now.Format)
	}
	compareKeyword(p, "multipleOf", old.MultipleOf, now.MultipleOf)
	compareKeyword(p, "allOf", old.AllOf, now.AllOf)
	if !now.XIntOrString {
		compareKeyword(p, "anyOf", old.AnyOf, now.AnyOf)
	}
	compareKeyword(p, "oneOf", old.OneOf, now.OneOf)
	compareKeyword(p, "not", old.Not, now.Not)
	compareKeyword(p, "x-kubernetes-list-type", uniqueness(old), uniqueness(now))
	compareKeyword(p, "x-kubernetes-embedded-resource", old.XEmbeddedResource, now.XEmbeddedResource)

	if old.Nullable && !now.Nullable {
		p.add(Breaking, Tightened, "can no longer be null")
	}
	if old.Default != nil && (now.Default == nil || !bytes.Equal(old.Default.Raw, now.Default.Raw)) {
		p.add(Breaking, DefaultChanged, "no longer defaults to %s", old.Default.Raw)
	} else if old.Default == nil && now.Default != nil {
		p.add(Compatible, DefaultChanged, "now defaults to %s", now.Default.Raw)
	}

	lost, gained := enumDifference(old.Enum, now.Enum), enumDifference(now.Enum, old.Enum)
	switch {
	case len(old.Enum) == 0 && len(now.Enum) > 0:
		p.add(Breaking, Tightened, "now takes only %s", gained)
	case len(now.Enum) == 0 && len(old.Enum) > 0:
		p.add(Compatible, Loosened, "is no longer limited to %s", lost)
	case lost != "":
		p.add(Breaking, Tightened, "no longer takes %s", lost)
	case gained != "":
		p.add(Compatible, Loosened, "now also takes %s", gained)
	}
}

func compareKeyword[T any](p location, keyword string, old, now T) {
	switch {
	case reflect.DeepEqual(old, now):
	case reflect.ValueOf(now).IsZero():
		p.add(Compatible, Loosened, "no longer has %s", keyword)
	default:
		p.add(Breaking, Tightened, "has a new or different %s", keyword)
	}
}

// uniqueness says how a list's items must differ, and is empty if they need not.
func uniqueness(s *props) string {
	if s.XListType == nil || *s.XListType == "atomic" {
		return ""
	}
	return *s.XListType + " " + strings.Join(s.XListMapKeys, " ")
}

func enumDifference(values, without []extv1.JSON) string {
	var rest []string
	for _, v := range values {
		if !slices.ContainsFunc(without, func(other extv1.JSON) bool { return bytes.Equal(v.Raw, other.Raw) }) {
			rest = append(rest, string(v.Raw))
		}
	}
	return strings.Join(rest, ", ")
}
