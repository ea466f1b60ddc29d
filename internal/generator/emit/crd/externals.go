package crd

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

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
	// Keywords other than these three are only copied, whatever they are.
	var whole map[model.External]map[string]any
	var parts map[model.External]struct {
		Description string         `json:"description"`
		Properties  map[string]any `json:"properties"`
		Required    []string       `json:"required"`
	}
	if err := yaml.Unmarshal(externalsYAML, &whole); err != nil {
		return nil, fmt.Errorf("cannot read the schemas of the shared types: %w", err)
	}
	if err := yaml.Unmarshal(externalsYAML, &parts); err != nil {
		return nil, fmt.Errorf("cannot read the schemas of the shared types: %w", err)
	}

	externals := map[model.External]*external{}
	for name, part := range parts {
		e := &external{description: part.Description, required: part.Required}
		delete(whole[name], "description")
		var err error
		if e.body, err = toLines(whole[name]); err != nil {
			return nil, err
		}
		for _, property := range slices.Sorted(maps.Keys(part.Properties)) {
			lines, err := toLines(part.Properties[property])
			if err != nil {
				return nil, err
			}
			e.properties = append(e.properties, inlined{name: property, lines: lines})
		}
		externals[name] = e
	}
	return externals, nil
})

func toLines(schema any) ([]string, error) {
	text, err := yaml.Marshal(schema)
	if err != nil {
		return nil, fmt.Errorf("cannot print the schema of a shared type: %w", err)
	}
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n"), nil
}
