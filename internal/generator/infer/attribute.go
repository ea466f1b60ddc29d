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

// attribute picks what a field takes from its target. There is none if the
// target has nothing of the form that the field asks for, or the form is in doubt.
func attribute(arg *argument, m match, conv *conventions) choice {
	t, f := m.target, m.term.form
	description := strings.ToLower(arg.field.Description)
	if f != byARN && f != byEmail {
		if c := byPath(arg, m, description, conv); c.attribute != "" {
			return c
		}
	}
	why := "the field asks for "
	if key := text(t, arg.field.Name); f == bare && len(m.term.noun) > m.matched && key != nil && key.Required {
		return pick("the target has a key of the same name", key)
	}
	if f == bare {
		if f, why = bareForm(arg, t, description, conv); f == bare {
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
	case byURL:
		return pick(why+"a URL", text(t, "self_link"), own(t, "url", 1), own(t, "uri", 1), text(t, "url"), text(t, "uri"))
	case byName:
		// An ID that the user chooses is the name; what is called name is then a title or a path.
		if chosen := own(t, "id", 1); chosen != nil && chosen.Required && conv.knownByOwnID(chosen) {
			return pick(why+"a name", own(t, "name", 1), chosen)
		}
		return pick(why+"a name", input(text(t, "name")), own(t, "name", 1), own(t, "", 1), text(t, "name"),
			text(t, arg.field.Name), text(t, "identifier"), own(t, "identifier", 1))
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
func byPath(arg *argument, m match, description string, conv *conventions) choice {
	t := m.target
	id, link := text(t, "id"), text(t, "self_link")
	switch {
	case link != nil && mentions(description, "self_link", "self link", "self-link", "selflink", "url", "uri "):
		return pick("the description asks for a link", link)
	case !conv.pathIDs():
		return choice{}
	case showsPath(description) || strings.HasSuffix(arg.field.Name, "_resource_name") ||
		mentions(description, "resource name", "full name", "fully qualified", "fully-qualified"):
		return pick("the field asks for a full path", id)
	case t.service() != arg.owner.service() && t.scoped && m.term.form != byID && m.term.form != byURL && (m.term.form == bare || link == nil):
		return pick("the target lives inside another resource, so other services need its full path", id)
	default:
		return choice{}
	}
}

// bareForm works out the form of a field whose name has none. It returns bare if in doubt.
func bareForm(arg *argument, t *resource, description string, conv *conventions) (f form, why string) {
	opening := stems(description[:min(len(description), subjectBytes)])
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
	case foreign && usual != bare && (usual == byEmail || !conv.pathIDs() && (conv.count(t, usual) >= 5 || input(text(t, "name")) == nil)):
		return usual, "other services mostly ask for "
	case conv.pathIDs() && (foreign || !parent):
		return byFullPath, "the provider's IDs are paths, and a bare noun that is not the resource's parent takes "
	case conv.rare(byName) && !parent:
		return bare, ""
	case input(text(t, "name")) != nil || input(own(t, "name", 1)) != nil || input(own(t, "", 1)) != nil || input(chosen) != nil:
		return byName, "a bare noun takes "
	default:
		return byID, "the target has no name, so the field takes "
	}
}

// offers reports whether a resource can be identified in a form.
func offers(r *resource, f form) bool {
	return (f != byARN || arn(r) != nil) && (f != byEmail || text(r, "email") != nil)
}

// arn returns a resource's own ARN. One that it takes as an argument is another's.
func arn(r *resource) *schema.Field {
	for _, f := range [...]*schema.Field{text(r, "arn"), own(r, "arn", 1)} {
		if f != nil && f.Computed {
			return f
		}
	}
	return nil
}

// text returns the top-level string of a resource that has the name and is safe to show.
func text(r *resource, name string) *schema.Field {
	if f := r.fields.Get(name); f != nil && f.Type.Kind == schema.String && !f.Sensitive && !f.WriteOnly {
		return f
	}
	return nil
}

func input(f *schema.Field) *schema.Field {
	if f != nil && (f.Required || f.Optional) {
		return f
	}
	return nil
}

// own returns the attribute that repeats at least so many words from the end of
// the resource's name before the suffix, as the function_name of a function does.
func own(r *resource, suffix string, words int) *schema.Field {
	for rest := r.name; strings.Count(rest, "_") >= max(words, 1); {
		_, rest, _ = strings.Cut(rest, "_")
		if f := text(r, strings.TrimSuffix(rest+"_"+suffix, "_")); f != nil {
			return f
		}
	}
	return nil
}
