package example

import (
	"slices"

	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/generator/sample"
	"github.com/jetway-io/jetway/internal/tf"
)

const (
	// maxObjects is more than a person would read.
	maxObjects = 24
	// maxUndone bounds the nodes that are taken back to try others. Each level of a chain of dependencies would otherwise double the work.
	maxUndone = maxObjects
)

// A graph is an example in Terraform's terms. Every Ref in it leads to one of its nodes, and none in a circle.
type graph struct {
	*composer
	// nodes starts with the one that the example is for.
	nodes []*node
	// undone counts those that were taken back.
	undone int
}

type node struct {
	resource *model.Resource
	source   source
	// id is what the graph's Refs give as the name in their address.
	id        string
	arguments sample.Arguments

	// borrowed is set for a node from another example than the first one's.
	borrowed bool
	// open is set while the node's arguments are being resolved. To refer to it then would close a circle.
	open bool
	// needs counts the values that only a person can give, and gaps those among them that the
	// block itself leaves open. doubts is what else speaks against the node.
	needs, gaps, doubts int
}

// A scope is one use of an example: it knows what its addresses have become.
type scope struct {
	nodes    map[providerdocs.Address]*node
	borrowed bool
}

func newScope(borrowed bool) *scope {
	return &scope{nodes: map[providerdocs.Address]*node{}, borrowed: borrowed}
}

func (c *composer) grow(r *model.Resource, s source) *graph {
	g, own := &graph{composer: c}, newScope(false)
	g.add(r, s, own)
	g.addPreparations(s, own)
	return g
}

func (g *graph) cost() (cost int) {
	for _, n := range g.nodes {
		if cost += costOfObject + costOfNeed*(n.needs-n.gaps) + costOfGap*n.gaps + n.doubts; n.borrowed {
			cost += costOfBorrowed
		}
	}
	return cost
}

func needy(nodes []*node) bool {
	return slices.ContainsFunc(nodes, func(n *node) bool { return n.needs > 0 })
}

// add makes a node of a block, and of all that the block depends on.
func (g *graph) add(r *model.Resource, s source, in *scope) *node {
	n := &node{resource: r, source: s, id: string(rune('a' + len(g.nodes))), borrowed: in.borrowed, open: true}
	g.nodes, in.nodes[s.block.Address] = append(g.nodes, n), n
	given := g.arguments(r, s.block)
	for name, v := range s.block.Arguments {
		if _, kept := given[name]; !kept && !v.Empty() {
			n.doubts += costOfLoss
		}
	}
	if s.block.Refusal != "" {
		n.needs++
	}
	n.arguments = resolver{g, n, in}.object(r.Root, given)
	for _, address := range s.block.DependsOn {
		if _, declared := s.declared(address); declared || g.existing(g.resource(address), nil, 0) == nil {
			g.follow(n, in, address, "")
		}
	}
	n.open = false
	return n
}

// addPreparations adds what an example does to a block's dependencies before it comes to the
// block. Pages rely on that order, and seldom spell it out with depends_on.
func (g *graph) addPreparations(s source, in *scope) {
	if s.example == nil {
		return
	}
	for i := range s.example.Blocks {
		b := &s.example.Blocks[i]
		if b == s.block {
			return
		}
		r := g.resource(b.Address)
		if r == nil || r.Mode != tf.Managed || r.Type == s.block.Type || g.existing(r, nil, 0) != nil {
			continue
		}
		// A page of another family prepares for its own ends.
		if in.borrowed && sharedWords(b.Type, s.block.Type) < 3 {
			continue
		}
		links := b.Links()
		if len(links) == 0 || slices.ContainsFunc(links, func(l providerdocs.Link) bool {
			return in.nodes[l.To.Address] == nil || l.To.Address == s.block.Address
		}) {
			continue
		}
		if before := len(g.nodes); before < maxObjects {
			if g.add(r, source{b, s.example, s.page}, in); needy(g.nodes[before:]) {
				g.undo(before, in)
			}
		}
	}
}

func (g *graph) undo(length int, in *scope) {
	for address, n := range in.nodes {
		if slices.Contains(g.nodes[length:], n) {
			delete(in.nodes, address)
		}
	}
	g.nodes, g.undone = g.nodes[:length], g.undone+len(g.nodes)-length
}

