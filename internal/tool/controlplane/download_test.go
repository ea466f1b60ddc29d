package controlplane

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/testing/check"
)

// archiveOf packs scripts that print their names, as the release packs its programs.
func archiveOf(t *testing.T, r *release, names ...string) []byte {
	t.Helper()
	files := fstest.MapFS{}
	for _, name := range names {
		files[name] = &fstest.MapFile{Data: []byte("#!/bin/sh\necho " + name)}
	}
	var out bytes.Buffer
	if strings.HasSuffix(r.path, ".zip") {
		w := zip.NewWriter(&out)
		check.Must(t, errors.Join(w.AddFS(files), w.Close()))
		return out.Bytes()
	}
	zipper := gzip.NewWriter(&out)
	w := tar.NewWriter(zipper)
	check.Must(t, errors.Join(w.AddFS(files), w.Close(), zipper.Close()))
	return out.Bytes()
}

// pin makes an archive the release's, for one test.
func pin(t *testing.T, r *release, on platform, archive []byte) {
	digest, pinned := r.hash.New(), r.sums
	digest.Write(archive)
	r.sums = map[platform]string{on: hex.EncodeToString(digest.Sum(nil))}
	t.Cleanup(func() { r.sums = pinned })
}

// mirror returns the count of its requests.
func mirror(t *testing.T, handler http.HandlerFunc) *atomic.Int32 {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	t.Setenv(mirrorVariable, server.URL+"/github/")
	return &requests
}

// serving answers one path with a redirect to the archive, as GitHub does.
func serving(path string, archive []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/github/" + path:
			http.Redirect(w, r, "/asset", http.StatusFound)
		case "/asset":
			_, _ = w.Write(archive)
		default:
			http.NotFound(w, r)
		}
	}
}

func printed(t *testing.T, program string) string {
	t.Helper()
	out, err := exec.Command(program).Output()
	check.Must(t, err)
	return strings.TrimSpace(string(out))
}

func tofuPath(on platform) string {
	return "opentofu/opentofu/releases/download/v1.11.5/tofu_1.11.5_" + on.os + "_" + on.arch + ".zip"
}

func requireTofu(t *testing.T) (string, error) {
	paths, err := Require(t.Context(), io.Discard, OpenTofu)
	return paths[OpenTofu], err
}

func TestOpenTofuIsDownloadedOnce(t *testing.T) {
	bin := bareMachine(t)
	archive := archiveOf(t, openTofuRelease, "LICENSE", "tofu")
	pin(t, openTofuRelease, thisMachine, archive)
	requests := mirror(t, serving(tofuPath(thisMachine), archive))

	var commands sync.WaitGroup
	for range 3 {
		commands.Go(func() {
			if _, err := requireTofu(t); err != nil {
				t.Error(err)
			}
		})
	}
	commands.Wait()
	check.Equal(t, "requests, with the redirect", requests.Load(), 2)

	t.Setenv(mirrorVariable, "off")
	path, err := requireTofu(t)
	check.Must(t, err)
	check.Equal(t, "what it prints", printed(t, path), "tofu")
	entries, err := os.ReadDir(filepath.Dir(path))
	check.Must(t, err)
	check.Equal(t, "files kept", len(entries), 1)

	own := script(t, bin, "tofu", "")
	path, err = requireTofu(t)
	check.Must(t, err)
	check.Equal(t, "the CLI once there is one on PATH", path, own)
}

func TestTheControlPlaneIsDownloadedWhenCondaFails(t *testing.T) {
	script(t, bareMachine(t), "conda", "exit 1")
	archive := archiveOf(t, envtestRelease, envtestRelease.programs...)
	pin(t, envtestRelease, thisMachine, archive)
	mirror(t, serving("kubernetes-sigs/controller-tools/releases/download/envtest-v1.34.1/envtest-v1.34.1-"+thisMachine.os+"-"+thisMachine.arch+".tar.gz", archive))
	var progress strings.Builder
	paths, err := Require(t.Context(), &progress, Etcd, APIServer, Kubectl)
	check.Must(t, err)
	for _, p := range []Program{Etcd, APIServer, Kubectl} {
		check.Equal(t, "what it prints", printed(t, paths[p]), "controller-tools/envtest/"+p.Name)
	}
	check.Equal(t, "downloads announced", strings.Count(progress.String(), "Fetching envtest 1.34.1 from 127.0.0.1"), 1)
}

