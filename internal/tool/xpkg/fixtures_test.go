package xpkg

import (
	"archive/tar"
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tool/project"
)

const (
	glibcLoader   = "/lib64/ld-linux-x86-64.so.2"
	pluginInImage = pluginFolder + "/registry.terraform.io/hashicorp/random/3.9.0/linux_amd64/terraform-provider-random_v3.9.0"
)

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	check.Must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755)))
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check.Must(t, err)
	return string(content)
}

// A fake is the headers of a program, with no code.
type fake struct {
	arch, module, version, loader, runPath string
	libraries                              []string
}

func (f fake) String() string {
	const headers = 64 + 3*56
	names := "\x00"
	name := func(text string) uint64 {
		names += text + "\x00"
		return uint64(len(names) - len(text) - 1)
	}
	dynamic := []elf.Dyn64{{Tag: int64(elf.DT_STRTAB), Val: headers}, {Tag: int64(elf.DT_RUNPATH), Val: name(f.runPath)}}
	for _, library := range f.libraries {
		dynamic = append(dynamic, elf.Dyn64{Tag: int64(elf.DT_NEEDED), Val: name(library)})
	}
	loader := elf.Prog64{Type: uint32(elf.PT_NULL), Off: headers + name(f.loader), Filesz: uint64(len(f.loader) + 1)}
	if f.loader != "" {
		loader.Type = uint32(elf.PT_INTERP)
	}
	name("\xff Go buildinf:\nmod\t" + f.module + "\t" + cmp.Or(f.version, "(devel)") + "\t")
	dynamicAt, dynamicSize := uint64(headers+len(names)), uint64(binary.Size(dynamic))

	header := elf.Header64{
		Type: uint16(elf.ET_EXEC), Machine: uint16(map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64, "s390": elf.EM_S390}[f.arch]),
		Version: 1, Phoff: 64, Ehsize: 64, Phentsize: 56, Phnum: 3,
	}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	out, _ := binary.Append(nil, binary.LittleEndian, header)
	out, _ = binary.Append(out, binary.LittleEndian, []elf.Prog64{
		{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | elf.PF_W), Filesz: dynamicAt + dynamicSize},
		loader,
		{Type: uint32(elf.PT_DYNAMIC), Off: dynamicAt, Filesz: dynamicSize},
	})
	out, _ = binary.Append(append(out, names...), binary.LittleEndian, dynamic)
	return string(out)
}

// A fixture is a generated project, whose provider compiles in no time, with a
// static CLI and plugin for both platforms.
type fixture struct {
	Options
	t *testing.T
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Setenv("JETWAY_DOWNLOAD_MIRROR", "off")
	root := t.TempDir()
	f := &fixture{t: t, Options: Options{
		Dir: filepath.Join(root, "my provider"), File: filepath.Join(root, "out", "p.xpkg"),
		PluginDir: filepath.Join(root, "mirror"), Platforms: []string{"linux/amd64"},
	}}
	// With Jetway in go.mod and no replace, the project gets no copy of it.
	write(t, filepath.Join(f.Dir, "go.mod"), "module github.com/jetway-io/jetway\n\ngo 1.26.0\n")
	write(t, filepath.Join(f.Dir, "cmd", "provider", "main.go"), "package main\n\nfunc main() {}\n")
	_, err := project.Init(t.Context(), project.InitOptions{
		Dir: f.Dir, Source: "hashicorp/random", SchemaFile: testbed.Root("config", "random", "schema.json.gz"), Include: []string{"random_p*"},
	})
	check.Must(t, err)
	for _, arch := range architectures {
		f.CLIs = append(f.CLIs, write(t, filepath.Join(root, arch, "tofu"), fake{arch: arch, module: openTofuModule}.String()))
		write(t, filepath.Join(filepath.Dir(f.setPlugin(arch, fake{arch: arch}.String())), "LICENSE.txt"), "the plugin's licence")
	}
	return f
}

func (f *fixture) setPlugin(arch, content string) string {
	return write(f.t, filepath.Join(f.PluginDir, "registry.terraform.io/hashicorp/random/3.9.0/linux_"+arch, "terraform-provider-random_v3.9.0"), content)
}

func (f *fixture) lock() string { return read(f.t, filepath.Join(f.Dir, "jetway.lock")) }

func (f *fixture) build() *Result {
	f.t.Helper()
	result, err := Build(f.t.Context(), f.Options)
	check.Must(f.t, err)
	return result
}

// refuses checks that a build fails, and leaves nothing behind.
func (f *fixture) refuses(parts ...string) {
	f.t.Helper()
	lock := f.lock()
	before, _ := os.ReadDir(filepath.Dir(f.File))
	old, _ := os.ReadFile(f.File)
	_, err := Build(f.t.Context(), f.Options)
	wantError(f.t, err, parts...)
	if now, _ := os.ReadFile(f.File); !bytes.Equal(now, old) {
		f.t.Errorf("a failed build changed %s", f.File)
	}
	if after, _ := os.ReadDir(filepath.Dir(f.File)); len(after) != len(before) || f.lock() != lock {
		f.t.Errorf("a failed build changed the lock, or left %v", after)
	}
}

// image builds, and reads the result as Crossplane's command line would.
func (f *fixture) image() v1.Image {
	f.t.Helper()
	image, err := tarball.ImageFromPath(f.build().File, nil)
	check.Must(f.t, err)
	return image
}

type unpacked struct {
	*tar.Header
	content string
}

// unpack lists a tar stream by absolute path.
func unpack(t *testing.T, r io.ReadCloser) map[string]unpacked {
	t.Helper()
	defer r.Close()
	files := map[string]unpacked{}
	for archive := tar.NewReader(r); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		check.Must(t, err)
		content, err := io.ReadAll(archive)
		check.Must(t, err)
		files[filepath.Clean("/"+header.Name)] = unpacked{header, string(content)}
	}
}

// tarOf takes pairs of name and content. Content that starts with -> is a
// symbolic link, and with => a hard one.
func tarOf(t *testing.T, pairs ...string) []byte {
	t.Helper()
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for i := 0; i < len(pairs); i += 2 {
		header, content := &tar.Header{Name: pairs[i], Mode: 0o755}, pairs[i+1]
		if target, ok := strings.CutPrefix(content, "->"); ok {
			header.Typeflag, header.Linkname, content = tar.TypeSymlink, target, ""
		} else if target, ok := strings.CutPrefix(content, "=>"); ok {
			header.Typeflag, header.Linkname, content = tar.TypeLink, target, ""
		}
		header.Size = int64(len(content))
		check.Must(t, archive.WriteHeader(header))
		_, err := io.WriteString(archive, content)
		check.Must(t, err)
	}
	check.Must(t, archive.Close())
	return out.Bytes()
}

func imageOf(t *testing.T, arch string, layers ...[]byte) v1.Image {
	t.Helper()
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: arch, RootFS: v1.RootFS{Type: "layers"}, Config: v1.Config{
		Env: []string{"TZ=UTC", "HOME=/root"}, Cmd: []string{"sh"}, User: "root",
	}})
	check.Must(t, err)
	for _, content := range layers {
		layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil })
		check.Must(t, err)
		image, err = mutate.AppendLayers(image, layer)
		check.Must(t, err)
	}
	return image
}

func save(t *testing.T, image v1.Image) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "saved.tar")
	check.Must(t, tarball.WriteToFile(path, testTag(t, "127.0.0.1:1/base:v1"), image))
	return path
}
