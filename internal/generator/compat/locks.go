package compat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/tf"
)

// Locks compares the APIs that two locks record. A change is listed once, however
// many scopes its kind has.
func Locks(before, after *lock.Lock) Changes {
	var all Changes
	whole := location{all: &all, at: Change{Group: groupOf(before, "")}}
	if before.Group != after.Group {
		whole.add(Breaking, NameChanged, "is now %s, which moves every kind", groupOf(after, "")).
			fix("set api.group back to %s", before.Group)
	}
	if before.Group == after.Group && before.NamespacedGroup != after.NamespacedGroup && before.Scope != "Cluster" {
		whole.add(Breaking, NameChanged, "is now %s, which moves every namespaced kind", groupOf(after, "")).
			fix("set api.namespacedGroup back to %s", groupOf(before, ""))
	}
	if before.Conventions != after.Conventions {
		whole.beyondCRDs().add(Breaking, ExternalNameChanged, "follows other conventions, which changes external names and connection keys").
			fix("set api.conventions back to %s", cmp.Or(before.Conventions, "Jetway"))
	}
	if before.Scope != after.Scope && after.Scope == "Both" {
		whole.add(Compatible, ScopeChanged, "now has every kind in both scopes")
	} else if before.Scope != after.Scope {
		whole.add(Breaking, ScopeChanged, "had the scope %s, and now has only %s kinds", before.Scope, after.Scope).fix("set api.scope to Both")
	}

	compareSpecs(&all, before, after)

	type key struct{ first, second string }
	byKind, byType := map[key]*lock.Resource{}, map[key]*lock.Resource{}
	for _, r := range after.Resources {
		byKind[key{r.Service, r.Kind}], byType[key{string(r.Mode), r.Type}] = r, r
	}
	renamed := map[lock.Target]string{}
	for _, old := range before.Resources {
		if now := byType[key{string(old.Mode), old.Type}]; now != nil {
			for _, f := range old.Fields {
				if same := now.Fields.ByJSON(f.JSON); same != nil && same.Name != f.Name {
					renamed[lock.Target{Data: old.Mode == tf.Data, Type: old.Type, Attribute: f.Name}] = same.Name
				}
			}
		}
	}
	paired := map[*lock.Resource]bool{}
	for _, old := range before.Resources {
		p := kindLocation(&all, before, old)
		p.renamed = renamed
		same, moved := byKind[key{old.Service, old.Kind}], byType[key{string(old.Mode), old.Type}]
		if same == nil && moved == nil {
			p.add(Breaking, KindRemoved, "is no longer generated").
				fix("if the provider still has %s, let include and exclude select it", old.Type)
			continue
		}
		if moved != nil && moved != same {
			p.add(Breaking, NameChanged, "is now %s in %s", moved.Kind, groupOf(after, moved.Service)).
				fix("take back the group, kind or api.grouping in jetway.yaml that renames it")
		}
		now := cmp.Or(moved, same)
		paired[now] = true
		compareKinds(p, old, now)
	}
	for _, r := range after.Resources {
		if !paired[r] {
			kindLocation(&all, after, r).add(Compatible, KindAdded, "is new")
		}
	}
	all.Sort()
	return all
}

// groupOf returns the namespaced group, unless there is only a cluster-scoped one.
func groupOf(l *lock.Lock, service string) string {
	name := l.Group
	if l.Scope != "Cluster" {
		name = cmp.Or(l.NamespacedGroup, config.NamespacedGroupOf(name))
	}
	return strings.TrimPrefix(service+"."+name, ".")
}

// A location is where in an API changes are being looked for.
type location struct {
	all *Changes
	at  Change
	// renamed holds the new Terraform names of the attributes that references may take.
	renamed map[lock.Target]string
	// identifiers are the kind's old ones, and keptIdentifiers its new ones.
	identifiers, keptIdentifiers map[string]string
	// inSecret is set inside a sensitive field, whose members are not marked one by one.
	inSecret bool
	// neverSet is set inside a field that no earlier spec could hold.
	neverSet bool
}

