package infer

import (
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/tf/schema"
)

// An argument is an input that could hold a reference.
type argument struct {
	owner   *resource
	parents []*schema.Field
	field   *schema.Field
	term    term

	matches []match
	// unresolved marks an argument whose target may depend on the provider's conventions.
	unresolved bool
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

func (arg *argument) list() bool { return arg.field.Type.Kind != schema.String }

// required reports whether every configuration of the owner sets the field.
func (arg *argument) required() bool { return len(arg.parents) == 0 && arg.field.Required }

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
		arg.context = append(arg.context, stems(arg.field.Description[:min(len(arg.field.Description), 2*subjectBytes)])...)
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

// arguments lists the inputs that hold text and have some chance of a match.
func (ix *index) arguments() []*argument {
	var all []*argument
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
			p := ix.term(f.Name)
			if ix.mayRefer(p, len(parents), len(fields)) || f.Description != "" && len(p.noun) > 0 {
				all = append(all, &argument{owner: owner, parents: slices.Clone(parents), field: f, term: p})
			}
		}
	}
	parents := make([]*schema.Field, 0, 32)
	for _, r := range ix.all {
		walk(r, parents, r.fields)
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
		return p.form != bare && depth > 0 && siblings <= pointerFields
	default:
		return p.form == byID || slices.ContainsFunc(p.tails, func(noun string) bool { return ix.byNoun[noun] != nil })
	}
}

func holdsText(t *schema.Type) bool {
	if t.Kind == schema.List || t.Kind == schema.Set {
		t = t.Elem
	}
	return t.Kind == schema.String
}
