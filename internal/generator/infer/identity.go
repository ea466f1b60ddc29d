package infer

import (
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/tf/schema"
)

// This file finds the attributes by which a resource is known.

// offers reports whether a resource can be identified in a form.
func offers(r *resource, p term) bool {
	switch p.form {
	case byARN:
		return arn(r) != nil
	case byEmail:
		return text(r, "email") != nil
	case byKey:
		// A key or a path is as often something that a resource holds.
		f := text(r, p.key)
		return f != nil && (p.key != "key" && p.key != "path" || f == r.key())
	default:
		return true
	}
}

// key returns the argument by which users name a resource, or nil.
func (r *resource) key() *schema.Field {
	if !r.keyKnown {
		r.keyKnown = true
		candidates := []*schema.Field{text(r, "name"), own(r, "name", 1), own(r, "", 1), text(r, "identifier"), own(r, "identifier", 1)}
		for _, name := range [...]string{"alias", "slug", "username", "path", "key"} {
			candidates = append(candidates, text(r, name))
		}
		if i := slices.IndexFunc(candidates, func(f *schema.Field) bool { return input(f) != nil }); i >= 0 {
			r.keyField = candidates[i]
		}
	}
	return r.keyField
}

func (r *resource) keyName() string {
	if r.key() == nil {
		return ""
	}
	return r.key().Name
}

// qualifiedKey returns the long form of the key of a resource that nests in its own kind, or nil.
func (r *resource) qualifiedKey() *schema.Field {
	for _, f := range r.fields {
		if key := r.key(); key != nil && f != key && f.Computed && strings.Contains(f.Name, key.Name) && strings.Contains(f.Description, "fully qualified") {
			return text(r, f.Name)
		}
	}
	return nil
}

// selfIdentified reports whether a resource is given an identity of its own, beyond its id.
func (r *resource) selfIdentified() bool {
	return arn(r) != nil || output(text(r, "self_link")) != nil || output(own(r, "id", 1)) != nil
}

func (r *resource) hasIdentifier() bool {
	return text(r, "identifier") != nil || own(r, "identifier", 1) != nil || arn(r) != nil
}

// identifiedBy reports whether an attribute is one of the resource's own identities.
func (r *resource) identifiedBy(attribute string) bool {
	p := parse(attribute)
	if keyed, ok := p.keyed(); ok {
		p = keyed
	}
	return len(p.noun) == 0 || p.form == bare && keyWords.Has(attribute) || r.key() != nil && r.key().Name == attribute ||
		r.endsIn(p.tails[0]) && !r.common.all[attribute] && (p.form != bare || !holdsDocument(r))
}

// particular returns a text attribute, unless it is one that most resources have.
func (r *resource) particular(name string) *schema.Field {
	if r.common.all[name] {
		return nil
	}
	return text(r, name)
}

// output returns f if only the provider can set it.
func output(f *schema.Field) *schema.Field {
	if f != nil && input(f) == nil {
		return f
	}
	return nil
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
		if f := r.particular(strings.TrimSuffix(rest+"_"+suffix, "_")); f != nil {
			return f
		}
	}
	return nil
}
