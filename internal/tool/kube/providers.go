package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
)

// ErrNoProvider means that the cluster has no kind of any Jetway provider.
var ErrNoProvider = errors.New("the cluster has no Jetway provider; check --kubeconfig and --context")

// Kinds returns the kinds of all Jetway providers in the cluster, or [ErrNoProvider].
//
// A provider is known by the schema of its ProviderConfig, and has the groups at and beneath that
// kind's. Labels and annotations would not do, since only those who may read CRDs see them.
func (c *Cluster) Kinds(ctx context.Context) (Kinds, error) {
	served, err := c.served(ctx)
	if err != nil {
		return nil, err
	}
	roots := slices.DeleteFunc(slices.Clone(served), func(k Kind) bool { return k.Kind != "ProviderConfig" })
	g, groupCtx := errgroup.WithContext(ctx)
	g.SetLimit(parallelCalls)
	for i := range roots {
		g.Go(func() (err error) {
			if roots[i].Role == Config {
				roots[i].Provider, err = c.providerName(groupCtx, roots[i])
			}
			return err
		})
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	// The nearest root counts, since another provider's group may lie beneath ours.
	slices.SortFunc(roots, func(a, b Kind) int { return len(b.Group) - len(a.Group) })
	var kinds Kinds
	for _, k := range served {
		i := slices.IndexFunc(roots, func(root Kind) bool { return k.Group == root.Group || strings.HasSuffix(k.Group, "."+root.Group) })
		if i >= 0 && roots[i].Provider != "" {
			k.Provider, k.ConfigGroup = roots[i].Provider, roots[i].Group
			kinds = append(kinds, k)
		}
	}
	if len(kinds) == 0 {
		return nil, ErrNoProvider
	}
	slices.SortFunc(kinds, func(a, b Kind) int { return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind)) })
	return kinds, nil
}

// served returns every kind in the cluster.
func (c *Cluster) served(ctx context.Context) (Kinds, error) {
	groups, lists, err := c.discovery.ServerGroupsAndResourcesWithContext(ctx)
	// Only an aggregated API can fail by itself, and a provider has none.
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, fmt.Errorf("cannot list the cluster's kinds: %w", err)
	}
	resources := map[string][]metav1.APIResource{}
	for _, list := range lists {
		resources[list.GroupVersion] = list.APIResources
	}
	var kinds Kinds
	seen := map[schema.GroupKind]int{}
	for _, group := range groups {
		for _, version := range group.Versions { // The preferred one is first.
			for _, r := range resources[version.GroupVersion] {
				gvk := schema.GroupVersionKind{Group: group.Name, Version: version.Version, Kind: r.Kind}
				switch i, known := seen[gvk.GroupKind()]; {
				case strings.Contains(r.Name, "/"):
				case known:
					kinds[i].Versions = append(kinds[i].Versions, gvk.Version)
				default:
					seen[gvk.GroupKind()] = len(kinds)
					kinds = append(kinds, Kind{
						GroupVersionKind: gvk, Plural: r.Name, Namespaced: r.Namespaced, Role: roleOf(r),
						Versions: []string{gvk.Version}, aliases: append([]string{r.SingularName}, r.ShortNames...),
					})
				}
			}
		}
	}
	return kinds, nil
}

func roleOf(r metav1.APIResource) Role {
	switch {
	case !slices.Contains(r.Categories, "crossplane"):
		return Other
	case r.Kind == "ProviderConfig" || r.Kind == "ClusterProviderConfig":
		return Config
	case slices.Contains(r.Categories, "managed"):
		return Managed
	}
	return Other
}

var configDescription = regexp.MustCompile(`^ProviderConfig configures the (\S+) provider for `)

// providerName returns "" for the config of a provider that is not Jetway's.
func (c *Cluster) providerName(ctx context.Context, config Kind) (string, error) {
	s, err := c.schemaOf(ctx, config)
	if err != nil {
		return "", err
	}
	_, takesValues := s.Properties["spec"].Properties["valuesFrom"]
	if match := configDescription.FindStringSubmatch(s.Description); match != nil && takesValues {
		return match[1], nil
	}
	return "", nil
}
