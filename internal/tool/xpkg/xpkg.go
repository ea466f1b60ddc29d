// Package xpkg builds a provider's Crossplane package, and pushes it to a registry.
//
// A package is an OCI image that Crossplane both reads and runs. From the bottom,
// its layers are: those of the base image, if there is one; CA roots, time zones,
// the user and /tmp; OpenTofu; the plugin; the provider; and package.yaml. What
// changes least lies lowest, and each program has a layer of its own, so a new
// release of a provider uploads and pulls little.
//
// The packages of a family differ only in package.yaml and in one variable, and are kept in one file.
//
// Nothing in the image depends on the time, the user or the folders of a build,
// and no program is ever held in memory.
package xpkg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/tool/manifest"
	"github.com/jetway-io/jetway/internal/tool/project"
)

// architectures are those that can be built, all for Linux. Crossplane reads the
// amd64 image of an index, so a package of several always has that one.
var architectures = []string{"amd64", "arm64"}

// Options are the arguments of `jetway package`.
type Options struct {
	Dir string
	// File defaults to provider-NAME.xpkg.
	File string
	// Base is an image reference, an image archive, an OCI layout or an archive of
	// a root file system. Empty means none.
	Base string
	// Platforms are such as linux/arm64. The default is Linux on this machine's architecture.
	Platforms []string
	// Family, if set, asks for a package for each API group. It is their registry and organization, such as ghcr.io/acme.
	Family string
	// FamilyVersion is the oldest version of the root that the members accept. By default they accept any.
	FamilyVersion string

	// CLIs are builds of OpenTofu. Each platform takes the one that was built for it.
	CLIs          []string
	PluginDir     string
	PluginLicense string
	// Repin replaces the checksums that differ, where they would otherwise stop the build.
	Repin bool

	// Step, if set, is told what is about to be done.
	Step func(what string)
	// Log, if set, is told of each download.
	Log io.Writer
}

// A Result describes the file that was written.
type Result struct {
	File string `json:"file"`
	// Digest is the one that the package has in a registry. For a family, it is the root's.
	Digest    string   `json:"digest"`
	Platforms []string `json:"platforms"`
	Bytes     int64    `json:"bytes"`
	// Members are the other packages of a family.
	Members []Member `json:"members,omitempty"`
	// Notes and Warnings are for the author to read.
	Notes    []string `json:"notes"`
	Warnings []string `json:"warnings"`
}

// A Member is the package of one API group.
type Member struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
}

type builder struct {
	Options
	config *config.Config
	// work holds downloads, the provider's binaries and the compressed layers.
	work string
	// checksums start as the lock's, and gain those of the plugins in this package.
	checksums lock.Checksums
	// writeOnly names one of the API's write-only arguments, if it has any.
	writeOnly string
	result    Result
}

// Build writes the package. If it fails, it has changed no file.
func Build(ctx context.Context, opts Options) (*Result, error) {
	arches, err := parsePlatforms(opts.Platforms)
	if err != nil {
		return nil, err
	}
	p, cfg, err := openCurrent(ctx, opts.Dir)
	if err != nil {
		return nil, err
	}
	b := &builder{Options: opts, config: cfg, checksums: p.Checksums()}
	b.result = Result{File: cmp.Or(opts.File, "provider-"+cfg.Name+".xpkg"), Notes: []string{}, Warnings: []string{}}
	if err := b.checkFamily(); err != nil {
		return nil, err
	}
	crds, err := manifest.Find(filepath.Join(cfg.Output, "package", "crds"))
	if err != nil {
		return nil, err
	}
	parts, err := b.divide(crds)
	if err != nil {
		return nil, err
	}
	api, err := p.API(ctx)
	if err != nil {
		return nil, err
	}
	if b.writeOnly, err = writeOnlyArgument(api); err != nil {
		return nil, err
	}
	out, err := createOutput(b.result.File)
	if err != nil {
		return nil, err
	}
	defer out.Discard()
	if b.work, err = os.MkdirTemp("", "jetway-package-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(b.work)

	packages, err := b.images(ctx, arches, parts)
	if err != nil {
		return nil, err
	}
	b.step("Writing %s", b.result.File)
	digests, err := writeArchive(ctx, out, packages)
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", b.result.File, err)
	}
	if !maps.Equal(b.checksums, p.Checksums()) {
		if err := p.Pin(b.checksums); err != nil {
			return nil, err
		}
	}
	b.result.Digest = digests[0].String()
	for i, member := range parts[1:] {
		b.result.Members = append(b.result.Members, Member{member.name, digests[i+1].String()})
	}
	if b.result.Bytes, err = out.Seek(0, io.SeekCurrent); err != nil {
		return nil, err
	}
	// Where the file goes from here is out of sight, so it counts as a release.
	if wasDraft, err := project.Publish(opts.Dir); err != nil {
		return nil, err
	} else if wasDraft {
		b.result.Notes = append(b.result.Notes, project.PublishedNote)
	}
	return &b.result, out.Commit()
}

