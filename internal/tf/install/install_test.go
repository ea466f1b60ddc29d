//go:build !unit

package install

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/testbed"
)

var (
	acme   = Address{Host: terraformRegistry, Namespace: "example", Type: "acme", AnyRegistry: true}
	random = Address{Host: terraformRegistry, Namespace: "hashicorp", Type: "random", AnyRegistry: true}
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755)); err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestParseAddress(t *testing.T) {
	for source, want := range map[string]string{
		"hashicorp/aws":                       "registry.terraform.io/hashicorp/aws",
		"Mastercard/restapi":                  "registry.terraform.io/mastercard/restapi",
		"registry.opentofu.org/hashicorp/aws": "registry.opentofu.org/hashicorp/aws",
		"tf.example.org:8443/a/google-beta":   "tf.example.org:8443/a/google-beta",
	} {
		if got, err := ParseAddress(source); err != nil || got.String() != want {
			t.Errorf("ParseAddress(%q) = %v, %v; want %s", source, got, err, want)
		}
	}
	for source, want := range map[string]string{
		"aws":                              "is not [HOST/]NAMESPACE/TYPE",
		"../../aws":                        "is not [HOST/]NAMESPACE/TYPE",
		"https://example.org/a/b":          "is a URL",
		"hashicorp/terraform-provider-aws": "write hashicorp/aws",
	} {
		_, err := ParseAddress(source)
		wantError(t, err, want)
	}
}

func TestParseVersion(t *testing.T) {
	for text, want := range map[string]string{
		"6.40.0": "6.40.0", "6.40": "6.40.0", "v6.40.0": "6.40.0", "6": "6.0.0", "= 6.40.1": "6.40.1", "v2.0.0-beta1": "2.0.0-beta1",
		"": "", "latest": "", "~> 6.0": "", "6.x": "", "6,40": "", "6.40.0.1": "", "../6.0.0": "",
	} {
		if got, err := ParseVersion(text); got != want || (err != nil) != (want == "") {
			t.Errorf("ParseVersion(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestFindCLI(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	_, err := FindCLI("")
	wantError(t, err, "install OpenTofu")

	for _, name := range []string{"terraform", "tofu"} {
		write(t, filepath.Join(dir, name), "")
		if got, err := FindCLI(""); err != nil || got != filepath.Join(dir, name) {
			t.Errorf("got %q, %v; want %s", got, err, name)
		}
	}
	if got, err := FindCLI("terraform"); err != nil || got != filepath.Join(dir, "terraform") {
		t.Errorf("a named CLI gave %q, %v", got, err)
	}
	_, err = FindCLI(filepath.Join(dir, "absent"))
	wantError(t, err, "absent")
}

func zipOf(t *testing.T, name, content string) string {
	t.Helper()
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	file, err := w.Create(name)
	if err != nil {
		t.Fatal(err)
	}
	_, err = file.Write([]byte(content))
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return archive.String()
}

func TestMirror(t *testing.T) {
	mirror, cache := t.TempDir(), t.TempDir()
	put := func(host, path, content string) { write(t, filepath.Join(mirror, host, "example/acme", path), content) }
	archive := func(version string) string { return "terraform-provider-acme_" + version + "_" + platform + ".zip" }
	put(terraformRegistry, "1.9.0/"+platform+"/terraform-provider-acme_v1.9.0", "nine")
	put(openTofuRegistry, "1.9.0/"+platform+"/terraform-provider-acme_v1.9.0", "nine, on the other host")
	put(openTofuRegistry, "1.10.0/"+platform+"/terraform-provider-acme", "ten")
	put(terraformRegistry, archive("1.2.0"), zipOf(t, "terraform-provider-acme_v1.2.0_x5", "two"))
	put(terraformRegistry, archive("1.3.0"), zipOf(t, "README", ""))
	put(terraformRegistry, "2.0.0-rc1/"+platform+"/terraform-provider-acme", "candidate")
	put(terraformRegistry, "3.0.0/plan9_arm/terraform-provider-acme", "another platform")

	expect := func(version, want string) {
		t.Helper()
		plugin, err := ResolvePlugin(t.Context(), "no-cli", acme, version, mirror, cache)
		if err != nil {
			t.Fatal(err)
		}
		got, err := os.ReadFile(plugin.Executable)
		if err != nil || string(got) != want {
			t.Errorf("version %q gave %q, %v; want %q", version, got, err, want)
		}
		if _, err := FindCLI(plugin.Executable); err != nil {
			t.Errorf("version %q is not executable: %v", version, err)
		}
	}
	expect("1.9.0", "nine")
	expect("", "ten")
	expect("2.0.0-rc1", "candidate")
	expect("1.2.0", "two")
	put(terraformRegistry, archive("1.2.0"), zipOf(t, "terraform-provider-acme", "two, rebuilt"))
	expect("1.2.0", "two, rebuilt")

	_, err := FindPlugin(t.Context(), "no-cli", acme, "3.0", mirror, cache)
	wantError(t, err, "it has 1.2.0, 1.3.0, 1.9.0, 1.10.0, 2.0.0-rc1")
	_, err = FindPlugin(t.Context(), "no-cli", acme, "1.3.0", mirror, cache)
	wantError(t, err, "it holds no terraform-provider-acme")
	_, err = FindPlugin(t.Context(), "no-cli", Address{terraformRegistry, "fork", "acme", true}, "1.9.0", mirror, cache)
	wantError(t, err, "the folder does have example/acme")
	_, err = FindPlugin(t.Context(), "no-cli", acme, "1.9.0", filepath.Join(mirror, "absent"), cache)
	wantError(t, err, "cannot read the plugin folder")
}

// The CLI's own configuration sends it to a local folder in place of a registry.
func TestInstallAndFetchSchema(t *testing.T) {
	for _, name := range []string{"tofu", "terraform"} {
		t.Run(name, func(t *testing.T) {
			cli, registry, cache := testbed.Program(t, name), t.TempDir(), t.TempDir()
			release := unpackedRelease(testbed.PluginDir(t, "hashicorp/random"), random, "3.9.0")
			for _, host := range random.hosts() {
				link := unpackedRelease(registry, Address{host, random.Namespace, random.Type, false}, "3.9.0")
				if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o755), os.Symlink(release, link)); err != nil {
					t.Fatal(err)
				}
			}
			settings := filepath.Join(t.TempDir(), "cli.tfrc")
			write(t, settings, fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", registry))
			t.Setenv("TF_CLI_CONFIG_FILE", settings)
			t.Setenv("TF_LOG", "trace") // terraform-exec refuses to pass this on.

			plugin, err := ResolvePlugin(t.Context(), cli, random, "", "", cache)
			if err != nil || plugin.Version != "3.9.0" {
				t.Fatalf("got %+v, %v; want the newest version, 3.9.0", plugin, err)
			}
			_, err = FindPlugin(t.Context(), cli, random, "0.0.1", "", cache)
			wantError(t, err, "cannot install hashicorp/random 0.0.1")

			// From here on the cache is enough.
			if err := os.RemoveAll(registry); err != nil {
				t.Fatal(err)
			}
			if got, err := FindPlugin(t.Context(), "no-cli", random, "3.9.0", "", cache); err != nil || got != plugin.Executable {
				t.Errorf("got %q, %v; want the cached %s", got, err, plugin.Executable)
			}
			text, err := FetchSchema(t.Context(), cli, plugin)
			if err != nil || !bytes.Contains(text, []byte(`"random_password"`)) {
				t.Errorf("got %.200s, %v; want the schema", text, err)
			}
		})
	}
}
