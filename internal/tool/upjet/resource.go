package upjet

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/descriptions"
	"github.com/jetway-io/jetway/internal/generator/lock"
	fieldnaming "github.com/jetway-io/jetway/internal/generator/naming"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// A resourceReader works out what the project says about one Terraform type.
type resourceReader struct {
	*reader
	kind          *kind
	terraform     *schema.Resource
	configurators []closure

	rule rule
	text descriptions.Resource
}

func (r *reader) readResource(k *kind) (*lock.Resource, rule, descriptions.Resource) {
	rr := &resourceReader{
		reader: r, kind: k, terraform: r.schema.Resources[k.terraformType], configurators: r.settings.configurators[k.terraformType],
		text: descriptions.Resource{Description: kindDescription(k), Fields: map[string]string{}},
	}
	published := fieldsOf(k.versions[0], rr.terraform.Fields)
	for _, v := range k.versions[1:] {
		published = merger{v, r.settings.renames[k.terraformType]}.merge(published, fieldsOf(v, rr.terraform.Fields), rr.terraform.Fields, "")
	}
	rr.findAliases(published)
	rr.rule.ExternalName = rr.externalName(published)
	rr.readConfigurators()

	entry := &lock.Resource{
		Mode: tf.Managed, Type: k.terraformType, Service: k.service,
		Kind: k.names.Kind, Plural: k.names.Plural, Singular: k.names.Singular,
		Versions: k.versionsIn(k.versions[0].scope), Fields: rr.lockFields(published, rr.terraform.Fields, ""),
	}
	if entry.Singular == "" {
		entry.Singular = strings.ToLower(entry.Kind)
	}
	if cluster := k.versionsIn("Cluster"); cluster != nil && !slices.Equal(cluster, entry.Versions) {
		entry.ClusterVersions = cluster
	}
	return entry, rr.rule, rr.text
}

// kindDescription leaves out the sentence that Upjet starts each with.
func kindDescription(k *kind) string {
	_, rest, _ := strings.Cut(k.versions[0].schema.Description, " API.")
	return strings.TrimSpace(strings.TrimSuffix(rest, "<no value>"))
}

func (r *resourceReader) lose(what Gap, path string) {
	r.report.add(what, strings.TrimSuffix(r.kind.terraformType+"."+path, "."))
}

// findAliases finds the fields that a provider has made up so that one argument can refer to several
// kinds. They are declared in a call that is given the argument's path, and
// that either spells their names or takes a list of those that end in the argument's.
func (r *resourceReader) findAliases(published fields) {
	r.eachCall(r.configurators, func(call *ast.CallExpr, args []string) {
		if len(args) == 0 {
			return
		}
		siblings, terraform := published, r.terraform.Fields
		names := strings.Split(args[0], ".")
		for _, name := range names[:len(names)-1] {
			if parent := siblings.byName(name); parent != nil {
				siblings, terraform = parent.fields, membersOf(terraform.Get(name))
			}
		}
		target := terraform.Get(names[len(names)-1])
		for _, f := range siblings {
			if target != nil && f.reference.ref != "" && terraform.Get(f.name) == nil &&
				(slices.Contains(stringsIn(call), f.name) || call.Ellipsis.IsValid() && strings.HasSuffix(f.name, "_"+target.Name)) {
				f.aliasOf = target.Name
			}
		}
	})
}

func (r *resourceReader) lockFields(published fields, terraform schema.Fields, prefix string) (all lock.Fields) {
	for _, f := range published {
		all = append(all, r.lockField(f, terraform.Get(f.name), prefix+f.name))
	}
	inSpec := prefix == "" || slices.ContainsFunc(published, func(f *field) bool { return f.inSpec })
	for _, f := range terraform {
		path, name := prefix+f.Name, fieldnaming.JSONField(f.Name)
		sensitive := slices.Contains(r.kind.versions[0].sensitive, path)
		isName := r.rule.Fields[path] != nil && r.rule.Fields[path].Required
		supplied := prefix == "" && r.rule.ExternalName.Field == f.Name || published.find(func(alias *field) bool { return alias.aliasOf == f.Name }) != nil
		if had := published.byName(f.Name); isName || f.Required && inSpec && !supplied && (had == nil || !had.inSpec) {
			r.lose(NowRequired, path)
		}
		if (f.Required || isName || sensitive) && all.ByName(f.Name) == nil && all.ByJSON(name) == nil {
			// The type says nothing, so the field gets the one that Jetway would give it.
			all = append(all, &lock.Field{Name: f.Name, JSON: name, Type: lock.Any, Use: lock.Computed, Unchecked: true, Sensitive: sensitive})
		}
	}
	return all
}

