package tf

import (
	"slices"
	"strconv"
	"strings"
)

// A Step leads to a member of an object, an entry of a map or an element of a
// sequence.
type Step struct {
	// Name is the Terraform name of a member, or the key of an entry.
	Name string `json:"name,omitempty"`
	// Index is the position of an element, when Element is set.
	Index   int  `json:"index,omitempty"`
	Element bool `json:"element,omitempty"`
}

// A Path locates a value on the Terraform side.
type Path []Step

// Member returns a new path that leads on to a member or a map entry.
func (p Path) Member(name string) Path { return append(slices.Clip(p), Step{Name: name}) }

// Element returns a new path that leads on to an element.
func (p Path) Element(i int) Path { return append(slices.Clip(p), Step{Index: i, Element: true}) }

// String joins the steps with dots, as in users.0.password.
func (p Path) String() string {
	parts := make([]string, len(p))
	for i, s := range p {
		parts[i] = s.Name
		if s.Element {
			parts[i] = strconv.Itoa(s.Index)
		}
	}
	return strings.Join(parts, ".")
}

// Pattern is like String without the indexes, as in users.password. It names
// the same place in every element, since the elements of a set have no order.
func (p Path) Pattern() string {
	return slices.DeleteFunc(slices.Clone(p), func(s Step) bool { return s.Element }).String()
}

// HasPrefix reports whether p is prefix or lies beneath it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// Get returns the value at a path, or nil.
func Get(v any, p Path) any {
	for _, s := range p {
		switch c := v.(type) {
		case Object:
			v = c[s.Name]
		case []any:
			if !s.Element || s.Index >= len(c) {
				return nil
			}
			v = c[s.Index]
		default:
			return nil
		}
	}
	return v
}

// Set stores a value at a path, making the containers on the way.
func Set(root Object, p Path, value any) { set(root, p, value) }

func set(v any, p Path, value any) any {
	if len(p) == 0 {
		return value
	}
	s := p[0]
	if s.Element {
		list, _ := v.([]any)
		for len(list) <= s.Index {
			list = append(list, nil)
		}
		list[s.Index] = set(list[s.Index], p[1:], value)
		return list
	}
	obj, _ := v.(Object)
	if obj == nil {
		obj = Object{}
	}
	obj[s.Name] = set(obj[s.Name], p[1:], value)
	return obj
}
