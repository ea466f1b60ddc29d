package infer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/tf/schema"
)

// byConvention matches a noun against the resources of services that nothing around
// the field names.
func (ix *index) byConvention(arg *argument, p term, conv *conventions) []match {
	var found []match
	add := func(r *resource, words int, why string) {
		if r.name != arg.owner.name && offers(r, p) {
			found = append(found, match{target: r, term: p, matched: words, reason: fmt.Sprintf("%s says %q, %s", p.origin, strings.Join(p.noun[len(p.noun)-words:], " "), why)})
		}
	}
	if p.form == byURL || p.indirect && p.form != byARN && (len(p.noun) < 2 || p.origin == arg.term.origin) {
		return nil
	}
	for i, noun := range p.tails {
		words, candidates := len(p.noun)-i, ix.byNoun[noun]
		if candidates == nil || p.indirect && p.form != byARN && words < 2 {
			continue
		}
		if here := (serviceNoun{arg.owner.service(), noun}); ix.lookups[here] && ix.byService[here] == nil {
			return nil
		}
		if words == 1 && i > 0 && p.form != byARN && ix.pairs[p.noun[i-1]+" "+noun] >= 3 && !relationWords.Has(p.noun[i-1]) {
			// The provider's names show that the two words are a noun of their own.
			return nil
		}
		if r := conv.usual[noun].winner(); r != nil && conv.supports(r, p, words) {
			add(r, words, "which is what other fields call this target")
			return found
		}
		if r := dominant(candidates); r != nil && p.form == byARN && words == 1 && (len(p.noun) == 1 || r.neededBy >= 3) {
			add(r, words, "and the target is the main resource of that name")
			return found
		}
		// A noun of several words is seldom a coincidence.
		if p.form != bare && words > 1 && !relationWords.Has(p.noun[i]) {
			for _, r := range few(candidates) {
				add(r, words, "and few resources have a name that ends so")
			}
			return found
		}
	}
	if r := conv.serviceDefault[p.head()].winner(); r != nil && p.form == byARN && ix.isService(p.head()) {
		add(r, 1, "and the target is the resource of that service that other fields name most")
	} else if n := len(p.noun); n > 1 && (p.form == byARN || p.form == byID) {
		if r := ix.whole[p.noun[n-2][:1]+p.noun[n-1][:1]]; r != nil {
			add(r, 2, "whose initials are the target's name")
		}
	}
	return found
}

// dominant returns the only candidate, or one that twice as many resources need as any other.
func dominant(candidates []candidate) *resource {
	if len(candidates) > maxCandidates {
		return nil
	}
	best := slices.MaxFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.neededBy, b.neededBy) })
	if slices.ContainsFunc(candidates, func(c candidate) bool { return c != best && 2*max(c.neededBy, 1) > best.neededBy }) {
		return nil
	}
	return best.resource
}

// few returns the candidates if there are only a few, or varieties of one thing, without aliases. Those
// with more parts come first, and then those with shorter names.
func few(candidates []candidate) []*resource {
	if len(candidates) > maxVarieties || len(candidates) > maxTargets &&
		slices.ContainsFunc(candidates, func(c candidate) bool {
			return c.key() == nil || c.key().Name == "name" || !c.resembles(candidates[0].resource)
		}) {
		return nil
	}
	var found []*resource
	for _, c := range candidates {
		found = append(found, c.resource)
	}
	slices.SortStableFunc(found, func(a, b *resource) int {
		return cmp.Or(cmp.Compare(b.parts, a.parts), cmp.Compare(len(a.name), len(b.name)))
	})
	return slices.CompactFunc(found, func(a, b *resource) bool {
		return slices.EqualFunc(a.fields, b.fields, func(x, y *schema.Field) bool { return x.Name == y.Name })
	})
}

// byDescription matches the subject of the description, for a field such as
// owner, whose name tells the relation and not the thing.
func (ix *index) byDescription(arg *argument) []match {
	p := arg.prose.subject
	if p.form == byFullPath {
		p.form = bare
	}
	switch said := arg.prose; {
	case said.claim == unclaimed, said.trailing, said.foreignURL(), len(p.noun) == 0, arg.owner.endsIn(p.tails[0]), arg.describesOwner():
		return nil
	case said.collection.noun != nil && !said.collection.agrees(p), arg.term.form != bare && p.form != bare && arg.term.form != p.form:
		return nil
	}
	if p.form == bare {
		p.form = arg.term.form
	}
	return slices.DeleteFunc(ix.byContext(arg, p), func(m match) bool {
		// "The name of the queue" also describes the queue's label in its own settings.
		return m.target.name == arg.owner.name || arg.owner.extends(m.target) && !arg.field.Required
	})
}

// byTypeName finds the one Terraform type that a description names, if that is a thing of the field's noun.
func (ix *index) byTypeName(arg *argument) []match {
	prefix, _, _ := strings.Cut(arg.owner.name, "_")
	_, rest, found := strings.Cut(arg.prose.text, prefix+"_")
	if !found || len(arg.term.noun) == 0 || strings.Contains(rest, prefix+"_") {
		return nil
	}
	name := rest[:len(rest)-len(strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyz0123456789_"))]
	r := ix.whole[strings.Join(stems(name), "")]
	if r == nil || r.name == arg.owner.name || r.extends(arg.owner) || !offers(r, arg.term) {
		return nil
	}
	p := arg.term
	if s := arg.prose.subject; !r.endsIn(p.head()) && arg.prose.claim >= named && len(s.noun) > 0 && len(p.noun) == 1 && relationWords.Has(p.head()) {
		p.noun, p.tails = s.noun, s.tails
	}
	if !r.endsIn(p.head()) || !exact(p, r, 1) {
		return nil
	}
	return []match{{target: r, term: p, matched: len(p.noun), reason: "the description names the target's type"}}
}

// byElimination is the last resort: the field has nothing else that it could mean.
func (ix *index) byElimination(arg *argument) []match {
	p := arg.term
	for _, whole := range ix.ancestors(arg.owner) {
		if len(whole.words) == 1 && arg.required() && len(p.head()) > 2 && strings.HasSuffix(whole.service(), p.head()) && exact(p, whole, 1) {
			return []match{{target: whole, term: p, matched: 1, reason: fmt.Sprintf("the name says %q, which ends the name of the resource that this one is a part of", p.head())}}
		}
	}
	for i, noun := range p.tails {
		near := ix.byService[serviceNoun{arg.owner.service(), noun}]
		if len(near) != 1 || near[0].name == arg.owner.name || propertyWords.Has(noun) || p.indirect {
			continue
		}
		r, words := near[0].resource, len(p.noun)-i
		if !ix.families[strings.Join(r.words[:arg.owner.shared(r)], "")] {
			break
		}
		// A method's http_method is the key that the method's parts repeat.
		key := text(r, arg.field.Name)
		if p.form == byID && len(p.noun) == 1 && near[0].lead == arg.owner.shared(r)+1 ||
			p.form == bare && arg.required() && key != nil && key.Required && !holdsDocument(r) && len(p.noun) > 1 {
			return []match{{target: r, term: p, matched: words, reason: fmt.Sprintf("the name says %q, and the service has no other such resource", strings.Join(p.noun[i:], " "))}}
		}
	}
	return nil
}
