package infer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/tf/schema"
)

// A match is a target, and the phrase that led to it.
type match struct {
	target *resource
	phrase phrase
	reason string
	// matched counts the words of the noun that end the target's name.
	matched int
}

const (
	// maxTargets is how many equally good targets a field may have. More than
	// that is no answer.
	maxTargets = 3
	// maxCandidates bounds the work for one field. A noun that ends more names
	// than this, in one service, identifies none of them.
	maxCandidates = 64
)

// match finds the targets of a site. Without habits it gives the answers that
// need none, or marks the site as open. With them it gives the others.
func (c *catalogue) match(s *site, h *habits) []match {
	found := c.search(s, h)
	if len(found) > 0 && s.phrase.form != byARN && literal(s.field.Description) {
		return nil
	}
	return found
}

func (c *catalogue) search(s *site, h *habits) []match {
	p := s.phrase
	if s.ownIdentity() {
		return c.extended(s)
	}
	if len(p.noun) > 0 && unborn[p.noun[0]] || s.namesOwnBlock() || p.borrowed && len(s.parents) > 0 {
		return nil
	}
	phrases := []phrase{p}
	if p.form == byName && len(p.noun) > 0 {
		// Some resources are themselves called names.
		whole := newPhrase(append(slices.Clip(p.noun), "name"), byName, p.origin)
		whole.borrowed = true
		phrases = append(phrases, whole)
	}
	vague := len(p.noun) == 0 || len(p.noun) == 1 && relations[p.noun[0]] && p.form == byARN
	switch {
	case vague && len(s.parents) > 0:
		phrases = append(phrases, blockPhrase(s.parents[len(s.parents)-1].Name, p.form))
	case len(p.noun) == 0 && p.form == byARN && s.field.Required:
		if whole := c.ancestors(s.owner); len(whole) > 0 {
			return []match{{whole[0], p, "the resource is named as a part of " + whole[0].name, 0}}
		}
	}
	for _, p := range phrases {
		if len(p.noun) == 0 {
			continue
		}
		var found []match
		if h == nil {
			found = c.byContext(s, p)
		} else {
			found = c.byHabit(s, p, h)
		}
		if found != nil {
			return found
		}
	}
	s.open = true
	if h == nil || len(p.noun) == 0 {
		return nil
	}
	if found := c.byDescription(s); len(found) > 0 {
		return found
	}
	return c.byElimination(s)
}

// extended finds the resource that the owner is a variety of, for a field that
// looks like the owner's own ID. A shared directory has the ID of a directory,
// since users do not choose those.
func (c *catalogue) extended(s *site) []match {
	if s.phrase.form != byID || s.owner.data {
		return nil
	}
	return slices.DeleteFunc(c.byContext(s, s.phrase), func(m match) bool {
		return m.matched < len(s.phrase.noun) || input(text(m.target, s.field.Name)) != nil
	})
}

// ownIdentity reports whether the field names the resource that it is in, as
// the function_name of a function does.
func (s *site) ownIdentity() bool {
	p := s.phrase
	if len(s.parents) > 0 || len(p.noun) == 0 || s.list() || p.form == byARN && !s.owner.data {
		return false
	}
	at := slices.Index(s.owner.tails, p.tails[0])
	// A user_in_group is not a group.
	return at == 0 || at > 0 && s.owner.words[at-1] != "in"
}

