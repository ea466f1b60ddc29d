package infer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// A usage is what the examples in the docs give to a field, and to the fields inside it.
type usage struct {
	// links has the votes of the examples that take the whole value from each attribute, and
	// others of those that give it in any other way.
	links  map[source]int
	others int

	inner map[string]*usage
}

// ownPageVotes is what an example counts on the page of the resource that it shows. On other
// pages it counts one, since there the resource only sets the scene, and is often copied.
const ownPageVotes = 4

// A source is an attribute of a resource.
type source struct {
	target    *resource
	attribute string
}

// at returns the usage of a field inside u, or nil.
func (u *usage) at(name string) *usage {
	if u == nil {
		return nil
	}
	return u.inner[name]
}

func (u *usage) enter(name string) *usage {
	if u.inner[name] == nil {
		if u.inner == nil {
			u.inner = map[string]*usage{}
		}
		u.inner[name] = &usage{}
	}
	return u.inner[name]
}

// readExamples notes how each resource and data source is used in the docs.
func (ix *index) readExamples(docs *providerdocs.Docs) {
	if docs == nil {
		return
	}
	byType := map[providerdocs.Address]*resource{}
	for _, r := range ix.all {
		byType[providerdocs.Address{Mode: r.mode(), Type: r.name}] = r
	}
	var votes int
	var record func(u *usage, v providerdocs.Value)
	record = func(u *usage, v providerdocs.Value) {
		switch {
		case v.Ref != nil:
			// A data source stands for the resource of its name.
			t := byType[providerdocs.Address{Mode: tf.Managed, Type: v.Ref.Type}]
			if t == nil || !takes(t.fields.Get(v.Ref.Attribute)) {
				u.others += votes
				return
			}
			if u.links == nil {
				u.links = map[source]int{}
			}
			u.links[source{t, v.Ref.Attribute}] += votes
		case v.Literal != nil, v.Template != nil:
			u.others += votes
		}
		for _, item := range v.List {
			record(u, item)
		}
		for name, member := range v.Object {
			inner := u.enter(name)
			if record(inner, member); len(inner.links) > 0 {
				ix.linked[name] = true
			}
		}
	}
	for _, r := range ix.all {
		for _, example := range docs.Page(r.mode(), r.name).Examples {
			for _, block := range example.Blocks {
				if owner := byType[providerdocs.Address{Mode: block.Mode, Type: block.Type}]; owner != nil {
					if owner.usage == nil {
						owner.usage = &usage{}
					}
					if votes = 1; owner == r {
						votes = ownPageVotes
					}
					record(owner.usage, providerdocs.Value{Object: block.Arguments})
				}
			}
		}
	}
}

// takes reports whether a reference can take an attribute, which may be nil.
func takes(f *schema.Field) bool {
	return f != nil && !f.Sensitive && !f.WriteOnly && identifying(f.Type)
}

func identifying(t *schema.Type) bool {
	return t.Kind == schema.String || t.Kind == schema.Number || t.Kind == schema.Integer
}

// sources returns what the examples take a field from, the most frequent first.
func (u *usage) sources() []source {
	if u == nil {
		return nil
	}
	return slices.SortedFunc(maps.Keys(u.links), func(a, b source) int {
		return cmp.Or(cmp.Compare(u.links[b], u.links[a]), strings.Compare(a.target.name, b.target.name), strings.Compare(a.attribute, b.attribute))
	})
}

// A learner weighs the examples against what the schema alone suggests.
type learner struct {
	// inputs are the top-level arguments of resources.
	inputs map[source]*argument
	done   map[*argument]bool
}

// byExamples gives each field the targets that the examples show.
func byExamples(args []*argument) {
	l := learner{inputs: map[source]*argument{}, done: map[*argument]bool{}}
	for _, arg := range args {
		if len(arg.parents) == 0 && !arg.owner.data {
			l.inputs[source{arg.owner, arg.field.Name}] = arg
		}
	}
	for _, arg := range args {
		l.learn(arg)
	}
}

// A standing says how early a target comes among those of a field.
type standing uint8

const (
	// confirmed is the schema's own first choice, which the examples bear out.
	confirmed standing = iota
	// shown is what the examples refer to.
	shown
	// suggested is a choice of the schema's that no example makes.
	suggested
	// holder is a resource that puts out the identity of another, or stands in for one.
	holder
	// relay is a resource that was itself given the value.
	relay
)

// A lesson is a target of a field, and how many examples show it.
type lesson struct {
	match
	standing standing
	votes    int
}

