package variant

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/tf"
)

// absent is the value of a field that an object does not have.
type absent struct{}

// A conversion goes one way between a variant and the stored version. Its methods take the note
// that the opposite conversion left, and return the one that it will need. Either may be nil.
type conversion struct {
	toStored bool
	// keep passes a scalar on as it is, where the result's type cannot hold it.
	keep bool
}

func (c conversion) opposite() conversion { return conversion{toStored: !c.toStored} }

// field converts the value of one field.
func (c conversion) field(f *field, v any, old *note, at string) (any, *note, error) {
	if earlier, ok := old.value(); ok {
		if left, _, err := c.opposite().field(f, earlier, nil, at); err == nil && reflect.DeepEqual(left, v) {
			return earlier, nil, nil
		}
	}
	if v == nil || v == (absent{}) {
		return v, nil, nil
	}
	switch reshaped := f.Listed || f.Single; {
	case f.Kind != "":
		return c.scalar(f, v)
	case reshaped && f.Listed == c.toStored:
		return c.unwrap(f, v, old, at)
	case reshaped:
		if _, ok := v.(tf.Object); !ok {
			return v, noteOf(v), nil // Only a free-form part can hold this.
		}
		item, lost, err := c.inside(f, 0, v, old, at)
		return []any{item}, lost, err
	}
	return c.inside(f, f.maps, v, old, at)
}

func (c conversion) scalar(f *field, v any) (any, *note, error) {
	from, to := f.Stored, f.Kind
	if c.toStored {
		from, to = to, from
	}
	out := cast(v, to)
	switch {
	case c.keep && out == (absent{}):
		return v, nil, nil
	case reflect.DeepEqual(cast(out, from), v):
		return out, nil, nil
	}
	return out, noteOf(v), nil
}

// unwrap turns a list of one into its object.
func (c conversion) unwrap(f *field, v any, old *note, at string) (any, *note, error) {
	items, isList := v.([]any)
	switch {
	case !isList:
		return v, noteOf(v), nil
	case len(items) == 0:
		return absent{}, noteOf(v), nil
	case len(items) > 1 && !f.observed:
		return nil, nil, fmt.Errorf("%s has %d items, and takes only one, since it is an object in another version", strings.TrimPrefix(at, "."), len(items))
	}
	if _, isObject := items[0].(tf.Object); isObject && len(items) == 1 {
		return c.inside(f, 0, items[0], old, at+"[0]")
	}
	first, _, err := c.inside(f, 0, items[0], nil, at+"[0]")
	return first, noteOf(v), err
}

// inside converts the members of the objects in a value, which lie within any lists and that many maps.
func (c conversion) inside(f *field, depth int, v any, old *note, at string) (any, *note, error) {
	if len(f.members) == 0 {
		return v, nil, nil
	}
	switch v := v.(type) {
	case []any:
		return c.items(f, depth, v, old, at)
	case tf.Object:
		if depth > 0 {
			return c.entries(f, depth, v, old, at)
		}
		return c.object(f, v, old, at)
	}
	return v, nil, nil
}

func (c conversion) items(f *field, depth int, items []any, old *note, at string) (any, *note, error) {
	out, notes, lost := make([]any, len(items)), old.forItems(items), &note{Length: len(items)}
	for i, item := range items {
		converted, n, err := c.inside(f, depth, item, notes[i], fmt.Sprintf("%s[%d]", at, i))
		if err != nil {
			return nil, nil, err
		}
		if out[i] = converted; n != nil {
			lost.Items = append(lost.Items, itemNote{Index: i, Digest: digest(converted), Note: n})
		}
	}
	return out, lost.orNil(), nil
}

func (c conversion) entries(f *field, depth int, entries tf.Object, old *note, at string) (any, *note, error) {
	out, lost := make(tf.Object, len(entries)), &note{}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		converted, n, err := c.inside(f, depth-1, entries[key], old.member(key), at+"["+key+"]")
		if err != nil {
			return nil, nil, err
		}
		out[key] = converted
		lost.add(key, n)
	}
	return out, lost.orNil(), nil
}

func (c conversion) object(f *field, object tf.Object, old *note, at string) (any, *note, error) {
	out, others, lost := make(tf.Object, len(object)), maps.Clone(object), &note{}
	sources := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(f.members)) {
		from, to := name, cmp.Or(f.members[name].Name, name)
		if c.toStored {
			from, to = to, from
		}
		v, given := object[from]
		if !given {
			v = absent{}
		}
		converted, n, err := c.field(f.members[name], v, old.member(name), at+"."+from)
		if err != nil {
			return nil, nil, err
		}
		if converted != (absent{}) {
			out[to] = converted
		}
		lost.add(name, n)
		sources[to] = from
		delete(others, from)
	}
	for name, v := range others {
		// A free-form part may hold a name that a field is about to get. The two change places.
		for sources[name] != "" {
			name = sources[name]
		}
		out[name] = v
	}
	return out, lost.orNil(), nil
}
