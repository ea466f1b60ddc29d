package compat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/lock"
	"github.com/jetway-io/jetway/internal/tf"
)

// field leads from an object, whose path in the API is prefix, to one of its fields.
func (p location) field(prefix string, f *lock.Field) location {
	root := "spec.forProvider"
	if p.at.TerraformMode == string(tf.Provider) {
		root = "spec.config"
	} else if !f.InSpec() {
		root = "status.atProvider"
	}
	p.at.Field = root + prefix + "." + f.JSON
	p.at.TerraformPath = strings.TrimPrefix(p.at.TerraformPath+"."+f.Name, ".")
	return p
}

// compareFields compares two objects.
func compareFields(p location, prefix string, old, now lock.Fields) {
	var paired lock.Fields
	for i, before := range old {
		var after *lock.Field
		if i < len(now) && now[i].JSON == before.JSON {
			after = now[i]
		} else if after = now.ByJSON(before.JSON); after == nil {
			if renamed := now.ByName(before.Name); renamed != nil {
				paired = append(paired, renamed)
				at := p.field(prefix, before)
				at.add(Breaking, FieldRenamed, "is now called %s", renamed.JSON).fix("set %s", at.rule("name: "+before.JSON))
			} else {
				p.field(prefix, before).add(Breaking, FieldRemoved, "is gone, so stored objects lose it").fix("take back the omit in jetway.yaml")
			}
			continue
		}
		paired = append(paired, after)
		compareField(p.field(prefix, before), prefix, before, after)
		for _, other := range after.Conflicts {
			if !slices.Contains(before.Conflicts, other) && conflictIsNew(before, old.ByJSON(other)) {
				p.field(prefix, before).add(Breaking, Tightened, "can no longer be set together with %s", other)
			}
		}
	}
	if slices.Equal(paired, now) {
		return
	}
	for _, f := range without(now, paired) {
		if at := p.field(prefix, f); f.Use == lock.Required && !p.neverSet {
			c := requiredLocation(at).add(Breaking, FieldRequired, "is new, and required")
			if former := renameCandidate(old, now, f); former != nil {
				c.fix("if it is %s under a new name, set %s", former.Name, at.rule("name: "+former.JSON))
			}
		} else {
			at.add(Compatible, FieldAdded, "is new")
		}
	}
}

func conflictIsNew(f, other *lock.Field) bool {
	return f.InSpec() && other != nil && other.InSpec() && !slices.Contains(other.Conflicts, f.JSON)
}

// requiredLocation accounts for the provider block, whose CRDs require nothing.
func requiredLocation(p location) location {
	if p.at.TerraformMode == string(tf.Provider) {
		return p.beyondCRDs()
	}
	return p
}

// renameCandidate returns an input that has just been dropped, and that could take f's place.
func renameCandidate(old, now lock.Fields, f *lock.Field) (found *lock.Field) {
	for _, dropped := range now {
		before := old.ByJSON(dropped.JSON)
		if dropped.Removed && before != nil && !before.Removed && before.InSpec() && before.Type == f.Type && (found == nil || before.Use == lock.Required) {
			found = before
		}
	}
	return found
}

func compareField(p location, prefix string, old, now *lock.Field) {
	switch {
	case now.Removed && !old.Removed:
		fate := "is no longer filled"
		if old.InSpec() {
			fate = "is ignored"
		}
		if p.hasKeys(old) || p.losesIdentifier() {
			fate += "; its keys leave the connection Secret"
		}
		p.add(Absorbed, FieldDeprecated, "is gone from the Terraform provider; it stays in the API, and %s", fate)
		return
	case old.Removed && !now.Removed:
		p.beyondCRDs().add(Compatible, FieldAdded, "is back in the Terraform provider")
	}
	if old.Name != now.Name && p.hasKeys(old) {
		p.beyondCRDs().add(Breaking, FieldRenamed, "is now %s in Terraform, which changes its keys in the connection Secret", now.Name)
	} else if old.Name != now.Name {
		p.add(Absorbed, FieldRenamed, "keeps its name, and is now %s in Terraform", now.Name)
	}
	if !p.inSecret && !compareSecrecy(p, old, now) {
		return
	}
	compareUse(p, old, now)
	if old.InSpec() && now.InSpec() {
		compareLimits(p, old, now)
		compareSiblings(p, old, now)
	}
	if !compareTypes(p, old, now) {
		return
	}
	if old.Collections() != now.Collections() && p.hasKeys(old) {
		change := "gain an index"
		if len(now.Collections()) < len(old.Collections()) {
			change = "lose an index"
		}
		p.beyondCRDs().add(Breaking, ConnectionKeyChanged, "has another shape in Terraform, so its keys in the connection Secret %s", change)
	}
	prefix += "." + old.JSON
	for t := now.Type; t.Elem() != ""; t = t.Elem() {
		prefix += "[*]"
	}
	if old.Sensitive {
		p = p.beyondCRDs()
	}
	p.inSecret, p.neverSet = p.inSecret || old.Sensitive, !old.InSpec()
	compareFields(p, prefix, old.Fields, now.Fields)
}

// hasKeys reports whether the field, or one inside it, goes to a connection Secret.
func (p location) hasKeys(f *lock.Field) bool {
	return p.at.TerraformMode != string(tf.Provider) && !f.Removed &&
		(p.inSecret || f.Sensitive || slices.ContainsFunc(f.Fields, p.hasKeys))
}

