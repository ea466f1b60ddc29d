package example

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/generator/sample"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// A library indexes the blocks that examples can be made of.
type library struct {
	*model.Provider
	// blocks holds all the docs' blocks of each kind, and uses the links that lead to one.
	blocks map[*model.Resource][]source
	uses   map[*model.Resource][]use
	// pointers counts the links from the fields of each name, and usual those among them that lead to each attribute.
	pointers map[string]int
	usual    map[string]map[model.Target]int
	smallest map[*model.Resource]*providerdocs.Block
	// These save working things out again for each graph that has the same block.
	conformed map[*providerdocs.Block]sample.Arguments
	alike     map[demand][]use
	targetsOf map[*model.Field][]model.Target
}

// A demand is a user's want of a target, in one field and under the name that its example gives that.
type demand struct {
	target, user *model.Resource
	field, name  string
}

// A source is a block, with the example and the page that it stands in. Those are nil for a smallest block.
type source struct {
	block   *providerdocs.Block
	example *providerdocs.Example
	page    *providerdocs.Page
}

// A use is a block that an example declares for another's sake.
type use struct {
	source
	user source
	// field is the one of the user that refers to it.
	field string
}

func newLibrary(p *model.Provider, samples *sample.Samples) *library {
	l := &library{
		Provider: p, blocks: map[*model.Resource][]source{}, uses: map[*model.Resource][]use{}, pointers: map[string]int{},
		usual:    map[string]map[model.Target]int{},
		smallest: map[*model.Resource]*providerdocs.Block{}, conformed: map[*providerdocs.Block]sample.Arguments{},
		alike: map[demand][]use{}, targetsOf: map[*model.Field][]model.Target{},
	}
	for _, r := range p.Resources {
		l.smallest[r] = &providerdocs.Block{Address: providerdocs.Address{Mode: r.Mode, Type: r.Type}}
	}
	if samples != nil {
		for i, b := range samples.Blocks {
			if r := l.resource(b.Address); r != nil {
				l.smallest[r] = &samples.Blocks[i]
			}
		}
	}
	if p.Docs == nil {
		return l
	}
	for _, pages := range []map[string]*providerdocs.Page{p.Docs.Resources, p.Docs.DataSources} {
		for _, name := range slices.Sorted(maps.Keys(pages)) {
			for i := range pages[name].Examples {
				l.index(pages[name], &pages[name].Examples[i])
			}
		}
	}
	return l
}

func (l *library) index(page *providerdocs.Page, example *providerdocs.Example) {
	for i := range example.Blocks {
		s := source{&example.Blocks[i], example, page}
		if r := l.resource(s.block.Address); r != nil {
			l.blocks[r] = append(l.blocks[r], s)
		}
		for _, link := range s.block.Links() {
			r, name := l.resource(link.To.Address), lastName(link.Field)
			if !link.Partial {
				l.pointers[name]++
			}
			if r == nil {
				continue
			}
			if target, ok := s.declared(link.To.Address); ok {
				l.uses[r] = append(l.uses[r], use{target, s, link.Field})
			}
			if l.usual[name] == nil {
				l.usual[name] = map[model.Target]int{}
			}
			if !link.Partial {
				l.usual[name][model.Target{Resource: r, Attribute: link.To.Attribute}]++
			}
		}
	}
}

