package infer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// byProse finds the target of a field whose description says that it identifies
// something. That much being sure, a noun may match more loosely than in byContext,
// and may stand for a resource that is well known in the whole provider.
func (ix *index) byProse(arg *argument, conv *conventions) []match {
	terms := arg.describedTerms()
	if len(terms) == 0 || arg.prose.literal() || arg.excluded() || arg.describesOwner() || arg.credential() {
		return nil
	}
	for _, p := range terms {
		if agent := p.agent(); agent.noun != nil && ix.byNoun[agent.tails[0]] != nil {
			p = agent
		}
		if p.form == byFullPath && !conv.pathIDs() {
			p.form = bare
		}
		if found := ix.locate(arg, p, conv); found != nil {
			return found
		}
	}
	return nil
}

// describesOwner reports whether a field is, or is said to be, an identity of the thing that it is in.
func (arg *argument) describesOwner() bool {
	s := arg.prose.subject
	switch {
	case arg.list():
		return false
	case len(arg.parents) > 0:
		// A block with many fields defines a thing, and its name is that thing's own.
		return len(arg.term.noun) == 0 && arg.term.form != byURL && arg.term.form != byARN && len(arg.siblings()) > pointerFields
	case arg.field == arg.owner.key():
		return !arg.borrowsKey()
	default:
		return arg.ownIdentity() || arg.owner.common.all[arg.field.Name] || arg.field.Name == "id" ||
			len(s.noun) > 0 && arg.owner.endsIn(s.tails[0]) && !arg.term.related() ||
			len(arg.term.noun) > 0 && arg.owner.configures() == arg.term.head() && arg.term.form == byID
	}
}

// borrowsKey reports whether the description of a resource's name says that it is that of
// another thing, on which the resource acts: "Name of the role to sign with".
func (arg *argument) borrowsKey() bool {
	s := arg.prose.subject
	return arg.field.Name == "name" && arg.required() && len(s.noun) > 0 && !arg.owner.selfIdentified() &&
		(arg.prose.claim == named && s.form == byName && arg.prose.purpose && !slices.Contains(arg.owner.words, s.head()) ||
			arg.owner.links() && !linkWords.Has(s.head()) && !arg.owner.endsIn(s.tails[0]))
}

// describedTerms returns the nouns that a field may stand for, the surest first.
func (arg *argument) describedTerms() []term {
	said, own := arg.prose, arg.term
	if said.text == "" && !arg.owner.links() || len(own.noun) == 0 && own.form == bare {
		return nil
	}
	var terms []term
	add := func(t term) {
		if len(t.noun) == 0 || propertyWords.Has(t.head()) && t.form != byFullPath && said.claim != located {
			return
		}
		// The name's form binds. Without one, the description's is read when the attribute is picked.
		if own.form != bare || t.form != byKey && t.form != byFullPath {
			t.form, t.key = own.form, own.key
		}
		terms = append(terms, t)
	}
	vague := len(own.noun) == 0 || len(own.noun) == 1 && relationWords.Has(own.noun[0])
	agree := term.agrees

	// The longer of two nouns that agree says more.
	stated := []term{said.subject}
	if agree(own, said.subject) {
		if stated = append(stated, own); len(own.noun) > len(said.subject.noun) {
			slices.Reverse(stated)
		}
		if said.claim < named && !arg.owner.links() {
			stated = stated[:1]
		}
	} else if said.foreignURL() {
		return nil
	}
	if c := said.collection; c.noun != nil {
		if !vague && !agree(c, own) && !agree(c, said.subject) && !said.mentions("format", " form ", " form:") {
			return nil
		}
		for _, t := range []term{own, said.subject} {
			if agree(c, t) && len(t.noun) > len(c.noun) {
				t.form = byFullPath
				add(t)
			}
		}
		add(c)
	}
	switch {
	case said.collection.noun != nil && !agree(said.collection, said.subject) && !agree(own, said.subject):
	case said.claim == located, said.claim == named && (arg.required() || said.subject.form == byKey), agree(own, said.subject):
		for _, t := range stated {
			add(t)
		}
	case arg.owner.links() && arg.field == arg.owner.key():
		add(said.subject)
	}
	if said.claim == located && said.collection.noun == nil && vague && len(arg.parents) > 0 {
		add(blockTerm(arg.parents[len(arg.parents)-1].Name, own.form))
	}
	if arg.owner.links() && len(arg.parents) == 0 && own.form == bare && len(own.noun) > 0 {
		add(own)
	}
	return terms
}

