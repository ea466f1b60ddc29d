// Package variant converts an object between the served versions of its kind.
//
// Every conversion goes through the stored version. Whatever the result cannot say,
// such as an empty list where it has an object, goes into a [note] in an annotation.
// The way back uses the note if that place is still as the conversion left it.
//
// Values are JSON, as tf.DecodeJSON returns it.
package variant

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
)

// annotation holds the notes, by the version that they restore.
const annotation = "jetway.io/conversion"

// stored stands for every version that has the fields of the stored one.
const stored = "stored"

// Versions are those of one kind in one scope. A version that is no variant has the stored one's fields.
type Versions struct{ variants map[string]*field }

// A field is one that differs in a variant, or has such a field inside.
type field struct {
	descriptor.Difference
	// maps counts the maps around its members. Lists show in the value itself.
	maps int
	// members are keyed by their stored names.
	members map[string]*field
	// observed is set inside the status, which must stay readable whatever the provider has reported.
	observed bool
}

// Of returns the versions of a resource's kind in one scope.
func Of(r *descriptor.Resource, namespaced bool) Versions {
	v := Versions{variants: map[string]*field{}}
	for _, variant := range r.Variants {
		if variant.Namespaced == namespaced {
			parameters := fieldsOf(r.Root, variant.Differences, false)
			v.variants[variant.Version] = &field{members: map[string]*field{
				"spec":   {members: map[string]*field{"forProvider": parameters, "initProvider": parameters}},
				"status": {members: map[string]*field{"atProvider": fieldsOf(r.Root, variant.Differences, true)}},
			}}
		}
	}
	return v
}

func fieldsOf(root *descriptor.Type, differences []descriptor.Difference, observed bool) *field {
	top := &field{members: map[string]*field{}}
	for _, d := range differences {
		f, t := top, root
		for name := range strings.SplitSeq(d.Path, ".") {
			inner, depth := member(t, name)
			if f.members[name] == nil {
				f.members[name] = &field{maps: depth, members: map[string]*field{}, observed: observed}
			}
			f, t = f.members[name], inner
		}
		f.Difference = d
	}
	return top
}

// member returns what is inside the collections of an object's member, and how many of those are maps.
// References, and fields that Terraform no longer has, are in no descriptor, and count as plain objects.
func member(t *descriptor.Type, name string) (inner *descriptor.Type, depth int) {
	f := t.APIField(name)
	if f == nil {
		return &descriptor.Type{}, 0
	}
	for inner = f.Type; inner.Elem != nil; inner = inner.Elem {
		if inner.Kind == descriptor.Map {
			depth++
		}
	}
	return inner, depth
}

// Convert returns an object with the fields of another version. It changes neither its argument nor the apiVersion.
func (v Versions) Convert(object tf.Object, from, to string) (tf.Object, error) {
	if from == to || v.variants[from] == nil && v.variants[to] == nil {
		return object, nil
	}
	annotations := (&unstructured.Unstructured{Object: object}).GetAnnotations()
	notes := readNotes(annotations)
	var value any = object
	for _, step := range []struct {
		conversion
		variant *field
		// restores is the version whose note is used up, and leaves the one that gets a new note.
		restores, leaves string
	}{
		{conversion{toStored: true}, v.variants[from], stored, from},
		{conversion{}, v.variants[to], to, stored},
	} {
		if step.variant == nil {
			continue
		}
		out, lost, err := step.inside(step.variant, 0, value, notes[step.restores], "")
		if err != nil {
			return nil, fmt.Errorf("cannot convert from %s to %s: %w", from, to, err)
		}
		delete(notes, step.restores)
		if value, notes[step.leaves] = out, lost; lost == nil {
			delete(notes, step.leaves)
		}
	}
	return withNotes(value.(tf.Object), annotations, notes)
}

// readNotes passes over an annotation that someone has damaged, since an error would make the whole kind unreadable.
func readNotes(annotations map[string]string) map[string]*note {
	var notes map[string]*note
	if json.Unmarshal([]byte(annotations[annotation]), &notes) != nil || notes == nil {
		return map[string]*note{}
	}
	return notes
}

func withNotes(object tf.Object, annotations map[string]string, notes map[string]*note) (tf.Object, error) {
	if _, had := annotations[annotation]; !had && len(notes) == 0 {
		return object, nil
	}
	next := tf.Object{}
	for name, value := range annotations {
		next[name] = value
	}
	if delete(next, annotation); len(notes) > 0 {
		text, err := json.Marshal(notes)
		if err != nil {
			return nil, err
		}
		next[annotation] = string(text)
	}
	metadata := tf.Object{}
	if old, ok := object["metadata"].(tf.Object); ok {
		maps.Copy(metadata, old)
	}
	if metadata["annotations"] = next; len(next) == 0 {
		delete(metadata, "annotations")
	}
	object["metadata"] = metadata
	return object, nil
}

// Noted reports whether an object's annotations hold something that its version cannot say.
func Noted(annotations map[string]string) bool { return annotations[annotation] != "" }

// Complete returns a part of a stored spec, such as forProvider, with the scalars that were given in
// another version and that the stored one cannot hold. So Terraform takes or refuses them, and none is overlooked.
func (v Versions) Complete(part string, value any, annotations map[string]string) any {
	notes := readNotes(annotations)
	for _, version := range slices.Sorted(maps.Keys(notes)) {
		variant, n := v.variants[version], notes[version].member("spec").member(part)
		if variant == nil || n == nil {
			continue
		}
		f := variant.members["spec"].members[part]
		given, lost, err := conversion{}.inside(f, 0, value, n, "")
		if err != nil {
			continue // That version cannot show the spec as it is now, so its note is out of date.
		}
		if complete, _, err := (conversion{toStored: true, keep: true}).inside(f, 0, given, lost, ""); err == nil {
			value = complete
		}
	}
	return value
}
