package xpkg

import (
	"bytes"
	"cmp"
	"context"
	"encoding/pem"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"

	"github.com/jetway-io/jetway/internal/resource/family"
)

// user is the user and group that Crossplane runs every provider as.
const user = 2000

// The places in the image.
const (
	binFolder      = "/usr/local/bin"
	providerPath   = binFolder + "/provider"
	cliPath        = binFolder + "/tofu"
	pluginFolder   = "/usr/local/share/jetway/plugins"
	licensesFolder = "/usr/local/share/licenses"
)

// rootFiles are where distributions keep their CA roots, and where Go looks for them.
var rootFiles = []string{
	"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem",
}

func (t *target) pluginPath() string {
	return path.Join(pluginFolder, t.plugin.Address.String(), t.plugin.Version, t.plugin.Platform, filepath.Base(t.plugin.Executable))
}

func addendum(what string, layer v1.Layer) mutate.Addendum {
	return mutate.Addendum{Layer: layer, History: v1.History{Created: v1.Time{Time: epoch}, CreatedBy: "jetway package: " + what}}
}

// programLayers are all the layers of a platform but package.yaml.
func (b *builder) programLayers(ctx context.Context, t *target) ([]mutate.Addendum, error) {
	provider, err := b.compile(ctx, t.arch)
	if err != nil {
		return nil, err
	}
	system, err := systemFiles(t.base.files)
	if err != nil {
		return nil, err
	}
	zones, err := b.zoneFiles(ctx, t.base.files)
	if err != nil {
		return nil, err
	}
	licenses, err := b.providerLicenses()
	if err != nil {
		return nil, err
	}

	var additions []mutate.Addendum
	for _, layer := range t.base.layers {
		additions = append(additions, addendum("the base image", layer))
	}
	for _, part := range []struct {
		what  string
		files []file
	}{
		{"CA roots, time zones, the user and /tmp", append(system, zones...)},
		{"OpenTofu", append(openTofuLicenses(), file{path: cliPath, mode: 0o755, source: t.cli})},
		{"the plugin", t.pluginFiles},
		{"the provider", append(licenses, file{path: providerPath, mode: 0o755, source: provider})},
	} {
		b.step("Compressing %s for linux/%s", part.what, t.arch)
		layer, err := b.newLayer(ctx, t.base.files, part.files)
		if err != nil {
			return nil, fmt.Errorf("cannot add %s: %w", part.what, err)
		}
		additions = append(additions, addendum(part.what, layer))
	}
	return additions, nil
}

func (b *builder) assemble(t *target, p part, programs []mutate.Addendum, contents v1.Layer) (v1.Image, error) {
	top := addendum(streamFile, contents)
	top.Annotations = map[string]string{layerAnnotation: baseLayer}
	digest, err := contents.Digest()
	if err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON), &v1.ConfigFile{
		OS: "linux", Architecture: t.arch, Created: v1.Time{Time: epoch},
		RootFS: v1.RootFS{Type: "layers"}, Config: b.runConfig(t.base, p, digest),
	})
	if err != nil {
		return nil, err
	}
	return mutate.Append(image, append(slices.Clip(programs), top)...)
}

// runConfig keeps the base's variables, which its libraries may need, and nothing
// else: its labels, ports and volumes describe another program.
func (b *builder) runConfig(under *base, p part, contents v1.Hash) v1.Config {
	env := maps.Clone(under.env)
	maps.Copy(env, map[string]string{
		"PATH":                    cmp.Or(env["PATH"], binFolder+":/usr/bin:/bin"),
		"HOME":                    "/tmp",
		"CHECKPOINT_DISABLE":      "1",
		"JETWAY_TERRAFORM_BINARY": cliPath,
		"JETWAY_PLUGIN_DIR":       pluginFolder,
	})
	config := v1.Config{
		Entrypoint: []string{providerPath}, User: fmt.Sprintf("%d:%[1]d", user), WorkingDir: "/tmp",
		Labels: map[string]string{
			titleLabel:                                p.name,
			"io.jetway.terraform.source":              b.config.Terraform.Source,
			"io.jetway.terraform.version":             b.config.Terraform.Version,
			layerAnnotation + ":" + contents.String(): baseLayer,
		},
	}
	if p.member != "" {
		env[family.Variable], config.Labels[rootLabel] = p.member, b.familyRepository()
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		config.Env = append(config.Env, name+"="+env[name])
	}
	return config
}

// systemFiles are what a program expects of a system, less what the base has.
func systemFiles(under rootFS) ([]file, error) {
	// Crossplane mounts no scratch volume.
	files := []file{{path: "/tmp/", mode: 0o1777}}
	if !slices.ContainsFunc(rootFiles, func(name string) bool { e, ok := under.file(name); return ok && e.header.Size > 0 }) {
		files = append(files, file{path: rootFiles[0], mode: 0o644, content: mozillaRoots()})
	}
	// Some plugins ask who they run as, and fail if that is nobody known.
	hasUser := regexp.MustCompile(fmt.Sprintf(`(?m)^[^:\n]*:[^:\n]*:%d:`, user))
	for name, line := range map[string]string{
		"/etc/passwd": "provider:x:%[1]d:%[1]d:provider:/tmp:/sbin/nologin\n",
		"/etc/group":  "provider:x:%d:\n",
	} {
		var text []byte
		if e, ok := under.file(name); ok {
			var err error
			if text, err = e.read(); err != nil {
				return nil, err
			}
		}
		if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
			text = append(text, '\n')
		}
		if !hasUser.Match(text) {
			files = append(files, file{path: name, mode: 0o644, content: fmt.Appendf(text, line, user)})
		}
	}
	return files, nil
}

// mozillaRoots are pinned by go.mod. This machine's would differ from the next
// one's, and may include its employer's.
func mozillaRoots() []byte {
	var text []byte
	for root := range bundle.Roots() {
		// A PEM file cannot say that a root is trusted only up to a date.
		if root.Constraint == nil {
			text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return text
}

// pluginFiles are the plugin's licences, and the whole folder of its release,
// since a plugin may read the files beside it. What a file manager left there is
// no part of the release.
func (b *builder) pluginFiles(t *target) ([]file, error) {
	files, err := b.pluginLicenses(t.plugin)
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(t.plugin.Executable)
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Base(name) == ".DS_Store" || strings.HasPrefix(path.Base(name), "._") {
			return err
		}
		f := file{path: path.Join(path.Dir(t.pluginPath()), name), mode: 0o644, source: filepath.Join(dir, filepath.FromSlash(name))}
		info, err := os.Stat(f.source)
		if err != nil || !info.Mode().IsRegular() {
			return err
		}
		if info.Mode()&0o111 != 0 || f.source == t.plugin.Executable {
			f.mode = 0o755
		}
		files = append(files, f)
		return nil
	})
	return files, err
}