// namesOwnBlock reports whether the field picks one of the named blocks of its
// own resource.
func (s *site) namesOwnBlock() bool {
	p := s.phrase
	if p.form != byName && p.form != byIdentifier || len(s.parents) == 0 || len(p.noun) == 0 {
		return false
	}
	if s.owner.declared == nil {
		s.owner.declared = map[string]bool{}
		declare(s.owner.declared, s.owner.fields, 2)
	}
	return s.owner.declared[p.tails[0]]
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
func (s *site) namesItsBlock() bool {
	return len(s.parents) > 0 && slices.Equal(blockPhrase(s.parents[len(s.parents)-1].Name, bare).noun, s.phrase.noun)
}

// A ranking is a candidate, measured against a site.
type ranking struct {
	candidate
	// matched counts the words of the noun that end the candidate's name, shared
	// those with which its name and the owner's start, and strange the rest of
	// its words that occur nowhere around the field.
	matched, shared, strange int
}

func better(a, b ranking) int {
	return cmp.Or(
		cmp.Compare(b.matched-b.strange, a.matched-a.strange), cmp.Compare(a.strange, b.strange),
		cmp.Compare(b.shared, a.shared), cmp.Compare(a.lead, b.lead),
	)
}

// byContext matches a noun against the resources of the owner's service, those
// of a service that is named around the field, and whole names.
func (c *catalogue) byContext(s *site, p phrase) []match {
	var ranked []ranking
	for i, noun := range p.tails {
		candidates := c.byNoun[noun]
		if len(candidates) > maxCandidates {
			candidates = c.byService[local{s.owner.service(), noun}]
			if len(candidates) > maxCandidates {
				candidates = nil
			}
			if whole := c.whole[noun]; whole != nil && whole.service() != s.owner.service() {
				candidates = append(slices.Clip(candidates), candidate{whole, 0})
			}
		}
		for _, cand := range candidates {
			r := ranking{candidate: cand, matched: len(p.noun) - i, shared: s.owner.shared(cand.resource)}
			if r.shared == 0 && r.lead > 0 && !c.serviceNamed(s, p, r) {
				continue
			}
			for _, word := range r.words[min(r.shared, r.lead):r.lead] {
				if _, ok := c.around(s, word); !ok {
					r.strange++
				}
			}
			if c.plausible(s, p, r) {
				if r.name == s.owner.name && r.lead > 0 && (r.matched > 1 || relations[r.words[r.lead-1]]) {
					// An image_from_instance is no instance, however near it is to itself.
					r.shared = 0
				}
				ranked = append(ranked, r)
			}
		}
	}
	if len(ranked) == 0 {
		return nil
	}
	slices.SortStableFunc(ranked, func(a, b ranking) int { return cmp.Or(better(a, b), cmp.Compare(b.parts, a.parts)) })
	var found []match
	for _, r := range ranked {
		if better(r, ranked[0]) == 0 {
			found = append(found, match{r.resource, p, r.explain(p), r.matched})
		}
	}
	if len(found) > maxTargets {
		return nil
	}
	return found
}

// serviceNamed reports whether the surroundings of a field name the candidate's service.
func (c *catalogue) serviceNamed(s *site, p phrase, r ranking) bool {
	service := r.service()
	if fillers[service] || slices.Contains(p.noun[len(p.noun)-r.matched:], service) {
		// A service may be named after its main resource, as in budgets_budget.
		return r.lead == 1 && r.words[1] == service && p.form != bare
	}
	inNames, anywhere := c.around(s, service)
	return inNames || anywhere && c.isService(service)
}

// exact reports whether the words before the matched ones leave the noun's
// meaning alone. A source disk is a disk, but a deletion policy is no policy.
func exact(p phrase, r *resource, matched int) bool {
	return !slices.ContainsFunc(p.noun[:len(p.noun)-matched], func(w string) bool { return !relations[w] && !slices.Contains(r.words, w) })
}

// plausible rules out the candidates that share a word with the field by chance.
func (c *catalogue) plausible(s *site, p phrase, r ranking) bool {
	exact, weak := exact(p, r.resource, r.matched), p.weak()
	switch {
	case !offers(r.resource, p.form), weak && joiners[r.words[len(r.words)-1]], p.borrowed && weak && !exact:
		return false
	case p.form == bare && r.matched == 1 && qualities[p.head()], !exact && r.matched == 1 && s.namesItsBlock():
		return false
	case r.name == s.owner.name:
		return ownKind(s, p, r, exact)
	case p.form == bare && r.extends(s.owner):
		// The field is the inline form of one of the owner's parts.
		return false
	case p.form == bare && holdsDocument(r.resource) && (!joiners[s.owner.words[len(s.owner.words)-1]] || !s.owner.extends(r.resource)):
		return false
	case r.shared > 0 && r.strange > 0:
		// The two are of one service only if the words that they share name one.
		return exact && r.strange <= r.matched && (r.matched > 1 || len(s.parents) == 0 || s.list() || p.form == byARN) &&
			(!weak || p.form == bare && (s.list() || r.matched > 1)) &&
			c.families[strings.Join(r.words[:r.shared], "")]
	case r.shared > 0:
		return exact || !weak || r.matched > 1
	case r.matched > 1:
		return r.strange == 0 || !weak && r.strange == 1
	case r.lead > 0:
		// With a word unaccounted for, the field itself must name the service.
		return (exact || p.form == byARN) && (r.strange == 0 || r.strange == 1 && (!weak || r.lead > 1 && p.form == bare) && slices.Contains(p.noun, r.service()))
	default:
		// One word is the whole name. The owner's service may have its own meaning for it.
		return !c.lookups[local{s.owner.service(), r.tails[0]}] && (exact || !weak && p.form != byName) && (p.form != bare || len(s.parents) < 2)
	}
}

// ownKind reports whether a field points to another resource of its owner's
// kind, as a parent, a source or the members of a role.
func ownKind(s *site, p phrase, r ranking, exact bool) bool {
	switch {
	case p.borrowed, s.demanded():
		// If each needed another, the first could not be made.
		return false
	case p.form == byARN, p.form == byID && r.matched < len(p.noun) && r.lead < 2:
		return true
	case r.matched < len(p.noun):
		return exact && p.noun[0] != "default"
	default:
		return p.form == byID && (s.list() || r.lead == 1 && len(s.parents) > 0) || s.list() && r.lead == 0
	}
}

// holdsDocument reports whether a resource has both a name and an argument
// called after itself, as a policy with a policy does. The bare noun then
// stands for the content.
func holdsDocument(r *resource) bool {
	f := r.fields.Get(lastWord(r.name))
	return f != nil && (f.Required || f.Optional) && holdsText(f.Type) && r.fields.Get("name") != nil
}

func (r ranking) explain(p phrase) string {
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
