// Package project manages the folder of a provider: its jetway.yaml, its lock, its
// schema snapshot, the files that its author starts from, and its copy of Jetway.
package project

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/generator/compat"
	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/tf/schema"
	"github.com/jetway-io/jetway/internal/tool/atomicfile"
	"github.com/jetway-io/jetway/internal/tool/upjet"
)

// Project is a jetway.yaml with its schema.
type Project struct {
	dir    string
	config *config.Config
	schema *schema.Provider
	// newFiles is set for a new project. It holds, by path, the inputs that are yet to be written.
	newFiles map[string][]byte
	// fetched holds the checksum of the plugin that this run took the schema from, if any.
	fetched lock.Checksums
}

// Progress is told how many of the generator's steps are done. It may be nil.
type Progress func(done, total int)

// Options adjust a run that writes.
type Options struct {
	// AcceptBreaking lets the run break the API that the lock records.
	AcceptBreaking bool
	Progress       Progress
}

// Report says what a run generated, and how the files on disk differed from that.
type Report struct {
	Config  *config.Config
	Summary generator.Summary

	// Changes has paths that are relative to the working directory, or absolute.
	Changes generator.Changes

	// API is how the API differs from the one that the lock recorded. If Refused is
	// set, that is a break, and no file was changed.
	API     compat.Changes
	Refused bool
	// Draft is set while the API is not published. A break is then reported, and not refused.
	Draft bool
	// StaleRules are those of jetway.yaml that the release of an upgrade does not fit. They too set Refused.
	StaleRules config.Errors
	// From is the release of the Terraform provider that the lock was written for.
	From string

	// Upjet is set for a project that was just made from an Upjet provider.
	Upjet *upjet.Report

	// Notes are for the author to read.
	Notes []string
}

// Open loads the project in dir. It reads nothing but that folder.
func Open(ctx context.Context, dir string) (*Project, error) {
	cfg, err := config.Load(dir)
	if mistakes, ok := errors.AsType[*config.Errors](err); ok && cfg != nil {
		return nil, withSchemaMistakes(ctx, dir, cfg, *mistakes)
	} else if err != nil {
		return nil, err
	}
	provider, err := loadSnapshot(dir, cfg)
	if err != nil {
		return nil, err
	}
	return &Project{dir: dir, config: cfg, schema: provider}, nil
}

// withSchemaMistakes adds to the mistakes in the form of jetway.yaml those that
// only the schema shows, so that the author sees both kinds in one run.
func withSchemaMistakes(ctx context.Context, dir string, partial *config.Config, mistakes config.Errors) error {
	provider, err := loadSnapshot(dir, partial)
	if err == nil {
		_, err = generator.Describe(ctx, partial, provider)
	}
	// Any other error may follow from the mistakes, and can wait until they are fixed.
	if more, ok := errors.AsType[*config.Errors](err); ok {
		reported := map[config.Position]bool{}
		for _, mistake := range mistakes {
			reported[mistake.Pos] = true
		}
		mistakes = append(mistakes, slices.DeleteFunc(*more, func(e config.Error) bool { return reported[e.Pos] })...)
	}
	return mistakes.Err()
}

// Describe says what the project generates, and why.
func (p *Project) Describe(ctx context.Context) (*generator.Description, error) {
	cfg, _ := p.inputs(ctx)
	return generator.Describe(ctx, cfg, p.schema)
}

// API returns the project's kinds as jetway.yaml has them now, whether or not
// they have been generated.
func (p *Project) API(ctx context.Context) (*generator.API, error) {
	cfg, _ := p.inputs(ctx)
	return generator.LoadAPI(ctx, cfg, p.schema)
}

// Generate brings all that Jetway owns up to date, unless it refuses a break.
func (p *Project) Generate(ctx context.Context, opts Options) (*Report, error) {
	mod, err := requireModule(p.config.Output)
	if err != nil {
		return nil, err
	}
	return p.write(ctx, mod, opts)
}

