package passes

import (
	"regexp"
	"slices"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// BindExternalNames takes the name field and the import ID from jetway.yaml. A
// glob passes over the resources that lack the fields it names, but must fit one.
func BindExternalNames(p *model.Provider) error {
	// A rule has the faults of the first resource that it matches, until it fits one.
	faults := map[*config.ExternalName][]string{}
	for _, r := range p.Resources {
		if p.Config.Upjet() {
			r.Upjet = &descriptor.Upjet{}
		}
		for _, rule := range r.Rules {
			name := rule.ExternalName
			if name == nil {
				continue
			}
			if found := append(externalNameFaults(r, name), upjetNameFaults(p, r, name)...); len(found) == 0 {
				r.NameField, r.ImportID, faults[name] = name.Field, name.ImportID, nil
				if r.Upjet != nil {
					r.Upjet = upjetName(name)
				}
			} else if _, seen := faults[name]; !seen {
				faults[name] = found
			}
		}
		if r.NameField != "" {
			r.Root.Field(r.NameField).Named = true
		}
	}
	for name, found := range faults {
		for _, fault := range found {
			p.Mistakes.Addf(name.Pos, "%s", fault)
		}
	}
	return nil
}

var placeholder = regexp.MustCompile(`\{\{\s*([^{}]*?)\s*\}\}`)

// externalNamePaths returns the fields that make up an external name.
func externalNamePaths(field, importID string) []string {
	var paths []string
	if field != "" {
		paths = append(paths, field)
	}
	for _, match := range placeholder.FindAllStringSubmatch(importID, -1) {
		paths = append(paths, match[1])
	}
	return paths
}

func externalNameFaults(r *model.Resource, name *config.ExternalName) (faults []string) {
	for _, path := range externalNamePaths(name.Field, name.ImportID) {
		switch f := r.Root.Find(path); {
		case f == nil:
			faults = append(faults, r.Type+` has no field "`+path+`"`+pathHint(path, r))
		case path == name.Field && (f.Parent != nil || !f.Input() || f.Type.Kind != schema.String):
			faults = append(faults, path+" of "+r.Type+" is not a top-level string argument, so it cannot take the external name")
		case !f.Type.Scalar():
			faults = append(faults, path+" of "+r.Type+" is not a string, a number or a bool, so it cannot be part of an import ID")
		}
	}
	return faults
}

func upjetName(name *config.ExternalName) *descriptor.Upjet {
	return &descriptor.Upjet{NamePrefix: name.Prefix, NameExplicit: name.Explicit, NameAttribute: name.Attribute, ID: name.ID}
}

func upjetNameFaults(p *model.Provider, r *model.Resource, name *config.ExternalName) (faults []string) {
	if !p.Config.Upjet() && *upjetName(name) != (descriptor.Upjet{}) {
		return []string{"prefix, id, attribute and explicit need `conventions: Upjet` under api; otherwise the external name is the import ID"}
	}
	if f := r.Root.Field(name.Attribute); name.Attribute != "" && (f == nil || !f.Type.Scalar()) {
		faults = append(faults, r.Type+` has no top-level string or number "`+name.Attribute+`"`+pathHint(name.Attribute, r))
	}
	for _, path := range externalNamePaths("", name.ID) {
		if path != descriptor.PlaceholderName && path != descriptor.PlaceholderUnknown && r.Root.Find(path) == nil && p.Block.Root.Find(path) == nil {
			faults = append(faults, "neither "+r.Type+` nor the provider block has a field "`+path+`"`+pathHint(path, r))
		}
	}
	return faults
}

// GuardExternalNames refuses an external name made of a sensitive value, which
// the annotation would show to all who can read the object.
func GuardExternalNames(p *model.Provider, r *model.Resource) {
	for _, path := range externalNamePaths(r.NameField, r.ImportID) {
		if !withinSecret(r.Root.Find(path)) {
			continue
		}
		for _, rule := range slices.Backward(r.Rules) {
			if rule.ExternalName != nil {
				p.Mistakes.Addf(rule.ExternalName.Pos, "%s of %s is sensitive, so it cannot be part of the external name", path, r.Type)
				break
			}
		}
	}
}

// MarkVolatile lists the computed fields that jetway.yaml says change on every read.
func MarkVolatile(p *model.Provider, r *model.Resource) {
	for _, rule := range r.Rules {
		for _, path := range rule.Volatile {
			for _, f := range matchingFields(r, path) {
				if computed(f) {
					r.Volatile = append(r.Volatile, f.Path())
				} else if !rule.Pattern.IsGlob() && !path.IsGlob() {
					p.Mistakes.Addf(path.Pos, "%s of %s is not computed, so treating it as volatile would hide drift", f.Path(), r.Type)
				}
			}
		}
	}
	slices.Sort(r.Volatile)
	r.Volatile = slices.Compact(r.Volatile)
}

// computed reports whether the provider may choose the field's value.
func computed(f *model.Field) bool {
	return f.Computed || f.Source.Form == schema.Member && computed(f.Parent)
}
