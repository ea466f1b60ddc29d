package xpkg

import (
	"archive/tar"
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/jetway-io/jetway/internal/tool/atomicfile"
)

// An artifact is an image or an index.
type artifact interface {
	partial.Describable
	RawManifest() ([]byte, error)
}

// combine returns what a registry holds for the images: the only one, or an index.
func combine(images []v1.Image) (artifact, error) {
	if len(images) == 1 {
		return images[0], nil
	}
	index := mutate.IndexMediaType(empty.Index, types.OCIImageIndex)
	for _, image := range images {
		config, err := image.ConfigFile()
		if err != nil {
			return nil, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: config.Platform()}})
	}
	return index, nil
}

// writeArchive writes a tar file that is both an OCI layout, which keeps
// annotations and platforms, and what `docker save` writes, which Crossplane's own
// command line reads. The two share their blobs. It returns the digest of each package.
func writeArchive(ctx context.Context, w io.Writer, packages [][]v1.Image) ([]v1.Hash, error) {
	buffered := bufio.NewWriterSize(w, 1<<20)
	a := &archiveWriter{tar: tar.NewWriter(buffered), written: map[v1.Hash]bool{}}
	layout := v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex}
	var saved tarball.Manifest
	var digests []v1.Hash
	for _, images := range packages {
		for _, image := range images {
			entry, err := a.image(ctx, image)
			if err != nil {
				return nil, err
			}
			saved = append(saved, entry)
		}
		top, err := combine(images)
		if err != nil {
			return nil, err
		}
		descriptor, descriptorErr := partial.Descriptor(top)
		if _, err := a.document(ctx, top.RawManifest); err != nil || descriptorErr != nil {
			return nil, errors.Join(err, descriptorErr)
		}
		layout.Manifests, digests = append(layout.Manifests, *descriptor), append(digests, descriptor.Digest)
	}
	index, indexErr := json.Marshal(layout)
	manifest, manifestErr := json.Marshal(saved)
	return digests, errors.Join(indexErr, manifestErr,
		a.file(layoutIndex, index), a.file(dockerManifest, manifest), a.file("oci-layout", []byte(`{"imageLayoutVersion":"1.0.0"}`)),
		a.tar.Close(), buffered.Flush())
}

type archiveWriter struct {
	tar     *tar.Writer
	written map[v1.Hash]bool
}

func (a *archiveWriter) image(ctx context.Context, image v1.Image) (saved tarball.Descriptor, err error) {
	layers, err := image.Layers()
	if err != nil {
		return saved, err
	}
	for _, layer := range layers {
		name, err := a.blob(ctx, layer)
		if err != nil {
			return saved, err
		}
		saved.Layers = append(saved.Layers, name)
	}
	if saved.Config, err = a.document(ctx, image.RawConfigFile); err != nil {
		return saved, err
	}
	_, err = a.document(ctx, image.RawManifest)
	return saved, err
}

// blob writes a blob, unless the archive has it already, and returns its name.
func (a *archiveWriter) blob(ctx context.Context, layer v1.Layer) (string, error) {
	d, err := partial.Descriptor(layer)
	if err != nil {
		return "", err
	}
	name := blobName(d.Digest)
	if a.written[d.Digest] {
		return name, nil
	}
	a.written[d.Digest] = true
	content, err := layer.Compressed()
	if err != nil {
		return "", err
	}
	defer content.Close()
	if err := a.tar.WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeReg, Mode: 0o644, ModTime: epoch, Size: d.Size}); err != nil {
		return "", err
	}
	_, err = io.Copy(a.tar, interruptible{ctx, content})
	return name, err
}

// document writes a manifest or a config as a blob, and returns its name.
func (a *archiveWriter) document(ctx context.Context, raw func() ([]byte, error)) (string, error) {
	content, err := raw()
	if err != nil {
		return "", err
	}
	return a.blob(ctx, static.NewLayer(content, ""))
}

func (a *archiveWriter) file(name string, content []byte) error {
	return file{path: "/" + name, mode: 0o644, content: content}.write(a.tar)
}

// createOutput refuses to replace what is not a package.
func createOutput(name string) (*atomicfile.File, error) {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("--file names %s, which is not a regular file", name)
	} else if err == nil && info.Size() > 0 && filepath.Ext(name) != ".xpkg" {
		if _, err := readImages(name); err != nil {
			return nil, fmt.Errorf("--file names %s, which exists and is not a package; choose another name", name)
		}
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return nil, err
	}
	return atomicfile.Create(name, 0o644)
}
