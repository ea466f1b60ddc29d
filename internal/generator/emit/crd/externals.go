package crd

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/generator/model"
)

//go:generate go run ./derive

//go:embed externals.yaml
var externalsYAML []byte

// An external is the schema of an imported type, as lines of YAML.
type external struct {
	// description and body serve a property of the type.
	description string
	body        []string

	// properties and required serve a struct that embeds the type.
	properties []inlined
	required   []string
}

type inlined struct {
	name  string
	lines []string
}

// loadExternals reads text that is compiled in, so an error is a fault in Jetway.
var loadExternals = sync.OnceValue(func() map[model.External]*external {
	var schemas map[model.External]extv1.JSONSchemaProps
	utilruntime.Must(yaml.Unmarshal(externalsYAML, &schemas))
	// The API server works through metadata.managedFields several times for each write, and most of
	// that would be the fields of conditions. No marker can say this of a type that is Crossplane's.
	schemas[model.ResourceStatus].Properties["conditions"].Items.Schema.XMapType = new("atomic")
	toLines := func(schema extv1.JSONSchemaProps) []string {
		text, err := yaml.Marshal(schema)
		utilruntime.Must(err)
		return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	}
	externals := map[model.External]*external{}
	for name, schema := range schemas {
		e := &external{description: schema.Description, required: schema.Required}
		for _, property := range slices.Sorted(maps.Keys(schema.Properties)) {
			e.properties = append(e.properties, inlined{name: property, lines: toLines(schema.Properties[property])})
		}
		schema.Description = ""
		e.body, externals[name] = toLines(schema), e
	}
	return externals
})
