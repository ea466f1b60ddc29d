package manifest

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// An Item is a document's value, or one in its list.
type Item struct {
	// Path leads to it from the top of the document, as items[2] does.
	Path string
	// Object is nil if the value is no object.
	Object map[string]any
}

// Items returns a decoded document itself, or its items if it is a list such as
// kubectl get prints. An empty document has none.
func Items(content any) []Item { return items("", content) }

func items(path string, content any) (found []Item) {
	object, _ := content.(map[string]any)
	list, bare := content.([]any)
	if inner, listed := object["items"].([]any); listed {
		list, path = inner, strings.TrimPrefix(path+".items", ".")
	} else if !bare && content != nil {
		return []Item{{path, object}}
	}
	listKind, _ := object["kind"].(string)
	kind := strings.TrimSuffix(listKind, "List")
	for i, item := range list {
		// The items of a typed list, as the API server prints one, may leave out their type.
		if o, ok := item.(map[string]any); ok && kind != "" && o["kind"] == nil && o["apiVersion"] == nil {
			o["kind"], o["apiVersion"] = kind, object["apiVersion"]
		}
		found = append(found, items(fmt.Sprintf("%s[%d]", path, i), item)...)
	}
	return found
}

// Objects decodes documents. It refuses a key that is set twice, and an object with no type.
func Objects(documents []Document) (objects []*unstructured.Unstructured, _ error) {
	for _, d := range documents {
		content, fault := d.Decode(true)
		if fault != nil {
			return nil, fault
		}
		for _, item := range Items(content) {
			switch u := (&unstructured.Unstructured{Object: item.Object}); {
			case item.Path == "" && item.Object != nil && len(item.Object) == 0:
			case u.GetAPIVersion() == "" || u.GetKind() == "":
				return nil, fmt.Errorf("%s, document %d: it has no apiVersion or no kind", d.File, d.Number)
			case isList(item.Object["metadata"]):
				return nil, fmt.Errorf("%s, document %d: metadata must be an object, not a list", d.File, d.Number)
			default:
				objects = append(objects, u)
			}
		}
	}
	return objects, nil
}

func isList(value any) bool {
	_, is := value.([]any)
	return is
}
