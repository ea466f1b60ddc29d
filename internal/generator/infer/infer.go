// Package infer finds the fields of a schema that point to other resources.
//
// It knows English and Terraform's habits, and no provider. A field is judged
// in three steps:
//
//  1. Its name is read as a noun and a form: role_arn is the ARN of a role
//     (phrase.go). Where the name says too little, the block around the field or
//     its description may supply the noun.
//  2. The noun is matched against the ends of resource names. The candidates are
//     ranked by how much of their name the field's surroundings account for
//     (target.go).
//  3. The form picks the attribute (attribute.go).
//
// Fields that leave no doubt are settled first, and teach the provider's habits
// (habits.go). Those settle the rest (fallback.go): where many fields say
// iam_role_arn, a plain role_arn means the same.
//
// The whole schema is always read, so the answer for a field does not depend on
// which resources are generated. When in doubt, there is no answer.
package infer

import (
	"slices"

	"github.com/jetway-io/jetway/internal/tf/schema"
)

// A Reference says that a field takes its value from an attribute of a resource.
type Reference struct {
	// Field is a dotted Terraform path.
	Field string
	// Target is the Terraform type of a resource, and Attribute is a top-level
	// string of it that the schema does not mark as sensitive.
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

// References infers the references of a provider. Its time is linear in the
// number of fields.
func References(p *schema.Provider) Result {
	c := newCatalogue(p)
	sites := c.sites()

	for _, s := range sites {
		s.matches = c.match(s, nil)
	}
	h := c.learn(sites)
	for _, s := range sites {
		if s.open {
			s.matches = c.match(s, h)
		}
	}
	dropBackward(sites)
	markScoped(sites)

	result := Result{Resources: map[string][]Reference{}, DataSources: map[string][]Reference{}}
	for _, s := range sites {
		into := result.Resources
		if s.owner.data {
			into = result.DataSources
		}
		for _, m := range s.matches {
			if c := attribute(s, m, h); c.attribute != "" {
				into[s.owner.name] = append(into[s.owner.name], Reference{
					Field: s.path(), Target: m.target.name, Attribute: c.attribute, Reason: m.reason + "; " + c.why,
				})
			}
		}
	}
	return result
}

// dropBackward removes references from a resource to its own parts. A queue's
// policy is not a reference to the queue policy resource: that one needs the
// queue, so neither could be created.
func dropBackward(sites []*site) {
	type edge struct{ from, to *resource }
	needs := map[edge]bool{}
	for _, s := range sites {
		for _, m := range s.matches {
			if s.demanded() && !m.phrase.related() {
				needs[edge{s.owner, m.target}] = true
			}
		}
	}
	for _, s := range sites {
		s.matches = slices.DeleteFunc(s.matches, func(m match) bool {
			if m.target == s.owner || !needs[edge{m.target, s.owner}] || s.owner.extends(m.target) {
				return false
			}
			// A disk may well start from the snapshot of another disk, by its ID.
			return m.phrase.form == bare || m.phrase.borrowed || m.target.extends(s.owner) && !m.phrase.related()
		})
	}
}

// markScoped finds the resources that live inside another of their service.
func markScoped(sites []*site) {
	for _, s := range sites {
		if s.demanded() && len(s.matches) > 0 && s.matches[0].target.service() == s.owner.service() {
			s.owner.scoped = true
		}
	}
}