// entry returns a field's line in the lock, without what only Terraform's schema can say.
func (r *reader) entry(f *field) *lock.Field {
	entry := &lock.Field{
		Name: f.name, JSON: f.json, Type: f.shape, Use: lock.Computed, Unchecked: !f.required, Set: f.set, Variants: f.variants,
		Sensitive: f.secretRef != "", Plain: f.secretRef != "" && f.inPlain, SecretRef: f.secretRef, SecretList: f.secretList,
		Ref: f.reference.ref, Selector: f.reference.selector, AliasOf: f.aliasOf,
	}
	if f.inSpec {
		entry.Use = lock.Optional
	}
	if f.reference.ref != "" {
		if target, ok := r.target(f.reference); ok {
			entry.Targets = []lock.Target{target}
		}
	}
	return entry
}

// asPublished serves the members of an object that Terraform does not have.
func (r *reader) asPublished(published fields) (all lock.Fields) {
	for _, f := range published {
		entry := r.entry(f)
		entry.Fields, all = r.asPublished(f.fields), append(all, entry)
	}
	return all
}

// lockField takes nil for a field that Terraform does not have.
func (r *resourceReader) lockField(f *field, terraform *schema.Field, path string) *lock.Field {
	entry := r.entry(f)
	if terraform == nil && f.aliasOf == "" {
		if entry.Refused = f.inSpec && f.onlyEarlier && r.convertsByHand(); entry.Refused {
			r.lose(ConversionLost, path)
		} else if f.inSpec {
			r.lose(FieldIgnored, path)
		}
		entry.Fields = r.asPublished(f.fields)
		return entry
	}
	if entry.Ref != "" && entry.Targets == nil {
		r.lose(ReferenceLost, path)
	}
	if terraform == nil {
		return entry
	}

	if f.inSpec && terraform.Form != schema.Member && !terraform.Required && !terraform.Optional {
		r.lose(FieldIgnored, path)
	}
	if terraform.Sensitive && !terraform.WriteOnly && f.inPlain && f.secretRef == "" {
		r.rule.field(path).Sensitive = new(false)
		r.lose(SecretInPlain, path)
	}
	if f.description != "" && f.description != terraform.Description {
		r.text.Fields[path] = f.description
	}
	entry.UpstreamMax = terraform.MaxItems
	if f.shape.Leaf() == lock.Object {
		entry.Fields = r.lockFields(f.fields, membersOf(terraform), path+".")
	}
	return entry
}

func (r *resourceReader) convertsByHand() (found bool) {
	r.eachCall(r.configurators, func(call *ast.CallExpr, _ []string) { found = found || calleeName(call) == "NewCustomConverter" })
	return found
}

// ownCode are the settings with which a provider changes what is sent to Terraform, or when.
var ownCode = []string{"TerraformCustomDiff", "TerraformConfigurationInjector", "InitializerFns", "TerraformConversions"}

func (r *resourceReader) readConfigurators() {
	r.eachSetting(r.configurators, func(setting string, value symbol) {
		if slices.Contains(ownCode, setting) {
			r.lose(CodeNotRun, "")
		}
		if setting == "Sensitive.AdditionalConnectionDetailsFn" {
			r.readConnectionKeys(value)
		}
	})
}

func (r *resourceReader) readConnectionKeys(function symbol) {
	var stores []store
	if f, ok := function.(closure); ok {
		stores = r.trace(f, attributes).stores
	}
	if len(stores) == 0 {
		stores = []store{{key: unknown, value: unknown}}
	}
	for _, s := range stores {
		// A function that serves several types tests for attributes that this one lacks.
		if slices.ContainsFunc(s.guards, func(path string) bool { return !strings.Contains(path, ".") && r.terraform.Fields.Get(path) == nil }) {
			continue
		}
		key, named := constant(s.key)
		path, _ := pathOf(s.value)
		if attribute, ok := attributePath(path, r.terraform.Fields); named && ok && r.rule.addKey(key, attribute) {
			continue
		} else if !named {
			key = "*"
		}
		r.report.add(ConnectionKeyLost, r.kind.terraformType+"["+key+"]")
	}
}
