package adopt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/protocol"
)

// A Validator returns what the plugin finds wrong with a resource's configuration.
type Validator func(tf.Object) (protocol.Problems, error)

// Choose decides which arguments the spec sets. It wants all of them, since a
// value that equals the state plans no change. But the state holds values that
// no configuration could: both of two that conflict, or a zero that is out of range.
//
// validate is nil where the plugin is not at hand. The spec then says less. links is nil
// where it is not yet known what there is to refer to.
func Choose(r *Resource, links *Links, validate Validator) (*Arguments, error) {
	as := newArguments(r, links)
	set(as.with(required, written), true)
	if validate == nil {
		as.chooseWithoutPlugin()
	} else {
		s := &search{Arguments: as, ask: validate}
		if s.run(); s.err != nil {
			return nil, s.err
		}
		as.Invalid = len(s.problems) > 0
	}
	as.Missing = as.fields(convert.Missing(as.Descriptor.Root, as.configuration(anywhere)))
	as.Refused = as.fields(as.ignoreRefused())
	return as, nil
}

func set(some []*argument, to bool) {
	for _, a := range some {
		a.set = to
	}
}

func (as *Arguments) fields(paths []tf.Path) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = as.Field(path)
	}
	return strings.Join(names, ", ")
}

// chooseWithoutPlugin leaves out whatever the provider might refuse. Where that could
// bring a default back, the field's changes are ignored.
func (as *Arguments) chooseWithoutPlugin() {
	for _, a := range as.with(chosen) {
		a.set = !as.sdk || a.parent != nil || !a.initial || a.field.Sensitive
		a.initial = a.initial && !a.field.Sensitive
	}
	for _, a := range as.with(zero) {
		if a.parent == nil {
			as.ignore(a.path)
		} else {
			a.set = a.outline != ""
		}
	}
}

// ignoreRefused keeps plans away from the values that had to be left out, and would not stay by themselves.
func (as *Arguments) ignoreRefused() (refused []tf.Path) {
	for _, a := range as.all {
		if a.set || !a.parent.inSpec() || a.origin == zero || a.origin == chosen && as.sdk || a.parent != nil && a.top().initial {
			continue
		}
		// An element of a set has no name, so all of the set is left alone.
		for !as.ignore(a.path) {
			a = a.parent
		}
		refused = append(refused, a.path)
	}
	return refused
}

// A search finds a large set of arguments that the provider accepts. It goes by
// the provider's verdicts alone: their wording differs from provider to provider,
// and their paths end at the first set.
type search struct {
	*Arguments
	ask Validator

	// problems are those of the arguments that are set now.
	problems protocol.Problems
	err      error
}

func (s *search) run() {
	s.problems = s.check()
	for s.err == nil && len(s.problems) > 0 && (s.setOne() || s.unsetOne()) {
	}
	// The likelier to have been written, the sooner an argument gets its chance.
	rest := s.with(chosen)
	slices.SortStableFunc(rest, func(a, b *argument) int { return cmp.Compare(a.order(), b.order()) })
	s.extend(rest)
	s.extend(slices.DeleteFunc(s.with(zero), func(a *argument) bool { return a.top().initial && a.outline == "" }))
	// One may have lacked another that came later.
	s.extend(s.with(written, chosen))
}

func (a *argument) order() int {
	switch {
	case a.linked:
		return 0
	case !a.initial:
		return 1
	}
	return 2
}

func (s *search) check() protocol.Problems {
	var problems protocol.Problems
	if s.err == nil {
		problems, s.err = s.ask(s.configuration(anywhere))
	}
	return problems
}

// try sets or unsets arguments, and takes that back unless accept likes the outcome.
func (s *search) try(some []*argument, to bool, accept func(protocol.Problems) bool) bool {
	set(some, to)
	problems := s.check()
	if s.err != nil || !accept(problems) {
		set(some, !to)
		return false
	}
	s.problems = problems
	return true
}

func (s *search) fewer(problems protocol.Problems) bool { return len(problems) < len(s.problems) }

func (s *search) noMore(problems protocol.Problems) bool { return len(problems) <= len(s.problems) }

// setOne sets one argument that the provider demands. So the configuration had it.
func (s *search) setOne() bool {
	for _, a := range s.with(chosen, zero) {
		if a.parent.inSpec() && s.try([]*argument{a}, true, s.fewer) {
			a.initial = a.initial && !a.field.Type.Scalar()
			return true
		}
	}
	return false
}

// unsetOne unsets one argument that the provider refuses: a leaf, if that is enough.
func (s *search) unsetOne() bool {
	for _, a := range slices.Backward(s.all) {
		if a.origin != required && a.inSpec() && s.try([]*argument{a}, false, s.fewer) {
			return true
		}
	}
	return false
}

// extend sets as many of the arguments as the provider takes, earlier ones first.
func (s *search) extend(some []*argument) {
	if len(some) == 0 || s.err != nil || s.try(some, true, s.noMore) || len(some) == 1 {
		return
	}
	s.extend(some[:len(some)/2])
	s.extend(some[len(some)/2:])
}
