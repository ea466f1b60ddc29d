package upjet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/jetway-io/jetway/internal/generator/compat"
	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/descriptions"
	"github.com/jetway-io/jetway/internal/generator/emit/manifest"
	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
	"github.com/jetway-io/jetway/internal/tool/crds"
	"github.com/jetway-io/jetway/internal/tool/upjet/providerconfig"
)

// A Project is all that a checkout has to say to a new project.
type Project struct {
	API API
	// Provider and Resources are the YAML under those keys of jetway.yaml, not indented.
	Provider, Resources string
	// Descriptions is the content of descriptions.json.gz.
	Descriptions []byte

	published []*lock.Resource
	crds      []*compat.CRD
	report    *Report
}

// A reader reads one checkout against one schema.
type reader struct {
	*evaluator
	schema    *schema.Provider
	settings  *settings
	kindsByGo map[goKind]*kind
	report    *Report
}

// Read works out the project that has the checkout's API, on the given release of its Terraform provider.
func (c *Checkout) Read(ctx context.Context, s *schema.Provider) (*Project, error) {
	p, err := c.readProject(ctx, s)
	if err != nil {
		return nil, fmt.Errorf("cannot take over from %s: %w", c.dir, err)
	}
	return p, nil
}

func (c *Checkout) readProject(ctx context.Context, s *schema.Provider) (*Project, error) {
	all, err := readCRDs(ctx, c.dir)
	if err != nil {
		return nil, fmt.Errorf("%w; an Upjet provider has them in package/crds after `make generate`", err)
	}
	types, err := c.readGoTypes(ctx)
	if err != nil {
		return nil, err
	} else if len(types) == 0 {
		return nil, errors.New("its folder apis has no Go types that Upjet generated")
	}
	r := &reader{
		evaluator: &evaluator{checkout: c, packages: map[string]*goPackage{}}, schema: s,
		kindsByGo: map[goKind]*kind{}, report: &Report{Gaps: map[Gap][]string{}, Breaks: compat.Changes{}},
	}
	r.settings = r.readSettings()

	managed := slices.DeleteFunc(slices.Clone(all), isConfig)
	configs := slices.DeleteFunc(slices.Clone(all), func(crd *compat.CRD) bool { return !isConfig(crd) })
	roots := rootGroups(slices.DeleteFunc(slices.Clone(managed), func(crd *compat.CRD) bool { return servedVersions(crd, types) == nil }), configs)
	kinds := r.collectKinds(managed, roots, types)
	if misplaced := r.report.Gaps[KindMisplaced]; len(kinds) == 0 && len(misplaced) > 0 {
		return nil, fmt.Errorf("its kinds, such as %s, are not in the group of its provider configs, nor one label below that", misplaced[0])
	} else if len(kinds) == 0 {
		return nil, errors.New("none of its CRDs stands for a type of this Terraform provider; check --source and --schema")
	}
	p := &Project{API: describeAPI(kinds, configs, roots), crds: all, report: r.report}
	if p.Provider, r.report.Gaps[ProviderConfig], err = providerconfig.Read(c.files, configs, s.Address, s.Config); err != nil {
		return nil, err
	}
	if versions := configVersions(configs); len(versions) > 1 {
		p.published = append(p.published, &lock.Resource{Mode: tf.Provider, Type: cmp.Or(p.API.Name, "provider"), Kind: "ProviderConfig", Versions: versions})
	}

	rules := map[string]rule{}
	text := descriptions.File{
		Credit:    "From the CRDs of " + c.module + ", which took them from the documentation of " + s.Address + ".",
		Resources: map[string]descriptions.Resource{},
	}
	for _, k := range kinds {
		var published *lock.Resource
		published, rules[k.terraformType], text.Resources[k.terraformType] = r.readResource(k)
		p.published = append(p.published, published)
	}
	r.tagOwners(kinds, rules)
	if r.err != nil {
		return nil, r.err
	} else if r.steps > maxSteps {
		return nil, errors.New("the Go in its folder config is too involved to be read")
	}
	if p.Resources, err = printRules(rules); err != nil {
		return nil, err
	}
	maps.DeleteFunc(r.report.Gaps, func(_ Gap, subjects []string) bool { return len(subjects) == 0 })
	r.report.NewResources = slices.DeleteFunc(slices.Sorted(maps.Keys(s.Resources)), func(name string) bool { _, had := rules[name]; return had })
	r.report.NewDataSources = slices.Sorted(maps.Keys(s.DataSources))
	p.Descriptions, err = descriptions.Encode(text)
	return p, err
}

func readCRDs(ctx context.Context, dir string) ([]*compat.CRD, error) {
	source, err := crds.Open(dir)
	if err != nil {
		return nil, err
	}
	return source.CRDs(ctx)
}

// Lock returns the jetway.lock that says the checkout's API is published. The first run of the generator completes it.
func (p *Project) Lock(cfg *config.Config) []byte {
	out := manifest.LockHeader(cfg).Append(nil)
	for _, r := range p.published {
		out = r.Append(out)
	}
	return out
}

// Report compares the checkout's CRDs with those that were generated in dir.
func (p *Project) Report(ctx context.Context, dir string) (*Report, error) {
	generated, err := readCRDs(ctx, dir)
	if err != nil {
		return nil, err
	}
	p.report.compare(p.crds, generated)
	return p.report, nil
}
