package reconcile

import (
	"maps"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/tf"
)

// ownerKeys are the keys by which Crossplane providers name a resource's object. Upjet's own tagging sets the first three.
var ownerKeys = []string{
	resource.ExternalResourceTagKeyKind, resource.ExternalResourceTagKeyName, resource.ExternalResourceTagKeyProvider,
	resource.ExternalResourceTagKeyNamespace, resource.ExternalResourceTagKeyProviderConfigKind,
}

// ownerTags returns the tags that name the object.
func (t target) ownerTags() tf.Object {
	return tf.Object{
		resource.ExternalResourceTagKeyKind:     strings.ToLower(t.kind.GroupKind().String()),
		resource.ExternalResourceTagKeyName:     t.key.Name,
		resource.ExternalResourceTagKeyProvider: t.kind.ConfigKey(t.key.Namespace, t.object.Spec.ProviderConfigRef).Name,
	}
}

// tagged adds the owner tags to the arguments. current is nil if the resource does not exist.
func (t target) tagged(want desired, current tf.Object, record state.Record) desired {
	// What comes from Upjet has the tags that it is meant to have, and a move writes nothing outside.
	inherited := current != nil && (record.Upjet != nil && record.Recovered || record.Moved != nil)
	for _, f := range tagFields(t.resource) {
		var own tf.Object
		if f.Name == t.resource.OwnerTags && !t.skipOwnerTags && !inherited && !t.policies.ShouldOnlyObserve() {
			own = t.ownerTags()
		}
		given, _ := want.Values[f.Name].(tf.Object)
		present, _ := current[f.Name].(tf.Object)
		if tags := mergeTags(given, own, present, f.Computed); tags != nil && want.Values != nil {
			want.Values = maps.Clone(want.Values)
			want.Values[f.Name] = tags
		}
	}
	return want
}

// tagFields returns the maps that hold owner tags, or in which Upjet may have put some.
func tagFields(r *descriptor.Resource) (fields []*descriptor.Field) {
	for _, f := range r.Root.Fields {
		usual := r.Upjet != nil && (f.Name == "tags" || f.Name == "labels") && f.Input() && f.Type.Kind == descriptor.Map
		if usual || f.Name == r.OwnerTags {
			fields = append(fields, f)
		}
	}
	return fields
}

// mergeTags returns the tags that a spec gives, with our own, and with any other owner tag that
// the resource has. computed is set if a spec that gives none leaves them all alone.
func mergeTags(given, own, present tf.Object, computed bool) tf.Object {
	tags := tf.Object{}
	if given == nil && computed {
		if own == nil {
			return nil
		}
		maps.Copy(tags, present)
	}
	for _, key := range ownerKeys {
		if present[key] != nil {
			tags[key] = present[key]
		}
	}
	maps.Copy(tags, given)
	if maps.Copy(tags, own); len(tags) == 0 {
		return given
	}
	return tags
}
