//go:build !unit

package install

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const otherPlatform = "openbsd_arm"

func parse(t *testing.T, source string) Address {
	t.Helper()
	addr, err := ParseAddress(source)
	check.Must(t, err)
	return addr
}

func contentOf(t *testing.T, p Plugin) string {
	t.Helper()
	content, err := os.ReadFile(p.Executable)
	check.Must(t, err)
	return string(content)
}

func configureCLI(t *testing.T, format string, args ...any) {
	settings := filepath.Join(t.TempDir(), "cli.tfrc")
	write(t, settings, fmt.Sprintf(format, args...))
	t.Setenv("TF_CLI_CONFIG_FILE", settings)
}

// A folder stands in for both registries, each with its own build. One cache serves all sources.
func TestANamedRegistryIsTheOneAsked(t *testing.T) {
	registries := t.TempDir()
	for _, host := range acme.hosts() {
		write(t, filepath.Join(unpackedRelease(registries, parse(t, host+"/example/acme"), "1.0.0"), "terraform-provider-acme"), host)
	}
	configureCLI(t, "provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", registries)
	for name, own := range map[string]string{"tofu": openTofuRegistry, "terraform": terraformRegistry} {
		cache := t.TempDir()
		for _, c := range [][2]string{{"", own}, {terraformRegistry + "/", terraformRegistry}, {openTofuRegistry + "/", openTofuRegistry}} {
			source := c[0] + "example/acme"
			plugin, err := ResolvePlugin(t.Context(), testbed.Program(t, name), parse(t, source), "1.0.0", "", cache)
			check.Must(t, err)
			check.Equal(t, "the build that "+name+" gives for "+source, contentOf(t, plugin), c[1])
			check.Equal(t, "the source", plugin.Address.Source(), source)
			check.Equal(t, "the warnings", plugin.Warnings, nil)
		}
	}
}

func TestAMirrorPrefersTheNamedRegistry(t *testing.T) {
	mirror := t.TempDir()
	for version, host := range map[string]string{"1.0.0": terraformRegistry, "2.0.0": openTofuRegistry} {
		write(t, filepath.Join(unpackedRelease(mirror, parse(t, host+"/example/acme"), version), "terraform-provider-acme"), version)
	}
	for purpose, c := range map[string]struct {
		source, version, want string
		warnings              []string
	}{
		"with no host, the newest of both": {"example/acme", "", "2.0.0", nil},
		"with a host, its newest":          {"registry.terraform.io/example/acme", "", "1.0.0", nil},
		"the other's release, with a warning": {"registry.terraform.io/example/acme", "2.0.0", "2.0.0", []string{
			"The plugin folder has no registry.terraform.io/example/acme 2.0.0, so the one under registry.opentofu.org is used, which may be another build.",
		}},
	} {
		t.Run(purpose, func(t *testing.T) {
			plugin, err := ResolvePlugin(t.Context(), "no-cli", parse(t, c.source), c.version, mirror, t.TempDir())
			check.Must(t, err)
			check.Equal(t, "the release", contentOf(t, plugin), c.want)
			check.Equal(t, "the warnings", plugin.Warnings, c.warnings)
		})
	}
}

// serveUnsigned puts a server on loopback in the place of OpenTofu's registry. It has no key for example/acme.
func serveUnsigned(t *testing.T, notice string) {
	archive := zipOf(t, "terraform-provider-acme_v1.0.0", "unsigned")
	sum := sha256.Sum256([]byte(archive))
	pages := map[string]string{"/archive": archive, "/signature": "none"}
	var platforms []string
	for _, target := range []string{platform, otherPlatform} {
		system, arch, _ := strings.Cut(target, "_")
		name, members := "terraform-provider-acme_1.0.0_"+target+".zip", fmt.Sprintf(`"os": %q, "arch": %q`, system, arch)
		platforms = append(platforms, "{"+members+"}")
		pages["/sums"] += fmt.Sprintf("%x  %s\n", sum, name)
		pages["/example/acme/1.0.0/download/"+system+"/"+arch] = fmt.Sprintf(`{"protocols": ["5.0"], %s, "filename": %q, "shasum": "%x",
			"download_url": "/archive", "shasums_url": "/sums", "shasums_signature_url": "/signature"}`, members, name, sum)
	}
	pages["/example/acme/versions"] = fmt.Sprintf(`{"warnings": [%q], "versions": [{"version": "1.0.0", "protocols": ["5.0"], "platforms": [%s]}]}`,
		notice, strings.Join(platforms, ", "))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if page, ok := pages[r.URL.Path]; ok {
			_, _ = io.WriteString(w, page)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("HTTPS_PROXY", server.URL)
	configureCLI(t, "host %q {\n  services = { \"providers.v1\" = \"%s/\" }\n}\n", openTofuRegistry, server.URL)
}

func TestTheWarningsOfADownloadAreKept(t *testing.T) {
	const (
		notice  = "This provider is archived, and gets no more fixes. Its successor is example/better, which reads the same state."
		skipped = "Signature validation was skipped for example/acme 1.0.0, because its registry has no GPG key for it."
	)
	serveUnsigned(t, notice)
	for target, want := range map[string][]string{
		platform:      {skipped, "The remote registry returned warnings for registry.opentofu.org/example/acme: - " + notice},
		otherPlatform: {skipped},
	} {
		plugin, err := ResolvePluginFor(t.Context(), testbed.Program(t, "tofu"), acme, "1.0.0", target, "", t.TempDir())
		check.Must(t, err)
		check.Equal(t, "the plugin for "+target, contentOf(t, plugin), "unsigned")
		check.Equal(t, "the warnings for "+target, plugin.Warnings, want)
	}
}
