package mapping_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/resource/mapping"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
	"github.com/jetway-io/jetway/pkg/apis"
)

// provider generates the descriptor of a provider block. Each argument is a dotted path
// through lists of blocks, and a string unless :bool, :number, :set or :map follows.
func provider(t *testing.T, version, settings, arguments string) *descriptor.Resource {
	t.Helper()
	text := &schema.Type{Kind: schema.String}
	types := map[string]*schema.Type{
		"": text, "bool": {Kind: schema.Bool}, "number": {Kind: schema.Number}, "set": {Kind: schema.Set, Elem: text}, "map": {Kind: schema.Map, Elem: text},
	}
	block := &schema.Resource{}
	for _, argument := range slices.Sorted(strings.FieldsSeq(arguments)) {
		path, kind, _ := strings.Cut(argument, ":")
		names, fields := strings.Split(path, "."), &block.Fields
		for i, name := range names {
			f := fields.Get(name)
			if f == nil {
				f = &schema.Field{Name: name, Optional: true, Type: types[kind]}
				if i < len(names)-1 {
					f.Form, f.Type = schema.Block, &schema.Type{Kind: schema.List, Elem: &schema.Type{Kind: schema.Object}}
				}
				*fields = append(*fields, f)
				slices.SortFunc(*fields, func(a, b *schema.Field) int { return strings.Compare(a.Name, b.Name) })
			}
			fields = &f.Type.Innermost().Fields
		}
	}
	cfg, err := config.Parse(config.FileName, fmt.Appendf(nil,
		"apiVersion: jetway.io/v1alpha1\nkind: Provider\nterraform: {source: example/x, version: %s}\nprovider: {%s}", version, settings))
	check.Must(t, err)
	api, err := generator.LoadAPI(t.Context(), cfg, &schema.Provider{Config: block, Resources: map[string]*schema.Resource{"x_thing": {}}})
	check.Must(t, err)
	d, err := api.Kinds[0].Descriptor()
	check.Must(t, err)
	return d
}

// A mapped is a config, what it finds around it, and what it should come to.
type mapped struct {
	// spec and given are the insides of YAML mappings.
	spec, given string
	// secret is the key k of the Secret s, and keys are its others.
	secret string
	keys   map[string]string
	// pod holds variables and files. Without it, the pod may not be used.
	pod    map[string]string
	hooked bool

	// want is the inside of the block, and fault a part of the error.
	want, fault string
	identity    bool
}

const (
	fromSecret = "credentials: {source: Secret, secretRef: {name: s, key: k}}, "
	podRefused = "the pod is not for this config"
)

var emptyPod = map[string]string{}

func (m mapped) Secret(ref apis.KeyReference, _ string) (map[string][]byte, error) {
	if ref.Name != "s" {
		return nil, errors.New("no such Secret")
	}
	data := map[string][]byte{}
	for key, value := range m.keys {
		data[key] = []byte(value)
	}
	if m.secret != "" {
		data["k"] = []byte(m.secret)
	}
	return data, nil
}

func (m mapped) Pod(string) (mapping.Pod, error) {
	if m.pod == nil {
		return nil, errors.New(podRefused)
	}
	return m, nil
}

func (m mapped) Getenv(name string) string { return m.pod[name] }

func (m mapped) ReadFile(name string) ([]byte, error) {
	if text, ok := m.pod[name]; ok {
		return []byte(text), nil
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

func object(t *testing.T, inside string) tf.Object {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte("{" + inside + "}"))
	check.Must(t, err)
	v, err := tf.DecodeJSON(data)
	check.Must(t, err)
	return v.(tf.Object)
}

func asJSON(t *testing.T, v tf.Object) string {
	t.Helper()
	data, err := json.Marshal(v)
	check.Must(t, err)
	return string(data)
}

func (m mapped) apply(t *testing.T, d *descriptor.Resource) (mapping.Result, error) {
	t.Helper()
	return mapping.Apply(mapping.Request{Provider: d, Spec: object(t, m.spec), Given: object(t, m.given), Getenv: m.Getenv, Sources: m, Hooked: m.hooked})
}

func (m mapped) result(t *testing.T, d *descriptor.Resource) mapping.Result {
	t.Helper()
	r, err := m.apply(t, d)
	check.Must(t, err)
	return r
}

func run(t *testing.T, d *descriptor.Resource, cases map[string]mapped) {
	for purpose, m := range cases {
		t.Run(purpose, func(t *testing.T) {
			if m.fault == "" {
				r := m.result(t, d)
				check.Equal(t, "the block", asJSON(t, r.Values), asJSON(t, object(t, m.want)))
				check.Equal(t, "acting as the pod", r.Identity, m.identity)
				return
			}
			_, err := m.apply(t, d)
			if text := fmt.Sprint(err); !strings.Contains(text, m.fault) || strings.Contains(text, "hush") {
				t.Errorf("got the error %v, want one with %q that quotes no secret", err, m.fault)
			}
		})
	}
}
