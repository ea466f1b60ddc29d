package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	awsAddress = "registry.terraform.io/hashicorp/aws"
	awsVersion = "6.46.0"
	schemaFile = "aws-" + awsVersion + ".json"
)

type providerSchema struct {
	Provider    json.RawMessage            `json:"provider"`
	Resources   map[string]json.RawMessage `json:"resource_schemas"`
	DataSources map[string]json.RawMessage `json:"data_source_schemas,omitempty"`
}

type schemaDocument struct {
	Format    string                    `json:"format_version"`
	Providers map[string]providerSchema `json:"provider_schemas"`
}

// schema asks the provider in the tools' mirror, the first time.
func (b bench) schema() providerSchema {
	data, err := os.ReadFile(b.path(schemaFile))
	if errors.Is(err, fs.ErrNotExist) {
		dir, tools := b.fresh("schema"), filepath.Join(b.root, ".tools")
		tofu := filepath.Join(tools, "bin", "tofu")
		write(filepath.Join(dir, "main.tf.json"),
			fmt.Sprintf(`{"terraform": {"required_providers": {"aws": {"source": %q, "version": %q}}}}`, awsAddress, awsVersion))
		run(dir, nil, tofu, "init", "-input=false", "-plugin-dir="+filepath.Join(tools, "plugins"))
		data, err = exec.Command(tofu, "-chdir="+dir, "providers", "schema", "-json").Output()
		check(err)
		write(b.path(schemaFile), string(data))
	}
	check(err)
	var doc schemaDocument
	check(json.Unmarshal(data, &doc))
	return doc.Providers[awsAddress]
}

func (s providerSchema) save(path string) {
	data, err := json.Marshal(schemaDocument{Format: "1.0", Providers: map[string]providerSchema{awsAddress: s}})
	check(err)
	write(path, string(data))
}

// sample returns copies of every fourth resource. Each copy has services of its
// own, so that no two share their types, and twice the copies are twice the work.
func (s providerSchema) sample(copies int) providerSchema {
	sample := providerSchema{Provider: s.Provider, Resources: map[string]json.RawMessage{}}
	for i, name := range slices.Sorted(maps.Keys(s.Resources)) {
		for c := 0; c < copies && i%4 == 0; c++ {
			sample.Resources[strings.Replace(name, "_", fmt.Sprintf("_c%d", c), 1)] = s.Resources[name]
		}
	}
	return sample
}
