package infer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/tf/schema"
)

// A match is a target, and the term that led to it.
type match struct {
	target *resource
	term   term
	reason string
	// matched counts the words of the noun that end the target's name.
	matched int
	// fixed is the attribute. It is empty until that is picked, unless the rule that found the target decides it too.
	fixed choice
}

const (
	// maxTargets is how many equally good targets a field may have. More than
	// that is no answer.
	maxTargets = 3
	// maxVarieties is how many it may have if they are varieties of one thing, or are shown in examples.
	maxVarieties = 10
	// maxCandidates bounds the work for one field. A noun that ends more names
	// than this, in one service, identifies none of them.
	maxCandidates = 64
)

// match finds the targets of an argument. Without conventions it gives the answers
// that need none, or marks the argument as unresolved. With them it gives the others.
func (ix *index) match(arg *argument, conv *conventions) []match {
	found := ix.search(arg, conv)
	if len(found) > 0 && arg.term.form != byARN && arg.prose.literal() {
		return nil
	}
	return found
}

func (ix *index) search(arg *argument, conv *conventions) []match {
	p := arg.term
	if arg.ownIdentity() {
		return ix.extended(arg)
	}
	if arg.excluded() {
		return nil
	}
	if conv == nil {
		if found := ix.byTypeName(arg); found != nil {
			return found
		}
		if found := ix.byExport(arg); found != nil {
			return found
		}
		if found := ix.byNamedWhole(arg); found != nil {
			return found
		}
	}
	terms := []term{p}
	if keyed, ok := p.keyed(); ok {
		terms = append(terms, keyed)
	}
	if p.form == byName && len(p.noun) > 0 {
		// Some resources are themselves called names.
		terms = append(terms, indirectTerm(append(slices.Clip(p.noun), "name"), byName, p.origin))
	}
	vague := len(p.noun) == 0 || len(p.noun) == 1 && relationWords.Has(p.noun[0]) && p.form == byARN
	switch {
	case vague && len(arg.parents) > 0 && (p.form == byARN || p.form != bare && len(arg.siblings()) <= pointerFields):
		terms = append(terms, blockTerm(arg.parents[len(arg.parents)-1].Name, p.form))
	case len(p.noun) == 0 && p.form == byARN && arg.field.Required:
		if whole := ix.ancestors(arg.owner); len(whole) > 0 {
			return []match{{target: whole[0], term: p, reason: "the resource is named as a part of " + whole[0].name}}
		}
	case len(p.noun) == 1 && p.noun[0] == "parent" && p.form != bare && len(arg.parents) == 0 && !arg.required() && !arg.owner.data &&
		nestingWords.Has(arg.owner.words[len(arg.owner.words)-1]):
		return []match{{target: arg.owner, term: p, reason: "the parent of such a resource is another of its kind"}}
	}
	for _, p := range terms {
		if len(p.noun) == 0 {
			continue
		}
		var found []match
		if conv == nil {
			found = ix.byContext(arg, p)
		} else {
			found = ix.byConvention(arg, p, conv)
		}
		if found != nil {
			return found
		}
	}
	arg.unresolved = true
	if conv == nil || len(p.noun) == 0 {
		return nil
	}
	if found := ix.byDescription(arg); len(found) > 0 {
		return found
	}
	return ix.byElimination(arg)
}

// excluded reports whether the field names something that is not a resource yet, or not one of this provider.
func (arg *argument) excluded() bool {
	p := arg.term
	return len(p.noun) > 0 && futureWords.Has(p.noun[0]) || arg.local || arg.namesOwnBlock() || p.indirect && len(arg.parents) > 0
}

// extended finds the resource that the owner is a variety of, for a field that
// looks like the owner's own ID. A shared directory has the ID of a directory,
// since users do not choose those.
func (ix *index) extended(arg *argument) []match {
	if arg.owner.data || arg.term.form != byID && (arg.term.form != bare || arg.prose.claim != located && arg.prose.subject.form != byID) {
		return nil
	}
	return slices.DeleteFunc(ix.byContext(arg, arg.term), func(m match) bool {
		return m.matched < len(arg.term.noun) || m.target == arg.owner || input(text(m.target, arg.field.Name)) != nil
	})
}

