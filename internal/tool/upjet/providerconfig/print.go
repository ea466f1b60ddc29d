package providerconfig

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/jetway-io/jetway/internal/resource/mapping"
)

// settings are the keys under provider in jetway.yaml.
type settings struct {
	categories []string
	shipped    *mapping.Shipped
	keys       map[string]string
	rules      []rule
}

// A rule is an entry of provider.spec.
type rule struct {
	path string

	Type        string    `yaml:"type,omitempty"`
	To          string    `yaml:"to,omitempty"`
	Ignore      bool      `yaml:"ignore,omitempty"`
	Enum        *[]string `yaml:"enum,omitempty"`
	Default     rawJSON   `yaml:"default,omitempty"`
	Scope       string    `yaml:"scope,omitempty"`
	Description string    `yaml:"description,omitempty"`
}

func enumOrNil(values []string) *[]string {
	if len(values) == 0 {
		return nil
	}
	return &values
}

// rawJSON prints as the value that it spells.
type rawJSON string

func (j rawJSON) MarshalYAML() (any, error) {
	var v any
	err := yaml.Unmarshal([]byte(j), &v)
	return v, err
}

// print gives each rule one line.
func (s settings) print() (string, error) {
	var b strings.Builder
	var errs []error
	line := func(indent, key string, value any) {
		var k, v yaml.Node
		errs = append(errs, k.Encode(key), v.Encode(value))
		if v.Kind != yaml.ScalarNode {
			v.Style = yaml.FlowStyle
		}
		text, err := yaml.Marshal(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{&k, &v}})
		errs = append(errs, err)
		b.WriteString(indent + string(text))
	}
	if len(s.categories) > 0 {
		line("", "categories", s.categories)
	}
	if s.shipped != nil {
		line("", "credentials", s.shipped.Name)
	}
	if len(s.keys) > 0 {
		b.WriteString("credentialKeys:\n")
	}
	for _, key := range slices.Sorted(maps.Keys(s.keys)) {
		line("  ", key, s.keys[key])
	}
	if len(s.rules) > 0 {
		b.WriteString("spec:\n")
	}
	for _, r := range s.rules {
		line("  ", r.path, r)
	}
	if err := errors.Join(errs...); err != nil {
		return "", fmt.Errorf("cannot write the provider configs' fields as YAML: %w", err)
	}
	return b.String(), nil
}
