package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// Terraform writes a type as "string", ["list", T], ["tuple", [T...]] or
// ["object", {name: T}, [optional names]]. Those are JSON values of mixed
// shapes, which is why this file works with `any`.

// parse builds the type that value describes, and adds it to m's measures.
func (m *measuredType) parse(value any, depth int) (*Type, error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	m.depth = max(m.depth, depth)

	if name, _ := value.(string); slices.Contains([]Kind{String, Number, Integer, Bool, Dynamic}, Kind(name)) {
		return &Type{Kind: Kind(name)}, nil
	}
	parts, _ := value.([]any)
	if len(parts) < 2 {
		return nil, invalidType(value)
	}
	name, _ := parts[0].(string)
	members, hasMembers := parts[1].(map[string]any)
	elems, hasElems := parts[1].([]any)

	switch kind := Kind(name); {
	case kind == List, kind == Set, kind == Map:
		elem, err := m.parse(parts[1], depth+1)
		return &Type{Kind: kind, Elem: elem}, err
	case kind == Object && hasMembers:
		return m.parseObject(members, parts[2:], depth)
	case kind == Tuple && hasElems:
		return m.parseTuple(elems, depth)
	default:
		return nil, invalidType(value)
	}
}

// parseObject takes the lists of optional and of sensitive members in flagged.
func (m *measuredType) parseObject(members map[string]any, flagged []any, depth int) (*Type, error) {
	listed := func(list int, name string) bool {
		if list >= len(flagged) {
			return false
		}
		names, _ := flagged[list].([]any)
		return slices.Contains(names, any(name))
	}
	m.fieldCount += len(members)
	out := &Type{Kind: Object}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		memberType, err := m.parse(members[name], depth+1)
		if err != nil {
			return nil, within(name, err)
		}
		out.Fields = append(out.Fields, &Field{
			Name: name, Type: memberType, Form: Member, Optional: listed(0, name), Sensitive: listed(1, name),
		})
	}
	return out, nil
}

func (m *measuredType) parseTuple(elems []any, depth int) (*Type, error) {
	m.fieldCount += len(elems)
	out := &Type{Kind: Tuple}
	for _, elem := range elems {
		elemType, err := m.parse(elem, depth+1)
		if err != nil {
			return nil, err
		}
		out.Elems = append(out.Elems, elemType)
	}
	return out, nil
}

func invalidType(value any) error {
	text, _ := json.Marshal(value) // It was decoded from JSON.
	return fmt.Errorf("%.80s is not a Terraform type", text)
}

// describeType is the inverse of parse.
func describeType(t *Type) any {
	switch t.Kind {
	case List, Set, Map:
		return []any{t.Kind, describeType(t.Elem)}
	case Tuple:
		elems := make([]any, len(t.Elems))
		for i, elem := range t.Elems {
			elems[i] = describeType(elem)
		}
		return []any{t.Kind, elems}
	case Object:
		return describeObject(t.Fields)
	default:
		return t.Kind
	}
}

func describeObject(fields Fields) []any {
	members, optional, sensitive := map[string]any{}, []string{}, []string{}
	for _, f := range fields {
		members[f.Name] = describeType(f.Type)
		if f.Optional {
			optional = append(optional, f.Name)
		}
		if f.Sensitive {
			sensitive = append(sensitive, f.Name)
		}
	}
	switch {
	case len(sensitive) > 0:
		return []any{Object, members, optional, sensitive}
	case len(optional) > 0:
		return []any{Object, members, optional}
	default:
		return []any{Object, members}
	}
}
