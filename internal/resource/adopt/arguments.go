package adopt

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// State does not say which of its values the configuration set. An origin is
// what the schema lets us conclude about one.
type origin int

const (
	// required: it was set.
	required origin = iota
	// written: it was set, or it is a default. To set it changes nothing, and to
	// leave it out may.
	written
	// chosen: the argument is computed too, so the provider may have picked the
	// value, and another resource may change it. SDKv2 keeps such a value if it is
	// left out. The plugin framework may have a default for it.
	chosen
	// zero: SDKv2 stores this for what is not set. But it may have been set, to
	// override a default, and the schema tells of no defaults.
	zero
)

// An argument is a value in the state that the spec could set.
type argument struct {
	path   tf.Path
	field  *descriptor.Field
	parent *argument
	origin origin
	// outline is the value, without the members of any object in it. Those are
	// arguments of their own.
	outline any

	// set says that the spec has it, as far as it has its parent.
	set bool
	// initial puts a top-level argument in initProvider, where no plan looks at it.
	initial bool
	// linked is set for the ID of another resource.
	linked bool
}

func (a *argument) top() *argument {
	for a.parent != nil {
		a = a.parent
	}
	return a
}

func (a *argument) inSpec() bool { return a == nil || a.set && a.parent.inSpec() }

// Arguments are those of one resource, and say which of them its spec sets.
type Arguments struct {
	*Resource
	// all has parents first.
	all []*argument
	// sdk is set for a resource that is built on SDKv2.
	sdk bool
	// ignored are the places that the spec cannot set, and that a plan must leave alone.
	ignored []tf.Path

	// Missing names the required fields that have no value, and Refused those whose values the plugin does not take.
	Missing, Refused string
	// Invalid is set if the plugin accepts no configuration that the values can give.
	Invalid bool
}

func newArguments(r *Resource, links *Links) *Arguments {
	// SDKv2 makes the id of every resource optional and computed, unless it is an
	// argument, and it always stores private data of one of these forms.
	id, private := r.Fields.Get("id"), string(r.Private)
	as := &Arguments{Resource: r, sdk: id != nil && id.Optional && id.Computed || private == "null" || sdkPrivate.MatchString(private)}
	as.members(r.Descriptor.Root, r.Fields, r.Values, nil, nil)
	for _, a := range as.all {
		if a.parent == nil {
			a.linked = a.field.Type.Scalar() && (links.find(r, a.field, a.outline) != nil || links == nil && a.field.Reference != nil && !isZero(a.outline))
			as.place(a)
		}
	}
	return as
}

var sdkPrivate = regexp.MustCompile(`"(schema_version|e2bfb730-ecaa-11e6-8f88-34363bc7c4c0)":`)

// outline lists the arguments within a value, and returns the value without them.
func (as *Arguments) outline(t *descriptor.Type, fields schema.Fields, v any, path tf.Path, parent *argument) any {
	if !holdsObjects(t) {
		return v
	}
	if items, isList := v.([]any); isList {
		out := make([]any, len(items))
		for i, item := range items {
			out[i] = as.outline(t.Elem, fields, item, path.Element(i), parent)
		}
		return out
	}
	out := tf.Object{}
	members, _ := v.(tf.Object)
	if t.Kind == descriptor.Object {
		as.members(t, fields, members, path, parent)
		return out
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		out[key] = as.outline(t.Elem, fields, members[key], path.Member(key), parent)
	}
	return out
}

func (as *Arguments) members(t *descriptor.Type, fields schema.Fields, values tf.Object, path tf.Path, parent *argument) {
	for _, f := range t.Fields {
		v, source, at := values[f.Name], sourceOf(fields, f.Name), path.Member(f.Name)
		if v == nil || !f.Input() || !f.Required && as.needless(f, source, t, values) {
			continue
		}
		a := &argument{path: at, field: f, parent: parent, origin: as.originOf(f, v)}
		switch companion := slices.IndexFunc(t.Fields, func(other *descriptor.Field) bool { return other.VersionField == f.Name }); {
		case companion >= 0 && isZero(v), f.JSON == "" && a.origin > written:
		case companion >= 0:
			secret := t.Fields[companion]
			as.ignore(at)
			as.Notef("%s is write-only, so the state lacks it; to manage it, set %s and take %s out of ignoreChanges",
				as.Field(path.Member(secret.Name)), secret.SecretRef, as.Field(at))
		case f.JSON == "":
			as.ObserveOnly = true
			as.Notef("it sets %s, which jetway.yaml omits from the API, so it is only observed", at)
		default:
			as.all = append(as.all, a)
			a.outline = as.outline(f.Type, source.Type.Innermost().Fields, v, at, a)
		}
	}
}

