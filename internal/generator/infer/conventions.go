package infer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/tf/schema"
)

// conventions are how a provider names its references, as the fields that leave no
// doubt show. Each resource counts once, however often it repeats a field.
type conventions struct {
	// named counts, for each form, the resources of other services that name a target.
	named map[mention]int
	// usual is the target that a noun most often stands for outside its service,
	// and serviceDefault is the most often named target of each service.
	usual          map[string]*majority
	serviceDefault map[string]*majority
	// plain counts the resources with a field that ends in a word, and formed
	// those with a field that is just that word and a form.
	// withID counts those among the latter where the form is an ID.
	plain, formed, withID map[string]int
	// forms counts the references of each form, and references all of them.
	forms      [formCount]int
	references int

	// targets counts the resources that some field names by ID, and ownIDs those
	// among them that have an attribute for it, as a zone has a zone_id.
	targets, ownIDs int
	// paths counts the fields whose description shows a path as their format.
	paths int

	// cited counts the fields that refer to a target, and knownTo holds the other services that do.
	cited   map[*resource]int
	knownTo map[*resource]map[string]bool
	// ending counts the fields whose noun ends in some words, and meaning those among them that have a target.
	ending  map[string]int
	meaning map[reading]int
	// qualifiers holds the words that come before a target's noun in such fields.
	qualifiers map[reading]bool
}

// A reading is a noun, taken to mean a resource.
type reading struct {
	noun   string
	target *resource
}

// A mention is a target, named in a form.
type mention struct {
	target *resource
	form   form
}

// A majority finds the resource that most votes go to.
type majority struct {
	votes  map[*resource]int
	total  int
	leader *resource
}

func vote(byKey map[string]*majority, key string, r *resource) {
	if byKey[key] == nil {
		byKey[key] = &majority{}
	}
	byKey[key].vote(r)
}

func (t *majority) vote(r *resource) {
	if t.votes == nil {
		t.votes, t.leader = map[*resource]int{}, r
	}
	t.total++
	if t.votes[r]++; t.votes[r] > t.votes[t.leader] {
		t.leader = r
	}
}

// winner returns the resource with two thirds of the votes, if there is one.
func (t *majority) winner() *resource {
	if t == nil || 3*t.votes[t.leader] < 2*t.total {
		return nil
	}
	return t.leader
}

// detectConventions counts how the arguments with one sure target are named.
func (ix *index) detectConventions(args []*argument) *conventions {
	conv := &conventions{
		named: map[mention]int{}, usual: map[string]*majority{}, serviceDefault: map[string]*majority{},
		plain: map[string]int{}, formed: map[string]int{}, withID: map[string]int{},
	}
	type use struct {
		owner, target *resource
		noun          string
		form          form
	}
	seen := map[use]bool{}
	first := func(u use) bool {
		was := seen[u]
		seen[u] = true
		return !was
	}
	for _, arg := range args {
		p := arg.term
		if arg.owner.data || len(p.noun) == 0 {
			continue
		}
		if p.form == bare && first(use{owner: arg.owner, noun: p.head()}) {
			conv.plain[p.head()]++
		} else if p.form != bare && len(p.noun) == 1 && first(use{owner: arg.owner, noun: p.head(), form: byID}) {
			conv.formed[p.head()]++
			if p.form == byID {
				conv.withID[p.head()]++
			}
		}
		if len(arg.matches) != 1 || arg.matches[0].term.indirect {
			continue
		}
		t := arg.matches[0].target
		if arg.required() {
			t.neededBy++
		}
		if p.form == byID && first(use{target: t}) {
			conv.targets++
			if own(t, "id", 1) != nil {
				conv.ownIDs++
			}
		}
		if !first(use{owner: arg.owner, target: t, form: p.form}) {
			continue
		}
		conv.forms[p.form]++
		conv.references++
		if arg.field.Description != "" && arg.prose.showsPath() {
			conv.paths++
		}
		if t.service() != arg.owner.service() {
			ix.countNaming(conv, t, p.form)
		}
	}
	return conv
}

