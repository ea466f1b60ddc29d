// Package example composes the example of each kind: an object, and all that it depends on.
//
// An example starts from a block of Terraform configuration. That is one from the docs (library.go),
// or else the smallest that package sample knows. Each candidate is grown into a graph, by
// following its references and supplying what they leave undeclared (graph.go). The graph that
// asks least of a person wins. Its blocks are made to fit one another (fit.go), its dependencies
// get names of their own (names.go), and it is put into the API's terms (translate.go).
package example

import (
	"math"

	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/generator/sample"
	"github.com/jetway-io/jetway/internal/tf"
)

type value = providerdocs.Value

// Compose gives every resource its example. samples may be nil.
func Compose(p *model.Provider, samples *sample.Samples) {
	c := &composer{library: newLibrary(p, samples), chosen: map[*model.Resource]*graph{}}
	for _, r := range p.Resources {
		c.choose(r)
	}
	for _, r := range p.Resources {
		r.Example = translate(c.chosen[r].fitted().named())
	}
	p.Block.Example = translate(c.config())
}

type composer struct {
	*library
	// chosen holds the best graph of each resource. It is nil while that is being worked out.
	chosen map[*model.Resource]*graph
}

// What a graph costs. A pointer to something that the project cannot make outweighs all else. A gap that
// the docs leave to their reader does not: a block without it, though valid, would only fail later. After
// that, the authors' own choice of example counts, and then how little had to be added or left out.
const (
	costOfNeed     = 1000
	costOfSmallest = 200
	costOfGap      = 150
	costOfVisitor  = 15
	costOfMadeUp   = 12
	costOfLoss     = 5
	costOfBorrowed = 4
	costOfRank     = 2
	costOfObject   = 1
)

// choose returns nil for a resource that is needed for its own example.
func (c *composer) choose(r *model.Resource) *graph {
	if g, seen := c.chosen[r]; seen {
		return g
	}
	c.chosen[r] = nil
	var best *graph
	least := math.MaxInt
	for _, candidate := range c.candidates(r) {
		if candidate.cost >= least {
			break
		}
		g := c.grow(r, candidate.source)
		if cost := candidate.cost + g.cost(); cost < least {
			best, least = g, cost
		}
	}
	c.chosen[r] = best
	return best
}

func (l *library) subject(r *model.Resource) sample.Subject {
	return sample.Subject{Mode: r.Mode, Type: r.Type, Schema: r.Source, Page: l.Docs.Page(r.Mode, r.Type)}
}

// resource returns the kind of a block, or nil if the project has none.
func (l *library) resource(a providerdocs.Address) *model.Resource {
	if a.Mode == tf.Provider {
		return nil
	}
	return l.Resource(a.Mode, a.Type)
}
