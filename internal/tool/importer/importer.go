// Package importer turns a Terraform state file into manifests, and the state
// Secrets that bind them to the resources that exist.
//
// The output may be applied in any order, and again. An object carries the ID of
// its state and no external name, so until its Secret is there it can only wait.
// The Secret holds a seed, which never replaces newer state.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	kschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/resource/adopt"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/install"
	"github.com/jetway-io/jetway/internal/tf/plugin"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// Options say what to make of the state.
type Options struct {
	API *generator.API
	// Plugin is nil where it is not at hand. The specs then say less.
	Plugin *plugin.Offline

	// Manage gives the objects all the management policies that the state allows, and not only Observe.
	Manage bool
	// Namespace takes the objects and their Secrets, and ProviderNamespace their state.
	Namespace, ProviderNamespace string
}

// A Remark is about one resource instance.
type Remark struct{ Address, Message string }

// A Result is an imported state.
type Result struct {
	// Manifests is a stream of YAML documents. It holds secrets.
	Manifests []byte
	// Imported counts the resources in it, and Managed those that are more than observed.
	Imported, Managed int
	// Configs lists the provider configs that they need, as KIND/NAME.
	Configs []string
	// Skipped says why each other instance is not there. Notes are about those that are.
	Skipped, Notes []Remark
}

// A resource is an instance that is to become an object.
type resource struct {
	adopt.Resource
	address  string
	instance stateInstance
	schema   *schema.Resource
}

type importer struct {
	Options
	state  *stateFile
	source install.Address
	kinds  map[string]*generator.Kind
}

// A skip is why an instance is left out.
type skip string

func (s skip) Error() string { return string(s) }

func skipf(format string, args ...any) error { return skip(fmt.Sprintf(format, args...)) }

// Import reads a state file. The same input gives the same bytes. name is what
// errors call the file.
func Import(ctx context.Context, o Options, name string, file io.Reader) (_ *Result, err error) {
	for _, namespace := range []string{o.Namespace, o.ProviderNamespace} {
		if faults := validation.IsDNS1123Label(namespace); len(faults) > 0 {
			return nil, fmt.Errorf("%q is not the name of a namespace: %s", namespace, faults[0])
		}
	}
	im := &importer{Options: o, kinds: map[string]*generator.Kind{}}
	if im.state, err = readState(file); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if im.source, err = install.ParseAddress(o.API.Config.Terraform.Source); err != nil {
		return nil, err
	}
	for _, k := range o.API.Kinds {
		if k.Mode == tf.Managed && im.kinds[k.TerraformType] == nil {
			im.kinds[k.TerraformType] = k
		}
	}
	result := &Result{}
	resources, err := im.collect(ctx, result)
	if err != nil {
		return nil, err
	}
	links, configs := im.links(resources), map[string]bool{}
	for _, r := range resources {
		documents, err := im.documents(ctx, r, links)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.address, err)
		}
		result.Manifests = append(result.Manifests, documents...)
		if result.Imported++; im.manages(r) {
			result.Managed++
		}
		configs[r.Config.String()] = true
		for _, note := range r.Notes {
			result.Notes = append(result.Notes, Remark{r.address, note})
		}
	}
	result.Configs = slices.Sorted(maps.Keys(configs))
	return result, nil
}

func (im *importer) links(resources []*resource) *adopt.Links {
	kinds := map[string]adopt.Kind{}
	for terraformType, k := range im.kinds {
		kinds[terraformType] = kindOf(k)
	}
	targets := make([]*adopt.Resource, len(resources))
	for i, r := range resources {
		targets[i] = &r.Resource
	}
	return adopt.NewLinks(targets, kinds)
}

func kindOf(k *generator.Kind) adopt.Kind {
	return adopt.Kind{GroupVersionKind: kschema.FromAPIVersionAndKind(k.APIVersion(), k.Kind), Namespaced: k.Namespaced}
}

func (im *importer) manages(r *resource) bool { return im.Manage && !r.ObserveOnly }

// collect returns the instances that can be imported, in order of address.
func (im *importer) collect(ctx context.Context, result *Result) ([]*resource, error) {
	var resources []*resource
	taken := map[state.Key]string{}
	for _, sr := range im.state.Resources {
		for _, instance := range sr.Instances {
			address := sr.address(instance)
			r, err := im.accept(ctx, sr, instance)
			if reason, ok := errors.AsType[skip](err); ok {
				result.Skipped = append(result.Skipped, Remark{address, string(reason)})
				continue
			} else if err = cmp.Or(ctx.Err(), err); err != nil {
				return nil, fmt.Errorf("%s: %w", address, err)
			}
			if other, twice := taken[im.key(r)]; twice {
				return nil, fmt.Errorf("%s and %s would both be named %s; rename one with `state mv`", other, address, r.Name)
			}
			taken[im.key(r)], resources = address, append(resources, r)
		}
	}
	slices.SortFunc(resources, func(a, b *resource) int { return strings.Compare(a.address, b.address) })
	return resources, nil
}

