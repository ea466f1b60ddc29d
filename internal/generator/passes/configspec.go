package passes

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/resource/mapping"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// DeclareConfigFields gives the configs the fields of their shipped mapping, and those of jetway.yaml.
func DeclareConfigFields(p *model.Provider) error {
	d := specDeclarer{Provider: p, byPath: map[string]*model.SpecField{}, positions: map[string]config.Position{}}
	d.ship()
	// Parents go first, since a type may say that they are lists.
	for _, rule := range slices.SortedStableFunc(slices.Values(p.Config.Provider.Spec), func(a, b config.SpecRule) int {
		return cmp.Compare(strings.Count(a.Path, "."), strings.Count(b.Path, "."))
	}) {
		d.declare(rule)
	}
	d.settle(p.Block.Spec, nil)
	for _, key := range p.Config.Provider.CredentialKeys {
		if s := p.Config.Provider.Credentials; s == nil || s == mapping.Text || s == mapping.AWS || s == mapping.Google {
			p.Mistakes.Addf(key.Pos, "credentialKeys needs credentials that are a JSON object of arguments; set provider.credentials to JSON")
		}
		d.argument(key.Pos, key.To)
	}
	return nil
}

type specDeclarer struct {
	*model.Provider
	byPath map[string]*model.SpecField
	// positions has the fields that jetway.yaml names.
	positions map[string]config.Position
}

func (d specDeclarer) ship() {
	s := d.Config.Provider.Credentials
	if s == nil {
		return
	}
	for _, name := range s.Needs {
		if d.Block.Root.Field(name) == nil {
			d.Mistakes.Addf(d.Config.Provider.CredentialsPos, "%s credentials are for a Terraform provider that takes %s, and this one does not", s.Name, name)
			break
		}
	}
	for _, shipped := range s.Fields {
		f := d.field(shipped.Path)
		f.Field, f.Read = shipped, true
	}
}

// field returns the field at a path, which it adds if need be, with the objects around it.
func (d specDeclarer) field(path string) *model.SpecField {
	if f := d.byPath[path]; f != nil {
		return f
	}
	f, siblings := &model.SpecField{Field: mapping.Field{Path: path}}, &d.Block.Spec
	if dot := strings.LastIndexByte(path, '.'); dot >= 0 {
		parent := d.field(path[:dot])
		parent.Type, siblings = cmp.Or(parent.Type, mapping.Object), &parent.Members
	}
	d.byPath[path], *siblings = f, append(*siblings, f)
	return f
}

func (d specDeclarer) declare(rule config.SpecRule) {
	if top, _, _ := strings.Cut(rule.Path, "."); slices.Contains(mapping.Reserved, top) {
		d.Mistakes.Addf(rule.Pos, "every config has spec.%s already, and Jetway gives it its meaning", top)
		return
	}
	f := d.field(rule.Path)
	d.positions[f.Path] = rule.Pos
	f.Type, f.Default, f.To = cmp.Or(rule.Type, f.Type), cmp.Or(rule.Default, f.Default), cmp.Or(rule.To, f.To)
	f.Description = cmp.Or(cleanDescription(rule.Description), f.Description)
	if rule.Enum != nil {
		f.Enum = rule.Enum
	}
	if f.Scope = cmp.Or(string(rule.Scope), f.Scope); rule.Scope == config.ScopeBoth {
		f.Scope = ""
	}
	if rule.To != "" {
		f.Ignore = false
	}
	if rule.Ignore != nil {
		f.Ignore = *rule.Ignore
	}
	if f.Ignore && rule.To == "" {
		f.To = ""
	}
	if rule.To != "" {
		d.mapTo(f, rule)
	}
}

// mapTo checks a rule's to, and takes the field's type from it if there is none.
func (d specDeclarer) mapTo(f *model.SpecField, rule config.SpecRule) {
	argument := d.argument(rule.Pos, rule.To)
	switch {
	case argument == nil:
		f.Type = cmp.Or(f.Type, mapping.Any)
	case f.Ignore:
		d.Mistakes.Addf(rule.Pos, "%s cannot have both to and ignore", f.Path)
	case f.Path == "credentials" && f.Read && d.Config.Provider.Credentials != mapping.Text:
		d.Mistakes.Addf(rule.Pos, "to give all the credentials to one argument, set provider.credentials to Text")
	case f.Type == "":
		f.Type = string(argument.Type.Shown().LockType())
	}
}

func (d specDeclarer) argument(pos config.Position, path string) *model.Field {
	f := d.Block.Root.Find(path)
	if f == nil || !f.Input() {
		d.Mistakes.Addf(pos, "the provider block has no argument %q%s", path, pathHint(path, d.Block))
		return nil
	}
	return f
}

