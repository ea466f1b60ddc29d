package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/jetway-io/jetway/internal/text/suggest"
)

// An embedding is what a Composition does to the base of one resource. Its
// methods that only ask take nil for an object that stands alone.
//
// The base gets a placeholder for each value that a patch adds, so that the API
// server's rules find the field set. Whatever they then say of a placeholder is suppressed.
type embedding struct {
	name string
	// patched are the paths that patches write, and placeholders those that the base lacked.
	patched, placeholders []fieldpath.Segments
}

// maxPatchIndex is the highest index to which Crossplane grows a list.
const maxPatchIndex = 1024

func isWildcard(s fieldpath.Segment) bool { return s.Type == fieldpath.SegmentField && s.Field == "*" }

// inner returns the schema that a segment leads to. It is nil within free-form JSON.
func inner(s *structural.Structural, segment fieldpath.Segment) (next *structural.Structural, ok bool) {
	if s == nil {
		return nil, true
	}
	if property, known := s.Properties[segment.Field]; known {
		return &property, true
	}
	switch {
	case s.Items != nil:
		return s.Items, segment.Type == fieldpath.SegmentIndex || isWildcard(segment)
	case s.AdditionalProperties != nil:
		return s.AdditionalProperties.Structural, true
	}
	return nil, s.XPreserveUnknownFields || isWildcard(segment) && s.Type == "object"
}

// checkPath explains why no object of a kind can have a field at the path.
func checkPath(s *structural.Structural, path fieldpath.Segments) error {
	if len(path) > 0 && path[0].Field == "metadata" {
		if len(path) > 1 && !slices.Contains(metadataFields(), path[1].Field) {
			return fmt.Errorf("metadata has no field %q%s", path[1].Field, suggest.Hint(path[1].Field, metadataFields()))
		}
		return nil
	}
	for i, segment := range path {
		next, ok := inner(s, segment)
		at := path[:i].String()
		if i == 0 {
			at = "the object"
		}
		switch {
		case ok:
			s = next
		case s.Items != nil:
			return fmt.Errorf("%s is a list, and needs an index such as [0]", at)
		case s.Type != "object":
			return fmt.Errorf("%s is a %s, and has no fields", at, s.Type)
		case segment.Type == fieldpath.SegmentIndex:
			return fmt.Errorf("%s is an object, and takes no index", at)
		default:
			return fmt.Errorf("%s has no field %q%s", at, segment.Field, hint(s, segment.Field))
		}
	}
	return nil
}

// supply notes that a patch writes to a path, which checkPath has accepted.
func (e *embedding) supply(base map[string]any, s *structural.Structural, path fieldpath.Segments) {
	if len(path) > 0 && path[0].Field == "spec" {
		e.patched = append(e.patched, path)
		e.fill(base, s, nil, path)
	}
}

// fill returns v, which stands at the path done, with a value at the rest of the path.
func (e *embedding) fill(v any, s *structural.Structural, done, rest fieldpath.Segments) any {
	if len(rest) == 0 {
		if v != nil {
			return v
		}
		e.placeholders = append(e.placeholders, done)
		return placeholder(s)
	}
	segment := rest[0]
	next, _ := inner(s, segment)
	descend := func(v any, step fieldpath.Segment) any {
		return e.fill(v, next, append(slices.Clip(done), step), rest[1:])
	}
	list, isList := v.([]any)
	members, isObject := v.(map[string]any)
	switch index := int(min(segment.Index, maxPatchIndex)); {
	case isWildcard(segment):
		for i, item := range list {
			list[i] = descend(item, fieldpath.Segment{Type: fieldpath.SegmentIndex, Index: uint(i)})
		}
		for key, member := range members {
			members[key] = descend(member, fieldpath.Field(key))
		}
	case segment.Type == fieldpath.SegmentIndex && (isList || v == nil) && (s == nil || s.AdditionalProperties == nil):
		for len(list) <= index {
			list = append(list, placeholder(next))
			if len(list) <= index || len(rest) == 1 {
				e.placeholders = append(e.placeholders, append(slices.Clip(done), fieldpath.Segment{Type: fieldpath.SegmentIndex, Index: uint(len(list) - 1)}))
			} else {
				list[index] = nil
			}
		}
		list[index] = descend(list[index], segment)
		return list
	case isObject:
		if member := descend(members[segment.Field], segment); member != nil {
			members[segment.Field] = member
		}
	case v == nil:
		return e.fill(map[string]any{}, s, done, rest)
	}
	return v
}

func placeholder(s *structural.Structural) any {
	switch {
	case s == nil:
	case s.Type == "object":
		return map[string]any{}
	case s.Type == "array":
		return []any{}
	case s.Type == "boolean":
		return false
	case s.Type == "integer", s.Type == "number":
		return int64(0)
	}
	return "patched"
}

// steps splits a path at dots and brackets alike, since paths come in both spellings.
func steps(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(".[]", r) })
}

// within reports whether path is one of the places or lies beneath one.
func within(path string, places []fieldpath.Segments) bool {
	have := steps(path)
	return slices.ContainsFunc(places, func(place fieldpath.Segments) bool {
		want := steps(place.String())
		return len(have) >= len(want) && slices.EqualFunc(have[:len(want)], want, func(a, b string) bool { return a == b || a == "*" || b == "*" })
	})
}

// suppresses reports whether a fault at a path may be gone once the patches are
// applied. absent is set if the fault is that the field is missing.
func (e *embedding) suppresses(path string, absent bool) bool {
	return e != nil && (within(path, e.placeholders) || absent && within(path, e.patched))
}

// replaces reports whether a patch writes all of what is at a path.
func (e *embedding) replaces(path string) bool { return e != nil && within(path, e.patched) }

// beneath returns the patched paths under a dotted one, relative to it.
func (e *embedding) beneath(path string) []fieldpath.Segments {
	if e == nil {
		return nil
	}
	var found []fieldpath.Segments
	depth := len(steps(path))
	for _, patched := range e.patched {
		if len(patched) > depth && patched[:depth].String() == path {
			found = append(found, patched[depth:])
		}
	}
	return found
}
