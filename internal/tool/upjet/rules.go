package upjet

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/jetway-io/jetway/internal/resource/convert"
)

// A rule is what jetway.yaml says about one type.
type rule struct {
	ExternalName      externalNameRule      `yaml:"externalName,omitempty"`
	OwnerTags         *string               `yaml:"ownerTags,omitempty"`
	ConnectionDetails map[string]string     `yaml:"connectionDetails,omitempty"`
	Fields            map[string]*fieldRule `yaml:"fields,omitempty"`
}

type externalNameRule struct {
	Field     string `yaml:"field,omitempty"`
	Prefix    string `yaml:"prefix,omitempty"`
	Explicit  bool   `yaml:"explicit,omitempty"`
	Attribute string `yaml:"attribute,omitempty"`
	ID        string `yaml:"id,omitempty"`
}

type fieldRule struct {
	Sensitive *bool `yaml:"sensitive,omitempty"`
	Required  bool  `yaml:"required,omitempty"`
}

// field returns the rule for a field, and adds it if it is new.
func (r *rule) field(path string) *fieldRule {
	if r.Fields == nil {
		r.Fields = map[string]*fieldRule{}
	}
	if r.Fields[path] == nil {
		r.Fields[path] = &fieldRule{}
	}
	return r.Fields[path]
}

var secretKey = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,252}$`)

// addKey adds a key of the connection Secret, if jetway.yaml can have it.
func (r *rule) addKey(key, path string) bool {
	if !secretKey.MatchString(key) || convert.ReservedPrefix(key) != "" {
		return false
	}
	if r.ConnectionDetails == nil {
		r.ConnectionDetails = map[string]string{}
	}
	r.ConnectionDetails[key] = path
	return true
}

// printRules returns the lines under the key resources, one for each rule that says anything.
func printRules(rules map[string]rule) (string, error) {
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(rules)) {
		var value yaml.Node
		if err := value.Encode(rules[name]); err != nil {
			return "", fmt.Errorf("cannot write the rule for %s: %w", name, err)
		}
		if value.Style = yaml.FlowStyle; len(value.Content) == 0 {
			continue
		}
		line, err := yaml.Marshal(map[string]*yaml.Node{name: &value})
		if err != nil {
			return "", fmt.Errorf("cannot write the rule for %s: %w", name, err)
		}
		out.Write(bytes.TrimSpace(line))
		out.WriteByte('\n')
	}
	return out.String(), nil
}
