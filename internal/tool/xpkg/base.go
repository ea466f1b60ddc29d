package xpkg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// A base is the image under ours, for one platform. With no --base it is empty.
type base struct {
	// name is empty if there is none.
	name   string
	arch   string
	env    map[string]string
	layers []v1.Layer
	files  rootFS
}

func (b *builder) openBase(ctx context.Context, arch string) (*base, error) {
	image, err := b.baseImage(ctx, arch)
	if err != nil {
		return nil, err
	}
	config, err := image.ConfigFile()
	if err != nil {
		return nil, err
	}
	if isPackage(config) {
		return nil, errors.New("it is a Crossplane package itself")
	}
	result := &base{name: b.Base, arch: arch, env: map[string]string{}}
	for _, entry := range config.Config.Env {
		name, value, _ := strings.Cut(entry, "=")
		result.env[name] = value
	}
	layers, err := image.Layers()
	if err != nil {
		return nil, err
	}
	// Each layer is fetched and checked once, though it is read several times.
	for _, layer := range layers {
		kept, err := b.keep(ctx, layer)
		if err != nil {
			return nil, err
		}
		result.layers = append(result.layers, kept)
	}
	result.files, err = readRootFS(ctx, result.layers, b.work)
	return result, err
}

func (b *builder) baseImage(ctx context.Context, arch string) (v1.Image, error) {
	if b.Base == "" || b.Base == "scratch" {
		return empty.Image, nil
	}
	var images []v1.Image
	_, err := os.Stat(b.Base)
	switch {
	case err == nil:
		if images, err = readImages(b.Base); errors.Is(err, errNoImage) {
			return rootFSImage(b.Base)
		}
	case !looksLikePath(b.Base):
		images, err = pull(ctx, b.Base)
	}
	if err != nil {
		return nil, err
	}
	var found []v1.Image
	var others []string
	for _, image := range images {
		config, err := image.ConfigFile()
		if err != nil {
			return nil, err
		}
		// Tools that only stack layers name no platform. The loader is checked anyway.
		if config.Architecture == "" || config.Architecture == arch && (config.OS == "linux" || config.OS == "") {
			found = append(found, image)
		}
		others = append(others, config.OS+"/"+config.Architecture)
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("it is for %s only", strings.Join(others, ", "))
	case 1:
		return found[0], nil
	default:
		return nil, fmt.Errorf("it holds %d images for linux/%s; save only the one that you mean", len(found), arch)
	}
}

// looksLikePath keeps a mistyped file name from being sent to Docker Hub.
func looksLikePath(text string) bool {
	return filepath.IsAbs(text) || strings.HasPrefix(text, ".") || slices.Contains([]string{".tar", ".gz", ".tgz", ".xpkg"}, filepath.Ext(text))
}

func pull(ctx context.Context, reference string) ([]v1.Image, error) {
	ref, err := name.ParseReference(reference)
	if err != nil {
		return nil, errors.New("it is neither a file, nor a folder, nor an image reference")
	}
	descriptor, err := remote.Get(ref, remoteOptions(ctx)...)
	if err != nil {
		return nil, fmt.Errorf("%w\nWith no registry at hand, --base takes a file from `docker save` or `crane pull`, or an OCI layout", explain(err, ref))
	}
	if !descriptor.MediaType.IsIndex() {
		image, err := descriptor.Image()
		return []v1.Image{image}, err
	}
	index, err := descriptor.ImageIndex()
	if err != nil {
		return nil, err
	}
	images, err := partial.FindImages(index, isBaseline)
	if err == nil && len(images) == 0 {
		err = errNoPlatform
	}
	return images, err
}

// isBaseline passes over attestations, other systems, and builds for newer processors.
func isBaseline(d v1.Descriptor) bool {
	p := d.Platform
	return p == nil || p.OS == "linux" && slices.Contains(architectures, p.Architecture) && slices.Contains([]string{"", "v1", "v8"}, p.Variant)
}

// rootFSImage takes an archive of files as the only layer of an image.
func rootFSImage(path string) (v1.Image, error) {
	layer, err := tarball.LayerFromOpener(opener(path), tarball.WithMediaType(types.OCILayer))
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(empty.Image, layer)
}
