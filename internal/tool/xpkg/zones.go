package xpkg

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

// zoneFolder is where Go and C libraries look for time zones with no variable
// set, so the plugin of a namespaced config finds them too.
const zoneFolder = "/usr/share/zoneinfo"

// zoneFiles are the time zones that the base lacks. They come from the Go
// toolchain that compiles the provider, since this machine's own would differ from
// the next one's.
func (b *builder) zoneFiles(ctx context.Context, under rootFS) ([]file, error) {
	cmd := exec.CommandContext(ctx, "go", "env", "GOROOT")
	cmd.Dir = b.config.Output // The project's go.mod may choose the toolchain.
	goroot, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("cannot run Go, which supplies the time zones: %w", err)
	}
	source := filepath.Join(strings.TrimSpace(string(goroot)), "lib", "time", "zoneinfo.zip")
	archive, err := zip.OpenReader(source)
	if errors.Is(err, fs.ErrNotExist) {
		// Some distributions strip the file from their Go, and most plugins need no zone.
		if _, inBase := under.file(zoneFolder + "/Europe/Berlin"); !inBase {
			b.warn(source + " is missing, so the image has no time zones. If the plugin needs them, " +
				"build with Go from https://go.dev/dl, or name a base that has " + zoneFolder + " with --base.")
		}
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the time zones in %s: %w", source, err)
	}
	defer archive.Close()

	var files []file
	for _, zone := range archive.File {
		f := file{path: path.Join(zoneFolder, zone.Name), mode: 0o644}
		if _, inBase := under.file(f.path); inBase || zone.FileInfo().IsDir() {
			continue
		}
		if f.content, err = readAll(zone.Open()); err != nil {
			return nil, fmt.Errorf("cannot read the time zones in %s: %w", source, err)
		}
		files = append(files, f)
	}
	return files, nil
}