// compareSecrecy reports whether the two are still worth comparing.
func compareSecrecy(p location, old, now *lock.Field) bool {
	switch {
	case now.Plain && !old.Sensitive:
		p.add(Absorbed, SensitivityChanged, "has turned sensitive, and can be given as %s too", now.SecretRef)
	case now.Sensitive && !old.Sensitive && now.SecretRef != "":
		p.add(Breaking, SensitivityChanged, "has turned sensitive, and must now be given as %s", now.SecretRef).
			fix("to keep it in plain, set %s", p.rule("sensitive: false"))
	case now.Sensitive && !old.Sensitive:
		p.add(Breaking, SensitivityChanged, "has turned sensitive, and moves to the connection Secret").
			fix("to keep it in plain, set %s", p.rule("sensitive: false"))
	case old.Sensitive && !now.Sensitive:
		p.beyondCRDs().add(Breaking, SensitivityChanged, "is no longer sensitive, so it is neither read from a Secret nor written to one").
			fix("set %s", p.rule("sensitive: true"))
	case now.Exposed && !old.Exposed:
		p.add(Absorbed, SensitivityChanged, "is named like a secret, but stays in plain").
			fix("to hide it, set %s and accept the break", p.rule("sensitive: true"))
	}
	if old.Plain && !now.Plain && now.Sensitive {
		p.add(Breaking, SensitivityChanged, "can no longer be given in plain").fix("set %s", p.rule("plain: true"))
	}
	if now.Restricted && !old.Restricted {
		p.beyondCRDs().add(Breaking, Tightened, "can no longer be set by a namespaced ProviderConfig").
			fix("if it is safe for tenants, set %s", p.rule("restricted: false"))
	}
	return old.Sensitive == now.Sensitive
}

func compareUse(p location, old, now *lock.Field) {
	switch {
	case old.Use == now.Use, p.neverSet:
	case now.Use == lock.Required:
		requiredLocation(p).add(Breaking, FieldRequired, "is now required")
	case now.Use == lock.Ignored:
		p.add(Absorbed, FieldDeprecated, "can no longer be set in Terraform; it stays in the spec, and is ignored")
	case now.Use == lock.Computed:
		p.add(Breaking, FieldRemoved, "can no longer be set")
	case old.Use == lock.Required:
		p.add(Compatible, Loosened, "is no longer required")
	default:
		p.add(Compatible, FieldAdded, "can now be set")
	}
}

// compareTypes reports whether the members of the two are still worth comparing.
func compareTypes(p location, old, now *lock.Field) bool {
	switch {
	case old.Type == now.Type:
		if now.Upstream != old.Upstream && now.Upstream != "" {
			c := p.add(Absorbed, TypeChanged, "is now %s in Terraform, and stays %s", now.Upstream, now.Type)
			if now.Upstream == lock.Object && now.UpstreamMax > 0 {
				c.Message += ", of which the provider takes one item"
			} else if now.Upstream == lock.ListOf(lock.Object) {
				c.fix("to allow several items, set %s and accept the break", p.rule("shape: List"))
			}
		}
		return true
	case old.Type.Leaf() == lock.Integer && now.Type == old.Type.WithLeaf(lock.Number),
		now.Type == lock.Any && old.Type.Leaf() != lock.Object && old.InSpec():
		p.add(Compatible, TypeChanged, "was %s, and is now %s", old.Type, now.Type)
	default:
		c := p.add(Breaking, TypeChanged, "was %s, and is now %s", old.Type, now.Type)
		if old.Type == lock.Object && now.Type == lock.ListOf(lock.Object) && now.Min == 0 || old.Type == lock.ListOf(lock.Object) && now.Type == lock.Object {
			c.fix("take back the shape in jetway.yaml")
		}
	}
	return false
}

func compareLimits(p location, old, now *lock.Field) {
	if old.Type != now.Type {
		return
	}
	switch {
	case now.Max > 0 && (old.Max == 0 || now.Max < old.Max):
		p.add(Breaking, Tightened, "now takes at most %d items", now.Max)
	case now.Max != old.Max:
		p.add(Compatible, Loosened, "is no longer limited to %d items", old.Max)
	}
	if now.UpstreamMax > 0 && now.Upstream != lock.Object && (old.UpstreamMax == 0 || now.UpstreamMax < old.UpstreamMax) {
		p.add(Absorbed, Tightened, "stays a list, but the Terraform provider now refuses more items than %d", now.UpstreamMax)
	}
	if now.Min > old.Min {
		p.beyondCRDs().add(Breaking, Tightened, "now needs at least %d items", now.Min)
	}
}

func compareSiblings(p location, old, now *lock.Field) {
	before, after := old.Siblings(), now.Siblings()
	const remedy = "generate what it referred to, or declare its references in jetway.yaml"
	if lost := strings.Join(without(before, after), " or "); lost != "" {
		p.add(Breaking, ReferenceChanged, "can no longer be given as %s", lost).fix(remedy)
		return
	}
	if gained := strings.Join(without(after, before), " or "); gained != "" {
		p.add(Compatible, ReferenceChanged, "can now be given as %s", gained)
	}
	if len(old.Targets) == 0 || now.Use == lock.Ignored {
		return
	}
	p = p.beyondCRDs()
	published := slices.Clone(old.Targets)
	for i, target := range published {
		published[i].Attribute = cmp.Or(p.renamed[target], target.Attribute)
	}
	for _, target := range without(published, now.Targets) {
		p.add(Breaking, ReferenceChanged, "can no longer refer to %s", target).fix(remedy)
	}
	if slices.Index(now.Targets, published[0]) > 0 {
		p.add(Breaking, ReferenceChanged, "referred to %s by default, and now to %s", published[0], now.Targets[0]).
			fix("list %s first among its references", published[0].Type)
	}
	for _, target := range without(now.Targets, published) {
		p.add(Compatible, ReferenceChanged, "can now refer to %s", target)
	}
}
