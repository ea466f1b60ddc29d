package xpkg

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/klauspost/compress/gzip"
)

// epoch is the time of every file, and of the image.
var epoch = time.Unix(0, 0).UTC()

// A file is one that a layer adds. All belong to root.
type file struct {
	// path is absolute, and ends in a slash for a folder.
	path string
	mode int64
	// source is a file on this machine. If it is empty, content is used.
	source  string
	content []byte
}

// A blob is a compressed layer on disk.
type blob struct {
	open           func() (io.ReadCloser, error)
	digest, diffID v1.Hash
	size           int64
	mediaType      types.MediaType
}

func (b blob) Compressed() (io.ReadCloser, error)  { return b.open() }
func (b blob) Digest() (v1.Hash, error)            { return b.digest, nil }
func (b blob) DiffID() (v1.Hash, error)            { return b.diffID, nil }
func (b blob) Size() (int64, error)                { return b.size, nil }
func (b blob) MediaType() (types.MediaType, error) { return b.mediaType, nil }

// newLayer compresses files as it reads them. The compressor is the one that
// go.mod pins, since the standard library's output may change with Go.
func (b *builder) newLayer(ctx context.Context, under rootFS, files []file) (v1.Layer, error) {
	reader, writer := io.Pipe()
	defer reader.Close()
	plain := sha256.New()
	go func() {
		buffered := bufio.NewWriterSize(writer, 1<<20)
		zipper := gzip.NewWriter(buffered)
		err := writeFiles(io.MultiWriter(zipper, plain), under, files)
		writer.CloseWithError(errors.Join(err, zipper.Close(), buffered.Flush()))
	}()
	name, digest, size, err := spool(ctx, b.work, reader)
	if err != nil {
		return nil, err
	}
	return partial.CompressedToLayer(blob{open: opener(name), digest: digest, diffID: sum(plain), size: size, mediaType: types.OCILayer})
}

// keep copies a layer of the base to disk, and checks it.
func (b *builder) keep(ctx context.Context, layer v1.Layer) (v1.Layer, error) {
	want, digestErr := layer.Digest()
	diffID, diffErr := layer.DiffID()
	mediaType, typeErr := layer.MediaType()
	if err := errors.Join(digestErr, diffErr, typeErr); err != nil {
		return nil, err
	}
	content, err := layer.Compressed()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	name, digest, size, err := spool(ctx, b.work, content)
	if err != nil {
		return nil, err
	}
	if digest != want {
		return nil, fmt.Errorf("its layer %s is damaged", want)
	}
	// Ours is an OCI image, and some tools refuse one with Docker's names for layers.
	switch mediaType {
	case types.DockerLayer:
		mediaType = types.OCILayer
	case types.DockerUncompressedLayer:
		mediaType = types.OCIUncompressedLayer
	default:
	}
	return partial.CompressedToLayer(blob{open: opener(name), digest: digest, diffID: diffID, size: size, mediaType: mediaType})
}

// writeFiles writes a tar archive of the files, in order, with the folders that
// lead to them. It leaves the base's own folders and links as they are.
func writeFiles(w io.Writer, under rootFS, files []file) error {
	byPath := map[string]file{}
	for _, f := range files {
		if strings.HasSuffix(f.path, "/") {
			f.path = under.resolve(f.path) + "/"
		} else {
			f.path = path.Join(under.resolve(path.Dir(f.path)), path.Base(f.path))
		}
		byPath[f.path] = f
		for dir := path.Dir(path.Clean(f.path)); dir != "/"; dir = path.Dir(dir) {
			if _, inBase := under[dir]; !inBase && byPath[dir+"/"].path == "" {
				byPath[dir+"/"] = file{path: dir + "/", mode: 0o755}
			}
		}
	}
	archive := tar.NewWriter(w)
	for _, name := range slices.Sorted(maps.Keys(byPath)) {
		if err := byPath[name].write(archive); err != nil {
			return err
		}
	}
	return archive.Close()
}

func (f file) write(archive *tar.Writer) error {
	header := &tar.Header{Name: f.path[1:], Typeflag: tar.TypeReg, Mode: f.mode, ModTime: epoch, Size: int64(len(f.content))}
	var content io.Reader = bytes.NewReader(f.content)
	if strings.HasSuffix(f.path, "/") {
		header.Typeflag = tar.TypeDir
	} else if f.source != "" {
		source, err := os.Open(f.source)
		if err != nil {
			return err
		}
		defer source.Close()
		info, err := source.Stat()
		if err != nil {
			return err
		}
		header.Size, content = info.Size(), source
	}
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	_, err := io.Copy(archive, content)
	return err
}

// spool copies a stream to a new file in dir.
func spool(ctx context.Context, dir string, r io.Reader) (name string, digest v1.Hash, size int64, err error) {
	out, err := os.CreateTemp(dir, "blob-")
	if err != nil {
		return "", v1.Hash{}, 0, err
	}
	h := sha256.New()
	size, err = io.Copy(io.MultiWriter(out, h), interruptible{ctx, r})
	return out.Name(), sum(h), size, errors.Join(err, out.Close())
}

func sum(h hash.Hash) v1.Hash {
	return v1.Hash{Algorithm: "sha256", Hex: hex.EncodeToString(h.Sum(nil))}
}

func opener(name string) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return os.Open(name) }
}

// interruptible ends a long copy with its context.
type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if r.ctx.Err() != nil {
		return 0, context.Cause(r.ctx)
	}
	return r.Reader.Read(p)
}
