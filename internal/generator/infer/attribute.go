package infer

import (
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/tf/schema"
)

// interchangeable is how many resources must name a target by ARN, and as many
// by ID, to show that the two are accepted alike.
const interchangeable = 20

// A choice is an attribute, and the reason for it. The zero choice is none.
type choice struct{ attribute, why string }

// pick chooses the first attribute that exists.
func pick(why string, attributes ...*schema.Field) choice {
	for _, f := range attributes {
		if f != nil {
			return choice{f.Name, why}
		}
	}
	return choice{}
}

// withAttributes gives each match its attribute, and drops those that have none.
func withAttributes(arg *argument, matches []match, conv *conventions) []match {
	for i, m := range matches {
		if m.fixed.attribute == "" {
			matches[i].fixed = attribute(arg, m, conv)
		}
	}
	return slices.DeleteFunc(matches, func(m match) bool { return m.fixed.attribute == "" })
}

// attribute picks what a field takes from its target. There is none if the
// target has nothing of the form that the field asks for, or the form is in doubt.
func attribute(arg *argument, m match, conv *conventions) choice {
	t, f := m.target, m.term.form
	if f != byARN && f != byEmail && f != byKey {
		if c := byPath(arg, m, conv); c.attribute != "" {
			return c
		}
	}
	why := "the field asks for "
	if key := text(t, arg.field.Name); f == bare && len(m.term.noun) > m.matched && key != nil && key.Required {
		return pick("the target has a key of the same name", key)
	}
	if f == bare {
		if f, why = bareForm(arg, t, conv); f == bare {
			return choice{}
		}
	}

	id := text(t, "id")
	switch f {
	case byARN:
		return pick(why+"an ARN", arn(t))
	case byFullPath:
		return pick(why+"a full path", id)
	case byEmail:
		return pick(why+"an email address", text(t, "email"))
	case byKey:
		return pick(why+"this attribute", text(t, m.term.key))
	case byURL:
		if link := text(t, "self_link"); conv.pathIDs() && (link != nil || arg.prose.claim == located && m.term.form == bare || arg.prose.showsPath()) {
			return pick(why+"a URL", link, id)
		}
		return pick(why+"a URL", text(t, "self_link"), own(t, "url", 1), own(t, "uri", 1), text(t, "url"), text(t, "uri"))
	case byName:
		// An ID that the user chooses is the name; what is called name is then a title or a path.
		if chosen := own(t, "id", 1); chosen != nil && chosen.Required && conv.knownByOwnID(chosen) {
			return pick(why+"a name", own(t, "name", 1), chosen)
		}
		return pick(why+"a name", input(text(t, "name")), own(t, "name", 1), own(t, "", 1), text(t, "name"),
			t.particular(arg.field.Name), text(t, "identifier"), own(t, "identifier", 1), t.qualifiedKey(), t.key())
	case byIdentifier:
		return pick(why+"an identifier", own(t, "identifier", 1), text(t, "identifier"), own(t, "id", m.matched), id, arn(t))
	default:
		return identity(arg, m, why, conv)
	}
}

// identity picks the attribute for a field that asks for an ID.
func identity(arg *argument, m match, why string, conv *conventions) choice {
	t := m.target
	id, ownID := text(t, "id"), own(t, "id", m.matched)
	// An oidc_client_id is the client_id that an oidc_client puts out.
	if short := output(own(t, "id", 1)); ownID == nil && short != nil && conv.targets < sample && strings.Contains(arg.field.Name, short.Name) {
		ownID = short
	}
	switch {
	case strings.HasSuffix(arg.field.Name, "_resource_id"):
		return pick(why+"a resource ID", own(t, "resource_id", 1), id)
	case t.service() != arg.owner.service() && min(conv.count(t, byID), conv.count(t, byARN)) >= interchangeable:
		return pick("other services ask for this target by ID and by ARN alike, and an ARN is valid from anywhere", arn(t), id)
	case ownID != nil && conv.knownByOwnID(ownID):
		return pick(why+"an ID", ownID)
	default:
		return pick(why+"an ID", id, own(t, "id", 1))
	}
}

