package infer

import (
	"maps"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/tf/schema"
)

// A resource is a resource or a data source, with its name taken apart.
type resource struct {
	name   string
	data   bool
	fields schema.Fields
	// words are the stems of the name, without the provider's prefix, and tails
	// are as in a phrase.
	words []string
	tails []string
	// parts counts the resources whose names extend this one's.
	parts int
	// neededBy counts the required fields that plainly refer to it.
	neededBy int
	// scoped says that the resource needs another of its service.
	scoped bool
	// declared holds the nouns of its named blocks, once they are needed.
	declared map[string]bool
}

// service is the first word of the name. It stands for the service even where
// that has more words, or where the provider has no services.
func (r *resource) service() string { return r.words[0] }

// shared counts the words with which both names start.
func (r *resource) shared(other *resource) int {
	n := 0
	for n < len(r.words) && n < len(other.words) && r.words[n] == other.words[n] {
		n++
	}
	return n
}

// extends reports whether r's name is other's with more words at the end.
func (r *resource) extends(other *resource) bool {
	return len(r.words) > len(other.words) && r.shared(other) == len(other.words)
}

// A candidate is a resource whose name ends in some noun.
type candidate struct {
	*resource
	// lead counts the words before the noun.
	lead int
}

// A local is a noun within a service.
type local struct{ service, noun string }

// A catalogue finds resources by the ends of their names.
type catalogue struct {
	// all holds the resources and then the data sources, by name.
	all []*resource

	whole     map[string]*resource
	byNoun    map[string][]candidate
	byService map[local][]candidate
	// lookups holds the nouns that a service has a data source for.
	lookups map[local]bool
	// families holds the starts of names that are one word short of a resource, or less.
	families map[string]bool
	// sizes counts the resources of each service.
	sizes map[string]int

	phrases map[string]phrase
}

func newCatalogue(p *schema.Provider) *catalogue {
	c := &catalogue{
		whole: map[string]*resource{}, byNoun: map[string][]candidate{}, byService: map[local][]candidate{},
		lookups: map[local]bool{}, families: map[string]bool{}, sizes: map[string]int{}, phrases: map[string]phrase{},
	}
	for _, r := range resources(p.Resources, false) {
		c.all = append(c.all, r)
		// A name in the plural manages a set of things, and a default one adopts a
		// thing that another resource stands for.
		if plural(r.name) || slices.Contains(r.words[:len(r.words)-1], "default") {
			continue
		}
		c.sizes[r.service()]++
		if c.whole[r.tails[0]] == nil {
			c.whole[r.tails[0]] = r
		}
		c.families[r.tails[0]] = true
		c.families[strings.Join(r.words[:len(r.words)-1], "")] = true
		for lead, noun := range r.tails {
			c.byNoun[noun] = append(c.byNoun[noun], candidate{r, lead})
			key := local{r.service(), noun}
			c.byService[key] = append(c.byService[key], candidate{r, lead})
		}
	}
	for _, r := range c.all {
		for _, whole := range c.ancestors(r) {
			whole.parts++
		}
	}
	for _, r := range resources(p.DataSources, true) {
		c.all = append(c.all, r)
		if len(r.words) > 1 {
			c.lookups[local{r.service(), r.tails[1]}] = true
		}
	}
	return c
}

// plural reports whether a name ends in a plural. Settings and the like are one thing.
func plural(name string) bool {
	last := lastWord(name)
	return len(last) > 3 && strings.HasSuffix(last, "s") && !strings.ContainsRune("suai", rune(last[len(last)-2])) && !fillers[stem(last)]
}

func lastWord(name string) string { return name[strings.LastIndexByte(name, '_')+1:] }

// isService reports whether a word heads a fair number of resources, or is an
// acronym that heads a few, and is not a resource itself. The second word of such
// a name can stand alone; that of a launch template or a route table cannot.
func (c *catalogue) isService(word string) bool {
	return (c.sizes[word] >= 3 || c.sizes[word] == 2 && len(word) <= 3) && c.whole[word] == nil && !fillers[word]
}

func resources(schemas map[string]*schema.Resource, data bool) []*resource {
	all := make([]*resource, 0, len(schemas))
	for _, name := range slices.Sorted(maps.Keys(schemas)) {
		if words := stems(name[strings.IndexByte(name, '_')+1:]); len(words) > 0 {
			all = append(all, &resource{name: name, data: data, fields: schemas[name].Fields, words: words, tails: tails(words)})
		}
	}
	return all
}

