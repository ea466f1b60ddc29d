package generator

import (
	"maps"
	"slices"

	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// A Description tells what was generated, and why. Fields are named by their
// dotted Terraform path, without indexes.
type Description struct {
	// Resources lists the resources and then the data sources, each by Terraform type.
	Resources []Resource `json:"resources"`

	// ProviderConfig describes the provider block.
	ProviderConfig ProviderConfig `json:"providerConfig"`

	// NotGenerated lists what the Terraform provider has, and no kind stands for.
	NotGenerated []Omission `json:"notGenerated"`
}

// An Omission is the types of one sort that have no kind.
type Omission struct {
	// Mode is "managed" or "data", or else a [schema.Extra].
	Mode   string   `json:"mode"`
	Reason string   `json:"reason"`
	Types  []string `json:"types"`
}

// A Served is a kind in one scope, as discovery tells of it.
type Served struct {
	Group, Singular string
	Namespaced      bool
	// Versions starts with the stored one.
	Versions, Categories []string
}

// A Resource describes the kind of a resource or a data source.
type Resource struct {
	TerraformType string `json:"terraformType"`
	// Mode is "managed" or "data".
	Mode string `json:"mode"`

	// Group is the namespaced group, or the cluster-scoped one if that is all
	// there is. ClusterGroup is set whenever there is a cluster-scoped one.
	Group        string `json:"group"`
	ClusterGroup string `json:"clusterGroup,omitempty"`
	Version      string `json:"version"`
	// ClusterVersion is set where the cluster-scoped kind has another version.
	ClusterVersion string   `json:"clusterVersion,omitempty"`
	Kind           string   `json:"kind"`
	Plural         string   `json:"plural"`
	Served         []Served `json:"-"`

	ExternalNameField string `json:"externalNameField,omitempty"`
	ImportID          string `json:"importId,omitempty"`

	// References has an entry for each target of each field.
	References []Reference `json:"references"`
	Sensitive  []Finding   `json:"sensitive,omitempty"`
	// ConnectionDetails maps the keys that jetway.yaml adds to the connection Secret to their fields.
	ConnectionDetails map[string]string `json:"connectionDetails,omitempty"`
	// Identifiers maps the keys of the plain values that the connection Secret holds by default to their fields.
	Identifiers map[string]string `json:"identifiers,omitempty"`
	// Omitted lists the fields that jetway.yaml leaves out.
	Omitted []string `json:"omitted,omitempty"`
	// FreeForm lists the objects that have no schema in the CRD, to keep it small.
	FreeForm []string `json:"freeForm,omitempty"`
	// Notes explain unexpected names, and whatever else was given up.
	Notes []string `json:"notes,omitempty"`
}

// A ProviderConfig describes how the provider block is guarded.
type ProviderConfig struct {
	// Sensitive lists the arguments that can come only from a Secret.
	Sensitive []Finding `json:"sensitive,omitempty"`
	// Restricted lists the arguments that a namespaced config may not set.
	Restricted []string `json:"restricted,omitempty"`
}

// A Reference is one thing that a field can refer to.
type Reference struct {
	Field string `json:"field"`
	// Target is a Terraform type, and TargetMode is "managed" or "data".
	Target     string `json:"target"`
	TargetMode string `json:"targetMode"`
	Attribute  string `json:"attribute"`
	Reason     string `json:"reason"`
}

// A Finding is a field, and why it is treated as it is.
type Finding struct {
	Field  string `json:"field"`
	Reason string `json:"reason"`
}

// A Summary counts what was generated.
type Summary struct {
	Resources   int `json:"resources"`
	DataSources int `json:"dataSources"`
	// Groups counts each API group once, however many scopes it has.
	Groups int `json:"groups"`
	CRDs   int `json:"crds"`
	Files  int `json:"files"`
	// FreeForm counts the resources and data sources that have free-form fields.
	FreeForm int `json:"freeForm"`
}

func describe(p *model.Provider) *Description {
	d := &Description{Resources: make([]Resource, 0, len(p.Resources)), NotGenerated: omissions(p)}
	for _, r := range p.Resources {
		d.Resources = append(d.Resources, describeResource(p, r))
	}
	d.ProviderConfig.Sensitive = describeResource(p, p.Block).Sensitive
	p.Block.Root.Walk(func(f *model.Field) bool {
		if f.Restricted {
			d.ProviderConfig.Restricted = append(d.ProviderConfig.Restricted, f.Path())
		}
		return !f.Restricted
	})
	return d
}

// unsupported says why Jetway has no kinds for a sort of type.
var unsupported = map[schema.Extra]string{
	schema.Ephemeral:  "they last for one Terraform run, and have no state to reconcile",
	schema.Action:     "they run once when invoked, and have no state to reconcile",
	schema.Function:   "a manifest has no expressions to call them in",
	schema.StateStore: "the provider keeps state in Secrets",
}

func omissions(p *model.Provider) []Omission {
	all := []Omission{}
	for _, extra := range schema.Extras {
		all = append(all, Omission{string(extra), unsupported[extra], p.Schema.Extras[extra]})
	}
	leftOut := func(mode tf.Mode, types map[string]*schema.Resource) Omission {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(types)), func(name string) bool { return p.Resource(mode, name) != nil })
		return Omission{string(mode), "include and exclude in jetway.yaml leave them out", names}
	}
	all = append(all, leftOut(tf.Managed, p.Schema.Resources), leftOut(tf.Data, p.Schema.DataSources))
	return slices.DeleteFunc(all, func(o Omission) bool { return len(o.Types) == 0 })
}