// mayRetry reports whether it is still worth looking for a better block than one that has been added.
func (g *graph) mayRetry() bool { return g.undone < maxUndone }

// follow returns the node that an address in a user's example stands for, or nil if there can be none.
func (g *graph) follow(user *node, in *scope, address providerdocs.Address, field string) *node {
	if n := in.nodes[address]; n != nil {
		if n.open {
			return nil
		}
		return n
	}
	r := g.resource(address)
	s, declared := user.source.declared(address)
	if twin := g.twin(address); twin != nil && (r == nil || !declared) {
		r, declared = twin, false
	}
	if r == nil {
		return nil
	}
	var n *node
	if in.borrowed || !declared {
		// Blocks from several pages have to end up on one network, in one mount.
		n = g.existing(r, in, 0)
	}
	switch {
	case n != nil, len(g.nodes) >= maxObjects:
	case declared && (len(s.block.Arguments) > 0 || !g.sketchy(r, g.smallest[r]) && s.block.Refusal == ""):
		n = g.addOrReplace(r, s, in, user, field)
	default:
		n = g.supply(r, user, field, address.Name)
	}
	if n != nil {
		in.nodes[address] = n
	}
	return n
}

// addOrReplace adds a declared block. If its page leaves a part of it to the reader, a complete one of its kind takes its place.
func (g *graph) addOrReplace(r *model.Resource, s source, in *scope, user *node, field string) *node {
	before := len(g.nodes)
	if n := g.add(r, s, in); n.needs == 0 || !g.mayRetry() {
		return n
	} else if own := g.choose(r); own == nil || needy(own.nodes) {
		return n
	}
	g.undo(before, in)
	if n := g.supply(r, user, field, s.block.Name); n != nil && !needy(g.nodes[before:]) {
		return n
	}
	g.undo(before, in)
	return g.add(r, s, in)
}

// existing returns the nth finished node of a kind that has no address in a scope, which may be nil.
func (g *graph) existing(r *model.Resource, unclaimedIn *scope, nth int) *node {
	for _, n := range g.nodes[1:] {
		if n.resource != r || n.open || unclaimedIn.has(n) {
			continue
		} else if nth == 0 {
			return n
		}
		nth--
	}
	return nil
}

func (s *scope) has(n *node) bool {
	if s == nil {
		return false
	}
	for _, have := range s.nodes {
		if have == n {
			return true
		}
	}
	return false
}

// supply adds a node of a kind that the user's example does not declare. It returns nil if that kind is waiting for the user.
func (g *graph) supply(r *model.Resource, user *node, field, name string) *node {
	if len(g.nodes) >= maxObjects || slices.ContainsFunc(g.nodes, func(n *node) bool { return n.open && n.resource == r }) {
		return nil
	}
	unused := slices.DeleteFunc(slices.Clone(g.precedents(r, user.resource, field, name)), func(u use) bool {
		return slices.ContainsFunc(g.nodes, func(n *node) bool { return n.source.block == u.block })
	})
	own, before := g.choose(r), len(g.nodes)
	if len(unused) > 0 {
		in := newScope(true)
		if n := g.add(r, unused[0].source, in); !needy(g.nodes[before:]) || !g.mayRetry() || own == nil || needy(own.nodes) {
			if unused[0].user.block.Type == user.resource.Type {
				g.addPreparations(unused[0].user, in)
			}
			return n
		}
		g.undo(before, in)
	}
	if own == nil {
		return g.add(r, source{block: g.smallest[r]}, newScope(true))
	}
	in := newScope(true)
	n := g.add(r, own.nodes[0].source, in)
	g.addPreparations(n.source, in)
	return n
}

func (g *graph) node(ref *providerdocs.Ref) *node {
	return g.nodes[slices.IndexFunc(g.nodes, func(n *node) bool { return n.id == ref.Name })]
}

func (n *node) ref(attribute string) value {
	return value{Ref: &providerdocs.Ref{Address: providerdocs.Address{Name: n.id}, Attribute: attribute}}
}
