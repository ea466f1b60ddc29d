package controlplane

import (
	"archive/tar"
	"archive/zip"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/tool/download"
)

const (
	// mirrorVariable names a server that has the archives under the same paths as releaseHost, or is "off".
	mirrorVariable = "JETWAY_DOWNLOAD_MIRROR"
	releaseHost    = "https://github.com"

	// maxArchiveBytes is several times the size of the largest archive.
	maxArchiveBytes = 256 << 20
)

// folder is where the release's programs are once they are downloaded.
func (r *release) folder(on platform) (string, error) {
	return cachePath(fmt.Sprintf("%s-%s-%s_%s", r.name, r.version, on.os, on.arch))
}

// download puts the release's programs in their folder, unless they are there. The folder appears only when it is complete.
func (r *release) download(ctx context.Context, on platform, progress io.Writer) error {
	dir, err := r.folder(on)
	if err != nil {
		return err
	}
	return exclusively(ctx, dir, func() error {
		if r.lacking(dir) == "" {
			return nil
		}
		source, err := r.source(on)
		if err != nil {
			return err
		}
		fmt.Fprintf(progress, "Fetching %s %s from %s into %s.\n", r.name, r.version, source.Host, dir)
		partial := dir + ".partial"
		if err := errors.Join(os.RemoveAll(partial), os.RemoveAll(dir), os.Mkdir(partial, 0o750)); err != nil {
			return err
		}
		defer os.RemoveAll(partial)
		archive := filepath.Join(partial, path.Base(source.Path))
		if err := r.save(ctx, source, r.sums[on], archive); err != nil {
			return fmt.Errorf("cannot fetch %s: %w", source.Redacted(), err)
		}
		if err := r.unpack(archive, partial); err != nil {
			return fmt.Errorf("cannot unpack %s: %w", source.Redacted(), err)
		}
		if err := os.Remove(archive); err != nil {
			return err
		}
		return os.Rename(partial, dir)
	})
}

// lacking names one of the release's programs that is not in dir, or returns "".
func (r *release) lacking(dir string) string {
	for _, program := range r.programs {
		if _, err := os.Stat(filepath.Join(dir, path.Base(program))); err != nil {
			return program
		}
	}
	return ""
}

func (r *release) source(on platform) (*url.URL, error) {
	mirror := strings.TrimSpace(os.Getenv(mirrorVariable))
	switch host, err := url.Parse(cmp.Or(mirror, releaseHost)); {
	case r.sums[on] == "":
		return nil, fmt.Errorf("there is no download of %s for %s/%s", r.name, on.os, on.arch)
	case strings.EqualFold(mirror, "off"):
		return nil, fmt.Errorf("%s was not downloaded, because %s is off", r.name, mirrorVariable)
	case err != nil || host.Host == "" || host.Scheme != "https" && host.Scheme != "http":
		return nil, fmt.Errorf("%s must be off, or a URL that starts with https:// or http://", mirrorVariable)
	default:
		return host.JoinPath(fmt.Sprintf(r.path, r.version, on.os, on.arch)), nil
	}
}

// save writes an archive to a file, and fails unless it has the checksum.
func (r *release) save(ctx context.Context, source *url.URL, sum, to string) error {
	digest := r.hash.New()
	if err := download.Get(ctx, source, download.Patience, func(archive io.Reader) error {
		return writeFile(to, io.TeeReader(io.LimitReader(archive, maxArchiveBytes), digest), 0o600)
	}); err != nil {
		return err
	}
	if got := hex.EncodeToString(digest.Sum(nil)); got != sum {
		return fmt.Errorf("its checksum is not that of the release, so it was discarded\n  pinned: %s\n  found:  %s", sum, got)
	}
	return nil
}

func (r *release) unpack(archive, dir string) error {
	entries := tarEntries
	if filepath.Ext(archive) == ".zip" {
		entries = zipEntries
	}
	err := entries(archive, func(name string, content io.Reader) error {
		if !slices.Contains(r.programs, path.Clean(name)) {
			return nil
		}
		return writeFile(filepath.Join(dir, path.Base(name)), content, 0o755)
	})
	if program := r.lacking(dir); err == nil && program != "" {
		return fmt.Errorf("it has no %s", program)
	}
	return err
}

func zipEntries(archive string, visit func(name string, content io.Reader) error) error {
	reader, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	defer reader.Close()
	for _, entry := range reader.File {
		content, err := entry.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(visit(entry.Name, content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func tarEntries(archive string, visit func(name string, content io.Reader) error) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	for reader := tar.NewReader(unzipped); ; {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(header.Name, reader); err != nil {
			return err
		}
	}
}

func writeFile(name string, content io.Reader, mode os.FileMode) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}
