package convert

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
)

// The functions of this file are for kinds that follow Upjet's conventions.

func textOf(v any) string {
	text, _ := Text(v)
	return text
}

// UpjetName returns the external name that Upjet gives a resource, or "" if the values do not tell.
func UpjetName(r *descriptor.Resource, values tf.Object) string {
	if name := textOf(values[r.NameField]); name != "" && !r.Upjet.NameExplicit {
		return strings.TrimPrefix(name, r.Upjet.NamePrefix)
	}
	id := textOf(values["id"])
	// The id may spell an argument otherwise than the state does.
	return cmp.Or(textOf(values[r.Upjet.NameAttribute]), nameInID(r, id, values), nameInID(r, id, nil), id)
}

// nameInID returns the part of an id that is the external name, or "".
func nameInID(r *descriptor.Resource, id string, values tf.Object) string {
	var pattern strings.Builder
	form, last := r.Upjet.ID, 0
	for _, m := range placeholder.FindAllStringSubmatchIndex(form, -1) {
		pattern.WriteString(regexp.QuoteMeta(form[last:m[0]]))
		path := form[m[2]:m[3]]
		switch known := textOf(tf.Get(values, PatternPath(r.Root, path))); {
		case path == descriptor.PlaceholderName:
			pattern.WriteString("(.+?)")
		case known != "":
			pattern.WriteString(regexp.QuoteMeta(known))
		default:
			pattern.WriteString(".*")
		}
		last = m[1]
	}
	if groups := regexp.MustCompile("(?s)^" + pattern.String() + regexp.QuoteMeta(form[last:]) + "$").FindStringSubmatch(id); len(groups) > 1 {
		return groups[1]
	}
	return ""
}

// UpjetArgument returns what an external name makes of the NameField, or "" if that does not follow from it.
func UpjetArgument(r *descriptor.Resource, name string) string {
	if r.NameField == "" || r.Upjet.NameExplicit || name == "" {
		return ""
	}
	return r.Upjet.NamePrefix + strings.TrimPrefix(name, r.Upjet.NamePrefix)
}

// UpjetID returns the id of the resource that an external name and arguments stand for, or "" if a
// part of it is not known. setting returns the argument of the provider block that has a dotted path.
func UpjetID(r *descriptor.Resource, name string, arguments tf.Object, setting func(path string) any) string {
	if r.Upjet.ID == "" {
		return cmp.Or(UpjetArgument(r, name), name)
	}
	complete, named := true, r.NameField != "" && !r.Upjet.NameExplicit || r.Upjet.NameAttribute != ""
	id := placeholder.ReplaceAllStringFunc(r.Upjet.ID, func(match string) (text string) {
		switch path := placeholder.FindStringSubmatch(match)[1]; path {
		case descriptor.PlaceholderName:
			text, named = strings.TrimPrefix(name, r.Upjet.NamePrefix), true
		case descriptor.PlaceholderUnknown:
		default:
			text = cmp.Or(textOf(tf.Get(arguments, PatternPath(r.Root, path))), textOf(setting(path)))
		}
		complete = complete && text != ""
		return text
	})
	switch {
	case complete:
		return id
	case named:
		return ""
	}
	return name // It is the whole id.
}

// GoesBy reports whether an external name is one way to call the resource with the given values.
func GoesBy(r *descriptor.Resource, values tf.Object, name string) bool {
	if name == "" {
		return false
	}
	argument := textOf(values[r.NameField])
	inID := regexp.MustCompile(`(^|[^[:alnum:]-])` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `($|[^[:alnum:]-])`)
	return name == UpjetName(r, values) || name == ImportID(r, values) || inID.MatchString(textOf(values["id"])) ||
		argument != "" && strings.EqualFold(argument, UpjetArgument(r, name))
}

// AsState returns arguments as a state would hold them, with some top-level attributes set from text.
// Those that the type lacks, or that have no text, stay as they are.
func AsState(root *descriptor.Type, arguments tf.Object, attributes map[string]string) tf.Object {
	values, _ := Clone(arguments).(tf.Object)
	Walk(root, values, func(n Node) bool {
		if n.Field == nil || !n.Field.WriteOnly {
			return true
		}
		tf.Set(values, n.Path, nil)
		return false
	})
	for name, text := range attributes {
		if f := root.Field(name); f != nil && f.Type.Scalar() && text != "" {
			if v := parseScalar(f.Type.Kind, text); HasType(f.Type, v) {
				values[name] = v
			}
		}
	}
	return values
}
