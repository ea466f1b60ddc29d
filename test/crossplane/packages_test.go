//go:build crossplane

package crossplane

import (
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/registry"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

var registryAddress = sync.OnceValue(func() string {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	suite.Cleanup(server.Close)
	return server.Listener.Addr().String()
})

// A release is a provider's package in the registry.
type release struct{ project, repository, tag string }

func (r release) String() string { return r.repository + ":" + r.tag }

// The shipped providers, and an earlier release of one with a kind and some connection keys fewer.
var (
	random        = sync.OnceValue(func() release { return publish("random", "v0.2.0", shippedConfig("random")) })
	postgresql    = sync.OnceValue(func() release { return publish("postgresql", "v0.2.0", shippedConfig("postgresql")) })
	oldPostgresql = sync.OnceValue(func() release {
		return publish("postgresql", "v0.1.0", withoutKey(shippedConfig("postgresql"), "connectionDetails")+"exclude: [postgresql_schema]\n")
	})
)

func shippedConfig(name string) string {
	return withoutKey(read(&suite, "config/"+name+"/jetway.yaml"), "output")
}

func withoutKey(config, key string) string {
	return regexp.MustCompile(`(?m)^ *`+key+`:.*\n`).ReplaceAllString(config, "")
}

// publish takes a jetway.yaml to a pushed package, as an author would.
func publish(name, tag, config string) release {
	t := &suite
	r := release{project: testbed.Root("_build", "crossplane", name+"-"+tag), repository: registryAddress() + "/platform/provider-" + name, tag: tag}
	check.Must(t, os.RemoveAll(r.project))
	writeFiles(t, r.project, map[string]string{"jetway.yaml": config})
	file := filepath.Join(testbed.TempDir(t), "provider.xpkg")
	cli, mirror := "--terraform-binary="+testbed.Program(t, "tofu"), "--plugin-dir="+testbed.PluginDir(t)
	testbed.Run(t, r.project, jetway(), "init", ".", cli, mirror)
	testbed.Run(t, r.project, jetway(), "package", "--file="+file, "--base="+testbed.BaseImage(t), cli, mirror)
	testbed.Run(t, r.project, jetway(), "push", file, r.String())
	return r
}

var jetway = sync.OnceValue(func() string { return testbed.Build(&suite, "./cmd/jetway") })

// pushManifests pushes a package that has no program, for one that runs beside the
// cluster. The patterns name files of the repository.
func pushManifests(t *testing.T, reference string, patterns ...string) {
	var documents []string
	for _, pattern := range patterns {
		paths, err := filepath.Glob(testbed.Root(pattern))
		check.Must(t, err)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			check.Must(t, err)
			documents = append(documents, string(content))
		}
	}
	image, err := crane.Image(map[string][]byte{"package.yaml": []byte(strings.Join(documents, "\n---\n"))})
	check.Must(t, err)
	check.Must(t, crane.Push(image, registryAddress()+"/"+reference))
}

// kindsOf lists the files of a release's CRDs.
func kindsOf(t *testing.T, r release) []os.DirEntry {
	files, err := os.ReadDir(filepath.Join(r.project, "package", "crds"))
	check.Must(t, err)
	return files
}