func describeResource(p *model.Provider, r *model.Resource) Resource {
	d := Resource{
		TerraformType:     r.Type,
		Mode:              string(r.Mode),
		Group:             r.Group.Name(p.Scopes()[0]),
		Version:           r.Group.Version,
		Kind:              r.Kind,
		Plural:            r.Plural,
		ExternalNameField: r.NameField,
		ImportID:          r.ImportID,
		References:        []Reference{},
		ConnectionDetails: r.ConnectionDetails,
		Notes:             r.Notes,
	}
	if slices.Contains(p.Scopes(), model.Cluster) {
		d.ClusterGroup = r.Group.Name(model.Cluster)
		if version := r.VersionsIn(model.Cluster)[0]; version != d.Version {
			d.ClusterVersion = version
		}
	}
	for _, k := range r.Kinds {
		d.Served = append(d.Served, Served{k.Group(), k.Singular, k.Namespaced, k.Versions(), k.Categories})
	}
	if len(r.Identifiers) > 0 {
		d.Identifiers = map[string]string{}
	}
	for name, path := range r.Identifiers {
		d.Identifiers[convert.DetailPrefix+name] = path
	}
	r.Root.Walk(func(f *model.Field) bool {
		if f.Omitted() {
			d.Omitted = append(d.Omitted, f.Path())
		}
		if f.Sensitive() && !f.Omitted() {
			d.Sensitive = append(d.Sensitive, Finding{Field: f.Path(), Reason: string(f.Secrecy)})
		}
		if f.FreeForm && (f.Parent == nil || !f.Parent.FreeForm) {
			d.FreeForm = append(d.FreeForm, f.Path())
		}
		if f.Reference != nil {
			for _, t := range f.Reference.Targets {
				d.References = append(d.References, Reference{
					Field: f.Path(), Target: t.Resource.Type, TargetMode: string(t.Resource.Mode), Attribute: t.Attribute, Reason: t.Reason,
				})
			}
		}
		return f.Visible()
	})
	return d
}

func summarize(p *model.Provider, d *Description, files int) Summary {
	s, services := Summary{Files: files}, map[string]bool{}
	for _, r := range p.All() {
		s.CRDs += len(r.Kinds)
		services[r.Group.Service] = true
	}
	s.Groups = len(services)
	for _, r := range d.Resources {
		if r.Mode == string(tf.Data) {
			s.DataSources++
		} else {
			s.Resources++
		}
		if len(r.FreeForm) > 0 {
			s.FreeForm++
		}
	}
	return s
}
