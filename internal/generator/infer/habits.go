package infer

import "github.com/jetway-io/jetway/internal/tf/schema"

// habits are what the fields that leave no doubt tell about a provider. Each
// resource counts once, however often it repeats a field.
type habits struct {
	// named counts, for each form, the resources of other services that name a target.
	named map[*resource]*[formCount]int
	// usual is the target that a noun most often stands for outside its service,
	// and chief is the most often named target of each service.
	usual map[string]*tally
	chief map[string]*tally
	// plain counts the resources with a field that ends in a word, and formed
	// those with a field that is just that word and a form.
	// withID counts those among the latter where the form is an ID.
	plain, formed, withID map[string]int
	// forms counts the references of each form.
	forms [formCount]int

	// targets counts the resources that some field names by ID, and ownIDs those
	// among them that have an attribute for it, as a zone has a zone_id.
	targets, ownIDs int
	// paths counts the fields whose description shows a path as their format.
	paths int
}

// A tally finds the resource that most votes go to.
type tally struct {
	votes  map[*resource]int
	total  int
	leader *resource
}

func vote(tallies map[string]*tally, key string, r *resource) {
	t := tallies[key]
	if t == nil {
		t = &tally{votes: map[*resource]int{}, leader: r}
		tallies[key] = t
	}
	t.total++
	if t.votes[r]++; t.votes[r] > t.votes[t.leader] {
		t.leader = r
	}
}

// winner returns the resource with two thirds of the votes, if there is one.
func (t *tally) winner() *resource {
	if t == nil || 3*t.votes[t.leader] < 2*t.total {
		return nil
	}
	return t.leader
}

func (c *catalogue) learn(sites []*site) *habits {
	h := &habits{
		named: map[*resource]*[formCount]int{}, usual: map[string]*tally{}, chief: map[string]*tally{},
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
	for _, s := range sites {
		p := s.phrase
		if s.owner.data || len(p.noun) == 0 {
			continue
		}
		if p.form == bare && first(use{owner: s.owner, noun: p.head()}) {
			h.plain[p.head()]++
		} else if p.form != bare && len(p.noun) == 1 && first(use{owner: s.owner, noun: p.head(), form: byID}) {
			h.formed[p.head()]++
			if p.form == byID {
				h.withID[p.head()]++
			}
		}
		if len(s.matches) != 1 || s.matches[0].phrase.borrowed {
			continue
		}
		t := s.matches[0].target
		if s.demanded() {
			t.neededBy++
		}
		if p.form == byID && first(use{target: t}) {
			h.targets++
			if own(t, "id", 1) != nil {
				h.ownIDs++
			}
		}
		if !first(use{owner: s.owner, target: t, form: p.form}) {
			continue
		}
		h.forms[p.form]++
		if showsPath(s.field.Description) {
			h.paths++
		}
		if t.service() != s.owner.service() {
			c.countNaming(h, t, p.form)
		}
	}
	return h
}

func (c *catalogue) countNaming(h *habits, t *resource, f form) {
	if h.named[t] == nil {
		h.named[t] = new([formCount]int)
	}
	h.named[t][f]++
	vote(h.chief, t.service(), t)
	for lead, noun := range t.tails {
		if lead == 0 || lead == 1 && c.isService(t.service()) || lead < len(t.tails)-1 {
			vote(h.usual, noun, t)
		}
	}
}

func (h *habits) references() int {
	total := 0
	for _, n := range h.forms {
		total += n
	}
	return total
}

// sample is how many cases it takes to tell a habit from chance.
const sample = 50

// rare reports whether the provider hardly ever writes a reference in a form.
func (h *habits) rare(f form) bool { return h.references() >= sample && 20*h.forms[f] < h.references() }

// pathIDs reports whether the provider's IDs are paths, which find a resource
// from anywhere, while names need their surroundings.
func (h *habits) pathIDs() bool { return h.paths >= sample }

// knownByOwnID reports whether others know a resource by an attribute such as
// zone_id, rather than by id. In a provider where those are the exception, they
// hold something else: a GUID next to the real ID, or a name that the user chose.
func (h *habits) knownByOwnID(attribute *schema.Field) bool {
	if h.targets < sample {
		return input(attribute) == nil
	}
	return 6*h.ownIDs > h.targets
}

// count returns how many resources of other services name r in a form.
func (h *habits) count(r *resource, f form) int {
	if counts := h.named[r]; counts != nil {
		return counts[f]
	}
	return 0
}

// supports reports whether other fields name r often enough for the last words
// of a phrase to mean it.
func (h *habits) supports(r *resource, p phrase, words int) bool {
	switch {
	case words > 1:
		return true
	case p.form == byARN:
		// An ARN is always that of a resource, so it needs the least support.
		return h.count(r, byARN) >= 2 || r.neededBy > 0 && exact(p, r, 1)
	case p.form != bare:
		return h.count(r, p.form) >= 5 && (p.form != byName || exact(p, r, 1) || h.pointer(p.head()))
	default:
		return h.pointer(p.head()) && (2*h.formed[p.head()] >= sample || exact(p, r, 1) && 2*h.count(r, h.usualForm(r)) >= h.plain[p.head()])
	}
}

// usualForm returns the form in which other services most often name r, or bare.
func (h *habits) usualForm(r *resource) form {
	best, most := bare, 0
	for _, f := range [...]form{byID, byName, byARN, byEmail} {
		n := h.count(r, f)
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
func (h *habits) pointer(noun string) bool {
	return h.formed[noun] >= 3 && 2*h.formed[noun] >= h.plain[noun]
}
