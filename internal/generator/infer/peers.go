package infer

import (
	"fmt"
	"slices"
)

// peers are the fields of one group. Each resource counts once.
type peers struct {
	// owners counts the resources that have such a field.
	owners int
	// targets has a vote from each of those whose field has a target.
	targets majority
	camps   map[*resource]*camp

	last, lastVoter *resource
}

// A camp is the peers that have one target.
type camp struct {
	// services are those of their resources, and attributes counts what they take.
	services   map[string]bool
	attributes map[string]int
}

func (ps *peers) add(arg *argument) {
	if ps.last != arg.owner {
		ps.last = arg.owner
		ps.owners++
	}
	if len(arg.matches) == 0 || ps.lastVoter == arg.owner {
		return
	}
	ps.lastVoter = arg.owner
	m := arg.matches[0]
	if ps.camps == nil {
		ps.camps = map[*resource]*camp{}
	}
	if ps.camps[m.target] == nil {
		ps.camps[m.target] = &camp{services: map[string]bool{}, attributes: map[string]int{}}
	}
	ps.targets.vote(m.target)
	ps.camps[m.target].services[arg.owner.service()] = true
	ps.camps[m.target].attributes[m.fixed.attribute]++
}

// A group is a set of peers. Its service is empty for those in the whole provider, and
// its description is set for those that share that too.
type group struct {
	service, noun string
	form          form
	description   *prose
}

// groups returns those of a field, the nearest first.
func (arg *argument) groups() []group {
	all := group{noun: arg.term.tails[0], form: arg.term.form}
	near, twins := all, all
	near.service, twins.description = arg.owner.service(), arg.prose
	if len(arg.prose.text) < subjectBytes/2 {
		// Short descriptions are alike by chance.
		twins.service = near.service
	}
	var groups []group
	if arg.prose.text != "" {
		groups = append(groups, twins)
	}
	if len(arg.term.noun) > 1 || !relationWords.Has(arg.term.noun[0]) {
		groups = append(groups, near, all)
	}
	return groups
}

// byPeers gives a field with no target that of the other fields of its name, where
// they agree and are the rule. The nearest peers decide.
func (ix *index) byPeers(args []*argument, conv *conventions) {
	// Most names never have a target, and need no groups.
	answered := map[string]bool{}
	for _, arg := range args {
		if len(arg.matches) > 0 && len(arg.term.noun) > 0 {
			answered[arg.term.tails[0]] = true
		}
	}
	args = slices.DeleteFunc(slices.Clone(args), func(arg *argument) bool { return len(arg.term.noun) == 0 || !answered[arg.term.tails[0]] })

	groups := map[group]*peers{}
	for _, arg := range args {
		if arg.owner.data || arg.ownIdentity() && len(arg.matches) == 0 {
			continue
		}
		for _, g := range arg.groups() {
			if groups[g] == nil {
				groups[g] = &peers{}
			}
			groups[g].add(arg)
		}
	}
	for _, arg := range args {
		if len(arg.matches) > 0 || arg.refused || arg.ownIdentity() || arg.excluded() || arg.prose.literal() || arg.credential() {
			continue
		}
		for _, g := range arg.groups() {
			ps := groups[g]
			if ps == nil || ps.targets.total == 0 {
				continue
			}
			if t := ps.targets.winner(); t != nil && ix.convincing(arg, g, ps, t) && !t.follows(arg.owner) {
				arg.matches = ps.lend(arg, t, conv)
				break
			}
		}
	}
}

// convincing reports whether enough of a field's peers have the target.
func (ix *index) convincing(arg *argument, g group, ps *peers, t *resource) bool {
	votes, here := ps.targets.votes[t], serviceNoun{arg.owner.service(), g.noun}
	switch {
	case propertyWords.Has(arg.term.head()) && len(arg.term.noun) == 1 && arg.term.form == bare:
		return false
	case g.description != nil:
		// A description that was pasted into another service means that service's own thing.
		return 4*votes >= ps.owners && (t.service() == here.service || len(ps.camps[t].services) > 1 || !ps.camps[t].services[t.service()])
	case g.service != "":
		return votes >= 2 && 2*votes >= ps.owners
	case ix.lookups[here], ix.byService[here] != nil && t.service() != here.service,
		arg.term.form == bare && len(arg.term.noun) == 1 && 4*votes < 3*ps.owners:
		// The owner's service has its own meaning for the noun, or the noun has many.
		return false
	case len(ps.camps[t].services) >= 3:
		return 5*votes >= 3*ps.owners
	default:
		// What one service means by a noun holds for another only inside the same things.
		return votes >= 10 && 5*votes >= 2*ps.owners && len(t.needs) > 0 &&
			!slices.ContainsFunc(t.needs, func(r *resource) bool { return !slices.Contains(arg.owner.needs, r) })
	}
}

// lend returns the matches that a field takes over from its peers.
func (ps *peers) lend(arg *argument, t *resource, conv *conventions) []match {
	targets := []*resource{t}
	// The target's varieties come along, where a fair share of the peers have chosen those.
	for other := range ps.camps {
		if other != t && 8*ps.targets.votes[other] >= ps.targets.total && other.resembles(t) {
			targets = append(targets, other)
		}
	}
	slices.SortFunc(targets[1:], conv.likelier)

	var found []match
	for _, t := range targets[:min(len(targets), maxTargets)] {
		m := match{target: t, term: arg.term, matched: arg.fit(t), reason: fmt.Sprintf("other fields called %s have this target", arg.field.Name)}
		for attribute, n := range ps.camps[t].attributes {
			// A description that asks for a form of its own decides between the target's identities.
			if 3*n >= 2*ps.targets.votes[t] && (arg.prose.claim != located || !t.identifiedBy(attribute)) {
				m.fixed = choice{attribute, "they take this attribute"}
			}
		}
		found = append(found, m)
	}
	return withAttributes(arg, found, conv)
}