// ownIdentity reports whether the field names the resource that it is in, as
// the function_name of a function does.
func (arg *argument) ownIdentity() bool {
	p := arg.term
	if len(arg.parents) > 0 || len(p.noun) == 0 || arg.list() || p.form == byARN && !arg.owner.data || arg.owner.common.all[arg.field.Name] {
		return false
	}
	at := slices.Index(arg.owner.tails, p.tails[0])
	// A user_in_group is not a group.
	return at == 0 || at > 0 && arg.owner.words[at-1] != "in"
}

// namesOwnBlock reports whether the field picks one of the named blocks of its
// own resource.
func (arg *argument) namesOwnBlock() bool {
	p := arg.term
	if p.form != byName && p.form != byIdentifier || len(arg.parents) == 0 || len(p.noun) == 0 {
		return false
	}
	if arg.owner.declared == nil {
		arg.owner.declared = map[string]bool{}
		declare(arg.owner.declared, arg.owner.fields, 2)
	}
	return arg.owner.declared[p.tails[0]]
}

// declare adds the nouns of the lists of named blocks in the top levels of fields.
func declare(nouns map[string]bool, fields schema.Fields, levels int) {
	for _, f := range fields {
		inner := f.Type.Innermost().Fields
		if len(inner) > 0 && f.MaxItems != 1 && (levels == 2 && inner.Get("name") != nil || inner.Get("identifier") != nil) {
			words := stems(f.Name)
			if i := slices.IndexFunc(words, func(w string) bool { return forms[w] != bare }); i > 0 {
				words = words[:i]
			}
			nouns[strings.Join(words, "")] = true
		}
		if levels > 1 {
			declare(nouns, inner, levels-1)
		}
	}
}

// namesItsBlock reports whether the field repeats the name of the block that it is in.
func (arg *argument) namesItsBlock() bool {
	return len(arg.parents) > 0 && slices.Equal(blockTerm(arg.parents[len(arg.parents)-1].Name, bare).noun, arg.term.noun)
}

// namesItsBlockEnd reports whether the field repeats the last word of its block, as primary_disk.disk does.
func (arg *argument) namesItsBlockEnd() bool {
	return len(arg.parents) > 0 && len(arg.siblings()) <= pointerFields && lastWord(arg.parents[len(arg.parents)-1].Name) == arg.field.Name
}

// A ranking is a candidate, measured against an argument.
type ranking struct {
	candidate
	// matched counts the words of the noun that end the candidate's name, shared
	// those with which its name and the owner's start, and unmatched the rest of
	// its words that occur nowhere around the field.
	matched, shared, unmatched int
	// described counts the words that occur around the field, but not in its own path.
	described int
}

func (ix *index) rank(arg *argument, cand candidate, matched int) ranking {
	r := ranking{candidate: cand, matched: matched, shared: arg.owner.shared(cand.resource)}
	for _, word := range r.words[min(r.shared, r.lead):r.lead] {
		if inNames, anywhere := ix.around(arg, word); !anywhere {
			r.unmatched++
		} else if !inNames || r.shared == 0 && slices.Contains(arg.owner.words, word) {
			r.described++
		}
	}
	return r
}

func better(a, b ranking) int {
	return cmp.Or(
		cmp.Compare(b.matched-b.unmatched, a.matched-a.unmatched), cmp.Compare(a.unmatched, b.unmatched),
		cmp.Compare(b.shared, a.shared), cmp.Compare(a.described, b.described), cmp.Compare(a.lead, b.lead),
	)
}

