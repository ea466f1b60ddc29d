package model

import (
	"strings"

	"github.com/jetway-io/jetway/internal/resource/mapping"
)

// A SpecField is a field that provider configs have in their spec, beside Jetway's own.
type SpecField struct {
	mapping.Field
	// Read marks a field that the shipped mapping knows. ForHook marks one that only a hook can use.
	Read, ForHook bool
	Members       SpecFields
}

// Name returns the last part of the field's path.
func (f *SpecField) Name() string { return f.Path[strings.LastIndexByte(f.Path, '.')+1:] }

// In reports whether the configs of a scope have the field, given that they have its parent.
func (f *SpecField) In(scope Scope) bool { return f.Scope == "" || f.Scope == string(scope) }

// SpecFields are the members of one object.
type SpecFields []*SpecField

// Walk visits the fields at every depth, parents first.
func (fs SpecFields) Walk(visit func(*SpecField)) {
	for _, f := range fs {
		visit(f)
		f.Members.Walk(visit)
	}
}

// FullDescription adds what becomes of the field.
func (f *SpecField) FullDescription() string {
	switch {
	case f.To != "":
		return Sentences(f.Description, "Sets the Terraform provider's "+f.To+".")
	case f.Ignore:
		return Sentences(f.Description, "It has no effect.")
	}
	return f.Description
}

// MapsConfigs reports whether the runtime has more to do with a config than to read Jetway's own fields.
func (p *Provider) MapsConfigs() bool { return p.Config.Upjet() || len(p.Block.Spec) > 0 }