func (ix *index) countNaming(conv *conventions, t *resource, f form) {
	conv.named[mention{t, f}]++
	vote(conv.serviceDefault, t.service(), t)
	for lead, noun := range t.tails {
		if lead == 0 || lead == 1 && ix.isService(t.service()) || lead < len(t.tails)-1 {
			vote(conv.usual, noun, t)
		}
	}
}

// countCitations notes how well known each target is by now.
func (conv *conventions) countCitations(args []*argument) {
	conv.cited, conv.knownTo = map[*resource]int{}, map[*resource]map[string]bool{}
	conv.ending, conv.meaning = map[string]int{}, map[reading]int{}
	conv.qualifiers = map[reading]bool{}
	// A description that is pasted into many resources counts a few times only.
	repeats := map[*prose]int{}
	for _, arg := range args {
		if repeats[arg.prose]++; arg.owner.data || arg.prose.text != "" && repeats[arg.prose] > 5 {
			continue
		}
		for _, noun := range arg.term.tails {
			if conv.ending[noun]++; len(arg.matches) == 1 {
				conv.meaning[reading{noun, arg.matches[0].target}]++
			}
		}
		if len(arg.matches) != 1 {
			continue
		}
		t := arg.matches[0].target
		conv.cited[t]++
		for _, word := range slices.Concat(arg.term.noun, arg.prose.subject.noun) {
			conv.qualifiers[reading{word, t}] = true
		}
		if t.service() != arg.owner.service() {
			if conv.knownTo[t] == nil {
				conv.knownTo[t] = map[string]bool{}
			}
			conv.knownTo[t][arg.owner.service()] = true
		}
	}
}

// likelier orders targets by how often they are referred to.
func (conv *conventions) likelier(a, b *resource) int {
	return cmp.Or(cmp.Compare(conv.cited[b], conv.cited[a]), strings.Compare(a.name, b.name))
}

// sample is how many cases it takes to tell a convention from chance.
const sample = 50

// rare reports whether the provider hardly ever writes a reference in a form.
func (conv *conventions) rare(f form) bool {
	return conv.references >= sample && 20*conv.forms[f] < conv.references
}

// pathIDs reports whether the provider's IDs are paths, which find a resource
// from anywhere, while names need their surroundings.
func (conv *conventions) pathIDs() bool { return conv.paths >= sample }

// knownByOwnID reports whether others know a resource by an attribute such as
// zone_id, rather than by id. In a provider where those are the exception, they
// hold something else: a GUID next to the real ID, or a name that the user chose.
func (conv *conventions) knownByOwnID(attribute *schema.Field) bool {
	if conv.targets < sample {
		return attribute.Computed
	}
	return 6*conv.ownIDs > conv.targets
}

// count returns how many resources of other services name r in a form.
func (conv *conventions) count(r *resource, f form) int { return conv.named[mention{r, f}] }

// supports reports whether other fields name r often enough for the last words
// of a term to mean it.
func (conv *conventions) supports(r *resource, p term, words int) bool {
	switch {
	case words > 1:
		return true
	case p.form == byARN:
		// An ARN is always that of a resource, so it needs the least support.
		return conv.count(r, byARN) >= 2 || r.neededBy > 0 && exact(p, r, 1)
	case p.form != bare:
		return conv.count(r, p.form) >= 5 && (p.form != byName || exact(p, r, 1) || conv.pointer(p.head()))
	default:
		return conv.pointer(p.head()) && (2*conv.formed[p.head()] >= sample || exact(p, r, 1) && 2*conv.count(r, conv.usualForm(r)) >= conv.plain[p.head()])
	}
}

// usualForm returns the form in which other services most often name r, or bare.
func (conv *conventions) usualForm(r *resource) form {
	best, most := bare, 0
	for _, f := range [...]form{byID, byName, byARN, byEmail} {
		n := conv.count(r, f)
		if f == byARN {
			// Fields that want an ARN nearly always say so.
			n = (n + 2) / 3
		}
		if n > most {
			best, most = f, n
		}
	}
	return best
}

// pointer reports whether a noun on its own is likely to identify something. A
// role or a subnet does, since most fields ask for one by ARN or ID. A key or a
// version is far more often a plain value.
func (conv *conventions) pointer(noun string) bool {
	return conv.formed[noun] >= 3 && 2*conv.formed[noun] >= conv.plain[noun]
}
