package validate

import (
	"fmt"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
)

// A misshapen is a list where an object belongs, or the reverse. The API server
// would call each field inside it unknown, which is no help.
type misshapen struct{ path, message string }

func (m misshapen) covers(path string) bool {
	rest, found := strings.CutPrefix(path, m.path)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// findMisshapen looks at a value before it is pruned.
func findMisshapen(s *structural.Structural, value any, path string) (found []misshapen) {
	if s == nil {
		return nil
	}
	switch v := value.(type) {
	case []any:
		if s.Type == "object" {
			return []misshapen{{path, "must be an object, not a list; write its fields with no dash"}}
		} else if s.Type != "" && s.Type != "array" {
			return []misshapen{{path, "must be a single " + s.Type + ", not a list"}}
		}
		for i, item := range v {
			found = append(found, findMisshapen(s.Items, item, fmt.Sprintf("%s[%d]", path, i))...)
		}
	case map[string]any:
		if s.Type == "array" {
			return []misshapen{{path, "must be a list, not an object; start each item with a dash"}}
		} else if s.Type != "" && s.Type != "object" {
			return []misshapen{{path, "must be a single " + s.Type + ", not an object"}}
		}
		for name, member := range v {
			var inner *structural.Structural
			if property, known := s.Properties[name]; known {
				inner = &property
			} else if s.AdditionalProperties != nil {
				inner = s.AdditionalProperties.Structural
			}
			found = append(found, findMisshapen(inner, member, strings.TrimPrefix(path+"."+name, "."))...)
		}
	}
	return found
}