func (l *learner) learn(arg *argument) {
	if arg.usage == nil || len(arg.usage.links) == 0 || l.done[arg] {
		return
	}
	l.done[arg] = true

	var lessons []*lesson
	add := func(s source, votes int, st standing, reason string) {
		i := slices.IndexFunc(lessons, func(known *lesson) bool { return known.target == s.target })
		if i < 0 {
			i, lessons = len(lessons), append(lessons, &lesson{standing: st, match: match{
				target: s.target, term: arg.term, reason: reason, fixed: choice{s.attribute, "the examples take this attribute"},
			}})
		}
		lessons[i].votes += votes
		// Where the examples differ, the attribute that the schema suggests settles it.
		if m := arg.matchOf(s.target); m != nil && m.fixed.attribute == s.attribute {
			lessons[i].fixed, lessons[i].standing = m.fixed, shown
		}
	}
	linked := 0
	for _, s := range arg.usage.sources() {
		const reason = "the provider's examples refer to it"
		votes := arg.usage.links[s]
		switch origin, relayed := l.origin(arg, s); {
		case relayed:
			add(origin, votes, shown, "the provider's examples pass on a reference to it")
			add(s, votes, relay, reason)
		case !meaningful(arg, s):
			continue
		case len(arg.matches) > 0 && arg.matchOf(s.target) == nil && (!s.target.identifiedBy(s.attribute) || s.target.standsIn):
			add(s, votes, holder, reason)
		default:
			add(s, votes, shown, reason)
		}
		linked += votes
	}
	if len(arg.matches) == 0 && 3*linked < arg.usage.others {
		// The field is a plain value, which an example happens to fill from somewhere.
		lessons = slices.DeleteFunc(lessons, func(c *lesson) bool { return !arg.echoes(c.match) })
	}
	if len(lessons) > 0 {
		arg.matches = merge(arg, lessons)
	}
}

// origin returns where an attribute has its value from, if it is a reference itself.
// Examples pass a value through another resource to wait for that too.
func (l *learner) origin(arg *argument, s source) (source, bool) {
	through := l.inputs[s]
	if through == nil || through.list() {
		return source{}, false
	}
	l.learn(through)
	if len(through.matches) == 0 {
		return source{}, false
	}
	m := through.matches[0]
	return source{m.target, m.fixed.attribute}, m.target != s.target && (m.target.name != arg.owner.name || !arg.required())
}

// meaningful reports whether a link is a reference, and not a way to repeat a setting
// such as a region, or to name one resource after another.
func meaningful(arg *argument, s source) bool {
	attribute := s.target.fields.Get(s.attribute)
	switch {
	case s.target.name == arg.owner.name && arg.required():
		return arg.usage.others > 0 && s.attribute != arg.field.Name
	case (arg.field == arg.owner.key() || arg.ownIdentity()) && arg.matchOf(s.target) == nil:
		near := arg.owner.shared(s.target) > 0 || arg.owner.links() || arg.echoes(match{target: s.target}) || arg.usage.others == 0 && arg.usage.links[s] > ownPageVotes
		return near && arg.usage.others <= arg.usage.links[s] && (s.target.identifiedBy(s.attribute) || output(attribute) != nil)
	case s.target.identifiedBy(s.attribute):
		return true
	case propertyWords.Has(stem(lastWord(s.attribute))) && s.attribute == arg.field.Name, placeWords.Has(lastWord(s.attribute)):
		return false
	default:
		// What the target works out, a manifest cannot know beforehand.
		return attribute.Computed || attribute.Required && s.attribute == arg.field.Name && arg.owner.shared(s.target) > 0
	}
}

// echoes reports whether the field's name holds the last word of the target's or of the attribute's.
func (arg *argument) echoes(m match) bool {
	return slices.Contains(arg.term.noun, m.target.words[len(m.target.words)-1]) || len(arg.term.noun) > 0 && arg.field.Name == m.fixed.attribute
}

// merge orders the targets of the examples and those of the schema.
func merge(arg *argument, lessons []*lesson) []match {
	most, bestFit := 0, 0
	for _, c := range lessons {
		if c.standing == shown {
			most, bestFit = max(most, c.votes), max(bestFit, arg.fit(c.target))
		}
	}
	for i, m := range arg.matches {
		switch at := slices.IndexFunc(lessons, func(c *lesson) bool { return c.target == m.target }); {
		case at >= 0 && i == 0 && lessons[at].standing == shown && 2*lessons[at].votes >= most:
			lessons[at].standing = confirmed
		case at < 0 && arg.fit(m.target) >= bestFit:
			// A target that the examples pass over stays, unless one of theirs fits the name better.
			lessons = append(lessons, &lesson{match: m, standing: suggested})
		}
	}
	slices.SortStableFunc(lessons, func(a, b *lesson) int {
		return cmp.Or(cmp.Compare(a.standing, b.standing), cmp.Compare(b.votes, a.votes))
	})
	var all []match
	for _, c := range lessons[:min(len(lessons), maxVarieties)] {
		all = append(all, c.match)
	}
	return all
}

// fit counts the words at the end of the field's noun that end a resource's name.
func (arg *argument) fit(r *resource) int {
	for i, noun := range arg.term.tails {
		if r.endsIn(noun) {
			return len(arg.term.tails) - i
		}
	}
	return 0
}
