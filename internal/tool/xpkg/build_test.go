//go:build !unit

package xpkg

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tool/project"
)

func TestImage(t *testing.T) {
	f := newFixture(t)
	write(t, filepath.Join(f.Dir, "LICENSE"), "the author's licence")
	image := f.image()
	check.Must(t, validate.Image(image))

	config, err := image.ConfigFile()
	check.Must(t, err)
	got := append([]string{config.Platform().String(), config.Config.User, config.Config.Entrypoint[0]}, config.Config.Env...)
	if diff := cmp.Diff([]string{
		"linux/amd64", "2000:2000", "/usr/local/bin/provider", "CHECKPOINT_DISABLE=1", "HOME=/tmp", "JETWAY_PLUGIN_DIR=/usr/local/share/jetway/plugins",
		"JETWAY_TERRAFORM_BINARY=/usr/local/bin/tofu", "PATH=/usr/local/bin:/usr/bin:/bin",
	}, got); diff != "" {
		t.Errorf("config (-want +got):\n%s", diff)
	}

	files := unpack(t, mutate.Extract(image))
	for name, file := range files {
		if file.Mode&0o004 == 0 || file.Mode&0o022 != 0 && name != "/tmp" || file.Uid != 0 {
			t.Errorf("%s has the mode %o and the owner %d; user 2000 should read it and not write it", name, file.Mode, file.Uid)
		}
		if _, ok := files[filepath.Dir(name)]; !ok && filepath.Dir(name) != "/" {
			t.Errorf("%s has no folder", name)
		}
	}
	for name, mode := range map[string]int64{"/tmp": 0o1777, providerPath: 0o755, cliPath: 0o755, pluginInImage: 0o755} {
		if file, ok := files[name]; !ok || file.Mode != mode {
			t.Errorf("%s is missing, or lacks the mode %o", name, mode)
		}
	}
	for name, want := range map[string]string{
		"/etc/passwd":                                             "provider:x:2000:2000:",
		licensesFolder + "/opentofu/LICENSE":                      "Mozilla Public License, version 2.0",
		licensesFolder + "/jetway/LICENSE":                        "Apache License",
		licensesFolder + "/provider-random/LICENSE":               "the author's licence",
		licensesFolder + "/terraform-provider-random/LICENSE.txt": "the plugin's licence",
		cliPath:         read(t, f.CLIs[0]),
		"/package.yaml": "capabilities:\n  - safe-start\n---\n",
	} {
		if !strings.Contains(files[name].content, want) {
			t.Errorf("%s lacks %q", name, want)
		}
	}
	if n := strings.Count(files["/package.yaml"].content, "\nkind: CustomResourceDefinition\n"); n != 5 {
		t.Errorf("package.yaml has %d CRDs, want those of Password, Pet, Preview and the two configs", n)
	}
	if roots := files[rootFiles[0]].content; strings.Count(roots, "BEGIN CERTIFICATE") < 100 || !x509.NewCertPool().AppendCertsFromPEM([]byte(roots)) {
		t.Error("the image lacks its CA roots")
	}
	if provider, err := parseProgram(strings.NewReader(files[providerPath].content), "provider"); err != nil || provider.loader != "" {
		t.Errorf("the provider is not static: %+v, %v", provider, err)
	}
}