// sourceOf returns what the schema says of a field, which may be nothing.
func sourceOf(fields schema.Fields, name string) *schema.Field {
	return cmp.Or(fields.Get(name), &schema.Field{Type: &schema.Type{}})
}

// needless reports whether an optional argument plans the same if it is left out.
func (as *Arguments) needless(f *descriptor.Field, source *schema.Field, parent *descriptor.Type, siblings tf.Object) bool {
	v := siblings[f.Name]
	sibling := func(matches func(name string) bool) bool {
		return slices.ContainsFunc(parent.Fields, func(other *descriptor.Field) bool { return other != f && other.Input() && matches(other.Name) })
	}
	switch {
	case f.Block && f.Type.Kind != descriptor.Object && isZero(v), f.Type.Single && isZero(v):
		return true
	case as.sdk && isZero(v) && f.Type.Kind != descriptor.Object:
		// Only a scalar can have a default, and neither an ID nor a secret does.
		return f.Computed || !f.Type.Scalar() || v == "" && (f.Reference != nil || f.Sensitive) || source.Facts != nil && source.Facts.Default == ""
	case !f.Computed:
		return false
	case source.Deprecated:
		// In the framework it may have a default, unless it is only the old name of another.
		return as.sdk || sibling(func(name string) bool {
			return strings.Contains(source.Description, "`"+name+"`") && convert.Display(siblings[name]) == convert.Display(v)
		})
	}
	// The provider derives such a map, as it does tags_all from tags.
	return f.Type.Kind == descriptor.Map && sibling(func(name string) bool { return f.Name == name+"_all" })
}

func (as *Arguments) originOf(f *descriptor.Field, v any) origin {
	switch {
	case f.Required:
		return required
	case f.Computed:
		return chosen
	case as.sdk && f.Type.Scalar() && isZero(v):
		return zero
	}
	return written
}

// digestPattern matches what SDKv2 resources store in place of some long or secret values.
var digestPattern = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// place decides between forProvider and initProvider. What is in forProvider is
// enforced, so it gets only what the configuration must have enforced too.
func (as *Arguments) place(a *argument) {
	f := a.field
	text, _ := a.outline.(string)
	switch {
	case f.Name == as.Descriptor.NameField:
		a.origin = required // Left out, it would become the object's name.
	case a.linked:
	case as.sdk && digestPattern.MatchString(text):
		a.initial = true
		as.Notef("the state may hold only a digest of %s, so it is in initProvider; put the true value in forProvider", as.Field(a.path))
	case a.origin == chosen:
		identifies := f.Name == "name" || text != "" && text == as.Values["id"]
		a.initial = !f.Type.Scalar() || as.sdk && !identifies
	case f.Block:
		// A block does not say if it is computed. A deprecated one usually is, and
		// shows what a resource of its own now manages.
		a.initial = as.sdk && a.origin != required && sourceOf(as.Fields, f.Name).Deprecated
	}
}

// ignore keeps a plan away from a place, and reports whether Terraform can name it.
func (as *Arguments) ignore(path tf.Path) bool {
	if _, err := convert.Ignore(as.Descriptor.Root, []tf.Path{path}, tf.Object{}, nil); err != nil {
		return false
	}
	as.ignored = append(as.ignored, path)
	return true
}

// configuration returns the arguments that are set and that keep accepts.
func (as *Arguments) configuration(keep func(top *argument) bool) tf.Object {
	values := tf.Object{}
	kept := false
	for _, a := range as.all {
		if a.parent == nil {
			kept = keep(a)
		}
		if kept && a.inSpec() {
			tf.Set(values, a.path, convert.Clone(a.outline))
		}
	}
	return values
}

func anywhere(*argument) bool { return true }

// with returns the arguments of the given origins that are not set yet.
func (as *Arguments) with(origins ...origin) []*argument {
	var found []*argument
	for _, o := range origins {
		for _, a := range as.all {
			if a.origin == o && !a.set {
				found = append(found, a)
			}
		}
	}
	return found
}
