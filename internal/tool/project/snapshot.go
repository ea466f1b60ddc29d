package project

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// snapshotName is the file, beside jetway.yaml, that holds the provider's whole
// schema. A change of include therefore needs no plugin and no network.
const snapshotName = "schema.json.gz"

func loadSnapshot(dir string, cfg *config.Config) (*schema.Provider, error) {
	path := filepath.Join(dir, snapshotName)
	provider, err := schema.Load(path, cfg.Terraform.Source)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("the schema snapshot %s does not exist", path)
	} else if err == nil && provider.Version != "" && provider.Version != cfg.Terraform.Version {
		return nil, fmt.Errorf("%s asks for version %s, but the schema snapshot %s is of %s\nRun `jetway upgrade %s --version %[2]s`",
			config.FileName, cfg.Terraform.Version, path, provider.Version, dir)
	}
	if err != nil {
		return nil, fmt.Errorf("%w\nRun `jetway init %s` to take a new snapshot. It keeps your files", err, dir)
	}
	return provider, nil
}

// encodeSnapshot gives equal bytes for equal schemas: gzip's header has no time in it.
func encodeSnapshot(provider *schema.Provider) ([]byte, error) {
	var out bytes.Buffer
	zipper := gzip.NewWriter(&out)
	err := errors.Join(schema.Write(zipper, provider), zipper.Close())
	return out.Bytes(), err
}