// byContext matches a noun against the resources of the owner's service, those
// of a service that is named around the field, and whole names.
func (ix *index) byContext(arg *argument, p term) []match {
	var ranked []ranking
	for i, noun := range p.tails {
		candidates := ix.byNoun[noun]
		if len(candidates) > maxCandidates {
			candidates = ix.byService[serviceNoun{arg.owner.service(), noun}]
			if len(candidates) > maxCandidates {
				candidates = nil
			}
			if whole := ix.whole[noun]; whole != nil && whole.service() != arg.owner.service() {
				candidates = append(slices.Clip(candidates), candidate{whole, 0})
			}
		}
		for _, cand := range candidates {
			if arg.owner.shared(cand.resource) == 0 && cand.lead > 0 && !ix.serviceNamed(arg, p, ranking{candidate: cand, matched: len(p.noun) - i}) {
				continue
			}
			if r := ix.rank(arg, cand, len(p.noun)-i); ix.plausible(arg, p, r) {
				if r.name == arg.owner.name && r.lead > 0 && (r.matched > 1 || relationWords.Has(r.words[r.lead-1])) {
					// An image_from_instance is no instance, however near it is to itself.
					r.shared = 0
				}
				ranked = append(ranked, r)
			}
		}
	}
	return best(ranked, p)
}

// best returns the candidates that rank highest, unless they are too many.
func best(ranked []ranking, p term) []match {
	slices.SortStableFunc(ranked, func(a, b ranking) int { return cmp.Or(better(a, b), cmp.Compare(b.parts, a.parts)) })
	var found []match
	for _, r := range ranked {
		if better(r, ranked[0]) == 0 {
			found = append(found, match{target: r.resource, term: p, reason: r.explain(p), matched: r.matched})
		}
	}
	if len(found) > maxVarieties || len(found) > maxTargets && slices.ContainsFunc(found, func(m match) bool { return !m.target.resembles(found[0].target) }) {
		return nil
	}
	return found
}

// serviceNamed reports whether the surroundings of a field name the candidate's service.
func (ix *index) serviceNamed(arg *argument, p term, r ranking) bool {
	service := r.service()
	if fillerWords.Has(service) || slices.Contains(p.noun[len(p.noun)-r.matched:], service) {
		// A service may be named after its main resource, as in budgets_budget.
		return r.lead == 1 && r.words[1] == service && p.form != bare
	}
	inNames, anywhere := ix.around(arg, service)
	if s := arg.prose.subject; !inNames && p.form == bare && r.matched == 1 && s.agrees(p) && arg.prose.claim == located && !strings.Contains(s.tails[0], service) {
		// In "the URL of a service behind the endpoint", the endpoint does not say which kind of service.
		return false
	}
	return inNames || anywhere && ix.isService(service)
}

// exact reports whether the words before the matched ones leave the noun's
// meaning alone. A source disk is a disk, but a deletion policy is no policy.
func exact(p term, r *resource, matched int) bool {
	return !slices.ContainsFunc(p.noun[:len(p.noun)-matched], func(w string) bool { return !relationWords.Has(w) && !slices.Contains(r.words, w) })
}