func kindLocation(all *Changes, l *lock.Lock, r *lock.Resource) location {
	return location{all: all, at: Change{Group: groupOf(l, r.Service), Kind: r.Kind, TerraformType: r.Type, TerraformMode: string(r.Mode)}}
}

// add records a change, and returns it to be completed before the next is added.
func (p location) add(s Severity, category Category, format string, args ...any) *Change {
	c := p.at
	c.Severity, c.Category, c.Message = s, category, fmt.Sprintf(format, args...)
	c.BeyondCRDs = c.BeyondCRDs || s == Absorbed
	*p.all = append(*p.all, c)
	return &(*p.all)[len(*p.all)-1]
}

// beyondCRDs returns the same location, for changes that no CRD shows.
func (p location) beyondCRDs() location {
	p.at.BeyondCRDs = true
	return p
}

func (c *Change) fix(format string, args ...any) { c.Remedy = fmt.Sprintf(format, args...) }

// rule spells a rule of jetway.yaml for the location's field.
func (p location) rule(setting string) string {
	fields := fmt.Sprintf("{fields: {%s: {%s}}}", p.at.TerraformPath, setting)
	switch tf.Mode(p.at.TerraformMode) {
	case tf.Provider:
		return "`provider: " + fields + "`"
	case tf.Data:
		return "`dataSources: {rules: {" + p.at.TerraformType + ": " + fields + "}}`"
	default:
		return "`resources: {" + p.at.TerraformType + ": " + fields + "}`"
	}
}

func compareKinds(p location, old, now *lock.Resource) {
	switch {
	case old.Type == now.Type && old.Mode == now.Mode, old.Mode == tf.Provider:
	case old.Mode == tf.Data && now.Mode == tf.Data:
		p.add(Absorbed, TerraformTypeChanged, "now reads %s", now.Type)
	default:
		p.add(Breaking, TerraformTypeChanged, "now stands for %s, which may not read the state of %s", now.Type, old.Type)
	}
	if old.Kind == now.Kind && (old.Plural != now.Plural || old.Singular != now.Singular) {
		p.add(Breaking, NameChanged, "had the resource names %s and %s, and now has %s and %s", old.Plural, old.Singular, now.Plural, now.Singular).
			fix("set its plural back to %s", old.Plural)
	}
	if old.Kind == now.Kind && old.Service == now.Service {
		compareVersions(p, old.Versions, now.Versions)
	}
	if old.NameField != now.NameField || old.ImportID != now.ImportID || old.NameForm != now.NameForm {
		p.beyondCRDs().add(Breaking, ExternalNameChanged, "took its external name from %s, and now takes it from %s", externalName(old), externalName(now)).
			fix("put its externalName in jetway.yaml back as it was")
	}
	compareConnectionDetails(p.beyondCRDs(), old, now)
	p.identifiers, p.keptIdentifiers = old.Identifiers, now.Identifiers
	compareFields(p, "", old.Fields, now.Fields)
}

// compareVersions takes the served versions, each starting with the stored one.
func compareVersions(p location, old, now []string) {
	for _, version := range without(old, now) {
		p.add(Breaking, VersionRemoved, "is no longer served as %s", version)
	}
	for _, version := range without(now, old) {
		p.add(Compatible, VersionAdded, "is now also served as %s", version)
	}
	if len(old) > 0 && len(now) > 0 && old[0] != now[0] {
		p.add(Compatible, StorageChanged, "is now stored as %s", now[0])
	}
}

// without returns the items that are not among the others, in their order.
func without[S ~[]E, E comparable](items, others S) S {
	return slices.DeleteFunc(slices.Clone(items), func(item E) bool { return slices.Contains(others, item) })
}

func externalName(r *lock.Resource) string {
	if r.NameForm != "" {
		return cmp.Or(r.NameField, "id") + " (" + r.NameForm + ")"
	}
	if r.NameField != "" && r.ImportID != "" {
		return r.NameField + " within " + r.ImportID
	}
	return cmp.Or(r.ImportID, r.NameField, "id")
}