// settle completes and checks each field, once all that is said of it is known.
func (d specDeclarer) settle(fields model.SpecFields, around []*model.SpecField) {
	for _, f := range fields {
		if f.Type = cmp.Or(f.Type, mapping.String); f.Type == mapping.SecretRef {
			for _, member := range [][2]string{
				{"name", "Name of the Secret."}, {"namespace", "Its namespace. A namespaced config always reads its own."}, {"key", "The key to read."},
			} {
				m := d.field(f.Path + "." + member[0])
				m.Type, m.Description, m.Read = mapping.String, member[1], true
			}
		}
		if argument := d.Block.Root.Find(f.To); argument != nil {
			f.Description = cmp.Or(f.Description, argument.Description)
		}
		covered := slices.ContainsFunc(around, func(outer *model.SpecField) bool {
			return outer.Ignore || outer.ForHook || outer.To != "" && outer.Path != "credentials"
		})
		f.ForHook = !covered && !d.used(f)
		if fault := specFault(f, around); fault != "" {
			d.Mistakes.Addf(d.positions[f.Path], "%s %s", f.Path, fault)
		}
		d.settle(f.Members, append(slices.Clip(around), f))
	}
}

// used reports whether anything is to become of a field, or of a part of it.
func (d specDeclarer) used(f *model.SpecField) bool {
	local := f.Path == mapping.LocalSecretField && f.Type == mapping.SecretRef && d.Config.Provider.Credentials != nil
	return f.Read || local || f.To != "" || f.Ignore || slices.ContainsFunc(f.Members, func(m *model.SpecField) bool {
		return m.To != "" || m.Ignore || len(m.Members) > 0 && d.used(m)
	})
}

func specFault(f *model.SpecField, around []*model.SpecField) string {
	collections, leaf := mapping.SplitType(f.Type)
	inCollection := slices.ContainsFunc(around, func(outer *model.SpecField) bool { return strings.Contains(outer.Type, "(") })
	switch {
	case len(f.Members) > 0 && leaf != mapping.Object && leaf != mapping.SecretRef:
		return "has members, so it cannot be of the type " + f.Type
	case f.To != "" && inCollection:
		return "is in a list or a map, which goes to an argument as a whole; move its to there"
	case len(f.Enum) > 0 && f.Type != mapping.String:
		return "has an enum, so it must be a string"
	case f.Default == "":
		return ""
	}
	v, _ := tf.DecodeJSON([]byte(f.Default)) // The loader has encoded it.
	if text, _ := v.(string); !fitsSpecType(v, collections, leaf) || len(f.Enum) > 0 && !slices.Contains(f.Enum, text) {
		return "cannot hold its default, " + f.Default
	}
	return ""
}

func fitsSpecType(v any, collections []string, leaf string) bool {
	if len(collections) == 0 && leaf == mapping.Any {
		return true
	}
	misfit := func(elem any) bool { return !fitsSpecType(elem, collections[1:], leaf) }
	switch c := v.(type) {
	case []any:
		return len(collections) > 0 && collections[0] == "list" && !slices.ContainsFunc(c, misfit)
	case tf.Object:
		if len(collections) == 0 {
			return leaf == mapping.Object || leaf == mapping.SecretRef
		}
		return collections[0] == "map" && !slices.ContainsFunc(slices.Collect(maps.Values(c)), misfit)
	case json.Number:
		_, err := c.Int64()
		return len(collections) == 0 && (leaf == mapping.Number || leaf == mapping.Integer && err == nil)
	case bool:
		return len(collections) == 0 && leaf == mapping.Bool
	}
	return v != nil && len(collections) == 0 && leaf == mapping.String
}

// DescribeConfigFields settles what the runtime is told of those fields.
func DescribeConfigFields(p *model.Provider) error {
	if !p.MapsConfigs() {
		return nil
	}
	d, settings := &descriptor.Spec{}, p.Config.Provider
	if s := settings.Credentials; s != nil {
		// Since release 6, each regional type of AWS takes its own region.
		d.Credentials, d.RegionalResources = s.Name, s == mapping.AWS && semver.Compare("v"+p.Config.Terraform.Version, "v6.0.0-0") >= 0
	}
	for _, key := range settings.CredentialKeys {
		if d.Keys == nil {
			d.Keys = map[string]string{}
		}
		d.Keys[key.Key] = key.To
	}
	p.Block.Spec.Walk(func(f *model.SpecField) {
		if secret := f.Type == mapping.SecretRef; secret || f.To != "" || f.Ignore || f.ForHook {
			d.Fields = append(d.Fields, descriptor.SpecField{Path: f.Path, Secret: secret, To: f.To, Ignored: f.Ignore, ForHook: f.ForHook, Default: f.Default})
		}
	})
	p.Block.Mapping = d
	return nil
}

// ChooseRegions marks each region that a spec has and its Terraform type lacks, which
// Upjet's providers add in order to configure the provider block for each resource.
func ChooseRegions(p *model.Provider, r *model.Resource) {
	if argument := p.Block.Root.Field(mapping.Region); r == p.Block || !p.MapsConfigs() || argument == nil || argument.Type.Kind != schema.String {
		return
	}
	for _, f := range r.Root.Members() {
		if f.Ignored && f.JSON == mapping.Region {
			if f.ChoosesRegion, f.Remarks = true, "The provider is configured with this region for the resource."; f.Removed {
				f.Description = ""
			}
		}
	}
}