// locate returns the resource that a noun most likely stands for: one that is near
// the owner or named around the field, and failing that one that is well known.
// It tries as many of the noun's words as it can.
func (ix *index) locate(arg *argument, p term, conv *conventions) []match {
	for i, noun := range p.tails {
		words, here := len(p.noun)-i, serviceNoun{arg.owner.service(), noun}
		candidates := ix.byNoun[noun]
		if len(candidates) > maxCandidates {
			candidates = ix.byService[here]
		}
		if ix.lookups[here] && ix.byService[here] == nil {
			return nil
		}
		var near []ranking
		for _, cand := range candidates[:min(len(candidates), maxCandidates)] {
			if r := ix.rank(arg, cand, words); ix.eligible(arg, p, cand.resource) && ix.nearEnough(arg, p, r) {
				near = append(near, r)
			}
		}
		if found := best(near, p); found != nil {
			return found
		}
		if arg.owner.endsIn(noun) && words > 1 {
			return nil
		}
		if r := ix.farTarget(arg, p, words, conv); r != nil && ix.eligible(arg, p, r) {
			return []match{{target: r, term: p, matched: words,
				reason: fmt.Sprintf("%s says %q, and no other such resource is as well known", p.origin, strings.Join(p.noun[i:], " "))}}
		}
	}
	return nil
}

// farTarget returns the resource of another service that the last words of a noun stand for, or nil.
func (ix *index) farTarget(arg *argument, p term, words int, conv *conventions) *resource {
	noun, said := p.tails[len(p.noun)-words], arg.prose
	here := serviceNoun{arg.owner.service(), noun}
	r := conv.wellKnown(ix.byNoun[noun], noun)
	if relationWords.Has(p.head()) {
		// A destination is whatever the field points to, even where a resource is called so.
		return nil
	}
	if words > 1 {
		if r != nil {
			return r
		}
		// A noun of several words is seldom a coincidence, if the field's name has them too, or the owner's service has no such thing.
		r = sole(ix.byNoun[noun])
		if r == nil || relationWords.Has(p.noun[len(p.noun)-words]) || words < len(p.noun) && fillerWords.Has(p.head()) {
			return nil
		}
		if arg.fit(r) >= words && said.claim >= named && !said.trailing || said.claim == located && ix.byService[serviceNoun{here.service, p.head()}] == nil {
			return r
		}
		return nil
	}
	switch {
	case r == nil, ix.configured[here], said.claim < named && 3*conv.forms[bare] < conv.references:
		return nil
	case !conv.everywhere(r) && (said.claim != located || ix.serviceWords[here] && !arg.owner.endsIn(noun)):
		// The noun has other senses, and the owner's service may have one of its own.
		return nil
	case said.collection.agrees(p):
		return r
	}
	// A word that the provider uses for other things, and never for this one, points elsewhere: a billing account.
	for _, word := range slices.Concat(arg.term.noun, said.subject.noun) {
		if ix.nameWords[word] && !relationWords.Has(word) && !slices.Contains(r.words, word) && !conv.qualifiers[reading{word, r}] {
			return nil
		}
	}
	return r
}

// sole returns the only candidate, or nil.
func sole(candidates []candidate) *resource {
	if len(candidates) != 1 {
		return nil
	}
	return candidates[0].resource
}

