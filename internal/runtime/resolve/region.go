package resolve

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/mapping"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/pkg/apis"
)

// InRegion returns a config as it serves one resource. That is the config itself, unless the
// resource is in a region that the config's own plugin cannot reach. config may be an earlier result.
func (r *Resolver) InRegion(config Config, kind *cluster.ManagedKind, m *cluster.Managed) (Config, error) {
	if config.home != nil {
		config = *config.home
	}
	if !r.choosesRegions() {
		return config, nil
	}
	d, err := kind.Descriptor()
	if err != nil {
		return config, err
	}
	f := d.Root.APIField(mapping.Region)
	takesRegion := f != nil && f.Input()
	if !takesRegion && !slices.Contains(d.Root.Ignored, mapping.Region) {
		return config, nil
	}
	regions := cmp.Or(config.regions, &mapping.Regions{})
	if regions.Exact(takesRegion) && slices.ContainsFunc(m.Spec.ValuesFrom, func(entry apis.ValueFrom) bool { return entry.ToFieldPath == mapping.Region }) {
		return config, problem.New(apis.ReasonInvalidConfiguration, "spec.valuesFrom: the region chooses how the provider is configured, so it must stand in spec.forProvider itself")
	}
	block, err := regions.Block(config.Plugin.Values, regionOf(kind, m, config.Defaults), takesRegion)
	if block == nil {
		return config, aggregate(err)
	}
	regional, region := config, convert.Display(block[mapping.Region])
	regional.home, regional.Digest = &config, Digest(config.Digest, region)
	regional.Plugin.Values, regional.Plugin.Variant = block, region
	return regional, nil
}

// choosesRegions reports whether a region that a Terraform type lacks goes to the provider block.
func (r *Resolver) choosesRegions() bool {
	return r.Provider.Spec != nil && r.Provider.Root.Field(mapping.Region) != nil
}

// WithoutRegion takes out of a resource's ignored fields those that [Resolver.InRegion] uses.
func (r *Resolver) WithoutRegion(ignored []string) []string {
	if !r.choosesRegions() {
		return ignored
	}
	used := []string{"spec.forProvider." + mapping.Region, "spec.initProvider." + mapping.Region, "the config's default for " + mapping.Region}
	return slices.DeleteFunc(slices.Clone(ignored), func(at string) bool { return slices.Contains(used, at) })
}

// regionOf takes the first region that is given, in the order of [Resolver.Inputs].
func regionOf(kind *cluster.ManagedKind, m *cluster.Managed, defaults []apis.Default) string {
	places := []json.RawMessage{m.Spec.ForProvider, m.Spec.InitProvider}
	for _, specific := range []bool{true, false} {
		for _, d := range defaults {
			if (d.Kind != "") == specific && appliesTo(d, kind) {
				places = append(places, d.ForProvider.Raw)
			}
		}
	}
	for _, place := range places {
		var fields struct {
			Region string `json:"region"`
		}
		if json.Unmarshal(place, &fields) == nil && fields.Region != "" {
			return fields.Region
		}
	}
	return ""
}

// HomeDigest is the Digest of the config itself, whichever region it serves here.
func (c Config) HomeDigest() string {
	if c.home != nil {
		return c.home.Digest
	}
	return c.Digest
}

// RegionGuessed reports whether the config may work for its resources, and yet fail by itself.
func (c Config) RegionGuessed() bool { return c.regions != nil && c.regions.Guessed }
