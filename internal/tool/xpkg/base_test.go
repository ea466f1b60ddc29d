//go:build !unit

package xpkg

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	ocilayout "github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

func gzipped(t *testing.T, content []byte) string {
	t.Helper()
	var out bytes.Buffer
	zipper := gzip.NewWriter(&out)
	_, err := zipper.Write(content)
	check.Must(t, errors.Join(err, zipper.Close()))
	return out.String()
}

// However a base is given, the package is the same.
func TestFormsOfBase(t *testing.T) {
	f, dir := newFixture(t), t.TempDir()
	f.setPlugin("amd64", fake{arch: "amd64", loader: glibcLoader}.String())
	files := tarOf(t, "lib64/ld-linux-x86-64.so.2", fake{arch: "amd64"}.String(),
		"etc/passwd", "root:x:0:0::/root:/bin/sh", "etc/ssl/cert.pem", "the base's own roots", "tmp", "->var/tmp")
	base := imageOf(t, "amd64", files)
	index, err := combine([]v1.Image{imageOf(t, "arm64", tarOf(t, "a", "b")), base})
	check.Must(t, err)

	f.Base = save(t, base)
	image := f.image()
	check.Must(t, validate.Image(image))
	config, err := image.ConfigFile()
	check.Must(t, err)
	if c := config.Config; !slices.Contains(c.Env, "TZ=UTC") || !slices.Contains(c.Env, "HOME=/tmp") || c.Cmd != nil || c.User != "2000:2000" {
		t.Errorf("the config should keep only the base's variables: %+v", c)
	}
	got := unpack(t, mutate.Extract(image))
	if want := "root:x:0:0::/root:/bin/sh\nprovider:x:2000:2000:provider:/tmp:/sbin/nologin\n"; got["/etc/passwd"].content != want {
		t.Errorf("/etc/passwd is %q, want %q", got["/etc/passwd"].content, want)
	}
	if _, replaced := got[rootFiles[0]]; replaced || got["/tmp"].Linkname != "var/tmp" || got["/var/tmp"].Mode != 0o1777 {
		t.Error("the base's CA roots or its link at /tmp were not respected")
	}

	folder, archive, reference := filepath.Join(dir, "layout"), filepath.Join(dir, "layout.tar"), startRegistry(t, "")+"/base:v1"
	_, err = ocilayout.Write(folder, index.(v1.ImageIndex))
	check.Must(t, errors.Join(err, remote.Push(testTag(t, reference), index)))
	testbed.Run(t, folder, "tar", "-cf", archive, ".")
	want := f.build().Digest
	for _, f.Base = range []string{folder, archive, reference} {
		if got := f.build().Digest; got != want {
			t.Errorf("--base %s gave %s, want %s", f.Base, got, want)
		}
	}
	for _, f.Base = range []string{write(t, filepath.Join(dir, "root.tar"), string(files)), write(t, filepath.Join(dir, "root.tgz"), gzipped(t, files))} {
		if _, ok := unpack(t, mutate.Extract(f.image()))[glibcLoader]; !ok {
			t.Errorf("--base %s gave an image without its files", f.Base)
		}
	}

	layers, err := base.Layers()
	check.Must(t, err)
	digest, err := layers[0].Digest()
	check.Must(t, err)
	write(t, filepath.Join(folder, blobName(digest)), "changed")
	saved := read(t, save(t, base))
	for base, want := range map[string]string{
		folder:                            "is damaged",
		dir:                               "no OCI layout",
		f.File:                            "is a Crossplane package itself",
		"absent.tar":                      "no such file",
		"Not a reference":                 "neither a file",
		reference + "0":                   "--base takes a file",
		save(t, imageOf(t, "arm64")):      "it is for linux/arm64 only",
		write(t, dir+"/text", "FROM x"):   "not a tar archive",
		write(t, dir+"/empty", ""):        "it is empty",
		write(t, dir+"/cut", saved[:700]): "cut short",
		write(t, dir+"/saved.tgz", gzipped(t, []byte(saved))): "gunzip",
	} {
		f.Base = base
		f.refuses("cannot use the base image "+base, want)
	}
}