// plausible rules out the candidates that share a word with the field by chance.
func (ix *index) plausible(arg *argument, p term, r ranking) bool {
	exact, weak := exact(p, r.resource, r.matched), p.weak()
	switch {
	case !offers(r.resource, p), weak && r.links(), p.indirect && weak && !exact:
		return false
	case r.shared == 0 && r.described > 0 && (!p.indirect && arg.prose.contradicts(p) || relationWords.Has(p.head())):
		// The words that led here are about the thing that the description names instead.
		return false
	case p.fromProse() && r.shared == 0 && (r.lead == 0 && r.matched == 1 && !exact || r.unmatched > 0 && p.noun[0] != r.service()):
		return false
	case p.form == byIdentifier && r.shared == 0 && r.matched == 1 && r.lead == 0 && !r.hasIdentifier():
		// Many things have identifiers that are not this provider's, so the target must have one.
		return false
	case p.form == byKey && (p.key == "key" || p.key == "path" || p.key == "number") && !exact:
		return false
	case p.form == bare && r.matched == 1 && propertyWords.Has(p.head()), !exact && r.matched == 1 && arg.namesItsBlock():
		return false
	case r.name == arg.owner.name:
		return ownKind(arg, p, r, exact)
	case p.form == bare && r.extends(arg.owner) && !arg.required() && arg.prose.claim != located:
		// The field is the inline form of one of the owner's parts.
		return false
	case p.form == bare && holdsDocument(r.resource) && arg.mayHoldDocument(r):
		return false
	case r.shared > 0 && r.unmatched > 0:
		// The two are of one service only if the words that they share name one.
		return exact && r.unmatched <= r.matched && (r.matched > 1 || len(arg.parents) == 0 || arg.list() || p.form == byARN) &&
			(!weak || p.form == bare && (arg.list() || r.matched > 1)) &&
			ix.families[strings.Join(r.words[:r.shared], "")]
	case r.shared > 0:
		return exact || !weak || r.matched > 1
	case r.matched > 1:
		return r.unmatched == 0 || !weak && r.unmatched == 1
	case r.lead > 0:
		// With a word unaccounted for, the field itself must name the service.
		return (exact || p.form == byARN) && (r.unmatched == 0 || r.unmatched == 1 && (!weak || r.lead > 1 && p.form == bare) && slices.Contains(p.noun, r.service()))
	default:
		// One word is the whole name. The owner's service may have its own meaning for it.
		return !ix.lookups[serviceNoun{arg.owner.service(), r.tails[0]}] && (exact || !weak && p.form != byName) && (p.form != bare || len(arg.parents) < 2)
	}
}

// mayHoldDocument reports whether a bare noun may stand for the content of a candidate.
func (arg *argument) mayHoldDocument(r ranking) bool {
	switch {
	case arg.owner.links() && arg.owner.extends(r.resource), arg.prose.claim >= named, r.matched > 1 && arg.list():
		return false
	case arg.list() && r.lead == 0:
		// Several of them are names, unless they are said to be those of another system.
		return len(arg.owner.words) > 1 && arg.prose.mentions(arg.owner.service()+" "+arg.field.Name)
	}
	return true
}

// ownKind reports whether a field points to another resource of its owner's
// kind, as a parent, a source or the members of a role.
func ownKind(arg *argument, p term, r ranking, exact bool) bool {
	switch {
	case p.indirect, arg.required():
		// If each needed another, the first could not be made.
		return false
	case p.form == byARN, p.form == byID && r.matched < len(p.noun) && r.lead < 2:
		return true
	case r.matched < len(p.noun):
		// In the roles of a mail_role, mail_roles are those of the system that it stands for.
		return (exact || arg.list() && r.lead == 0) && p.noun[0] != "default" && (p.noun[0] != r.service() || r.lead == 0)
	default:
		return arg.owner.common.all[arg.field.Name] || arg.related() && arg.namesItsBlockEnd() || p.form == byID && (arg.list() || r.lead == 1 && len(arg.parents) > 0) || arg.list() && r.lead == 0
	}
}

// holdsDocument reports whether a resource has both a name and a field
// called after itself, as a policy with a policy does. The bare noun then
// stands for the content.
func holdsDocument(r *resource) bool {
	return r.fields.Get("name") != nil && slices.ContainsFunc(r.fields, func(f *schema.Field) bool {
		return !strings.Contains(f.Name, "_") && stem(f.Name) == r.words[len(r.words)-1] && holdsText(f.Type)
	})
}

func (r ranking) explain(p term) string {
	said := fmt.Sprintf("%s says %q", p.origin, strings.Join(p.noun[len(p.noun)-r.matched:], " "))
	switch {
	case r.lead == 0:
		return said + ", which is the target's whole name"
	case r.shared > 0:
		return said + ", and the target is the nearest such resource by name"
	default:
		return fmt.Sprintf("%s, and %q occurs around the field", said, r.service())
	}
}
