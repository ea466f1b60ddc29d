package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/tf"
)

// Append adds an object, as its JSON tags have it, to a stream of YAML.
func Append[T any](stream []byte, comment string, object T) ([]byte, error) {
	data, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	value, err := tf.DecodeJSON(data)
	if err != nil {
		return nil, err
	}
	out := bytes.NewBuffer(stream)
	fmt.Fprintf(out, "---\n# %s\n", strings.Map(printable, comment))
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(node(value)), encoder.Close()); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

func printable(r rune) rune {
	if unicode.IsPrint(r) {
		return r
	}
	return '?'
}

// leadingKeys come first, as people write them. The rest are in alphabetical order.
var leadingKeys = []string{"apiVersion", "kind", "metadata", "name", "namespace", "managementPolicies", "providerConfigRef", "toFieldPath"}

// node keeps numbers as they are written, which Go's own types would not.
func node(v any) *yaml.Node {
	switch c := v.(type) {
	case tf.Object:
		keys := slices.Sorted(maps.Keys(c))
		rank := func(key string) int {
			return (slices.Index(leadingKeys, key) + len(leadingKeys) + 1) % (len(leadingKeys) + 1)
		}
		slices.SortStableFunc(keys, func(a, b string) int { return rank(a) - rank(b) })
		n := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range keys {
			n.Content = append(n.Content, node(key), node(c[key]))
		}
		return n
	case []any:
		n := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range c {
			n.Content = append(n.Content, node(item))
		}
		return n
	case string:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: c, Style: style(c)}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: convert.Display(v)}
}

var (
	// kubectl reads YAML 1.1, in which these are not strings.
	oldKeyword = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|<<|=)$`)
	// A block of lines keeps only text that starts and ends plainly.
	plainLines = regexp.MustCompile(`^[!-~][ -~\n]*[!-~]\n?$`)
)

func style(text string) yaml.Style {
	if oldKeyword.MatchString(text) || strings.Map(printable, text) != text && !plainLines.MatchString(text) {
		return yaml.DoubleQuotedStyle
	}
	return 0
}
