package manifest

import (
	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
)

// Lock returns the jetway.lock of the API that the model describes.
func Lock(p *model.Provider) []byte {
	out := LockHeader(p.Config).Append(make([]byte, 0, len(p.Config.Lock)))
	for _, r := range p.All() {
		fields, _ := lockFields(r.Root, r.Mode != tf.Provider, false)
		out = (&lock.Resource{
			Mode: r.Mode, Type: r.Type, Service: r.Group.Service, Kind: r.Kind, Plural: r.Plural, Singular: r.Singular,
			Versions: r.Versions(), NameField: r.NameField, ImportID: r.ImportID, Fields: fields,
			ConnectionDetails: r.ConnectionDetails, Identifiers: r.Identifiers, ClusterVersions: r.ClusterVersions, NameForm: nameForm(r.Upjet),
		}).Append(out)
		out = appendSpec(out, r.Spec)
	}
	return out
}

// LockHeader returns what a lock records of jetway.yaml as a whole.
func LockHeader(cfg *config.Config) lock.Header {
	h := lock.Header{
		Source: cfg.Terraform.Source, Version: cfg.Terraform.Version,
		Group: cfg.API.Group, Scope: string(cfg.API.Scope), Grouping: string(cfg.API.Grouping),
	}
	if cfg.API.NamespacedGroup != config.NamespacedGroupOf(cfg.API.Group) {
		h.NamespacedGroup = cfg.API.NamespacedGroup
	}
	if cfg.Upjet() {
		h.Conventions = string(cfg.API.Conventions)
	}
	return h
}

// nameForm spells what an external name is made of, beyond its field.
func nameForm(u *descriptor.Upjet) string {
	switch {
	case u == nil:
		return ""
	case u.NamePrefix != "":
		return "after:" + u.NamePrefix
	case u.NameAttribute != "":
		return "attribute:" + u.NameAttribute
	}
	return u.ID
}

// lockFields also reports whether any of the fields goes to a connection Secret,
// given that their kind has one, and that they are inside a sensitive field or not.
func lockFields(t *model.Type, connection, inSecret bool) (fields lock.Fields, hasKeys bool) {
	for _, f := range t.Innermost().Members() {
		if f.Omitted() {
			continue
		}
		entry := lockField(f)
		if f.Removed && !f.Ignored && f.Input() {
			entry.AliasOf = f.Published.AliasOf
		}
		secret := inSecret || entry.Sensitive
		var keysInside bool
		entry.Fields, keysInside = lockFields(f.Type, connection, secret)
		if connection && !f.Removed && (secret || keysInside) {
			hasKeys, entry.Indexed = true, entry.Upstream == "" && f.Type.UpstreamType() != entry.Type
		}
		fields = append(fields, entry)
	}
	return fields, hasKeys
}

func lockField(f *model.Field) *lock.Field {
	entry := &lock.Field{
		Name: f.Name, JSON: f.JSON, Type: f.Type.Shown().LockType(), Use: lock.Computed,
		Removed: f.Removed, Sensitive: f.Sensitive(), Exposed: f.Exposed, Restricted: f.Restricted,
		Plain: f.Plain, Unchecked: f.Unchecked() && f.RequiredInSpec(), Set: f.IsSet(), SecretList: f.SecretList(),
	}
	if f.Published != nil {
		entry.Variants, entry.Refused = f.Published.Variants, f.Published.Refused && f.Ignored
	}
	// A block of at most one item is an object to Terraform's users too.
	if upstream := f.Type.UpstreamType(); upstream != entry.Type && (f.Source.MaxItems != 1 || upstream.Elem() != entry.Type) {
		entry.Upstream = upstream
	}
	if f.Ignored {
		old := f.Published
		entry.Use, entry.Max, entry.SecretRef, entry.Ref, entry.Selector = lock.Ignored, old.Max, old.SecretRef, old.Ref, old.Selector
		entry.Targets = old.Targets // The field may come back.
	}
	if !f.Input() {
		return entry
	}

	if entry.Use = lock.Optional; f.RequiredInSpec() {
		entry.Use = lock.Required
	}
	if entry.Type.IsList() {
		if entry.Max = f.MaxItems; f.UpstreamMaxItems() != f.MaxItems {
			entry.UpstreamMax = f.UpstreamMaxItems()
		}
		if f.Source.MinItems > 1 {
			entry.Min = f.Source.MinItems
		}
	}
	entry.SecretRef = f.SecretRef
	if ref := f.Reference; ref != nil {
		entry.Ref, entry.Selector = ref.Ref, ref.Selector
		for _, t := range ref.Targets {
			entry.Targets = append(entry.Targets, lock.Target{Data: t.Resource.Mode == tf.Data, Type: t.Resource.Type, Attribute: t.Attribute, Extract: t.Extract})
		}
	}
	for _, other := range f.Conflicts {
		entry.Conflicts = append(entry.Conflicts, other.JSON)
	}
	return entry
}

// appendSpec adds the configs' own fields to a lock.
func appendSpec(out []byte, fields model.SpecFields) []byte {
	fields.Walk(func(f *model.SpecField) {
		out = lock.SpecField{Path: f.Path, Type: f.Type, Scope: f.Scope, Enum: f.Enum, Default: f.Default}.Append(out)
	})
	return out
}
