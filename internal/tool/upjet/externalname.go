package upjet

import (
	"regexp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/tf/schema"
)

// externalName works out how the resource is named. What the code says must agree with
// what Upjet generated from it, and a name that is in doubt has to be given in the spec.
func (r *resourceReader) externalName(published fields) externalNameRule {
	canName := func(name string) bool {
		f := r.terraform.Fields.Get(name)
		return f != nil && (f.Required || f.Optional) && f.Type.Kind == schema.String && !f.Sensitive && !f.WriteOnly &&
			!slices.Contains(r.kind.versions[0].sensitive, name)
	}
	hidden := func(name string) bool {
		shown := published.byName(name)
		return canName(name) && (shown == nil || !shown.inSpec || shown.onlyEarlier)
	}
	n, known := r.naming(hidden)
	if !known || (n.setsMore || len(r.settings.setters) > 0) && !n.fromProvider {
		field := r.likelyName(hidden)
		if c := r.kind.controller(); field == "" || c != nil && !c.namesAfterObject {
			r.lose(ExternalNameDiffers, "")
			return externalNameRule{}
		}
		r.lose(NameNeeded, field)
		return externalNameRule{Field: field, Explicit: true}
	}

	if hidden(n.field) || canName(n.field) && !n.fromProvider {
		return externalNameRule{Field: n.field, Prefix: n.prefix, ID: r.idForm(n)}
	}
	// Only a plain argument at the top can be bound. Any other has to be given, or Terraform would make one up.
	if path, ok := attributePath(firstItem.Replace(n.field), r.terraform.Fields); ok && !n.fromProvider && isArgument(r.terraform.Fields, path) {
		r.rule.field(path).Required = true
	}
	attribute, isAttribute := pathOf(n.name)
	switch id := r.idForm(n); {
	case attribute == "id" && strings.Contains(id, string(externalName)):
		return externalNameRule{}
	case attribute == "id", n.name == nil, strings.Contains(id, string(externalName)) && !isAttribute:
		return externalNameRule{ID: id}
	case isAttribute:
		if path, ok := attributePath(attribute, r.terraform.Fields); ok && !strings.Contains(path, ".") {
			return externalNameRule{Attribute: path, ID: id}
		}
	}
	r.lose(ExternalNameDiffers, "")
	return externalNameRule{}
}

func isArgument(terraform schema.Fields, path string) bool {
	name, rest, deeper := strings.Cut(path, ".")
	f := terraform.Get(name)
	return (f.Optional || f.Required || f.Form == schema.Member) && (!deeper || isArgument(membersOf(f), rest))
}

// naming returns the first reading of the code that the generated controller and API bear out.
func (r *resourceReader) naming(hidden func(string) bool) (naming, bool) {
	candidates := r.settings.namings[r.kind.terraformType]
	guessed := candidates == nil
	if guessed {
		candidates = append(slices.Clone(r.settings.fallbacks), parameterAsIdentifier("name"), identifierFromProvider)
	}
	for _, n := range candidates {
		known, guess := !r.settings.unreadNaming[r.kind.terraformType], guessed
		r.eachSetting(r.configurators, func(setting string, value symbol) {
			if field, ok := strings.CutPrefix(setting, "ExternalName."); ok {
				n = r.setNaming(n, field, value)
			} else if setting == "ExternalName" {
				n, known = value.(naming)
				guess = false
			}
		})
		c := r.kind.controller()
		if known && (c == nil || c.namesAfterObject != n.fromProvider) && (!guess || n.field == "" && (c != nil || !hidden("name")) || hidden(n.field)) {
			return n, true
		}
	}
	return naming{}, false
}

var nameLike = regexp.MustCompile(`(^|_)(name|identifier|id)$`)

// likelyName returns the argument that Upjet has most likely taken out of the API to name the resource with, or "".
func (r *resourceReader) likelyName(hidden func(string) bool) (name string) {
	best := 0
	for _, f := range r.terraform.Fields {
		score := 0
		for points, holds := range []bool{nameLike.MatchString(f.Name), f.Name == "name" || hidden(f.Name+"_prefix"), f.Required} {
			if holds {
				score += 1 << points
			}
		}
		if f.Name != "id" && hidden(f.Name) && score > best {
			name, best = f.Name, score
		}
	}
	return name
}

var (
	placeholder = regexp.MustCompile(`\{\{([^{}]*)\}\}`)
	wellFormed  = regexp.MustCompile(`^[^{}]*(\{\{[^{}]+\}\}[^{}]*)+$`)
)

// idForm returns the form of the resource's id, or "" if that is the external name or is not known.
func (r *resourceReader) idForm(n naming) string {
	form := n.id
	if part, ok := n.name.(piece); ok && part.whole == theID && !strings.Contains(string(form), string(part.separator)) {
		if part.index < 0 {
			form = concat(unknown, part.separator, externalName)
		} else {
			form = concat(text(strings.Repeat(string(unknown+part.separator), part.index)), externalName, part.separator, unknown)
		}
	}
	id := placeholder.ReplaceAllStringFunc(string(form), func(whole string) string {
		path := whole[2 : len(whole)-2]
		for _, known := range []schema.Fields{r.terraform.Fields, r.schema.Config.Fields} {
			if found, ok := attributePath(path, known); ok && found == path {
				return whole
			}
		}
		if text(whole) == externalName {
			return whole
		}
		return string(unknown)
	})
	if text(id) == externalName || text(id) == unknown || !wellFormed.MatchString(id) {
		return ""
	}
	return id
}
