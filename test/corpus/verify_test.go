//go:build corpus

package corpus

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-logr/logr"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tf/plugin"
)

// The check that a provider makes at start takes the plugin that it was generated from.
func (p *provider) testStart(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(p.dir, "internal", "controller", "descriptors", "*.json"))
	check.Must(t, err)
	if want := len(p.raw.ResourceSchemas) + len(p.raw.DataSourceSchemas) + 1; len(files) != want {
		t.Fatalf("got %d descriptors, want %d", len(files), want)
	}
	var descriptors []string
	for _, file := range files {
		text, err := os.ReadFile(file)
		check.Must(t, err)
		descriptors = append(descriptors, string(text))
	}
	pool := plugin.NewPool(plugin.Options{Executable: p.executable, Name: p.name, Dir: testbed.TempDir(t), Log: logr.Discard()})
	defer pool.Close()
	start := time.Now()
	schema, err := pool.Schema(t.Context())
	check.Must(t, err)
	check.Must(t, descriptor.Verify(schema, descriptors))
	t.Logf("the check took %s", time.Since(start).Round(time.Millisecond))
}
