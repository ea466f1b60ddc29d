package compat

import (
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/tf"
)

// compareSpecs compares the fields that provider configs have beside Jetway's own.
func compareSpecs(all *Changes, before, after *lock.Lock) {
	i := slices.IndexFunc(after.Resources, func(r *lock.Resource) bool { return r.Mode == tf.Provider })
	if i < 0 {
		return
	}
	p := kindLocation(all, after, after.Resources[i]).property("spec")
	// A field that comes or goes with its parent is not listed again.
	parentIn := func(fields []lock.SpecField, f lock.SpecField) bool {
		dot := strings.LastIndexByte(f.Path, '.')
		return dot < 0 || specField(fields, f.Path[:dot]) != nil
	}
	for _, old := range before.Spec {
		if now := specField(after.Spec, old.Path); now != nil {
			compareSpecField(p.property(old.Path), old, *now)
		} else if parentIn(after.Spec, old) {
			p.property(old.Path).add(Breaking, FieldRemoved, fieldGone).fix("declare it under provider.spec, with `ignore: true` if it has no use")
		}
	}
	for _, now := range after.Spec {
		if specField(before.Spec, now.Path) == nil && parentIn(before.Spec, now) {
			p.property(now.Path).add(Compatible, FieldAdded, "is new")
		}
	}
}

func specField(fields []lock.SpecField, path string) *lock.SpecField {
	if i := slices.IndexFunc(fields, func(f lock.SpecField) bool { return f.Path == path }); i >= 0 {
		return &fields[i]
	}
	return nil
}

func compareSpecField(p location, old, now lock.SpecField) {
	if old.Type != now.Type {
		severity := Breaking
		if now.Type == "any" || old.Type == "integer" && now.Type == "number" || old.Type == "object" && now.Type == "secretRef" {
			severity = Compatible
		}
		p.add(severity, TypeChanged, "was %s, and is now %s", old.Type, now.Type)
	}
	if now.Scope != "" && now.Scope != old.Scope {
		p.add(Breaking, FieldRemoved, "is now only in configs of the scope %s, so the others lose it", now.Scope)
	}
	if old.Default != "" && old.Default != now.Default {
		p.add(Breaking, DefaultChanged, "no longer defaults to %s", old.Default)
	}
	switch lost := without(old.Enum, now.Enum); {
	case len(now.Enum) == 0:
	case len(old.Enum) == 0:
		p.add(Breaking, Tightened, "now takes only %s", strings.Join(now.Enum, ", "))
	case len(lost) > 0:
		p.add(Breaking, Tightened, "no longer takes %s", strings.Join(lost, ", "))
	}
}