// ancestors returns the resources whose names r's extends, nearest first.
func (c *catalogue) ancestors(r *resource) []*resource {
	var found []*resource
	for i := len(r.words) - 1; i > 0; i-- {
		if whole := c.whole[r.tails[0][:len(r.tails[0])-len(r.tails[i])]]; whole != nil {
			found = append(found, whole)
		}
	}
	return found
}

// A site is an input that could hold a reference.
type site struct {
	owner   *resource
	parents []*schema.Field
	field   *schema.Field
	phrase  phrase

	matches []match
	// open marks a site whose target may depend on the provider's habits.
	open bool
	// context holds the words around the field, once they are needed. The first
	// named of them are from names, and the rest from the description.
	context []string
	named   int
}

func (s *site) path() string {
	var b strings.Builder
	for _, parent := range s.parents {
		b.WriteString(parent.Name)
		b.WriteByte('.')
	}
	b.WriteString(s.field.Name)
	return b.String()
}

func (s *site) list() bool { return s.field.Type.Kind != schema.String }

// demanded reports whether every configuration of the owner sets the field.
func (s *site) demanded() bool { return len(s.parents) == 0 && s.field.Required }

// around reports whether a word occurs in the owner's name or the field's path,
// and whether it occurs there or in the description.
func (c *catalogue) around(s *site, word string) (inNames, anywhere bool) {
	if s.context == nil {
		s.context = append(make([]string, 0, 32), s.owner.words...)
		for _, f := range s.parents {
			s.context = append(s.context, c.phrase(f.Name).noun...)
		}
		s.context = append(s.context, s.phrase.noun...)
		s.named = len(s.context)
		s.context = append(s.context, stems(s.field.Description[:min(len(s.field.Description), 2*subjectBytes)])...)
	}
	for i, w := range s.context {
		if w[0] != word[0] {
			continue
		}
		// The word may be spelled as two, as in secrets_manager.
		if rest, ok := strings.CutPrefix(word, w); ok && (rest == "" || i+1 < len(s.context) && strings.TrimPrefix(rest, "s") == s.context[i+1]) {
			return i < s.named, true
		}
	}
	return false, false
}

// phrase parses a name once. The largest schemas repeat a few a great many times.
func (c *catalogue) phrase(name string) phrase {
	p, ok := c.phrases[name]
	if !ok {
		p = parse(name)
		c.phrases[name] = p
	}
	return p
}

// sites lists the inputs that hold text and have some chance of a match.
func (c *catalogue) sites() []*site {
	var all []*site
	var walk func(owner *resource, parents []*schema.Field, fields schema.Fields)
	walk = func(owner *resource, parents []*schema.Field, fields schema.Fields) {
		for _, f := range fields {
			if !f.Required && !f.Optional && f.Form != schema.Member || f.Sensitive || f.WriteOnly {
				continue
			}
			if !holdsText(f.Type) {
				walk(owner, append(parents, f), f.Type.Innermost().Fields)
				continue
			}
			p := c.phrase(f.Name)
			if c.promising(p, len(parents), len(fields)) || f.Description != "" && len(p.noun) > 0 {
				all = append(all, &site{owner: owner, parents: slices.Clone(parents), field: f, phrase: p})
			}
		}
	}
	parents := make([]*schema.Field, 0, 32)
	for _, r := range c.all {
		walk(r, parents, r.fields)
	}
	return all
}

// pointerFields is the most fields that a block has if it only points to
// something. A larger block with a name or an id defines a thing of its own.
const pointerFields = 3

func (c *catalogue) promising(p phrase, depth, siblings int) bool {
	switch {
	case p.form == byARN:
		return true
	case len(p.noun) == 0:
		return p.form != bare && depth > 0 && siblings <= pointerFields
	default:
		return p.form == byID || slices.ContainsFunc(p.tails, func(noun string) bool { return c.byNoun[noun] != nil })
	}
}

func holdsText(t *schema.Type) bool {
	if t.Kind == schema.List || t.Kind == schema.Set {
		t = t.Elem
	}
	return t.Kind == schema.String
}
