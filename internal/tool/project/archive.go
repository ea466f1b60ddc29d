package project

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/registrydocs"
	"github.com/jetway-io/jetway/internal/tool/download"
)

// The AWS provider's repository unpacks to under 1 GiB.
const maxArchiveBytes = 4 << 30

var errHugeArchive = fmt.Errorf("it unpacks to over %d GiB", maxArchiveBytes>>30)

// archiveURL returns where a release's source is. source is the URL of a .tar.gz, in which {version}
// stands for the release, or else that of a repository on a server with GitHub's paths.
func archiveURL(source, version string) (*url.URL, error) {
	u, err := url.Parse(strings.ReplaceAll(source, "{version}", version))
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" {
		return nil, errors.New("the source is neither a folder nor a valid http or https URL")
	}
	if strings.Contains(source, "{version}") || strings.HasSuffix(u.Path, ".tar.gz") || strings.HasSuffix(u.Path, ".tgz") {
		return u, nil
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), ".git") + "/archive/refs/tags/v" + version + ".tar.gz"
	return u, nil
}

func withoutSecrets(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

// fetchPages unpacks a repository's pages and licence into dir, and nothing else of it.
func fetchPages(ctx context.Context, archive *url.URL, dir string) error {
	return download.Get(ctx, archive, download.Patience, func(body io.Reader) error {
		unzipped, err := gzip.NewReader(body)
		if err != nil {
			return fmt.Errorf("the answer is no .tar.gz: %w", err)
		}
		limited := &io.LimitedReader{R: unzipped, N: maxArchiveBytes + 1}
		if err := unpackPages(limited, dir); limited.N == 0 || errors.Is(err, errHugeArchive) {
			return errHugeArchive
		} else if err != nil {
			return fmt.Errorf("cannot unpack it: %w", err)
		}
		return nil
	})
}

func unpackPages(r io.Reader, dir string) error {
	archive := tar.NewReader(r)
	for total, count := int64(0), 0; ; {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			_, err = io.Copy(io.Discard, r) // gzip checks its sum at the end.
			return err
		case err != nil:
			return err
		case header.Size > maxArchiveBytes:
			return errHugeArchive
		}
		// All is in one folder, which is named after the release.
		_, name, _ := strings.Cut(strings.TrimPrefix(header.Name, "./"), "/")
		if header.Typeflag != tar.TypeReg || !filepath.IsLocal(name) || !registrydocs.IsPage(name) && !slices.Contains(licenceNames, name) {
			continue
		}
		if total, count = total+header.Size, count+1; header.Size > registrydocs.MaxPageBytes {
			return fmt.Errorf("%q is over %d MiB", name, registrydocs.MaxPageBytes>>20)
		} else if total > registrydocs.MaxTotalBytes || count > registrydocs.MaxPages {
			return registrydocs.ErrTooMuch
		}
		content, err := io.ReadAll(archive)
		if err != nil {
			return err
		}
		file := filepath.Join(dir, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, content, 0o600)); err != nil {
			return err
		}
	}
}
