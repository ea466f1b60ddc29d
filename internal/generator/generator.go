// Package generator turns a Terraform provider's schema and a jetway.yaml into
// the files of a Crossplane provider.
//
//	schema + jetway.yaml + jetway.lock -> model -> passes -> emitters -> files
//
// The passes settle every name, shape and rule. The emitters only print, in
// parallel and into memory, so a run that fails has touched no file. The same
// input always gives the same bytes.
//
// Packages config, lock, providerdocs and sample read the inputs. The passes fill the model,
// with the help of naming, infer and example, and the packages under emit print it. Package
// compat tells what a change of API breaks. The runtime is never imported: it is
// told about each kind through package descriptor, which both halves share.
package generator

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/mod/module"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/emit/crd"
	"github.com/jetway-io/jetway/internal/generator/emit/files"
	"github.com/jetway-io/jetway/internal/generator/emit/gocode"
	"github.com/jetway-io/jetway/internal/generator/emit/helm"
	"github.com/jetway-io/jetway/internal/generator/emit/manifest"
	"github.com/jetway-io/jetway/internal/generator/emit/reference"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/generator/passes"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// pipeline is the whole story. Each pass may rely on those before it.
var pipeline = []func(*model.Provider) error{
	// What to generate, and what to call it.
	passes.ReadLock,
	passes.ReadDocs,
	passes.CheckPatterns,
	passes.SelectResources,
	passes.NameKinds,
	passes.KeepVersions,
	passes.KeepDescriptions,
	passes.FillDescriptions,

	// What each field is.
	passes.BindExternalNames,
	each(passes.ApplyFieldRules),
	each(passes.KeepFields),
	each(passes.FindSecrets),
	each(passes.KeepSecrets),
	each(passes.FindCompanions),
	each(passes.GuardExternalNames),
	passes.RestrictProviderBlock,
	passes.DeclareConfigFields,
	each(passes.MarkVolatile),
	each(passes.FindOwnerTags),
	each(passes.AliasConnectionDetails),
	each(passes.FindIdentifiers),
	passes.InferReferences,
	each(passes.KeepReferences),
	each(passes.DeclareReferences),
	each(passes.NameFields),
	passes.ReportMistakes,

	// The API that follows from that.
	each(passes.AddRemarks),
	each(passes.ChooseRegions),
	passes.DescribeConfigFields,
	passes.BuildConfigFields,
	each(passes.KeepVariants),
	passes.BuildKinds,
	each(passes.AddValidations),
	passes.AddUsageKinds,
	passes.AddPreviewKinds,
	passes.ShareStructs,
	passes.NameGoTypes,
}

// each applies a pass to the provider block, and to every resource and data source.
func each(pass func(*model.Provider, *model.Resource)) func(*model.Provider) error {
	return func(p *model.Provider) error {
		for _, r := range p.All() {
			pass(p, r)
		}
		return nil
	}
}

// Input is what a run needs. Nothing in it is changed.
type Input struct {
	Config *config.Config
	Schema *schema.Provider

	// ImportPath is the Go import path of the folder that will hold the files.
	ImportPath string

	// Progress, if set, is told of each file that is ready. Calls do not overlap.
	Progress func(done, total int)
}

// Generate makes all the files of a provider, in memory. Mistakes in
// jetway.yaml are returned together, as [*config.Errors].
func Generate(ctx context.Context, in Input) (*Output, error) {
	if err := module.CheckImportPath(in.ImportPath); err != nil {
		return nil, fmt.Errorf("the generated Go could not be imported: %w", err)
	}
	p, err := build(ctx, in.Config, in.Schema)
	if err != nil {
		return nil, err
	}
	if err := passes.ComposeExamples(p); err != nil {
		return nil, err
	}
	// The files come last, so that the garbage of the rest does not add to the peak of memory.
	d, all := describe(p), jobs(p, in.ImportPath)
	out := &Output{Description: *d, Summary: summarize(p, d, len(all)), Lock: manifest.Lock(p)}
	if out.files, err = files.Print(ctx, all, in.Progress); err != nil {
		return nil, err
	}
	return out, nil
}

// Describe tells what Generate would make, without making it.
func Describe(ctx context.Context, cfg *config.Config, s *schema.Provider) (*Description, error) {
	p, err := build(ctx, cfg, s)
	if err != nil {
		return nil, err
	}
	return describe(p), nil
}

func build(ctx context.Context, cfg *config.Config, s *schema.Provider) (*model.Provider, error) {
	if cfg == nil || s == nil || s.Config == nil {
		return nil, errors.New("the generator needs a config, and a schema with a provider block")
	}
	p := &model.Provider{Config: cfg, Schema: s}
	for _, pass := range pipeline {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if err := pass(p); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func jobs(p *model.Provider, importPath string) []files.Job {
	all := append(gocode.Jobs(p, importPath), helm.Jobs(p)...)
	add := func(path string, emit func() ([]byte, error)) {
		all = append(all, files.Job{Path: path, Print: emit})
	}
	add(manifest.PackagePath, func() ([]byte, error) { return manifest.Package(p), nil })
	add(reference.IndexPath, func() ([]byte, error) { return reference.Index(p) })
	for _, r := range p.All() {
		add(gocode.DescriptorPath(r), func() ([]byte, error) { return descriptor.Encode(manifest.Descriptor(r)) })
		add(reference.Path(r), func() ([]byte, error) { return reference.Page(p, r) })
		for _, k := range r.Kinds {
			add(crd.Path(k), func() ([]byte, error) { return crd.Print(k) })
			if k.Auxiliary() {
				continue
			}
			add(k.ExamplePath(), func() ([]byte, error) { return manifest.ExampleFile(p, k), nil })
		}
	}
	return all
}