func TestReproducible(t *testing.T) {
	a, b := newFixture(t), newFixture(t)
	a.Platforms, b.Platforms = []string{"linux/amd64", "linux/arm64"}, []string{"linux/arm64/v8", "linux/amd64"}
	// The other build is in another folder, from files of another age and mode, for a newer processor.
	check.Must(t, os.Chtimes(b.CLIs[0], time.Time{}, time.Now().Add(-time.Hour)))
	check.Must(t, os.Chmod(b.setPlugin("amd64", fake{arch: "amd64"}.String()), 0o700))
	// Its mirror has been opened in macOS's Finder, and its user is debugging.
	write(t, filepath.Join(filepath.Dir(b.setPlugin("amd64", fake{arch: "amd64"}.String())), ".DS_Store"), "icons")
	first := a.build()
	t.Setenv("GOAMD64", "v3")
	t.Setenv("GOFLAGS", "-gcflags=-N -race -mod=mod")
	if second := b.build(); first.Digest != second.Digest || read(t, a.File) != read(t, b.File) {
		t.Errorf("two builds differ: %s and %s", first.Digest, second.Digest)
	}
	write(t, filepath.Join(b.Dir, "cmd", "provider", "hooks.go"), "//go:build hooks\n\npackage main\n\nfunc init() { println(`the hooks ran`) }\n")
	t.Setenv("GOFLAGS", "-tags=hooks")
	b.Platforms = []string{"linux/amd64"}
	if !strings.Contains(unpack(t, mutate.Extract(b.image()))[providerPath].content, "the hooks ran") {
		t.Error("the provider lacks the code that its build tags chose")
	}
}

func TestChecksums(t *testing.T) {
	f := newFixture(t)
	_, publishErr := project.Publish(f.Dir) // A first package has a note on that too.
	check.Must(t, publishErr)
	line := func(arch, content string) string {
		return fmt.Sprintf("checksum linux_%s sha256:%x\n", arch, sha256.Sum256([]byte(content)))
	}
	unpinned, original, other := f.lock(), fake{arch: "amd64"}.String(), fake{arch: "amd64", module: "another build"}.String()
	expect := func(lines string) {
		t.Helper()
		if diff := cmp.Diff(strings.Replace(unpinned, "3.9.0\n", "3.9.0\n"+lines, 1), f.lock()); diff != "" {
			t.Errorf("lock (-want +got):\n%s", diff)
		}
	}
	if notes := f.build().Notes; len(notes) != 1 || len(f.build().Notes) != 0 {
		t.Errorf("got the notes %q, want one from the first build only", notes)
	}
	expect(line("amd64", original))
	f.Platforms = []string{"linux/arm64"}
	f.build()
	arm := line("arm64", fake{arch: "arm64"}.String())
	expect(line("amd64", original) + arm)

	p, err := project.Open(t.Context(), f.Dir)
	check.Must(t, err)
	_, err = p.Generate(t.Context(), project.Options{})
	check.Must(t, err)
	expect(line("amd64", original) + arm)

	f.Platforms = []string{"linux/amd64"}
	f.setPlugin("amd64", other)
	f.refuses("does not match its checksum", strings.Fields(line("amd64", original))[2], strings.Fields(line("amd64", other))[2], "--repin")
	f.Repin = true
	f.build()
	expect(line("amd64", other) + arm)
}

