package validate

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// An object is a decoded part of a file, and where it stands there.
type object struct {
	file string
	// node has the positions, counted from the line after offset.
	node   *yaml.Node
	offset int

	// value is decoded JSON. It is nil if the part is no JSON object.
	value map[string]any

	// embedding is set for the base of a resource in a Composition.
	embedding *embedding
}

// child returns the part at a path.
func (o *object) child(path string, content any) *object {
	_, node := locate(o.node, path)
	value, _ := content.(map[string]any)
	return &object{file: o.file, node: node, offset: o.offset, value: value}
}

// items returns the objects in the list at a dotted path.
func (o *object) items(path string) []*object {
	content, _, _ := unstructured.NestedFieldNoCopy(o.value, strings.Split(path, ".")...)
	list, _ := content.([]any)
	items := make([]*object, len(list))
	for i, item := range list {
		items[i] = o.child(fmt.Sprintf("%s[%d]", path, i), item)
	}
	return items
}

// textAt returns the string at a path, or "".
func textAt(value map[string]any, path ...string) string {
	text, _, _ := unstructured.NestedString(value, path...)
	return text
}

// finding places a fault at a field or, if that is absent, at what should hold it.
func (o *object) finding(stage Stage, field, message string) Finding {
	at, _ := locate(o.node, field)
	f := Finding{
		File: o.file, Line: o.offset + at.Line, Column: at.Column,
		Kind: textAt(o.value, "kind"), Name: textAt(o.value, "metadata", "name"),
		Field: field, Stage: stage, Message: message,
	}
	if o.embedding != nil {
		f.Name = o.embedding.name
	}
	return f
}

// locate follows a path as far as it leads, and returns the last key or item on
// the way, and its value. The API server writes the key of a map both as .key and
// as [key], and a key may hold dots, so the keys that are there decide.
func locate(node *yaml.Node, path string) (at, value *yaml.Node) {
	for at = node; path != ""; {
		if node.Kind == yaml.AliasNode {
			node = node.Alias
		}
		var key, next *yaml.Node
		rest := path
		if node.Kind == yaml.SequenceNode {
			index, after, _ := strings.Cut(strings.TrimPrefix(path, "["), "]")
			if i, err := strconv.Atoi(index); err == nil && i >= 0 && i < len(node.Content) {
				key, next, rest = node.Content[i], node.Content[i], strings.TrimPrefix(after, ".")
			}
		}
		for _, e := range entries(node) {
			if after, ok := cutKey(path, e.key.Value); ok && len(after) < len(rest) {
				key, next, rest = e.key, e.value, after
			}
		}
		if next == nil {
			break
		}
		at, node, path = key, next, rest
	}
	return at, node
}

// cutKey returns what follows a key at the start of a path.
func cutKey(path, key string) (rest string, found bool) {
	if rest, found = strings.CutPrefix(path, "["+key+"]"); !found {
		rest, found = strings.CutPrefix(path, key)
	}
	return strings.TrimPrefix(rest, "."), found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

type entry struct{ key, value *yaml.Node }

const mergeTag = "!!merge"

// entries returns a mapping's own entries, and then those that it merges in.
func entries(node *yaml.Node) []entry {
	node = cmp.Or(node.Alias, node)
	var own, merged []entry
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		switch key, value := node.Content[i], node.Content[i+1]; {
		case key.Tag != mergeTag:
			own = append(own, entry{key, value})
		case value.Kind == yaml.SequenceNode:
			for _, source := range value.Content {
				merged = append(merged, entries(source)...)
			}
		default:
			merged = append(merged, entries(value)...)
		}
	}
	return append(own, merged...)
}

// duplicates finds the keys that are written twice, of which only the last would count.
func (o *object) duplicates() []Finding {
	var found []Finding
	var walk func(node *yaml.Node, path string)
	walk = func(node *yaml.Node, path string) {
		if node.Kind == yaml.SequenceNode {
			for i, item := range node.Content {
				walk(item, fmt.Sprintf("%s[%d]", path, i))
			}
		}
		lines := map[string]int{}
		for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
			key := node.Content[i]
			at := strings.TrimPrefix(path+"."+key.Value, ".")
			if line, twice := lines[key.Value]; twice && key.Tag != mergeTag {
				f := o.finding(StageSyntax, at, fmt.Sprintf("is already set on line %d", o.offset+line))
				f.Line, f.Column = o.offset+key.Line, key.Column
				found = append(found, f)
			}
			lines[key.Value] = key.Line
			walk(node.Content[i+1], at)
		}
	}
	walk(o.node, "")
	return found
}
