package sample

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/protocol"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// A Validator returns what a plugin finds wrong with a configuration.
type Validator func(ctx context.Context, mode tf.Mode, typeName string, values tf.Object) (protocol.Problems, error)

// maxCalls bounds the validations of one block.
const maxCalls = 400

// A repairer changes one block until the plugin accepts it. A plugin's complaints are prose,
// so they only suggest changes. A change is kept if the plugin then complains less.
type repairer struct {
	Subject
	validate func(Arguments) protocol.Problems
	// written holds values that the docs' examples give to fields, by the field's name.
	written map[string][]value

	arguments Arguments
	problems  protocol.Problems
	calls     int
}

// repair returns the corrected arguments, and the first complaint that is left.
func (r *repairer) repair(arguments Arguments) (_ Arguments, refusal string) {
	r.arguments, r.problems = arguments, r.check(arguments)
	tried := map[string]int{}
	for r.calls < maxCalls {
		// A second try serves a problem that another one's change has brought back.
		i := slices.IndexFunc(r.problems, func(p protocol.Problem) bool { return tried[identity(p)] < 2 })
		if i < 0 {
			break
		}
		problem := r.problems[i]
		if tried[identity(problem)]++; !r.solve(problem) {
			tried[identity(problem)]++
		}
	}
	if len(r.problems) > 0 {
		refusal = r.problems[0].Message
	}
	return r.arguments, refusal
}

func identity(p protocol.Problem) string { return p.Path.String() + " " + p.Message }

// check sorts the problems, which a plugin may report in any order.
func (r *repairer) check(arguments Arguments) protocol.Problems {
	r.calls++
	problems := r.validate(arguments)
	slices.SortFunc(problems, func(a, b protocol.Problem) int { return cmp.Compare(identity(a), identity(b)) })
	return problems
}

var (
	missing  = regexp.MustCompile(`(?i)must be (specified|set|configured|provided)|must have|missing|required|at least (one|1) (of|attribute)|no attribute specified|must specify`)
	conflict = regexp.MustCompile(`(?i)conflict|only one of|cannot be (specified|set|configured)|[2-9] attributes specified`)
	mention  = regexp.MustCompile(`[a-z][a-z0-9_]*`)
)

func (r *repairer) solve(p protocol.Problem) bool {
	suspects := r.suspects(p)
	steps := []func(protocol.Problem, place) bool{r.replace, r.grow, r.add, r.remove}
	switch {
	case conflict.MatchString(p.Message):
		steps = []func(protocol.Problem, place) bool{r.remove, r.add, r.replace}
	case missing.MatchString(p.Message):
		steps = []func(protocol.Problem, place) bool{r.add, r.grow, r.remove, r.replace}
	}
	for _, step := range steps {
		if slices.ContainsFunc(suspects, func(at place) bool { return r.calls < maxCalls && step(p, at) }) {
			return true
		}
	}
	return false
}

// suspects returns the places that a problem may be about: those that its message names, and
// the one at its path with what is set below it. A path ends early at a set, or may be missing.
func (r *repairer) suspects(p protocol.Problem) []place {
	path := p.Path
	all := r.places(r.arguments)
	for len(path) > 0 && !slices.ContainsFunc(all, func(at place) bool { return at.path.HasPrefix(path) }) {
		path = path[:len(path)-1]
	}
	named := mention.FindAllString(p.Message, -1)
	rank := func(at place) int {
		below, isNamed := at.path.HasPrefix(path), slices.Contains(named, at.field.Name)
		switch {
		case below && isNamed:
			return 0
		case below && len(path) > 0 && (at.set || len(at.path) == len(path)):
			return 1
		case isNamed:
			return 2
		case below && at.value.Guess:
			return 3
		}
		return -1
	}
	all = slices.DeleteFunc(all, func(at place) bool { return rank(at) < 0 })
	// Of several that would do, the simplest is the best.
	slices.SortStableFunc(all, func(a, b place) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(burden(a), burden(b))) })
	return all
}

func burden(at place) int {
	switch {
	case at.field.Deprecated, at.field.WriteOnly:
		return 2
	case strings.Contains(at.field.Name, "v6"), at.t.Innermost().Kind == schema.Object:
		return 1
	}
	return 0
}

// try keeps a change if it passes a test.
func (r *repairer) try(path tf.Path, v *value, good func(protocol.Problems) bool) bool {
	arguments := with(value{Object: r.arguments}, path, v).Object
	problems := r.check(arguments)
	if !good(problems) {
		return false
	}
	r.arguments, r.problems = arguments, problems
	return true
}

func (r *repairer) fewer(problems protocol.Problems) bool { return len(problems) < len(r.problems) }

// solved accepts new problems, since what was added has yet to be corrected.
func solved(p protocol.Problem) func(protocol.Problems) bool {
	return func(problems protocol.Problems) bool {
		return !slices.ContainsFunc(problems, func(left protocol.Problem) bool { return identity(left) == identity(p) })
	}
}

func (r *repairer) add(p protocol.Problem, at place) bool {
	if at.set {
		return false
	}
	c := conformer{Subject: r.Subject, items: maxItems}
	return r.try(at.path, new(c.invent(at.field, at.t, at.dotted, 1)), func(problems protocol.Problems) bool {
		return solved(p)(problems) && conflicts(problems) <= conflicts(r.problems)
	})
}

func conflicts(problems protocol.Problems) (n int) {
	for _, p := range problems {
		if conflict.MatchString(p.Message) {
			n++
		}
	}
	return n
}

func (r *repairer) grow(p protocol.Problem, at place) bool {
	if len(at.value.List) == 0 || at.t.Elem == nil || !strings.Contains(p.Message, "at least") && !strings.Contains(p.Message, "minimum") {
		return false
	}
	c := conformer{Subject: r.Subject, items: maxItems}
	longer := append(slices.Clip(at.value.List), c.invent(at.field, at.t.Elem, at.dotted, len(at.value.List)+1))
	return r.try(at.path, &value{List: longer}, solved(p))
}

func (r *repairer) remove(_ protocol.Problem, at place) bool {
	return at.set && at.whole() && !at.field.Required && r.try(at.path, nil, r.fewer)
}

// replace tries other values. One may meet only some of a field's rules, so it goes on while any is left.
func (r *repairer) replace(p protocol.Problem, at place) (better bool) {
	if at.value.Literal == nil || at.t.Kind == schema.Dynamic {
		return false
	}
	for i, candidate := range r.candidates(at, p.Message) {
		unchanged := false
		better = r.try(at.path, &candidate, func(problems protocol.Problems) bool {
			unchanged = len(problems) == len(r.problems) && !solved(p)(problems)
			return r.fewer(problems)
		}) || better
		// A message that quotes another value is about another place.
		quotesValue := strings.Contains(p.Message, ", got")
		if better && !slices.ContainsFunc(r.problems, func(left protocol.Problem) bool { return left.Path.String() == p.Path.String() }) ||
			r.calls >= maxCalls || i == 0 && unchanged && quotesValue && string(candidate.Literal) != string(at.value.Literal) {
			break
		}
	}
	return better
}