func TestOpenTofuForAnotherMachineIsNotRunHere(t *testing.T) {
	bareMachine(t)
	other := platform{"linux", map[bool]string{true: "arm64", false: "amd64"}[thisMachine.arch == "amd64"]}
	archive := archiveOf(t, openTofuRelease, "tofu")
	pin(t, openTofuRelease, other, archive)
	mirror(t, serving(tofuPath(other), archive))
	path, err := OpenTofuForLinux(t.Context(), other.arch, io.Discard)
	check.Must(t, err)
	check.Equal(t, "what it prints", printed(t, path), "tofu")
	check.Equal(t, "this machine's OpenTofu", OpenTofu.Find(), "")
}

func TestABadDownloadLeavesNothing(t *testing.T) {
	good, empty := archiveOf(t, openTofuRelease, "tofu"), archiveOf(t, openTofuRelease, "LICENSE")
	path := tofuPath(thisMachine)
	for name, c := range map[string]struct {
		pinned  []byte
		handler http.HandlerFunc
		mirror  string
		want    string
	}{
		"another archive": {pinned: good, handler: serving(path, archiveOf(t, openTofuRelease, "tofu", "extra")), want: "its checksum is not that of the release"},
		"a login page":    {pinned: good, handler: serving(path, []byte("<html>")), want: "its checksum is not that of the release"},
		"no such file":    {pinned: good, handler: http.NotFound, want: path + ": the server answered 404 Not Found"},
		"no program":      {pinned: empty, handler: serving(path, empty), want: "it has no tofu"},
		"cut short": {pinned: good, want: "unexpected EOF", handler: func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(len(good)))
			_, _ = w.Write(good[:len(good)/2])
		}},
		"a mirror with no scheme": {pinned: good, mirror: "127.0.0.1/github", want: "must be off, or a URL"},
	} {
		t.Run(name, func(t *testing.T) {
			bareMachine(t)
			pin(t, openTofuRelease, thisMachine, c.pinned)
			if t.Setenv(mirrorVariable, c.mirror); c.handler != nil {
				mirror(t, c.handler)
			}
			_, err := requireTofu(t)
			if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "brew install opentofu") {
				t.Errorf("got %v, want %q and another way to get it", err, c.want)
			}
			dir, err := openTofuRelease.folder(thisMachine)
			check.Must(t, err)
			left, err := filepath.Glob(dir + "*")
			check.Must(t, err)
			check.Equal(t, "what is left", left, []string{dir + ".lock"})

			pin(t, openTofuRelease, thisMachine, good)
			mirror(t, serving(path, good))
			_, err = requireTofu(t)
			check.Must(t, err)
		})
	}
}

func TestADownloadThatWasKilledStartsAfresh(t *testing.T) {
	bareMachine(t)
	archive := archiveOf(t, openTofuRelease, "tofu")
	pin(t, openTofuRelease, thisMachine, archive)
	dir, err := openTofuRelease.folder(thisMachine)
	check.Must(t, errors.Join(err, os.MkdirAll(dir+".partial", 0o750)))
	script(t, dir+".partial", "tofu", "echo half")
	script(t, dir+".partial", filepath.Base(tofuPath(thisMachine)), "")
	check.Equal(t, "the program that is found", OpenTofu.Find(), "")

	mirror(t, serving(tofuPath(thisMachine), archive))
	path, err := requireTofu(t)
	check.Must(t, err)
	check.Equal(t, "what it prints", printed(t, path), "tofu")
}

func TestPinsAreThoseOfTheReleases(t *testing.T) {
	check.Equal(t, "the version of OpenTofu", openTofuRelease.version, OpenTofu.version)
	platforms := slices.Collect(maps.Keys(openTofuRelease.sums))

	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/controller-tools").Output()
	check.Must(t, err)
	text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(module)), "envtest-releases.yaml"))
	check.Must(t, err)
	var index struct {
		Releases map[string]map[string]struct{ Hash, SelfLink string }
	}
	check.Must(t, yaml.Unmarshal(text, &index))
	t.Setenv(mirrorVariable, "")
	for _, on := range platforms {
		source, err := envtestRelease.source(on)
		check.Must(t, err)
		published := index.Releases["v"+envtestRelease.version][filepath.Base(source.Path)]
		check.Equal(t, "the archive", []string{source.String(), envtestRelease.sums[on]}, []string{published.SelfLink, published.Hash})
	}
}