// Check reports what Generate would change, and changes nothing.
func (p *Project) Check(ctx context.Context, opts Options) (*Report, error) {
	mod, err := requireModule(p.config.Output)
	if err != nil {
		return nil, err
	}
	planned, err := p.plan(ctx, mod, opts)
	if err != nil {
		return nil, err
	}
	changes, err := planned.out.Check(p.config.Output)
	if err != nil {
		return nil, err
	}
	report := planned.Report
	report.add(p.config.Output, changes)
	report.add("", planned.source.changes)
	_, err = compare(&report.Changes, filepath.Join(p.dir, config.LockName), planned.out.Lock)
	return report, err
}

func (p *Project) write(ctx context.Context, mod *module, opts Options) (*Report, error) {
	planned, err := p.plan(ctx, mod, opts)
	if err != nil {
		return nil, err
	}
	report := planned.Report
	if report.Refused {
		return report, nil
	}
	if p.config.Lock == nil || p.newFiles != nil {
		others := map[string][]byte{filepath.Join(p.dir, config.LockName): planned.out.Lock}
		maps.Copy(others, p.newFiles)
		if err := p.refuseForeign(planned, others); err != nil {
			return nil, err
		}
	}
	changes, err := planned.out.Write(ctx, p.config.Output)
	if err != nil {
		return nil, err
	}
	report.add(p.config.Output, changes)
	if err := errors.Join(report.update(filepath.Join(p.dir, config.LockName), planned.out.Lock), p.recordDraft(planned), planned.source.apply()); err != nil {
		return nil, err
	}
	report.add("", planned.source.changes)
	if slices.Contains(planned.source.changes.Changed, filepath.Join(planned.source.dir, "go.mod")) {
		report.Notes = append(report.Notes, "This Jetway has other dependencies than the last one used here. Run `go mod tidy`.")
	}
	return report, nil
}

// A plan is every file, worked out in memory so that a failure changes none.
type plan struct {
	out    *generator.Output
	source *sourceUpdate
	// Report has no Changes yet.
	*Report
}

func (p *Project) plan(ctx context.Context, mod *module, opts Options) (*plan, error) {
	importPath, err := mod.importPath(p.config.Output)
	if err != nil {
		return nil, err
	}
	cfg, draft := p.inputs(ctx)
	out, err := generator.Generate(ctx, generator.Input{
		Config: cfg, Schema: p.schema, ImportPath: importPath, Progress: opts.Progress,
	})
	if err != nil {
		return nil, err
	}
	planned := &plan{out: out, Report: &Report{Config: p.config, Summary: out.Summary, Draft: draft, From: p.config.Terraform.Version}}
	p.carryChecksums(planned)
	if p.config.Lock != nil && !bytes.Equal(p.config.Lock, planned.out.Lock) {
		before, beforeErr := lock.Parse(p.config.Lock)
		after, afterErr := lock.Parse(planned.out.Lock)
		if err := errors.Join(beforeErr, afterErr); err != nil {
			return nil, err
		}
		planned.API, planned.From = apiChanges(before, after, draft), before.Version
		planned.Refused = planned.API.Break() && !opts.AcceptBreaking && !draft
	}
	planned.source, err = planSource(mod)
	return planned, err
}

// compare lists a file as added or changed, if it does not have the given content.
func compare(changes *generator.Changes, path string, content []byte) (differs bool, err error) {
	switch have, err := os.ReadFile(path); {
	case errors.Is(err, fs.ErrNotExist):
		changes.Added = append(changes.Added, path)
	case err != nil, bytes.Equal(have, content):
		return false, err
	default:
		changes.Changed = append(changes.Changed, path)
	}
	return true, nil
}

// update is compare, and then writes the file.
func (r *Report) update(path string, content []byte) error {
	if differs, err := compare(&r.Changes, path, content); !differs {
		return err
	}
	return atomicfile.Write(path, content)
}

func (r *Report) add(dir string, changes generator.Changes) {
	within := func(all, names []string) []string {
		for _, name := range names {
			all = append(all, filepath.Join(dir, filepath.FromSlash(name)))
		}
		return all
	}
	r.Changes.Added = within(r.Changes.Added, changes.Added)
	r.Changes.Changed = within(r.Changes.Changed, changes.Changed)
	r.Changes.Removed = within(r.Changes.Removed, changes.Removed)
}