// agent rewords a noun that starts with a participle: a managed pool is a pool manager.
func (p term) agent() term {
	if len(p.noun) < 2 || len(p.noun[0]) < 6 || !strings.HasSuffix(p.noun[0], "ed") {
		return term{}
	}
	return indirectTerm(append(slices.Clone(p.noun[1:]), strings.TrimSuffix(p.noun[0], "d")+"r"), p.form, p.origin)
}

func (ix *index) eligible(arg *argument, p term, r *resource) bool {
	if r.name == arg.owner.name {
		// Only a description that shows the way tells another of a kind from the resource itself.
		return !arg.required() && arg.prose.claim == located && (len(arg.term.noun) > 1 && arg.term.agrees(p) || arg.related() && len(arg.parents) > 0 || arg.prose.collection.noun != nil && len(arg.term.noun) > 0)
	}
	return offers(r, p) && !r.links() && (p.form != bare || !holdsDocument(r) || arg.prose.claim >= named)
}

// nearEnough reports whether the owner's name and the field's surroundings account for a candidate.
func (ix *index) nearEnough(arg *argument, p term, r ranking) bool {
	sure := arg.prose.claim == located || arg.required() && arg.prose.claim != unclaimed && !arg.prose.trailing
	switch {
	case r.lead > 0 && prepositions.Has(r.words[r.lead-1]):
		// A report_for_folder is no folder.
		return false
	case r.shared == 0 && relationWords.Has(p.head()):
		return false
	case r.shared > 0 && r.unmatched == 0:
		return sure || exact(p, r.resource, r.matched) || arg.owner.links() || p.form == byKey
	case r.shared > 0:
		return sure && r.unmatched == 1 && (exact(p, r.resource, r.matched) || arg.required() && !strings.Contains(arg.owner.tails[0], p.tails[0]) || p.form == byFullPath) && (r.matched > 1 || len(arg.parents) == 0 || p.form == byFullPath) &&
			ix.families[strings.Join(r.words[:r.shared], "")]
	case r.lead == 0:
		return r.matched > 1 || exact(p, r.resource, 1) && arg.prose.claim >= named || p.form == byFullPath
	case r.unmatched == 0:
		return (r.lead > 1 || r.words[0] != r.words[1]) && (r.lead > 1 || slices.Contains(p.noun, r.service()) || arg.prose.claim == located) &&
			(!slices.Contains(p.noun[len(p.noun)-r.matched:], r.service()) || r.lead > 1 && r.described > 0) && ix.isService(r.service())
	default:
		// People say "storage object" for a storage_bucket_object.
		return r.unmatched == 1 && slices.Contains(p.noun[:len(p.noun)-r.matched], r.service()) && len(ix.ancestors(r.resource)) > 0
	}
}

// wellKnown returns the candidate that several other services refer to, twice as many as to
// any other candidate, provided that a fair share of the fields that end in the noun mean it.
func (conv *conventions) wellKnown(candidates []candidate, noun string) *resource {
	if len(candidates) == 0 || len(candidates) > maxCandidates {
		return nil
	}
	fame := func(c candidate) int { return len(conv.knownTo[c.resource]) }
	top := slices.MaxFunc(candidates, func(a, b candidate) int { return cmp.Compare(fame(a), fame(b)) })
	if fame(top) < 2 || 5*conv.meaning[reading{noun, top.resource}] < conv.ending[noun] ||
		slices.ContainsFunc(candidates, func(c candidate) bool { return c != top && 2*fame(c) > fame(top) }) {
		return nil
	}
	return top.resource
}

// everywhere reports whether r is so well known that no other sense of its noun hides it.
func (conv *conventions) everywhere(r *resource) bool {
	noun := r.words[len(r.words)-1]
	return len(conv.knownTo[r]) >= 8 && 2*conv.meaning[reading{noun, r}] >= conv.ending[noun]
}
