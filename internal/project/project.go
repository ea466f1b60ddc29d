// Package project manages the folder of a provider: its jetway.yaml, its schema
// snapshot, the files that its author starts from, and its copy of Jetway.
package project

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/jetway-io/jetway/pkg/config"
	"github.com/jetway-io/jetway/pkg/generator"
	"github.com/jetway-io/jetway/pkg/schema"
)

// Project is a jetway.yaml with its schema.
type Project struct {
	config *config.Config
	schema *schema.Provider
}

// Progress is told how many of the generator's steps are done. It may be nil.
type Progress func(done, total int)

// Report says what a run generated, and how the files on disk differed from that.
type Report struct {
	Config  *config.Config
	Summary generator.Summary

	// Changes has paths that are relative to the working directory, or absolute.
	Changes generator.Changes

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
	return &Project{config: cfg, schema: provider}, nil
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
	return generator.Describe(ctx, p.config, p.schema)
}

// Generate brings all that Jetway owns up to date.
func (p *Project) Generate(ctx context.Context, progress Progress) (*Report, error) {
	mod, err := requireModule(p.config.Output)
	if err != nil {
		return nil, err
	}
	return p.write(ctx, mod, progress)
}

// Check reports what Generate would change, and changes nothing.
func (p *Project) Check(ctx context.Context, progress Progress) (*Report, error) {
	mod, err := requireModule(p.config.Output)
	if err != nil {
		return nil, err
	}
	out, source, err := p.plan(ctx, mod, progress)
	if err != nil {
		return nil, err
	}
	changes, err := out.Check(p.config.Output)
	if err != nil {
		return nil, err
	}
	return p.report(out, changes, source), nil
}

func (p *Project) write(ctx context.Context, mod *module, progress Progress) (*Report, error) {
	out, source, err := p.plan(ctx, mod, progress)
	if err != nil {
		return nil, err
	}
	changes, err := out.Write(ctx, p.config.Output)
	if err != nil {
		return nil, err
	}
	if err := source.apply(); err != nil {
		return nil, err
	}
	report := p.report(out, changes, source)
	if source.changesDependencies() {
		report.Notes = append(report.Notes, "This Jetway has other dependencies than the last one used here. Run `go mod tidy`.")
	}
	return report, nil
}

// plan works out every file in memory, so that a failure changes none.
func (p *Project) plan(ctx context.Context, mod *module, progress Progress) (*generator.Output, *sourceUpdate, error) {
	importPath, err := mod.importPath(p.config.Output)
	if err != nil {
		return nil, nil, err
	}
	out, err := generator.Generate(ctx, generator.Input{
		Config: p.config, Schema: p.schema, ImportPath: importPath, Progress: progress,
	})
	if err != nil {
		return nil, nil, err
	}
	source, err := planSource(mod)
	return out, source, err
}

func (p *Project) report(out *generator.Output, generated generator.Changes, source *sourceUpdate) *Report {
	report := &Report{Config: p.config, Summary: out.Summary}
	report.add(p.config.Output, generated)
	report.add(source.dir, source.changes)
	return report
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
