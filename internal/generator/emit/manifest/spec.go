package manifest

import (
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/resource/mapping"
)

// exemplified returns the fields of a config that its example sets.
func (e *example) exemplified(fields model.SpecFields) (set model.SpecFields) {
	for _, f := range fields {
		if f.In(e.kind.ObjectScope()) && (f.Example != "" || len(e.exemplified(f.Members)) > 0) {
			set = append(set, f)
		}
	}
	return set
}

func (e *example) specFields(indent int, fields model.SpecFields) {
	for _, f := range e.exemplified(fields) {
		switch {
		case f.Type == mapping.SecretRef:
			e.Key(indent, f.Name())
			e.String(indent+2, "name", "example")
			if !e.kind.Namespaced {
				e.String(indent+2, "namespace", "default")
			}
			e.String(indent+2, "key", f.Example)
		case f.Example != "":
			e.String(indent, f.Name(), f.Example)
		default:
			e.Key(indent, f.Name())
			e.specFields(indent+2, f.Members)
		}
	}
}