func lastName(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

// declared finds a block in the same example, or else on the same page.
func (s source) declared(address providerdocs.Address) (source, bool) {
	if s.page == nil {
		return source{}, false
	}
	for i := -1; i < len(s.page.Examples); i++ {
		example := s.example
		if i >= 0 {
			example = &s.page.Examples[i]
		}
		for j := range example.Blocks {
			if example.Blocks[j].Address == address {
				return source{&example.Blocks[j], example, s.page}, true
			}
		}
	}
	return source{}, false
}

func (l *library) arguments(r *model.Resource, b *providerdocs.Block) sample.Arguments {
	if l.conformed[b] == nil {
		l.conformed[b] = l.subject(r).Conform(b.Arguments)
	}
	return l.conformed[b]
}

type candidate struct {
	source
	cost int
}

// maxCandidates bounds the blocks that are tried from a kind's own page, and those from others.
const maxCandidates = 8

// candidates returns the blocks that a kind's example could start from, cheapest first.
func (l *library) candidates(r *model.Resource) []candidate {
	var own, visitors []candidate
	page := l.Docs.Page(r.Mode, r.Type)
	for _, s := range l.blocks[r] {
		switch {
		case s.page == page && len(own) < maxCandidates:
			own = append(own, candidate{s, costOfRank * len(own)})
		case s.page != page && len(visitors) < maxCandidates && !l.sketchy(r, s.block):
			visitors = append(visitors, candidate{s, costOfVisitor + costOfRank*maxCandidates})
		}
	}
	return append(append(own, visitors...), candidate{source{block: l.smallest[r]}, costOfSmallest})
}

// sketchy reports whether a page has left a block's details to its reader.
func (l *library) sketchy(r *model.Resource, b *providerdocs.Block) bool {
	return b.Refusal != "" || len(b.Arguments) == 0 || value{Object: l.arguments(r, b)}.Any(func(v value) bool { return v.Guess })
}

// precedents returns the blocks that other examples declare where a user like this one needs the
// target, most alike first. A certificate's mount is not just any mount, and a page of the same family knows which.
func (l *library) precedents(target, user *model.Resource, field, name string) []use {
	d := demand{target, user, field, name}
	if known, ok := l.alike[d]; ok {
		return known
	}
	likeness := func(u use) (n int) {
		n = 10 * sharedWords(u.user.block.Type, user.Type)
		for _, alike := range []bool{u.user.block.Type == user.Type, u.field == field, u.block.Name == name} {
			if alike {
				n += 3
			}
		}
		return n
	}
	var alike []use
	for _, u := range l.uses[target] {
		// Every type shares the provider's name.
		if sharedWords(u.user.block.Type, user.Type) > 1 && !l.sketchy(target, u.block) {
			alike = append(alike, u)
		}
	}
	slices.SortStableFunc(alike, func(a, b use) int { return cmp.Compare(likeness(b), likeness(a)) })
	l.alike[d] = alike[:min(len(alike), maxCandidates)]
	return l.alike[d]
}

// sharedWords counts the words with which two names start.
func sharedWords(a, b string) (n int) {
	for a != "" && b != "" {
		var first, other string
		first, a, _ = strings.Cut(a, "_")
		if other, b, _ = strings.Cut(b, "_"); first != other {
			break
		}
		n++
	}
	return n
}

// usualTarget returns the attribute that most examples give to the fields of a name, if it is
// one that only an apply can tell. A literal in its place cannot be right.
func (l *library) usualTarget(name string) (model.Target, bool) {
	for t, count := range l.usual[name] {
		if f := t.Resource.Root.Field(t.Attribute); count > 1 && 2*count > l.pointers[name] && t.Resource.Mode == tf.Managed && f != nil {
			return t, f.Computed && !f.Required && f.Visible() && f.Type.Kind == schema.String && !sample.NamesResource(t.Resource.Type, f.Name)
		}
	}
	return model.Target{}, false
}

// relative returns the kind that a field such as role_name names, if the user's family has one: its type
// is the user's with more words, ends in that noun, and is named by the same field.
func (l *library) relative(user *model.Resource, name string) (model.Target, bool) {
	noun, ok := strings.CutSuffix(name, "_name")
	if !ok || sample.NamesResource(user.Type, name) {
		return model.Target{}, false
	}
	family, ending := user.Type+"_", "_"+noun
	belongsToUser := func(f *model.Field) bool {
		return f.Reference != nil && slices.ContainsFunc(f.Reference.Targets, func(t model.Target) bool { return t.Resource == user })
	}
	for _, r := range l.Resources {
		if r.Mode != tf.Managed || !strings.HasPrefix(r.Type, family) || !strings.HasSuffix(r.Type, ending) {
			continue
		}
		if at, ok := locate(r, name); ok && !at.secret && !slices.ContainsFunc(r.Root.Fields, belongsToUser) {
			return model.Target{Resource: r, Attribute: name}, true
		}
	}
	return model.Target{}, false
}

// twin returns the resource that a data source reads, if the project has it.
func (l *library) twin(a providerdocs.Address) *model.Resource {
	if a.Mode != tf.Data {
		return nil
	}
	return l.Resource(tf.Managed, a.Type)
}