func TestRefusals(t *testing.T) {
	pinned := func(name string) func(*fixture) {
		return func(f *fixture) { f.CLIs = []string{testbed.Program(f.t, name)} }
	}
	file := func(name, content string) func(*fixture) {
		return func(f *fixture) { write(f.t, filepath.Join(f.Dir, name), content) }
	}
	for name, c := range map[string]struct {
		change func(*fixture)
		want   string
	}{
		"Terraform":         {pinned("terraform"), "is Terraform, whose licence"},
		"another program":   {pinned("kubectl"), "is not OpenTofu"},
		"a launcher script": {func(f *fixture) { f.CLIs = []string{write(f.t, f.CLIs[0], "#!/bin/sh\n")} }, "tofu is not a 64-bit Linux program; download OpenTofu for linux_amd64"},
		"a CLI for arm64":   {func(f *fixture) { f.CLIs = f.CLIs[1:] }, "tofu is built for arm64; download OpenTofu for linux_amd64"},
		"a CLI for the cluster": {func(f *fixture) {
			f.Platforms, f.CLIs = nil, map[string][]string{"amd64": f.CLIs[1:], "arm64": f.CLIs[:1]}[runtime.GOARCH]
		}, "add --platform linux/"},
		"a CLI cut short":        {func(f *fixture) { write(f.t, f.CLIs[0], read(f.t, f.CLIs[0])[:250]) }, "is cut short"},
		"no CLI":                 {func(f *fixture) { f.CLIs = nil; f.t.Setenv("PATH", f.Dir) }, "tofu is not on PATH"},
		"a plugin for arm64":     {func(f *fixture) { f.setPlugin("amd64", fake{arch: "arm64"}.String()) }, "is built for arm64; put the build for linux_amd64 in its place"},
		"a plugin for s390":      {func(f *fixture) { f.setPlugin("amd64", fake{arch: "s390"}.String()) }, "is built for s390"},
		"a plugin for macOS":     {func(f *fixture) { f.setPlugin("amd64", "\xcf\xfa\xed\xfe") }, "is not a 64-bit Linux program"},
		"no plugin":              {func(f *fixture) { check.Must(f.t, os.Remove(f.setPlugin("amd64", ""))) }, "has no hashicorp/random for linux_amd64"},
		"another platform":       {func(f *fixture) { f.Platforms = []string{"darwin/arm64"} }, "takes linux/amd64 and linux/arm64"},
		"a missing licence":      {func(f *fixture) { f.PluginLicense = "absent" }, "--plugin-license: open absent"},
		"a file of the author's": {func(f *fixture) { f.File = filepath.Join(f.Dir, "jetway.yaml") }, "exists and is not a package"},
		"a folder for a file":    {func(f *fixture) { f.File = f.Dir }, "is not a regular file"},
		"stale CRDs":             {file("jetway.yaml", "apiVersion: jetway.io/v1alpha1\nkind: Provider\nterraform: {source: hashicorp/random, version: 3.9.0}\napi: {grouping: Flat}\n"), "is stale; run `jetway generate`"},
		"a kind out of place":    {file("package/crds/mine.yaml", "# mine\n---\napiVersion: v1\nkind: Secret\n"), `mine.yaml: it holds the kind "Secret", which Crossplane refuses`},
		"a provider with a bug":  {file("cmd/provider/main.go", "package main\n\nfunc main() { oops() }\n"), "undefined: oops"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			c.change(f)
			f.refuses(c.want)
		})
	}
}

func TestTheAuthorsOwnCRDsAreIncluded(t *testing.T) {
	f := newFixture(t)
	write(t, filepath.Join(f.Dir, "package", "crds", "mine", "mine.yml"), "\uFEFF---\r\nkind: CustomResourceDefinition\r\nmetadata: {name: mine}")
	write(t, filepath.Join(f.Dir, "package", "crds", "._mine.yml"), "\x00\x05\x16\x07")
	stream := unpack(t, mutate.Extract(f.image()))["/package.yaml"].content
	if want := "\n---\nkind: CustomResourceDefinition\nmetadata: {name: mine}\n---\n"; !strings.Contains(stream, want) {
		t.Errorf("package.yaml lacks %q", want)
	}
}

