package descriptor

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// format is the version of the encoding. Generated code embeds descriptors, so
// a runtime keeps reading every version that a released generator wrote.
const format = 1

// A document lists each distinct type once, after the types that it uses, so
// that a schema with much repetition stays small. The root comes last.
type document struct {
	Format int `json:"format"`
	*Resource
	Types []typeEntry `json:"types,omitempty"`
}

type typeEntry struct {
	*Type
	ElemIndex   *int         `json:"elem,omitempty"`
	ElemIndexes []int        `json:"elems,omitempty"`
	FieldList   []fieldEntry `json:"fields,omitempty"`
}

type fieldEntry struct {
	*Field
	TypeIndex int `json:"type"`
}

// Encode returns r as JSON with one type on each line. Equal descriptors give
// equal bytes, however their types are shared.
func Encode(r *Resource) ([]byte, error) {
	head, err := json.Marshal(document{Format: format, Resource: r})
	e := encoder{byPointer: map[*Type]int{}, byContent: map[string]int{}, err: err}
	e.index(r.Root)
	if e.err != nil {
		return nil, fmt.Errorf("cannot encode the descriptor of %s: %w", r.Type, e.err)
	}
	out := append(bytes.TrimSuffix(head, []byte("}")), ",\"types\":[\n"...)
	out = append(out, bytes.Join(e.lines, []byte(",\n"))...)
	return append(out, "\n]}\n"...), nil
}

type encoder struct {
	byPointer map[*Type]int
	byContent map[string]int
	lines     [][]byte
	err       error
}

func (e *encoder) index(t *Type) int {
	if i, ok := e.byPointer[t]; ok {
		return i
	}
	entry := typeEntry{Type: t}
	if t.Elem != nil {
		entry.ElemIndex = new(e.index(t.Elem))
	}
	for _, elem := range t.Elems {
		entry.ElemIndexes = append(entry.ElemIndexes, e.index(elem))
	}
	for _, f := range t.Fields {
		entry.FieldList = append(entry.FieldList, fieldEntry{Field: f, TypeIndex: e.index(f.Type)})
	}
	line, err := json.Marshal(entry)
	e.err = errors.Join(e.err, err)
	i, ok := e.byContent[string(line)]
	if !ok {
		i = len(e.lines)
		e.byContent[string(line)] = i
		e.lines = append(e.lines, line)
	}
	e.byPointer[t] = i
	return i
}

// Decode reads what Encode wrote.
func Decode(data string) (*Resource, error) {
	doc := document{Resource: &Resource{}}
	if err := json.Unmarshal([]byte(data), &doc); err != nil {
		return nil, fmt.Errorf("cannot decode a descriptor: %w", err)
	}
	if doc.Format != format {
		return nil, fmt.Errorf("the descriptor of %s has format %d, and this runtime reads format %d: run go generate", doc.Type, doc.Format, format)
	}
	types := make([]*Type, 0, len(doc.Types))
	valid := len(doc.Types) > 0
	earlier := func(i int) *Type {
		if i < 0 || i >= len(types) {
			valid = false
			return nil
		}
		return types[i]
	}
	for _, entry := range doc.Types {
		t := entry.Type
		if t == nil {
			valid = false
			break
		}
		if entry.ElemIndex != nil {
			t.Elem = earlier(*entry.ElemIndex)
		}
		for _, i := range entry.ElemIndexes {
			t.Elems = append(t.Elems, earlier(i))
		}
		for _, f := range entry.FieldList {
			if f.Field == nil {
				valid = false
				break
			}
			f.Type = earlier(f.TypeIndex)
			t.Fields = append(t.Fields, f.Field)
		}
		types = append(types, t)
	}
	if !valid {
		return nil, fmt.Errorf("the descriptor of %s is damaged: run go generate", doc.Type)
	}
	doc.Root = types[len(types)-1]
	return doc.Resource, nil
}
