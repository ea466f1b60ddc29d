package xpkg

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/klauspost/compress/gzip"
)

// The files that list the images of an OCI layout, and of `docker save`.
const (
	layoutIndex    = "index.json"
	dockerManifest = "manifest.json"
)

// errNoImage is about a tar archive of other files.
var errNoImage = errors.New("it is a tar archive, but not of an image")

var errNoPlatform = errors.New("it has no image for linux/amd64 or linux/arm64")

// readImages returns the images in an OCI layout, as a folder or a tar file, or
// the one in a file from `docker save`.
func readImages(name string) ([]v1.Image, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		if _, err := os.Stat(filepath.Join(name, layoutIndex)); err != nil {
			return nil, errors.New("it is a folder, but no OCI layout: it has no " + layoutIndex)
		}
		return layout(func(member string) (io.ReadCloser, error) { return os.Open(filepath.Join(name, member)) }).images()
	}
	entries, err := listArchive(name)
	if err != nil {
		return nil, diagnose(name)
	} else if len(entries) == 0 {
		return nil, errors.New("it is empty")
	}
	members := map[string]entry{}
	for _, e := range entries {
		members[e.name()[1:]] = e
	}
	if _, ok := members[layoutIndex]; ok {
		return layout(func(member string) (io.ReadCloser, error) {
			if e, ok := members[member]; ok {
				return e.open()
			}
			return nil, fmt.Errorf("%s: %w", member, fs.ErrNotExist)
		}).images()
	}
	if _, ok := members[dockerManifest]; !ok {
		return nil, errNoImage
	}
	image, err := tarball.ImageFromPath(name, nil)
	return []v1.Image{image}, err
}

// diagnose says what a file is that is no plain tar archive.
func diagnose(name string) error {
	damaged := errors.New("it is not a tar archive, or is cut short")
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	unzipped, err := gzip.NewReader(f)
	if err != nil {
		return damaged
	}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return errNoImage
		} else if err != nil {
			return damaged
		}
		if member := path.Clean(header.Name); member == layoutIndex || member == dockerManifest {
			return errors.New("it is a compressed image; decompress it with gunzip")
		}
	}
}

// A layout opens the files of an OCI layout. go-containerregistry's own reader
// takes only folders, and a package is too large to unpack for it.
type layout func(name string) (io.ReadCloser, error)

func blobName(digest v1.Hash) string { return path.Join("blobs", digest.Algorithm, digest.Hex) }

// document reads a manifest or a config. Its check also rules out a cycle of indexes.
func (l layout) document(digest v1.Hash) ([]byte, error) {
	content, err := readAll(l(blobName(digest)))
	if err == nil && fmt.Sprintf("sha256:%x", sha256.Sum256(content)) != digest.String() {
		err = fmt.Errorf("its blob %s is damaged", digest)
	}
	return content, err
}

func (l layout) images() ([]v1.Image, error) {
	index, err := readAll(l(layoutIndex))
	if err != nil {
		return nil, err
	}
	images, err := l.imagesIn(index, map[v1.Hash]bool{})
	if err == nil && len(images) == 0 {
		err = errNoPlatform
	}
	return images, err
}

func (l layout) imagesIn(rawIndex []byte, seen map[v1.Hash]bool) ([]v1.Image, error) {
	index, err := v1.ParseIndexManifest(bytes.NewReader(rawIndex))
	if err != nil {
		return nil, fmt.Errorf("its index is damaged: %w", err)
	}
	var images []v1.Image
	for _, d := range index.Manifests {
		if seen[d.Digest] || !isBaseline(d) {
			continue
		}
		seen[d.Digest] = true
		raw, err := l.document(d.Digest)
		switch {
		case errors.Is(err, fs.ErrNotExist) && d.Platform != nil:
			// `docker save` keeps an index whole, but only the images that were pulled.
		case err != nil:
			return nil, err
		case d.MediaType.IsIndex():
			inner, err := l.imagesIn(raw, seen)
			if err != nil {
				return nil, err
			}
			images = append(images, inner...)
		case d.MediaType.IsImage():
			image, err := l.image(raw, d.MediaType)
			if err != nil {
				return nil, err
			}
			images = append(images, image)
		}
	}
	return images, nil
}

func (l layout) image(raw []byte, mediaType types.MediaType) (v1.Image, error) {
	manifest, err := v1.ParseManifest(bytes.NewReader(raw))
	if err != nil {
		return nil, err
	}
	return partial.CompressedToImage(&layoutImage{layout: l, raw: raw, manifest: manifest, mediaType: mediaType})
}

type layoutImage struct {
	layout    layout
	raw       []byte
	manifest  *v1.Manifest
	mediaType types.MediaType
}

func (i *layoutImage) RawManifest() ([]byte, error)        { return i.raw, nil }
func (i *layoutImage) MediaType() (types.MediaType, error) { return i.mediaType, nil }

func (i *layoutImage) RawConfigFile() ([]byte, error) {
	return i.layout.document(i.manifest.Config.Digest)
}

func (i *layoutImage) LayerByDigest(digest v1.Hash) (partial.CompressedLayer, error) {
	config, err := partial.ConfigFile(i)
	if err != nil {
		return nil, err
	}
	for n, d := range i.manifest.Layers {
		if d.Digest == digest && n < len(config.RootFS.DiffIDs) {
			open := func() (io.ReadCloser, error) { return i.layout(blobName(digest)) }
			return blob{open: open, digest: digest, diffID: config.RootFS.DiffIDs[n], size: d.Size, mediaType: d.MediaType}, nil
		}
	}
	return nil, fmt.Errorf("it has no layer %s", digest)
}
