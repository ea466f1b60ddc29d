package convert

import (
	"strconv"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
)

// UpjetDetails is [ConnectionDetails] with the keys that Upjet gives. There the name of a
// map of scalars loses a final s, so the entry a of keys is attribute.key.a.
func UpjetDetails(root *descriptor.Type, values tf.Object) map[string][]byte {
	details := map[string][]byte{}
	Walk(root, values, func(n Node) bool {
		if n.Field == nil || !n.Field.Sensitive {
			return true
		}
		n.Leaves(func(p tf.Path, text string) {
			key, parent := upjetKey(p), p[:len(p)-1]
			if t := TypeAt(root, parent); t.Elem != nil {
				key = upjetEntries(t, parent) + p[len(parent):].String()
			}
			details[secretKey(key)] = []byte(text)
		})
		return false
	})
	return details
}

// upjetKey returns the key of a place. Three dots stand on each side of a name that holds a dot.
func upjetKey(p tf.Path) string {
	key := strings.TrimSuffix(DetailPrefix, ".")
	for _, s := range p {
		switch {
		case s.Element:
			key += "." + strconv.Itoa(s.Index)
		case strings.Contains(s.Name, "."):
			key += "..." + s.Name + "..."
		default:
			key += "." + s.Name
		}
	}
	return key
}

// upjetEntries returns what the keys of the scalars in a collection start with.
func upjetEntries(t *descriptor.Type, collection tf.Path) string {
	if t.Kind != descriptor.Map {
		return upjetKey(collection) + "."
	}
	return strings.TrimSuffix(upjetKey(collection), "s") + "."
}

// fromDetails returns v, which is the value at a path or nil, with the secrets that the connection details hold for it.
func (e Estate) fromDetails(t *descriptor.Type, sensitive bool, v any, p tf.Path) any {
	key := upjetKey(p)
	switch {
	case t.Scalar():
		if text := e.Details[key]; len(text) > 0 && (v == nil || sensitive) {
			if parsed := parseScalar(t.Kind, string(text)); HasType(t, parsed) {
				return parsed
			}
		}
		return v
	case unset(v, sensitive) && len(p) > 0 && tf.Get(e.Arguments, p) != nil:
		return nil // Upjet removes no key, so the spec knows better which entries there are.
	case t.Elem != nil && t.Elem.Scalar():
		if sensitive && unset(v, true) {
			return e.entries(t, upjetEntries(t, p))
		}
	case t.Kind == descriptor.Object && (v != nil || e.hasKeys(key)):
		members := tf.Object{}
		for _, f := range t.Fields {
			if f.WriteOnly {
				continue
			}
			if member := e.fromDetails(f.Type, sensitive || f.Sensitive, tf.Get(v, tf.Path{}.Member(f.Name)), p.Member(f.Name)); member != nil {
				members[f.Name] = member
			}
		}
		return members
	case t.Sequence() && Blank(v):
		var items []any
		for i := 0; e.hasKeys(upjetKey(p.Element(i))); i++ {
			items = append(items, e.fromDetails(t.Elem, sensitive, nil, p.Element(i)))
		}
		if items != nil {
			return items
		}
	case t.Elem != nil:
		holder := tf.Object{"": v}
		for step, item := range children(v) {
			tf.Set(holder, tf.Path{{}, step}, e.fromDetails(t.Elem, sensitive, item, append(p[:len(p):len(p)], step)))
		}
	}
	return v
}

func (e Estate) hasKeys(beneath string) bool {
	for key := range e.Details {
		if strings.HasPrefix(key, beneath+".") {
			return true
		}
	}
	return false
}

// entries returns the collection of scalars whose keys start with prefix, or nil.
func (e Estate) entries(t *descriptor.Type, prefix string) any {
	found := tf.Object{}
	for key, text := range e.Details {
		if name, ok := strings.CutPrefix(key, prefix); ok {
			if v := parseScalar(t.Elem.Kind, string(text)); HasType(t.Elem, v) {
				found[name] = v
			}
		}
	}
	if t.Kind == descriptor.Map && len(found) > 0 {
		return found
	}
	var items []any
	for found[strconv.Itoa(len(items))] != nil {
		items = append(items, found[strconv.Itoa(len(items))])
	}
	if items == nil {
		return nil
	}
	return items
}
