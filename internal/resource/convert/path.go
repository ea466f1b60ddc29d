package convert

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
)

// child returns the type that a step leads to, and its field if it is a member.
// Beneath a dynamic value, and off the schema, the type is dynamic.
func child(t *descriptor.Type, s tf.Step) (*descriptor.Type, *descriptor.Field) {
	switch {
	case t.Kind == descriptor.Object:
		if f := t.Field(s.Name); f != nil {
			return f.Type, f
		}
	case t.Kind == descriptor.Tuple && s.Index < len(t.Elems):
		return t.Elems[s.Index], nil
	case t.Elem != nil:
		return t.Elem, nil
	}
	return dynamic, nil
}

var dynamic = &descriptor.Type{Kind: descriptor.Dynamic}

// APIPath spells a path as the API does, beneath prefix.
func APIPath(root *descriptor.Type, prefix string, p tf.Path) string {
	out, t := prefix, root
	for _, s := range p {
		next, f := child(t, s)
		if t.Listed {
			out = joinIndex(out, 0)
		}
		switch {
		case f != nil && f.JSON != "":
			out = joinMember(out, f.JSON)
		case t.Single:
		case s.Element:
			out = joinIndex(out, s.Index)
		case t.Kind == descriptor.Object:
			out = joinMember(out, s.Name)
		default:
			out = joinKey(out, s.Name)
		}
		t = next
	}
	return out
}

func joinMember(prefix, name string) string {
	if prefix == "" {
		return name
	}
	return prefix + "." + name
}

func joinIndex(prefix string, i int) string { return joinKey(prefix, strconv.Itoa(i)) }

func joinKey(prefix, key string) string { return prefix + "[" + key + "]" }

// maxIndex bounds the list that a path can make [tf.Set] allocate.
const maxIndex = 1023

// ErrIgnored is returned for the path of a field that Terraform no longer takes.
var ErrIgnored = errors.New("the field is ignored")

// ParsePath reads the path of an input in the API's spelling, such as
// rule[0].name, tags.team or tags[example.org/team], and returns its type too.
// at is where the text stands in the spec.
func ParsePath(root *descriptor.Type, text, at string) (tf.Path, *descriptor.Type, error) {
	parts, ok := splitPath(text)
	if !ok {
		return nil, nil, fieldErrorf(at, "%q is not a field path", text)
	}
	var p tf.Path
	t := root
	for _, part := range parts {
		if t.Single {
			p, t = p.Element(0), t.Elem
		}
		index, err := strconv.Atoi(part.text)
		isIndex := err == nil && part.bracketed && index >= 0 && index <= maxIndex
		switch {
		case t.Listed && isIndex && index == 0:
			t = unlisted(t)
			continue
		case t.Listed:
			return nil, nil, fieldErrorf(at, "%q needs the index [0] in place of %q", text, part.text)
		case slices.Contains(t.Ignored, part.text):
			return nil, nil, ErrIgnored
		case t.Kind == descriptor.Object:
			f := t.APIField(part.text)
			if f == nil || !f.Input() {
				return nil, nil, fieldErrorf(at, "%q names no input: there is no field %q", text, part.text)
			}
			p = p.Member(f.Name)
		case t.Kind == descriptor.Map, t.Kind == descriptor.Dynamic && !isIndex:
			p = p.Member(part.text)
		case t.Scalar():
			return nil, nil, fieldErrorf(at, "%q goes on beyond a %s", text, t.Kind)
		case !isIndex || t.Kind == descriptor.Tuple && index >= len(t.Elems):
			return nil, nil, fieldErrorf(at, "%q needs an index within the list, such as [0], in place of %q", text, part.text)
		default:
			p = p.Element(index)
		}
		t, _ = child(t, p[len(p)-1])
	}
	return p, t, nil
}

type pathPart struct {
	text      string
	bracketed bool
}

var firstPart = regexp.MustCompile(`^(?:\.([^.\[]+)|\[([^\]]*)\])`)

// splitPath does not use Crossplane's fieldpath.Parse, which would read the map key
// in tags[007] as the number 7, and refuses a key that holds a bracket.
func splitPath(text string) (parts []pathPart, ok bool) {
	if !strings.HasPrefix(text, "[") {
		text = "." + text
	}
	for text != "" {
		match := firstPart.FindStringSubmatch(text)
		if match == nil {
			return nil, false
		}
		parts, text = append(parts, pathPart{match[1] + strings.Trim(match[2], `"'`), match[1] == ""}), text[len(match[0]):]
	}
	return parts, !slices.ContainsFunc(parts, func(p pathPart) bool { return p.text == "" })
}

// PatternPath turns a dotted Terraform path without indexes into a path,
// taking the first element of each sequence on the way.
func PatternPath(root *descriptor.Type, pattern string) tf.Path {
	var p tf.Path
	t := root
	for name := range strings.SplitSeq(pattern, ".") {
		for t.Sequence() {
			p, t = p.Element(0), t.Elem
		}
		p = p.Member(name)
		t, _ = child(t, p[len(p)-1])
	}
	return p
}

// GetAPI is [tf.Get] for a value in the API's shape.
func GetAPI(root *descriptor.Type, v any, p tf.Path) any {
	t := root
	for _, s := range p {
		next, f := child(t, s)
		if f != nil {
			s.Name = f.JSON
		}
		if t.Listed {
			v = tf.Get(v, tf.Path{}.Element(0))
		}
		if !t.Single {
			v = tf.Get(v, tf.Path{s})
		}
		t = next
	}
	return v
}

// TypeAt returns the type of the value at a path.
func TypeAt(root *descriptor.Type, p tf.Path) *descriptor.Type {
	t := root
	for _, s := range p {
		t, _ = child(t, s)
	}
	return t
}

// Companion returns the path of a write-only value's companion, or nil if it has none.
func Companion(root *descriptor.Type, n Node) tf.Path {
	if n.Field == nil || n.Field.VersionField == "" {
		return nil
	}
	for i := range slices.Backward(n.Path) {
		if around := n.Path[:i]; TypeAt(root, around).Field(n.Field.VersionField) != nil {
			return around.Member(n.Field.VersionField)
		}
	}
	return nil
}