func TestPluginLicense(t *testing.T) {
	f := newFixture(t)
	plugin, home := f.setPlugin("amd64", fake{arch: "amd64"}.String()), t.TempDir()
	check.Must(t, os.Remove(filepath.Join(filepath.Dir(plugin), "LICENSE.txt")))
	t.Setenv("GOCACHE", strings.TrimSpace(testbed.Run(t, "", "go", "env", "GOCACHE")))
	t.Setenv("HOME", home)
	t.Setenv("MAMBA_ROOT_PREFIX", "")
	t.Setenv("CONDA_PKGS_DIRS", "")
	if warnings := f.build().Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], "--plugin-license") {
		t.Errorf("got the warnings %q, want one that names the remedy", warnings)
	}
	expect := func(want string) {
		t.Helper()
		if got := unpack(t, mutate.Extract(f.image()))[licensesFolder+"/terraform-provider-random/LICENSE"].content; got != want {
			t.Errorf("the licence is %q, want %q", got, want)
		}
	}
	write(t, filepath.Join(home, ".conda/pkgs/terraform-provider-random-3.8.0-h1_0/info/licenses/LICENSE"), "of another release")
	write(t, filepath.Join(home, ".conda/pkgs/terraform-provider-random-3.9.0-h1_0/info/licenses/LICENSE"), "from conda's cache")
	expect("from conda's cache")
	write(t, filepath.Join(home, "elsewhere/info/licenses/LICENSE"), "from the environment's record")
	write(t, filepath.Join(filepath.Dir(f.PluginDir), "conda-meta/terraform-provider-random-3.9.0-h1_0.json"),
		fmt.Sprintf(`{"extracted_package_dir": %q}`, filepath.Join(home, "elsewhere")))
	expect("from the environment's record")
	f.PluginLicense = write(t, filepath.Join(home, "terms.md"), "from the flag")
	expect("from the flag")
}

// With no mirror, the real CLI fetches the plugin for the other platform. Its
// configuration puts a server on loopback in the registry's place.
func TestPluginFromARegistry(t *testing.T) {
	arch := map[string]string{"amd64": "arm64", "arm64": "amd64"}[runtime.GOARCH]
	var archive bytes.Buffer
	zipper := zip.NewWriter(&archive)
	for name, content := range map[string]string{"terraform-provider-random_v3.9.0_x5": fake{arch: arch}.String(), "LICENSE": "from the archive"} {
		w, err := zipper.Create(name)
		check.Must(t, err)
		_, err = io.WriteString(w, content)
		check.Must(t, err)
	}
	check.Must(t, zipper.Close())
	name, sum := "terraform-provider-random_3.9.0_linux_"+arch+".zip", sha256.Sum256(archive.Bytes())
	pages := map[string]string{
		"/hashicorp/random/versions": `{"versions": [{"version": "3.9.0", "protocols": ["5.0"], "platforms": [{"os": "linux", "arch": "` + arch + `"}]}]}`,
		"/hashicorp/random/3.9.0/download/linux/" + arch: fmt.Sprintf(`{"protocols": ["5.0"], "os": "linux", "arch": %q, "filename": %q, "shasum": "%x",
			"download_url": "/archive", "shasums_url": "/sums", "shasums_signature_url": "/signature"}`, arch, name, sum),
		"/archive": archive.String(), "/sums": fmt.Sprintf("%x  %s\n", sum, name), "/signature": "none",
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if page, ok := pages[r.URL.Path]; ok {
			_, _ = io.WriteString(w, page)
		} else {
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	t.Setenv("HTTPS_PROXY", server.URL)
	t.Setenv("TF_CLI_CONFIG_FILE", write(t, filepath.Join(t.TempDir(), "cli.tfrc"),
		fmt.Sprintf("host \"registry.opentofu.org\" {\n  services = { \"providers.v1\" = \"%s/\" }\n}\n", server.URL)))

	f := newFixture(t)
	f.PluginDir, f.Platforms, f.CLIs = "", []string{"linux/" + arch}, append([]string{testbed.Program(t, "tofu")}, f.CLIs...)
	files := unpack(t, mutate.Extract(f.image()))
	plugin := pluginFolder + "/registry.terraform.io/hashicorp/random/3.9.0/linux_" + arch + "/terraform-provider-random_v3.9.0_x5"
	if files[plugin].content != (fake{arch: arch}).String() || files[licensesFolder+"/terraform-provider-random/LICENSE"].content != "from the archive" {
		t.Error("the image lacks the plugin that was downloaded, or its licence")
	}
	if warnings := f.build().Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], "Signature validation was skipped for hashicorp/random 3.9.0") {
		t.Errorf("got the warnings %q, want one about the missing signature", warnings)
	}
	server.Close()
	f.refuses("cannot download hashicorp/random 3.9.0 for linux_"+arch, "--plugin-dir")
}
