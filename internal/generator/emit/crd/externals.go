package crd

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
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

var loadExternals = sync.OnceValues(func() (map[model.External]*external, error) {
	var schemas map[model.External]extv1.JSONSchemaProps
	err := yaml.Unmarshal(externalsYAML, &schemas)
	toLines := func(schema extv1.JSONSchemaProps) []string {
		text, marshalErr := yaml.Marshal(schema)
		err = errors.Join(err, marshalErr)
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
	if err != nil {
		return nil, fmt.Errorf("cannot read the schemas of the shared types: %w", err)
	}
	return externals, nil
})
