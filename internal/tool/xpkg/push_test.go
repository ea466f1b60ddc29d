package xpkg

import (
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/jetway-io/jetway/internal/testing/check"
)

// startRegistry returns the address of a registry, which asks for the password if
// there is one. It also hides the user's own credentials from the test.
func startRegistry(t *testing.T, password string) string {
	t.Helper()
	t.Setenv("DOCKER_CONFIG", filepath.Dir(write(t, filepath.Join(t.TempDir(), "config.json"), "{}")))
	inner := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		inner.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func testTag(t *testing.T, reference string) name.Tag {
	t.Helper()
	tag, err := name.NewTag(reference)
	check.Must(t, err)
	return tag
}

// expectPackage reads an image as Crossplane does: by its one annotated layer.
func expectPackage(t *testing.T, image v1.Image) {
	t.Helper()
	check.Must(t, validate.Image(image))
	manifest, err := image.Manifest()
	check.Must(t, err)
	layers := slices.DeleteFunc(manifest.Layers, func(d v1.Descriptor) bool { return d.Annotations["io.crossplane.xpkg"] != "base" })
	if len(layers) != 1 {
		t.Fatalf("%d layers are annotated, want 1", len(layers))
	}
	layer, err := image.LayerByDigest(layers[0].Digest)
	check.Must(t, err)
	content, err := layer.Uncompressed()
	check.Must(t, err)
	if files := unpack(t, content); len(files) != 1 || !strings.Contains(files["/package.yaml"].content, "apiVersion: meta.pkg.crossplane.io/v1\n") {
		t.Errorf("the annotated layer has %d files, want package.yaml alone", len(files))
	}
}

func TestPushSeveralPlatforms(t *testing.T) {
	f, reference := newFixture(t), startRegistry(t, "")+"/acme/provider-random:v1.0.0"
	f.Platforms = []string{"linux/amd64", "linux/arm64"}
	built := f.build()
	var reports [][2]int64
	pushed, err := Push(t.Context(), f.File, reference, func(done, total int64) { reports = append(reports, [2]int64{done, total}) })
	check.Must(t, err)
	if last := reports[len(reports)-1]; reports[0][0] >= reports[0][1] || last[0] != last[1] {
		t.Errorf("progress went from %v to %v, want from a part to the whole", reports[0], last)
	}

	index, err := remote.Index(testTag(t, reference))
	check.Must(t, err)
	check.Must(t, validate.Index(index))
	if digest, err := index.Digest(); err != nil || digest.String() != built.Digest || pushed.Digest != built.Digest {
		t.Errorf("built %s and pushed %s, but the registry has %s (%v)", built.Digest, pushed.Digest, digest, err)
	}
	for _, arch := range architectures {
		image, err := remote.Image(testTag(t, reference), remote.WithPlatform(v1.Platform{OS: "linux", Architecture: arch}))
		check.Must(t, err)
		expectPackage(t, image)
		files := unpack(t, mutate.Extract(image))
		for _, name := range []string{providerPath, cliPath, strings.Replace(pluginInImage, "amd64", arch, 1)} {
			if p, err := parseProgram(strings.NewReader(files[name].content), name); err != nil || p.arch != arch {
				t.Errorf("in the image for %s, got %+v, %v", arch, p, err)
			}
		}
	}
}

func TestPushWithDockerCredentials(t *testing.T) {
	f, host := newFixture(t), startRegistry(t, "sesame")
	built, dir := f.build(), t.TempDir()
	push := func(config string) error {
		t.Setenv("DOCKER_CONFIG", filepath.Dir(write(t, filepath.Join(dir, "config.json"), config)))
		pushed, err := Push(t.Context(), f.File, host+"/acme/provider-random:v1", nil)
		if err == nil && pushed.Digest != built.Digest {
			t.Errorf("built %s, but pushed %s", built.Digest, pushed.Digest)
		}
		return err
	}
	login := func(password string) string {
		return fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte("me:"+password)))
	}
	wantError(t, push("{}"), "401", "docker login "+host)
	wantError(t, push(login("wrong")), "401", "docker login "+host)
	check.Must(t, push(login("sesame")))

	write(t, filepath.Join(dir, "docker-credential-test"), "#!/bin/sh\necho '{\"Username\": \"me\", \"Secret\": \"sesame\"}'\n")
	t.Setenv("PATH", dir)
	check.Must(t, push(`{"credsStore": "test"}`))
}

// Docker's format, which Crossplane's command line writes, has no annotations.
func TestPushRestoresAnnotations(t *testing.T) {
	f, host := newFixture(t), startRegistry(t, "")
	for i, file := range []string{save(t, f.image()), f.File} {
		reference := fmt.Sprintf("%s/acme/provider-random:v%d", host, i)
		_, err := Push(t.Context(), file, reference, nil)
		check.Must(t, err)
		image, err := remote.Image(testTag(t, reference))
		check.Must(t, err)
		expectPackage(t, image)
	}
}

func TestPushRefusals(t *testing.T) {
	f, host, dir := newFixture(t), startRegistry(t, ""), t.TempDir()
	good, whole := host+"/acme/p:v1", read(t, f.build().File)
	for reference, want := range map[string]string{
		"acme/provider:v1":  "names no registry",
		host + "/acme/p":    "has no tag",
		host + "/Acme/p:v1": "lower case",
		"http://" + good:    "is not an image reference",
		host + "/acme/p@sha256:" + strings.Repeat("0", 64): "has a digest",
	} {
		_, err := parseTag(reference)
		wantError(t, err, want)
	}
	middle := len(whole) / 2
	for file, want := range map[string]string{
		dir + "/absent":                                                  "no such file",
		write(t, dir+"/cut", whole[:middle]):                             "cut short",
		write(t, dir+"/text", "kind: x"):                                 "not a tar archive",
		save(t, imageOf(t, "amd64", tarOf(t, "a", "b"))):                 "no Crossplane package",
		write(t, dir+"/changed", whole[:middle]+"!!!!"+whole[middle+4:]): "digest does not match",
	} {
		_, err := Push(t.Context(), file, good, nil)
		wantError(t, err, want)
	}
	if _, err := remote.Head(testTag(t, good)); err == nil {
		t.Error("a refused push left its tag")
	}
}
