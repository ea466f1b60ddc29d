package xpkg

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// triplets name the folders in which Debian and its kin keep libraries.
var triplets = map[string]string{"amd64": "x86_64-linux-gnu", "arm64": "aarch64-linux-gnu"}

// canRun checks that the base has the loader and the libraries that a program
// needs, once that is installed at the given path. The kernel reports a missing
// loader as "no such file or directory", which in a pod is hard to trace.
func (b *base) canRun(p *program, installed string) error {
	if p.loader == "" {
		return nil
	}
	loader, err := b.program(p.loader)
	if err != nil {
		return b.lacks(p, "the loader "+p.loader)
	}
	if loader.arch != b.arch {
		return fmt.Errorf("%s needs the loader %s, and that of the base image %s is built for %s", p.path, p.loader, b.name, loader.arch)
	}
	if e, _ := b.files.file(p.loader); e.header.Mode&0o001 == 0 {
		return fmt.Errorf("%s needs the loader %s, and user %d may not run that of the base image %s; give it the mode 0755", p.path, p.loader, user, b.name)
	}
	// The C library names the loader among its own needs.
	loaded := map[string]bool{path.Base(p.loader): true}
	if missing := b.firstMissing(p, installed, loaded); missing != "" {
		return b.lacks(p, "the library "+missing)
	}
	return nil
}

// firstMissing returns a library that the program needs, directly or not, and the base lacks.
func (b *base) firstMissing(p *program, installed string, loaded map[string]bool) string {
	for _, name := range p.libraries {
		if loaded[name] {
			continue
		}
		loaded[name] = true
		library := b.findLibrary(name, p, installed)
		if library == nil {
			return name
		}
		// A program's own folders serve its libraries too.
		library.searchPath = append(library.searchPath, p.folders(installed)...)
		if missing := b.firstMissing(library, library.path, loaded); missing != "" {
			return missing
		}
	}
	return ""
}

func (b *base) findLibrary(name string, dependent *program, installed string) *program {
	folders := []string{"/"}
	if !path.IsAbs(name) {
		folders = slices.Concat(dependent.folders(installed), strings.Split(b.env["LD_LIBRARY_PATH"], ":"), b.configuredFolders(),
			[]string{"/lib/" + triplets[b.arch], "/usr/lib/" + triplets[b.arch], "/lib64", "/usr/lib64", "/lib", "/usr/lib", "/usr/local/lib"})
	}
	for _, folder := range folders {
		if library, err := b.program(path.Join(folder, name)); err == nil && folder != "" && library.arch == b.arch {
			return library
		}
	}
	return nil
}

func (p *program) folders(installed string) []string {
	origin := strings.NewReplacer("$ORIGIN", path.Dir(installed), "${ORIGIN}", path.Dir(installed))
	folders := make([]string, len(p.searchPath))
	for i, folder := range p.searchPath {
		folders[i] = origin.Replace(folder)
	}
	return folders
}

// configuredFolders are those that the base's ld.so.conf files, or musl's, list.
func (b *base) configuredFolders() []string {
	var folders []string
	for _, name := range slices.Sorted(maps.Keys(b.files)) {
		if !strings.HasPrefix(name, "/etc/ld.so.conf") && !strings.HasPrefix(name, "/etc/ld-musl-") {
			continue
		}
		if e, ok := b.files.file(name); ok {
			text, _ := e.read() // What cannot be read lists nothing.
			for line := range strings.Lines(string(text)) {
				if strings.HasPrefix(line, "/") {
					folders = append(folders, strings.Split(strings.TrimSpace(line), ":")...)
				}
			}
		}
	}
	return folders
}

func (b *base) program(name string) (*program, error) {
	e, ok := b.files.file(name)
	if !ok {
		return nil, fmt.Errorf("%s is not in the base image", name)
	}
	m, err := e.open()
	if err != nil {
		return nil, err
	}
	defer m.Close()
	return parseProgram(m, name)
}

func (b *base) lacks(p *program, what string) error {
	image := "the base image " + b.name
	if len(b.layers) == 0 {
		image = "an image with no --base"
	}
	libc := "gcr.io/distroless/base-debian12"
	if strings.Contains(p.loader, "musl") {
		libc = "alpine"
	}
	message := fmt.Sprintf("%s needs %s, which %s lacks. Do one of these:\n"+
		"  - use a static build, as the makers' own releases are\n"+
		"  - name a base that has it, as in --base %s", p.path, what, image, libc)
	if own, err := readProgram(p.loader); err == nil && own.arch == b.arch && len(p.libraries) == 0 {
		message += "\n  - make a base of this machine's loader, and give --base base.tar:\n" +
			"      tar -C / -chf base.tar " + strings.TrimPrefix(p.loader, "/")
	}
	return errors.New(message)
}
