package upjet

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jetway-io/jetway/internal/generator/compat"
	"github.com/jetway-io/jetway/internal/generator/config"
)

// An API is what jetway.yaml says about the provider as a whole.
type API struct {
	Name string
	// Group and NamespacedGroup are the roots. The latter is empty if it has its default.
	Group, NamespacedGroup string
	Scope                  config.Scope
	Grouping               config.Grouping
	// Version is that of most kinds, and ConfigVersion that of the provider configs.
	Version, ConfigVersion string
}

var (
	configKinds = []string{"ProviderConfig", "ClusterProviderConfig", "ProviderConfigUsage", "ClusterProviderConfigUsage"}
	label       = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)
)

func isConfig(crd *compat.CRD) bool {
	return slices.Contains(configKinds, crd.Spec.Names.Kind) && !slices.Contains(crd.Spec.Names.Categories, "managed")
}

// rootGroups returns the root group of each scope that has managed kinds. It is that of the
// provider configs, or failing those, what the groups of the managed kinds have in common.
func rootGroups(managed, configs []*compat.CRD) map[extv1.ResourceScope]string {
	roots := map[extv1.ResourceScope]string{}
	for _, crd := range managed {
		_, parent, _ := strings.Cut(crd.Spec.Group, ".")
		roots[crd.Spec.Scope] = cmp.Or(roots[crd.Spec.Scope], parent)
	}
	for _, crd := range configs {
		if crd.Spec.Names.Kind == "ProviderConfig" && roots[crd.Spec.Scope] != "" {
			roots[crd.Spec.Scope] = crd.Spec.Group
		}
	}
	return roots
}

// collectKinds joins the scopes and versions of each Terraform type, and reports the CRDs that it cannot use.
func (r *reader) collectKinds(managed []*compat.CRD, roots map[extv1.ResourceScope]string, types map[schema.GroupVersionKind]*goType) []*kind {
	byType, byName, defined := map[string]*kind{}, map[[2]string]*kind{}, map[string]bool{}
	slices.SortStableFunc(managed, func(a, b *compat.CRD) int { return cmp.Compare(b.Spec.Scope, a.Spec.Scope) })
	for _, crd := range managed {
		versions, name := servedVersions(crd, types), crd.Spec.Names.Kind+"."+crd.Spec.Group
		if defined[name] = true; len(versions) == 0 {
			r.report.add(KindNotGenerated, name)
			continue
		}
		terraformType := versions[0].terraformType
		service, inRoot := strings.CutSuffix("."+crd.Spec.Group, "."+roots[crd.Spec.Scope])
		service = strings.TrimPrefix(service, ".")
		k, key := byType[terraformType], [2]string{service, crd.Spec.Names.Kind}
		switch {
		case r.schema.Resources[terraformType] == nil:
			r.report.add(TypeMissing, terraformType)
			continue
		case !inRoot, service != "" && !label.MatchString(service), k != byName[key]:
			r.report.add(KindMisplaced, name)
			continue
		case k == nil:
			k = &kind{terraformType: terraformType, service: service, names: crd.Spec.Names}
			byType[terraformType], byName[key] = k, k
		}
		k.versions = append(k.versions, versions...)
	}
	for gvk, t := range types {
		// A reference may name a version that is no longer served.
		r.kindsByGo[t.goKind] = byType[t.terraformType]
		if name := gvk.GroupKind().String(); !defined[name] {
			r.report.add(CRDMissing, name)
		}
	}
	slices.Sort(r.report.Gaps[CRDMissing])
	return slices.SortedFunc(maps.Values(byType), func(a, b *kind) int { return cmp.Compare(a.terraformType, b.terraformType) })
}

func describeAPI(kinds []*kind, configs []*compat.CRD, roots map[extv1.ResourceScope]string) API {
	api := API{Group: roots[extv1.ClusterScoped], NamespacedGroup: roots[extv1.NamespaceScoped], Scope: config.ScopeBoth, Grouping: config.GroupingFlat}
	switch {
	case api.Group == "":
		api.Scope, api.Group = config.ScopeNamespaced, strings.Replace(api.NamespacedGroup, ".m.", ".", 1)
	case api.NamespacedGroup == "" && strings.Count(api.Group, ".") < 2:
		api.Scope, api.NamespacedGroup = config.ScopeCluster, "m."+api.Group
	case api.NamespacedGroup == "":
		api.Scope = config.ScopeCluster
	}
	if api.NamespacedGroup == config.NamespacedGroupOf(api.Group) && strings.Count(api.Group, ".") >= 2 {
		api.NamespacedGroup = ""
	}

	versions := map[string]int{}
	for _, k := range kinds {
		if versions[k.versions[0].name]++; versions[k.versions[0].name] > versions[api.Version] {
			api.Version = k.versions[0].name
		}
		if k.service != "" {
			api.Grouping = config.GroupingService
		}
		// Upjet's third category is the provider's short name.
		if i := slices.IndexFunc(k.names.Categories, func(c string) bool { return c != "crossplane" && c != "managed" && label.MatchString(c) && c[0] >= 'a' }); i >= 0 {
			api.Name = cmp.Or(api.Name, k.names.Categories[i])
		}
	}
	api.ConfigVersion = api.Version
	if versions := configVersions(configs); len(versions) > 0 {
		api.ConfigVersion = versions[0]
	}
	return api
}

// configVersions returns the versions that the provider configs are served in, starting with a stored one.
func configVersions(configs []*compat.CRD) (versions []string) {
	for _, stored := range []bool{true, false} {
		for _, crd := range configs {
			for _, v := range crd.Spec.Versions {
				if v.Served && v.Storage == stored && !strings.HasSuffix(crd.Spec.Names.Kind, "Usage") && !slices.Contains(versions, v.Name) {
					versions = append(versions, v.Name)
				}
			}
		}
	}
	return versions
}
