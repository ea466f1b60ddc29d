package example

import (
	"strings"

	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// An attribute is where another object can read a value.
type attribute struct {
	// path is in the object. For a secret, it is a key of the connection Secret.
	path   string
	secret bool
	// list is set if the value is a list of scalars.
	list bool
}

// locate finds an attribute by its dotted Terraform path, which takes the first item of any list on the way. r may be nil.
func locate(r *model.Resource, path string) (attribute, bool) {
	if r == nil {
		return attribute{}, false
	}
	status, key, secret := "status.atProvider", "attribute", false
	t := r.Root
	for name := range strings.SplitSeq(path, ".") {
		for ; t.Sequence(); t = t.Elem {
			if key += ".0"; !t.Single {
				status += "[0]"
			}
		}
		if key += "." + name; t.Kind == schema.Map {
			status, t = status+"["+name+"]", t.Elem
			continue
		}
		f := t.Field(name)
		if f == nil || f.Omitted() || f.Source.WriteOnly {
			return attribute{}, false
		} else if t.Listed {
			status += "[0]"
		}
		status, secret, t = status+"."+f.JSON, secret || f.Sensitive(), f.Type
	}
	if secret {
		return attribute{path: key, secret: true}, t.Scalar()
	}
	return attribute{path: status, list: t.Shown().Sequence()}, t.Innermost().Kind != schema.Object
}
