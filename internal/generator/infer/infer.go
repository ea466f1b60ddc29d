// Package infer finds the fields of a schema that point to other resources.
//
// It knows English and Terraform's naming conventions, and no provider. A field is judged
// in three steps:
//
//  1. Its name is parsed into a term, which is a noun and a form: role_arn is the
//     ARN of a role (term.go). Where the name says too little, the block around
//     the field or its description (prose.go) may supply the noun.
//  2. The noun is matched against the ends of resource names. The candidates are
//     ranked by how much of their name the field's surroundings account for
//     (target.go).
//  3. The form picks one of the target's identities (attribute.go, identity.go).
//
// Fields that leave no doubt are settled first, and show the provider's own
// conventions (conventions.go). Those settle others (fallback.go): where many
// fields say iam_role_arn, a plain role_arn means the same. The rest may be settled by a
// description that says that they identify something (described.go), by the whole that
// their resource is a part of (parent.go), or by the fields of their name (peers.go).
//
// The examples in the provider's docs have the last word (examples.go).
//
// The whole schema is always read, so the answer for a field does not depend on
// which resources are generated. When in doubt, there is no answer.
package infer

import (
	"cmp"
	"slices"

	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// A Reference says that a field takes its value from an attribute of a resource.
type Reference struct {
	// Field is a dotted Terraform path.
	Field string
	// Target is the Terraform type of a resource, and Attribute is a top-level
	// string or number of it that the schema does not mark as sensitive.
	Target    string
	Attribute string
	Reason    string
}

// A Result holds the references of each resource and data source, by Terraform
// type. A field with several targets has an entry for each, best first.
type Result struct {
	Resources   map[string][]Reference
	DataSources map[string][]Reference
}

// References infers the references of a provider, whose docs may be nil. Its time is
// linear in the number of fields.
func References(p *schema.Provider, docs *providerdocs.Docs) Result {
	ix := newIndex(p)
	ix.readExamples(docs)
	args := ix.arguments(docs)
	markLocal(args)
	// fill applies a rule to the text fields that have no target yet.
	fill := func(rule func(*argument) []match) {
		for _, arg := range args {
			if len(arg.matches) == 0 && holdsText(arg.field.Type) {
				arg.matches = rule(arg)
			}
		}
	}

	fill(func(arg *argument) []match { return ix.match(arg, nil) })
	conv := ix.detectConventions(args)
	fill(func(arg *argument) []match {
		if !arg.unresolved {
			return nil
		}
		return ix.match(arg, conv)
	})
	// The first round makes more targets well known for the second.
	for range 2 {
		conv.countCitations(args)
		fill(func(arg *argument) []match { return ix.byProse(arg, conv) })
	}
	markNeeds(args)
	fill(ix.byWholeKey)
	dropBackward(args)
	for _, arg := range args {
		arg.matches = withAttributes(arg, arg.matches, conv)
		// Of equally good targets, the one that is referred to most comes first.
		slices.SortStableFunc(arg.matches, func(a, b match) int { return cmp.Compare(conv.cited[b.target], conv.cited[a.target]) })
	}

	ix.byPeers(args, conv)
	if docs != nil {
		byExamples(args)
		ix.byPeers(args, conv)
	}

	result := Result{Resources: map[string][]Reference{}, DataSources: map[string][]Reference{}}
	for _, arg := range args {
		into := result.Resources
		if arg.owner.data {
			into = result.DataSources
		}
		for _, m := range arg.matches {
			into[arg.owner.name] = append(into[arg.owner.name], Reference{
				Field: arg.path(), Target: m.target.name, Attribute: m.fixed.attribute, Reason: m.reason + "; " + m.fixed.why,
			})
		}
	}
	return result
}

// dropBackward removes references from a resource to its own parts. A queue's
// policy is not a reference to the queue policy resource: that one needs the
// queue, so neither could be created.
func dropBackward(args []*argument) {
	type edge struct{ from, to *resource }
	needs := map[edge]bool{}
	for _, arg := range args {
		for _, m := range arg.matches {
			if arg.required() && !m.term.related() {
				needs[edge{arg.owner, m.target}] = true
			}
		}
	}
	for _, arg := range args {
		arg.matches = slices.DeleteFunc(arg.matches, func(m match) bool {
			if m.target == arg.owner || !needs[edge{m.target, arg.owner}] || arg.owner.extends(m.target) {
				return false
			}
			// A disk may well start from the snapshot of another disk, by its ID or its URL.
			doubtful := (m.term.form == bare || m.term.indirect) && (arg.prose.claim != located || arg.required())
			backward := doubtful || m.target.extends(arg.owner) && !m.term.related()
			arg.refused = arg.refused || backward
			return backward
		})
	}
}

// markLocal finds the identifiers that only have a meaning inside their resource. Where
// one picks a block of its own resource, its nested namesakes in that service do so too.
func markLocal(args []*argument) {
	nested := func(arg *argument) bool { return arg.term.form == byIdentifier && len(arg.parents) > 1 }
	local := map[serviceNoun]bool{}
	for _, arg := range args {
		if nested(arg) && arg.namesOwnBlock() {
			local[serviceNoun{arg.owner.service(), arg.field.Name}] = true
		}
	}
	for _, arg := range args {
		arg.local = nested(arg) && local[serviceNoun{arg.owner.service(), arg.field.Name}]
	}
}

// markNeeds notes what each resource requires, and whether it lives inside another of its service.
func markNeeds(args []*argument) {
	for _, arg := range args {
		if arg.required() && len(arg.matches) > 0 {
			arg.owner.needs = append(arg.owner.needs, arg.matches[0].target)
			arg.owner.scoped = arg.owner.scoped || arg.matches[0].target.service() == arg.owner.service()
		}
	}
}