// accept makes a resource of an instance, or returns a [skip].
func (im *importer) accept(ctx context.Context, sr stateResource, instance stateInstance) (_ *resource, err error) {
	provider, ok := sr.provider(instance)
	source, _ := install.ParseAddress(provider.source)
	r, kind := &resource{address: sr.address(instance), instance: instance, schema: im.API.Schema.Resources[sr.Type]}, im.kinds[sr.Type]
	switch version := im.API.Config.Terraform.Version; {
	case sr.Mode == string(tf.Data):
		return nil, skip("a data source owns nothing; the resources that used it have its values")
	case sr.Mode != string(tf.Managed):
		return nil, skipf("it has the unknown mode %q", sr.Mode)
	case !ok:
		return nil, skip("the state does not say which provider it belongs to")
	case provider.source != im.source.Type && source.Name() != im.source.Name():
		return nil, skipf("it belongs to the provider %s, not %s", provider.source, im.source.Name())
	case instance.Deposed != "":
		return nil, skipf("this is the deposed object %s, which a replacement left behind; let Terraform destroy it", instance.Deposed)
	case r.schema == nil:
		return nil, skipf("version %s of the Terraform provider has no such type", version)
	case kind == nil:
		return nil, skipf("jetway.yaml does not include %s", sr.Type)
	case instance.SchemaVersion > r.schema.Version:
		return nil, skipf("its state has schema version %d, and version %s of the Terraform provider reads up to %d; run `jetway upgrade`",
			instance.SchemaVersion, version, r.schema.Version)
	}
	if r.Descriptor, err = kind.Descriptor(); err != nil {
		return nil, err
	}
	r.Name, r.Config = objectName(r.address), state.ConfigRef{Kind: "ProviderConfig", Name: configName(provider)}
	r.Kind, r.Fields, r.Private, r.SecretName = kindOf(kind), r.schema.Fields, instance.Private, r.secretName()
	r.Address, r.Dependencies = withoutIndexes(r.address), instance.Dependencies
	if kind.Namespaced {
		r.Config.Kind = "ClusterProviderConfig"
	} else {
		r.SecretNamespace = im.Namespace
	}
	if instance.Status == "tainted" {
		r.ObserveOnly = true
		r.Notef("it is tainted, so its state may be incomplete, and it is only observed")
	}
	r.noteLifecycle()
	if err := im.decode(ctx, r); err != nil {
		return nil, err
	}
	r.MarkSecrets(instance.sensitivePaths())
	if _, err := im.seed(r); errors.Is(err, state.ErrSeedTooLarge) {
		return nil, skip(err.Error())
	}
	return r, nil
}

// decode sets the values that the spec is derived from. The state Secret keeps
// the original, which the running provider upgrades for itself.
func (im *importer) decode(ctx context.Context, r *resource) error {
	attributes, _ := tf.DecodeJSON(r.instance.Attributes) // It is a part of a document that was decoded.
	if r.Values, _ = attributes.(tf.Object); r.Values == nil {
		return skip("it has no attributes in the format of Terraform 0.12 and later; run `apply -refresh-only` first")
	}
	if version := r.instance.SchemaVersion; version < r.schema.Version {
		err := plugin.ErrNotAtHand
		var upgraded tf.Object
		if im.Plugin != nil {
			upgraded, err = im.Plugin.Upgrade(ctx, r.Descriptor.Type, version, r.instance.Attributes)
		}
		if err == nil {
			r.Values = upgraded
		} else {
			r.ObserveOnly = true
			r.Notef("its state has the older schema version %d, which could not be upgraded here, so it is only observed; "+
				"run `apply -refresh-only` with version %s of the Terraform provider, and import again", version, im.API.Config.Terraform.Version)
		}
	}
	if dropped := r.SetValues(r.Values); len(dropped) > 0 {
		r.Notef("version %s of the Terraform provider has no place for %s", im.API.Config.Terraform.Version, strings.Join(dropped, ", "))
	}
	return nil
}

func (im *importer) key(r *resource) state.Key {
	key := state.Key{Group: r.Kind.Group, Kind: r.Kind.Kind, Name: r.Name}
	if r.Kind.Namespaced {
		key.Namespace = im.Namespace
	}
	return key
}
