package infer

import (
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// An argument is an input that could hold a reference.
type argument struct {
	owner   *resource
	parents []*schema.Field
	field   *schema.Field
	term    term
	prose   *prose
	// usage is what the examples in the docs give to the field, or nil.
	usage *usage

	matches []match
	// unresolved marks an argument whose target may depend on the provider's conventions.
	unresolved bool
	// refused marks one whose target was taken back, so that it gets no other.
	refused bool
	// local marks one that names something inside its own resource.
	local bool
	// context holds the words around the field, once they are needed. The first
	// named of them are from names, and the rest from the description.
	context []string
	named   int
}

func (arg *argument) path() string {
	var b strings.Builder
	for _, parent := range arg.parents {
		b.WriteString(parent.Name)
		b.WriteByte('.')
	}
	b.WriteString(arg.field.Name)
	return b.String()
}

func (arg *argument) list() bool { return arg.field.Type.Elem != nil }

// required reports whether every configuration of the owner sets the field.
func (arg *argument) required() bool { return len(arg.parents) == 0 && arg.field.Required }

// matchOf returns the match that has a target, or nil.
func (arg *argument) matchOf(target *resource) *match {
	if i := slices.IndexFunc(arg.matches, func(m match) bool { return m.target == target }); i >= 0 {
		return &arg.matches[i]
	}
	return nil
}

// related reports whether the name of the field, or of the block around it, holds a relation.
func (arg *argument) related() bool {
	names := arg.field.Name
	if len(arg.parents) > 0 {
		names += "_" + arg.parents[len(arg.parents)-1].Name
	}
	return slices.ContainsFunc(strings.Split(names, "_"), relationWords.Has)
}

// siblings returns the fields of the block that the field is in.
func (arg *argument) siblings() schema.Fields {
	if len(arg.parents) == 0 {
		return arg.owner.fields
	}
	return arg.parents[len(arg.parents)-1].Type.Innermost().Fields
}

// credential reports whether the field is half of a login, as a client_id beside a
// client_secret is. That is most often for another system.
func (arg *argument) credential() bool {
	start, ok := strings.CutSuffix(arg.field.Name, "_id")
	return ok && arg.siblings().Get(start+"_secret") != nil
}

// around reports whether a word occurs in the owner's name or the field's path,
// and whether it occurs there or in the description.
func (ix *index) around(arg *argument, word string) (inNames, anywhere bool) {
	if arg.context == nil {
		arg.context = append(make([]string, 0, 32), arg.owner.words...)
		for _, f := range arg.parents {
			arg.context = append(arg.context, ix.term(f.Name).noun...)
		}
		arg.context = append(arg.context, arg.term.noun...)
		arg.named = len(arg.context)
		arg.context = append(arg.context, arg.prose.words...)
	}
	for i, w := range arg.context {
		if w[0] != word[0] {
			continue
		}
		// The word may be spelled as two, as in secrets_manager.
		if rest, ok := strings.CutPrefix(word, w); ok && (rest == "" || i+1 < len(arg.context) && strings.TrimPrefix(rest, "s") == arg.context[i+1]) {
			return i < arg.named, true
		}
	}
	return false, false
}

// term parses a name once. The largest schemas repeat a few a great many times.
func (ix *index) term(name string) term {
	p, ok := ix.terms[name]
	if !ok {
		p = parse(name)
		ix.terms[name] = p
	}
	return p
}

// describe reads a description once.
func (ix *index) describe(description string) *prose {
	p := ix.prose[description]
	if p == nil {
		p = read(description)
		ix.prose[description] = p
	}
	return p
}

// documentedDepth is how deep a field may be for its description to be looked up in the
// docs. Only the blocks of recursive schemas go deeper, and those by the hundred thousand.
const documentedDepth = 5

// arguments lists the inputs that have some chance of a match.
func (ix *index) arguments(docs *providerdocs.Docs) []*argument {
	var all []*argument
	var page *providerdocs.Page
	var walk func(owner *resource, parents []*schema.Field, fields schema.Fields, u *usage)
	walk = func(owner *resource, parents []*schema.Field, fields schema.Fields, u *usage) {
		for _, f := range fields {
			if !f.Required && !f.Optional && f.Form != schema.Member || f.Sensitive || f.WriteOnly {
				continue
			}
			item, used := f.Type, u.at(f.Name)
			if item.Kind == schema.List || item.Kind == schema.Set {
				item = item.Elem
			}
			if !identifying(item) {
				walk(owner, append(parents, f), f.Type.Innermost().Fields, used)
				continue
			}
			linked := used != nil && len(used.links) > 0
			if item.Kind != schema.String && !linked {
				continue
			}
			arg := argument{owner: owner, parents: parents, field: f, term: ix.term(f.Name), usage: used}
			description := f.Description
			if description == "" && len(page.Fields) > 0 && len(parents) <= documentedDepth {
				description = page.Field(arg.path()).Description
			}
			if linked || description != "" || ix.linked[f.Name] && len(parents) <= documentedDepth || ix.mayRefer(arg.term, len(parents), len(fields)) {
				kept := arg
				kept.parents, kept.prose = slices.Clone(parents), ix.describe(description)
				all = append(all, &kept)
			}
		}
	}
	parents := make([]*schema.Field, 0, 32)
	for _, r := range ix.all {
		page = docs.Page(r.mode(), r.name)
		walk(r, parents, r.fields, r.usage)
	}
	return all
}

// pointerFields is the most fields that a block has if it only points to
// something. A larger block with a name or an id defines a thing of its own.
const pointerFields = 3

func (ix *index) mayRefer(p term, depth, siblings int) bool {
	switch {
	case p.form == byARN:
		return true
	case len(p.noun) == 0:
		return p.form != bare && (depth == 0 || siblings <= pointerFields)
	default:
		return p.form == byID || keyWords.Has(p.head()) || slices.ContainsFunc(p.tails, func(noun string) bool { return ix.byNoun[noun] != nil })
	}
}

func holdsText(t *schema.Type) bool {
	if t.Kind == schema.List || t.Kind == schema.Set {
		t = t.Elem
	}
	return t.Kind == schema.String
}