// images returns those of each package. It checks the programs for every platform before
// it compiles for the first, which can take minutes.
func (b *builder) images(ctx context.Context, arches []string, parts []part) ([][]v1.Image, error) {
	targets := make([]*target, len(arches))
	for i, arch := range arches {
		var err error
		if targets[i], err = b.gather(ctx, arch); err != nil {
			return nil, fmt.Errorf("linux/%s: %w", arch, err)
		}
	}
	b.step("Collecting the CRDs")
	contents := make([]v1.Layer, len(parts))
	for i, p := range parts {
		var err error
		if contents[i], err = b.packageLayer(ctx, p); err != nil {
			return nil, err
		}
	}
	images := make([][]v1.Image, len(parts))
	for _, t := range targets {
		shared, err := b.programLayers(ctx, t)
		if err != nil {
			return nil, fmt.Errorf("linux/%s: %w", t.arch, err)
		}
		for i, p := range parts {
			image, err := b.assemble(t, p, shared, contents[i])
			if err != nil {
				return nil, fmt.Errorf("linux/%s: %w", t.arch, err)
			}
			images[i] = append(images[i], image)
		}
		b.result.Platforms = append(b.result.Platforms, "linux/"+t.arch)
	}
	return images, nil
}

func (b *builder) step(format string, args ...any) {
	if b.Step != nil {
		b.Step(fmt.Sprintf(format, args...))
	}
}

// warn gives a warning once, however many platforms call for it.
func (b *builder) warn(warning string) {
	if !slices.Contains(b.result.Warnings, warning) {
		b.result.Warnings = append(b.result.Warnings, warning)
	}
}

// parsePlatforms returns architectures, in a fixed order.
func parsePlatforms(platforms []string) ([]string, error) {
	if len(platforms) == 0 {
		platforms = []string{"linux/" + runtime.GOARCH}
	}
	var arches []string
	for _, text := range platforms {
		platform, err := v1.ParsePlatform(strings.TrimSpace(text))
		if err != nil || platform.OS != "linux" || !slices.Contains(architectures, platform.Architecture) ||
			platform.Variant != "" && platform.Architecture+"/"+platform.Variant != "arm64/v8" {
			return nil, fmt.Errorf("cannot build for %q: --platform takes linux/amd64 and linux/arm64", text)
		}
		arches = append(arches, platform.Architecture)
	}
	slices.Sort(arches)
	return slices.Compact(arches), nil
}

// openCurrent opens a project whose CRDs, controllers and lock agree with its
// jetway.yaml. A package of any other could hold one release of the plugin, and a
// provider that asks for another.
func openCurrent(ctx context.Context, dir string) (*project.Project, *config.Config, error) {
	p, err := project.Open(ctx, dir)
	if err != nil {
		return nil, nil, err
	}
	report, err := p.Check(ctx, project.Options{})
	if err != nil {
		return nil, nil, err
	}
	cfg := report.Config
	if cfg.Lock == nil {
		return nil, nil, errors.New("the project has no " + config.LockName + "; run `jetway generate` first")
	}
	for _, path := range report.Changes.Stale() {
		for _, folder := range []string{"package", "internal/controller"} {
			if within, err := filepath.Rel(filepath.Join(cfg.Output, folder), path); err == nil && filepath.IsLocal(within) {
				return nil, nil, fmt.Errorf("%s is stale; run `jetway generate` first", path)
			}
		}
	}
	if report.From != cfg.Terraform.Version {
		return nil, nil, fmt.Errorf("%s is of version %s; run `jetway generate` first", config.LockName, report.From)
	}
	return p, cfg, nil
}
