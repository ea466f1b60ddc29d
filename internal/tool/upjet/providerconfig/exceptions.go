package providerconfig

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/mapping"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// exceptions returns a rule for each field that the shipped mapping lacks, or has more narrowly.
// known says that the mapping is made for this provider.
func (r *reader) exceptions(known bool) (rules []rule) {
	// settled holds the fields whose members need no fate of their own.
	settled := map[string]bool{}
	for _, f := range r.fields {
		parent := r.field(parentOf(f.Path))
		settled[f.Path] = settled[parentOf(f.Path)]
		var next rule
		switch shipped := r.shippedField(f.Path); {
		case parent != nil && parent.Type == mapping.SecretRef && slices.Contains([]string{"name", "namespace", "key"}, f.Path[len(parent.Path)+1:]):
			continue
		case shipped != nil:
			next = r.widening(f, shipped)
			settled[f.Path] = settled[f.Path] || shipped.Ignore || shipped.To != ""
		default:
			next = rule{Type: f.Type, Enum: enumOrNil(f.Enum), Default: rawJSON(f.Default), Scope: f.Scope, Description: f.Description}
			if !settled[f.Path] {
				settled[f.Path] = r.decide(f, &next, known)
			}
		}
		if next != (rule{}) {
			next.path = f.Path
			rules = append(rules, next)
		}
	}
	return rules
}

func (r *reader) shippedField(path string) *mapping.Field {
	if r.shipped == nil {
		return nil
	}
	if i := slices.IndexFunc(r.shipped.Fields, func(f mapping.Field) bool { return f.Path == path }); i >= 0 {
		return &r.shipped.Fields[i]
	}
	return nil
}

// widening says what a shipped field needs in order to take all that the provider's does.
func (r *reader) widening(f *field, shipped *mapping.Field) (next rule) {
	if f.Type != shipped.Type && (f.Type != mapping.Object || shipped.Type != mapping.SecretRef) {
		next.Type = f.Type
	}
	if f.Default != shipped.Default {
		next.Default = rawJSON(f.Default)
	}
	if shipped.Scope != "" && f.Scope != shipped.Scope && (f.Scope != "" || len(f.scopes) > 1 || !f.scopes[shipped.Scope]) {
		next.Scope = "Both"
	}
	if enum := widen(shipped.Enum, f.Enum); len(enum) != len(shipped.Enum) {
		next.Enum = new(append([]string{}, enum...))
	}
	switch {
	case f.Path == "credentials" && r.shipped == mapping.Text:
		next.To = r.setup.whole
	case f.Path == "credentials.source":
		for _, source := range f.Enum {
			if source == "Upbound" {
				r.losef("Provider configs with the source Upbound are refused, since only Upbound's own providers get that identity.")
			} else if !slices.Contains(shipped.Enum, source) && !slices.Contains(mapping.CommonSources, source) {
				r.losef("Provider configs with the source %s are refused until a config hook serves it.", source)
			}
		}
	case shipped.Ignore && f.Path == mapping.RetryFields[0].Path:
		r.losef(retryLoss)
	}
	return next
}

const retryLoss = "The provider configs' field spec.reconciliationPolicy has no effect: Jetway spaces out its retries by itself."

// secretSuffix is what the name of a reference adds to that of the value.
var secretSuffix = regexp.MustCompile(`(?i)_?(secret_?(key_?)?)?(ref|selector)$`)

// decide gives a field that no mapping knows its fate, and reports whether that is its members' too.
func (r *reader) decide(f *field, next *rule, known bool) bool {
	if f.Path == mapping.RetryFields[0].Path {
		next.Ignore = true
		r.losef(retryLoss)
		return true
	}
	if f.Path == mapping.LocalSecretField && f.Type == mapping.SecretRef {
		return true
	}
	if next.To = r.destination(f, known); next.To != "" {
		return true
	}
	if f.Type == mapping.Object && slices.ContainsFunc(r.fields, func(m *field) bool {
		return strings.HasPrefix(m.Path, f.Path+".") && r.destination(m, known) != ""
	}) {
		return false
	}
	r.losef("The provider configs' field spec.%s matches no argument of the provider block, so a config that sets it is refused. "+
		"Under provider.spec, give it `to` or `ignore: true`, or else read it in a config hook.", f.Path)
	return true
}

// destination returns the argument that takes a field's value, or "".
func (r *reader) destination(f *field, known bool) string {
	if slices.ContainsFunc(r.fields, func(outer *field) bool {
		return strings.HasPrefix(f.Path, outer.Path+".") && (strings.Contains(outer.Type, "(") || outer.Type == mapping.SecretRef)
	}) {
		return ""
	}
	var candidates []string
	if !known {
		candidates = append(candidates, r.setup.argumentFor(f.Path))
	}
	candidates = append(candidates, argumentLike(r.block, f.Path))
	if f.Type == mapping.SecretRef {
		// In clientSecretRef, the word Secret may belong to either part.
		for _, path := range []string{f.Path, f.Path[strings.LastIndexByte(f.Path, '.')+1:]} {
			candidates = append(candidates, argumentLike(r.block, strings.TrimSuffix(path, "Ref")), argumentLike(r.block, secretSuffix.ReplaceAllString(path, "")))
		}
	}
	if to := cmp.Or(candidates...); to != "" && r.fits(f, to) {
		return to
	}
	return ""
}

// fits reports whether an argument can take all of a field's value.
func (r *reader) fits(f *field, to string) bool {
	t := &schema.Type{Fields: r.block.Fields}
	for name := range strings.SplitSeq(to, ".") {
		t = t.Innermost().Fields.Get(name).Type
	}
	collections, leaf := mapping.SplitType(f.Type)
	switch inner := t.Innermost(); {
	case leaf == mapping.SecretRef, leaf == mapping.Any, inner.Kind == schema.Dynamic:
		return true
	case leaf != mapping.Object:
		return inner.Kind != schema.Object && (len(collections) == 0 || t.Elem != nil)
	case inner.Kind != schema.Object:
		return t.Kind == schema.Map
	}
	return !slices.ContainsFunc(r.fields, func(m *field) bool {
		member, inside := strings.CutPrefix(m.Path, f.Path+".")
		return inside && argumentLike(r.block, to+"."+member) == ""
	})
}
