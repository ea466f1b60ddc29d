package export

import (
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/statefile"
)

func (m *module) state() ([]byte, error) {
	var resources []statefile.Resource
	for _, r := range m.resources {
		instance := statefile.InstanceOf(r.record.Instance)
		// A plan is not empty while a sensitive variable fills a place that the state does not mark.
		var marked []tf.Path
		for _, path := range r.marked {
			if path = outsideSets(r.descriptor.Root, path); !holds(marked, path) {
				marked, instance.Sensitive = append(marked, path), append(instance.Sensitive, steps(r.descriptor.Root, path))
			}
		}
		for _, used := range r.uses {
			instance.Dependencies = append(instance.Dependencies, used.address())
		}
		slices.Sort(instance.Dependencies)
		resources = append(resources, statefile.Managed(r.descriptor.Type, r.label, r.plugin.source, r.provider.alias, instance))
	}
	data, err := json.MarshalIndent(statefile.New(string(uuid.NewUUID()), resources), "", "  ")
	return append(data, '\n'), err
}

// outsideSets ends a path at the first set, which takes the marks of its elements.
func outsideSets(root *descriptor.Type, path tf.Path) tf.Path {
	for i := range path {
		if convert.TypeAt(root, path[:i]).Kind == descriptor.Set {
			return path[:i]
		}
	}
	return path
}

func steps(root *descriptor.Type, path tf.Path) []statefile.Step {
	out := make([]statefile.Step, len(path))
	for i, step := range path {
		name, _ := json.Marshal(step.Name) // Text always encodes.
		switch {
		case step.Element:
			out[i] = statefile.Step{Type: "index", Value: fmt.Appendf(nil, `{"value":%d,"type":"number"}`, step.Index)}
		case convert.TypeAt(root, path[:i]).Kind == descriptor.Map:
			out[i] = statefile.Step{Type: "index", Value: fmt.Appendf(nil, `{"value":%s,"type":"string"}`, name)}
		default:
			out[i] = statefile.Step{Type: "get_attr", Value: name}
		}
	}
	return out
}
