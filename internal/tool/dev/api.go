package dev

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tool/project"
	"github.com/jetway-io/jetway/pkg/apis"
)

// An API is the kinds that a project has generated.
type API struct {
	Name  string
	Kinds map[schema.GroupKind]Kind
	// HasSettings is false if the provider block takes no argument at all. Such a
	// provider, like random or time, has no outside system to talk to.
	HasSettings bool

	dir, output string
	// requiresSettings is set if the provider block requires an argument.
	requiresSettings bool
	// converts is set if some kind needs the conversion webhook.
	converts bool
	offers   []offer
}

// A Kind is one CRD.
type Kind struct {
	Resource   schema.GroupVersionResource
	Namespaced bool
	Mode       tf.Mode
}

// ReadAPI lists the kinds of the project in dir, which p has opened.
func ReadAPI(ctx context.Context, dir string, p *project.Project) (*API, error) {
	cfg, err := config.Load(dir)
	if err != nil {
		return nil, err
	}
	if cfg.Lock == nil {
		return nil, fmt.Errorf("%s has no %s; run `jetway generate`", dir, config.LockName)
	}
	published, err := lock.Parse(cfg.Lock)
	if err != nil {
		return nil, err
	}
	described, err := p.Describe(ctx)
	if err != nil {
		return nil, err
	}
	a := &API{Name: cfg.Name, Kinds: map[schema.GroupKind]Kind{}, dir: dir, output: cfg.Output}
	add := func(group, version, kind, plural string, namespaced bool, mode tf.Mode) {
		resource := schema.GroupVersionResource{Group: group, Version: version, Resource: plural}
		a.Kinds[schema.GroupKind{Group: group, Kind: kind}] = Kind{resource, namespaced, mode}
	}
	for _, r := range described.Resources {
		for _, s := range r.Served {
			add(s.Group, s.Versions[0], r.Kind, r.Plural, s.Namespaced, tf.Mode(r.Mode))
			a.offers = append(a.offers, offer{a.Kinds[schema.GroupKind{Group: s.Group, Kind: r.Kind}], r.Kind, s.Singular, s.Versions, s.Categories})
		}
	}
	for _, r := range published.Resources {
		a.HasSettings = a.HasSettings || r.Mode == tf.Provider && len(r.Fields) > 0
		a.requiresSettings = a.requiresSettings || r.Mode == tf.Provider && slices.ContainsFunc(r.Fields, func(f *lock.Field) bool { return f.Use == lock.Required })
		a.converts = a.converts || vary(r.Fields)
	}
	if cfg.API.Scope != config.ScopeNamespaced {
		add(cfg.API.Group, cfg.Provider.Version, "ProviderConfig", "providerconfigs", false, tf.Provider)
	}
	files, err := os.ReadDir(a.crdDir())
	if err != nil {
		return nil, fmt.Errorf("cannot read the CRDs; run `jetway generate`: %w", err)
	}
	for _, file := range files {
		if group, ok := strings.CutSuffix(file.Name(), "_clusterproviderconfigs.yaml"); ok {
			add(group, cfg.Provider.Version, "ClusterProviderConfig", "clusterproviderconfigs", false, tf.Provider)
			add(group, cfg.Provider.Version, "ProviderConfig", "providerconfigs", true, tf.Provider)
		}
		group, isPreview := strings.CutSuffix(file.Name(), "_"+apis.PreviewPlural+".yaml")
		if isPreview && !slices.ContainsFunc(described.Resources, func(r generator.Resource) bool {
			return r.Plural == apis.PreviewPlural && (r.Group == group || r.ClusterGroup == group)
		}) {
			add(group, cfg.Provider.Version, apis.PreviewKind, apis.PreviewPlural, group != cfg.API.Group || cfg.API.Scope == config.ScopeNamespaced, tf.Provider)
		}
	}
	return a, nil
}

func (a *API) crdDir() string { return filepath.Join(a.output, "package", "crds") }

// Owns reports whether an API group is one of the provider's, or lies beneath one.
func (a *API) Owns(group string) bool {
	for gk := range a.Kinds {
		if group == gk.Group || strings.HasSuffix(group, "."+gk.Group) {
			return true
		}
	}
	return false
}

// KindsOf returns the provider's kinds that the examples use.
func (a *API) KindsOf(examples []Example) []Kind {
	var kinds []Kind
	for _, e := range examples {
		if kind, ok := a.Kinds[e.GroupVersionKind().GroupKind()]; ok && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}