// byPath picks a link or a path where a short name or ID would not do.
func byPath(arg *argument, m match, conv *conventions) choice {
	t := m.target
	id, link := text(t, "id"), text(t, "self_link")
	switch {
	case link != nil && !arg.prose.foreignURL() && arg.prose.mentions("self_link", "self link", "self-link", "selflink", "url", "uri "):
		return pick("the description asks for a link", link)
	case !conv.pathIDs():
		return choice{}
	case arg.prose.showsPath() && !arg.prose.foreignURL() || strings.HasSuffix(arg.field.Name, "_resource_name") ||
		arg.prose.mentions("resource name", "full name", "fully qualified", "fully-qualified"):
		return pick("the field asks for a full path", id)
	case t.service() != arg.owner.service() && t.scoped && m.term.form != byID && m.term.form != byURL && (m.term.form == bare || link == nil):
		return pick("the target lives inside another resource, so other services need its full path", id)
	case m.term.form != byURL && arg.required() && arg.owner.lacksPlaceOf(t):
		return pick("the resource does not say where the target is, so it needs the full path", id)
	default:
		return choice{}
	}
}

// lacksPlaceOf reports whether t is in a place, such as a region, that r has no argument for.
func (r *resource) lacksPlaceOf(t *resource) bool {
	placed := func(r *resource) bool {
		return slices.ContainsFunc(r.fields, func(f *schema.Field) bool {
			return input(f) != nil && (placeWords.Has(f.Name) || r.common.scopes[f.Name])
		})
	}
	return placed(t) && !placed(r) && r.service() == t.service()
}

// bareForm works out the form of a field whose name has none. It returns bare if in doubt.
func bareForm(arg *argument, t *resource, conv *conventions) (f form, why string) {
	opening := arg.prose.words[:min(len(arg.prose.words), 12)]
	if i := slices.IndexFunc(opening, func(word string) bool { return forms[word] != bare }); i >= 0 {
		// Of "name or ID", the ID is the one that cannot be ambiguous.
		if i+2 < len(opening) && opening[i+1] == "or" && opening[i+2] == "id" {
			i += 2
		}
		return forms[opening[i]], "the description asks for "
	}
	foreign, parent := t.service() != arg.owner.service(), arg.required() && !arg.list() && !arg.term.related()
	chosen := own(t, "id", 1)
	switch usual := conv.usualForm(t); {
	case conv.rare(bare):
		// This provider spells out the form of a reference, so this is something else.
		return bare, ""
	case foreign && len(t.words) == 1 && chosen != nil && chosen.Required:
		return byName, "a bare noun takes "
	case text(t, "self_link") != nil && !parent && !foreign:
		return byURL, "a bare noun that is not the resource's parent takes "
	case foreign && !conv.pathIDs() && conv.withID[arg.term.head()] >= sample && usual != byARN,
		!parent && !conv.pathIDs() && usual == byID && conv.count(t, byID) >= sample:
		return byID, "other fields mostly ask for "
	case usual == byID && !conv.pathIDs() && !arg.list() && arg.term.tails[0] == t.tails[0] && input(text(t, "name")) != nil:
		return byName, "the provider says so where it wants this target's ID, so a bare noun takes "
	case foreign && usual != bare && (usual == byEmail || !conv.pathIDs() && (conv.count(t, usual) >= 5 || input(text(t, "name")) == nil)):
		return usual, "other services mostly ask for "
	case conv.pathIDs() && (foreign || !parent):
		return byFullPath, "the provider's IDs are paths, and a bare noun that is not the resource's parent takes "
	case keyWords.Has(t.keyName()):
		return byName, "a bare noun takes "
	case conv.rare(byName) && 2*conv.forms[bare] < conv.references && !parent:
		return bare, ""
	case input(text(t, "name")) != nil || input(own(t, "name", 1)) != nil || input(own(t, "", 1)) != nil || input(chosen) != nil:
		return byName, "a bare noun takes "
	default:
		return byID, "the target has no name, so the field takes "
	}
}
