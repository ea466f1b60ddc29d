package infer

import (
	"maps"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/tf/schema"
)

// A candidate is a resource whose name ends in some noun.
type candidate struct {
	*resource
	// lead counts the words before the noun.
	lead int
}

// A serviceNoun is a noun within a service.
type serviceNoun struct{ service, noun string }

// An index finds resources by the ends of their names.
type index struct {
	// all holds the resources and then the data sources, by name.
	all []*resource

	whole     map[string]*resource
	byNoun    map[string][]candidate
	byService map[serviceNoun][]candidate
	// lookups holds the nouns that a service has a data source for.
	lookups map[serviceNoun]bool
	// families holds the starts of names that are one word short of a resource, or less.
	families map[string]bool
	// sizes counts the resources of each service.
	sizes map[string]int
	// serviceWords holds the words in the names of each service, after the first.
	serviceWords map[serviceNoun]bool
	// nameWords holds the words that come before the last in any name, and configured what each service's resources configure.
	nameWords  map[string]bool
	configured map[serviceNoun]bool
	// children holds the resources whose names are one word longer than each start.
	children map[string][]*resource
	// pairs counts the names in which two words follow each other, and general holds the
	// resource that makes such a thing of any type.
	pairs   map[string]int
	general map[string]*resource

	// linked holds the names of the fields that some example fills from a resource.
	linked map[string]bool

	terms map[string]term
	prose map[string]*prose
}

func newIndex(p *schema.Provider) *index {
	ix := &index{
		whole: map[string]*resource{}, byNoun: map[string][]candidate{}, byService: map[serviceNoun][]candidate{},
		lookups: map[serviceNoun]bool{}, families: map[string]bool{}, sizes: map[string]int{}, terms: map[string]term{},
		serviceWords: map[serviceNoun]bool{}, children: map[string][]*resource{}, pairs: map[string]int{},
		linked: map[string]bool{}, nameWords: map[string]bool{}, configured: map[serviceNoun]bool{}, general: map[string]*resource{}, prose: map[string]*prose{},
	}
	for _, r := range resources(p.Resources, false) {
		ix.all = append(ix.all, r)
		// A name in the plural manages a set of things, and a default one adopts a
		// thing that another resource stands for.
		if r.standsIn = plural(r.name) || slices.Contains(r.words[:len(r.words)-1], "default"); r.standsIn {
			continue
		}
		for i, word := range r.words[1:] {
			ix.serviceWords[serviceNoun{r.service(), word}] = true
			ix.nameWords[r.words[i]] = true
			ix.pairs[r.words[i]+" "+word]++
		}
		ix.configured[serviceNoun{r.service(), r.configures()}] = true
		start := strings.Join(r.words[:len(r.words)-1], "")
		ix.children[start] = append(ix.children[start], r)
		ix.sizes[r.service()]++
		if ix.whole[r.tails[0]] == nil {
			ix.whole[r.tails[0]] = r
		}
		ix.families[r.tails[0]] = true
		ix.families[start] = true
		for lead, noun := range r.tails {
			ix.byNoun[noun] = append(ix.byNoun[noun], candidate{r, lead})
			key := serviceNoun{r.service(), noun}
			ix.byService[key] = append(ix.byService[key], candidate{r, lead})
		}
	}
	for _, r := range ix.all {
		for _, whole := range ix.ancestors(r) {
			whole.parts++
		}
	}
	for _, r := range resources(p.DataSources, true) {
		ix.all = append(ix.all, r)
		if len(r.words) > 1 {
			ix.lookups[serviceNoun{r.service(), r.tails[1]}] = true
		}
	}
	common := ix.commonFields(p.Resources)
	for _, r := range ix.all {
		r.common = common
	}
	ix.findGeneral()
	return ix
}

// commonFields are the optional fields that most resources have. They never say what a resource is called.
type commonFields struct {
	all map[string]bool
	// scopes are those that are named after a resource, such as a project, and so say where a thing is.
	scopes map[string]bool
}

func (ix *index) commonFields(schemas map[string]*schema.Resource) *commonFields {
	counts, common := map[string]int{}, &commonFields{all: map[string]bool{}, scopes: map[string]bool{}}
	for _, r := range schemas {
		for _, f := range r.Fields {
			if f.Optional && f.Name != "id" && f.Name != "name" {
				counts[f.Name]++
			}
		}
	}
	for name, n := range counts {
		if n >= 10 && 2*n > len(schemas) {
			common.all[name], common.scopes[name] = true, ix.whole[name] != nil
		}
	}
	return common
}

// plural reports whether a name ends in a plural. Settings and the like are one thing.
func plural(name string) bool {
	last := lastWord(name)
	return len(last) > 3 && strings.HasSuffix(last, "s") && !strings.ContainsRune("suai", rune(last[len(last)-2])) && !fillerWords.Has(stem(last))
}

func lastWord(name string) string { return name[strings.LastIndexByte(name, '_')+1:] }

// isService reports whether a word heads a fair number of resources, or is an
// acronym that heads a few, and is not a resource itself. The second word of such
// a name can stand alone; that of a launch template or a route table cannot.
func (ix *index) isService(word string) bool {
	return (ix.sizes[word] >= 3 || ix.sizes[word] == 2 && len(word) <= 3) && ix.whole[word] == nil && !fillerWords.Has(word)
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
func (ix *index) ancestors(r *resource) []*resource {
	var found []*resource
	for i := len(r.words) - 1; i > 0; i-- {
		if whole := ix.whole[r.tails[0][:len(r.tails[0])-len(r.tails[i])]]; whole != nil {
			found = append(found, whole)
		}
	}
	return found
}