func TestLinkage(t *testing.T) {
	loader, libc := fake{arch: "amd64"}.String(), fake{arch: "amd64", libraries: []string{"ld-linux-x86-64.so.2"}}.String()
	needs := func(libraries ...string) fake {
		return fake{arch: "amd64", loader: glibcLoader, libraries: libraries, runPath: "$ORIGIN/../own"}
	}
	plain := tarOf(t, "./lib64/ld-linux-x86-64.so.2", loader)
	merged := tarOf(t, "lib", "->usr/lib", "lib64", "->usr/lib64", "usr/lib64/ld-linux-x86-64.so.2", "->/lib/x86_64-linux-gnu/ld.so",
		"usr/lib/x86_64-linux-gnu/real", loader, "usr/lib/x86_64-linux-gnu/ld.so", "=>usr/lib/x86_64-linux-gnu/real", "lib/x86_64-linux-gnu/libc.so.6", libc)
	for name, c := range map[string]struct {
		program fake
		layers  [][]byte
		want    string
	}{
		"static":                   {fake{arch: "amd64"}, nil, ""},
		"no base":                  {needs(), nil, "needs the loader " + glibcLoader + ", which an image with no --base lacks"},
		"links of every kind":      {needs("libc.so.6"), [][]byte{merged}, ""},
		"a link to nothing":        {needs(), [][]byte{tarOf(t, "lib64/ld-linux-x86-64.so.2", "->/lib/ld.so")}, "needs the loader"},
		"a link to itself":         {needs(), [][]byte{tarOf(t, "lib64", "->lib64")}, "needs the loader"},
		"a loader for arm64":       {needs(), [][]byte{tarOf(t, "lib64/ld-linux-x86-64.so.2", fake{arch: "arm64"}.String())}, "is built for arm64"},
		"removed by a layer":       {needs(), [][]byte{plain, tarOf(t, ".wh.lib64", "")}, "needs the loader"},
		"hidden by a layer":        {needs(), [][]byte{plain, tarOf(t, "lib64/.wh..wh..opq", "")}, "needs the loader"},
		"hidden, and added again":  {needs(), [][]byte{plain, tarOf(t, "lib64/ld-linux-x86-64.so.2", loader, "lib64/.wh..wh..opq", "")}, ""},
		"a missing library":        {needs("libc.so.6"), [][]byte{plain}, "needs the library libc.so.6"},
		"a library's library":      {needs("liba.so"), [][]byte{plain, tarOf(t, "lib/liba.so", needs("libb.so").String())}, "needs the library libb.so"},
		"a library for arm64":      {needs("liba.so"), [][]byte{plain, tarOf(t, "lib/liba.so", fake{arch: "arm64"}.String())}, "needs the library liba.so"},
		"the program's own folder": {needs("liba.so"), [][]byte{plain, tarOf(t, "usr/local/own/liba.so", needs("liba.so").String())}, ""},
		"a configured folder":      {needs("liba.so"), [][]byte{plain, tarOf(t, "etc/ld.so.conf.d/a.conf", "# a\n/opt/a\n", "opt/a/liba.so", libc)}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			b := &builder{work: t.TempDir()}
			if c.layers != nil {
				b.Base = save(t, imageOf(t, "amd64", c.layers...))
			}
			under, err := b.openBase(t.Context(), "amd64")
			check.Must(t, err)
			p, err := parseProgram(strings.NewReader(c.program.String()), "tofu")
			check.Must(t, err)
			if err := under.canRun(p, cliPath); c.want == "" {
				check.Must(t, err)
			} else {
				wantError(t, err, c.want)
			}
		})
	}
}

// This machine's loader says which libraries its tar needs. Without any one of
// them the base must be refused.
func TestLinkageAgreesWithTheLoader(t *testing.T) {
	path, err := exec.LookPath("tar")
	check.Must(t, err)
	p, err := readProgram(path)
	check.Must(t, err)
	needed := regexp.MustCompile(`/\S+`).FindAllString(testbed.Run(t, "", "ldd", path), -1)
	if len(needed) < 2 {
		t.Fatalf("ldd names only %q, and the test needs a program with libraries", needed)
	}
	for _, left := range append(needed, "") {
		var pairs []string
		for _, name := range needed {
			if name != left {
				pairs = append(pairs, name[1:], read(t, name))
			}
		}
		b := &builder{work: t.TempDir()}
		b.Base = write(t, filepath.Join(b.work, "base.tar"), string(tarOf(t, pairs...)))
		under, err := b.openBase(t.Context(), runtime.GOARCH)
		check.Must(t, err)
		if err := under.canRun(p, cliPath); left == "" {
			check.Must(t, err)
		} else {
			wantError(t, err, filepath.Base(left))
		}
	}
}

// The pinned OpenTofu is recognised, whether it is the makers' build or conda's,
// and a base of the loader alone will do for it.
func TestRealCLI(t *testing.T) {
	b := &builder{Options: Options{CLIs: []string{testbed.Program(t, "tofu")}, Base: testbed.BaseImage(t)}, work: t.TempDir()}
	cli, err := b.findCLI(runtime.GOARCH)
	check.Must(t, err)
	under, err := b.openBase(t.Context(), runtime.GOARCH)
	check.Must(t, err)
	check.Must(t, under.canRun(cli, cliPath))
}
