package example

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/generator/sample"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// A resolver makes the arguments of a node. It turns what they point at into other nodes.
// In its result, Guess marks exactly the values that need a person.
type resolver struct {
	*graph
	user *node
	in   *scope
}

func (r resolver) object(t *model.Type, given sample.Arguments) sample.Arguments {
	resolved := sample.Arguments{}
	for _, f := range t.Fields {
		v, set := given[f.Name]
		switch {
		case !set && !f.Required || !f.Input() || f.Omitted() || f.Supplied:
			continue
		case !set: // The API asks for more than the schema does.
			v = r.subject(r.user.resource).Invent(f.Source, f.Path())
		case r.dispensable(f, v):
			r.user.doubts += costOfLoss
			continue
		}
		resolved[f.Name] = r.value(f, f.Type, v, 0)
	}
	return resolved
}

var hasDefault = regexp.MustCompile(`(?i)\bdefaults? to\b|\bdefault\b[^.]*\b(?:is|be) used\b|\buses? the default\b`)

// dispensable reports whether an optional argument refers to a kind that the project lacks, and is said to have a default.
func (r resolver) dispensable(f *model.Field, v value) bool {
	return v.Ref != nil && !f.Required && r.user.resource.Mode == tf.Managed &&
		r.resource(v.Ref.Address) == nil && r.twin(v.Ref.Address) == nil && hasDefault.MatchString(f.Description)
}

// value resolves a field's value, or its nth item.
func (r resolver) value(f *model.Field, t *model.Type, v value, nth int) value {
	elem := t.Elem
	if elem == nil {
		elem = &model.Type{Kind: schema.Dynamic}
	}
	switch {
	case t.Kind == schema.Object:
		return value{Object: r.object(t, v.Object)}
	case v.Ref != nil:
		if copied := r.copied(f, v.Ref); copied.Literal != nil {
			return copied
		} else if r.sharesMountPoint(f, v.Ref) {
			return providerdocs.String("example")
		} else if resolved, ok := r.reference(f, v.Ref); ok {
			return resolved
		} else if t.Elem != nil {
			return r.value(f, t, r.subject(r.user.resource).Invent(f.Source, f.Path()), nth)
		}
		return r.literal(f, r.standIn(f, v.Ref, nth), nth)
	case v.Template != nil:
		return r.template(f, v.Template)
	case v.Literal != nil:
		resolved := r.literal(f, v, nth)
		if v.Guess && resolved.Guess && r.user.source.page != nil {
			r.user.gaps++
		}
		return resolved
	case v.List != nil:
		list := make([]value, len(v.List))
		for i, item := range v.List {
			list[i] = r.value(f, elem, item, i)
		}
		return value{List: list}
	}
	entries := sample.Arguments{}
	for _, key := range slices.Sorted(maps.Keys(v.Object)) {
		entries[key] = r.value(f, elem, v.Object[key], 0)
	}
	return value{Object: entries}
}

// copied returns the literal behind a reference that only spares repeating a setting, as type = other.type does.
func (r resolver) copied(f *model.Field, ref *providerdocs.Ref) value {
	s, declared := r.user.source.declared(ref.Address)
	if !declared || f.Name != ref.Attribute || f.Reference != nil || f.Type.Kind != schema.String || isID(f.Name) || strings.HasSuffix(f.Name, "name") || sample.NamesResource(ref.Type, f.Name) {
		return value{}
	} else if text, ok := s.block.Arguments[f.Name].Text(); ok {
		return providerdocs.String(text)
	}
	return value{}
}

// sharesMountPoint reports whether a block takes its own path from a block that its page does not declare.
// Whatever were supplied for that would occupy the path.
func (r resolver) sharesMountPoint(f *model.Field, ref *providerdocs.Ref) bool {
	if kind := r.user.resource; kind.Mode != tf.Managed || f.Parent != nil || f.Reference != nil || f.Name != ref.Attribute || !isMountPoint(kind, f) {
		return false
	}
	_, declared := r.user.source.declared(ref.Address)
	return !declared
}

func (r resolver) reference(f *model.Field, ref *providerdocs.Ref) (value, bool) {
	for _, kind := range []*model.Resource{r.resource(ref.Address), r.twin(ref.Address)} {
		if _, ok := locate(kind, ref.Attribute); !ok {
			continue
		}
		if n := r.follow(r.user, r.in, ref.Address, f.Path()); n != nil {
			_, ok := locate(n.resource, ref.Attribute)
			return n.ref(ref.Attribute), ok
		}
	}
	return value{}, false
}

// standIn returns a guess in place of a reference that leads out of the project.
func (r resolver) standIn(f *model.Field, ref *providerdocs.Ref, nth int) value {
	kind := r.user.resource
	v := r.subject(kind).StandIn(f.Source, f.Path(), nth)
	// These have passed the plugin's validation, or were at least written by the docs' authors.
	if checked := r.arguments(kind, r.smallest[kind])[f.Name]; f.Parent == nil && checked.Literal != nil {
		v = checked
	} else if s, ok := r.user.source.declared(ref.Address); ok && f.Type.Innermost().Kind == schema.String {
		if text, ok := s.block.Arguments[ref.Attribute].Text(); ok {
			v = providerdocs.String(text)
		}
	}
	v.Guess = true
	return v
}

// template leaves at most one reference, which is all that valuesFrom can format.
func (r resolver) template(f *model.Field, parts []value) value {
	parts = slices.Clone(parts)
	var refs []providerdocs.Ref
	complete := true
	for i, part := range parts {
		if part.Ref == nil {
			continue
		}
		resolved, ok := r.reference(f, part.Ref)
		if parts[i] = resolved; !ok {
			parts[i], complete = providerdocs.String("example"), false
		} else if !slices.Contains(refs, *resolved.Ref) && r.node(resolved.Ref).arguments[resolved.Ref.Attribute].Literal == nil {
			refs = append(refs, *resolved.Ref)
		}
	}
	for i, part := range parts {
		if part.Ref != nil && slices.Index(refs, *part.Ref) > 0 {
			parts[i], complete = providerdocs.String("example"), false
		}
	}
	return r.count(f, value{Template: parts, Guess: !complete})
}

// literal replaces a value that names something which the example would otherwise take for granted.
func (r resolver) literal(f *model.Field, v value, nth int) value {
	if n, attribute := r.named(f, v, nth); n != nil {
		return n.ref(attribute)
	}
	text, isText := v.Text()
	if standsForAny(text) {
		r.user.doubts += costOfMadeUp
	}
	if isText && !v.Guess && isID(f.Name) && !r.namesItself(f) {
		// Where other examples put a reference, an ID is as made up as one of ours.
		if v.Guess = r.pointers[f.Name] > 1; !v.Guess {
			r.user.doubts += costOfMadeUp
		}
	}
	return r.count(f, v)
}

// standsForAny reports whether a text is worded as "some_user" or "your-token" are, for the reader to replace.
func standsForAny(text string) bool {
	text = strings.ToLower(text[strings.LastIndexAny(text, ":/")+1:])
	return slices.ContainsFunc([]string{"some_", "some-", "your_", "your-"}, func(lead string) bool { return strings.HasPrefix(text, lead) })
}

func (r resolver) namesItself(f *model.Field) bool {
	noun := strings.TrimSuffix(f.Name, "_id")
	return r.user.resource.Mode == tf.Managed && f.Parent == nil && strings.HasSuffix(r.user.resource.Type, "_"+noun)
}

func isID(name string) bool {
	name = strings.TrimSuffix(name, "s")
	return strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "_arn") || name == "id" || name == "arn"
}

// count clears the mark of a guess that will do as it is.
func (r resolver) count(f *model.Field, v value) value {
	kind := r.user.resource
	// A provider without settings has no outside system for a value to be wrong in.
	if v.Guess && (len(r.Block.Root.Fields) == 0 && !isID(f.Name) || kind.Mode == tf.Managed && sample.Free(kind.Type, f.Path(), v)) {
		v.Guess = false
	}
	if v.Guess {
		r.user.needs++
	}
	return v
}

// named returns the node, and its attribute, that a literal is taken to name.
func (r resolver) named(f *model.Field, v value, nth int) (*node, string) {
	targets, known := r.targetsOf[f]
	if !known {
		targets = r.targets(f)
		r.targetsOf[f] = targets
	}
	// The example may declare the thing, and spell out its name for want of a reference.
	for _, t := range targets {
		if example := r.user.source.example; example != nil {
			for _, b := range example.Blocks {
				if b.Type == t.Resource.Type && b.Mode == t.Resource.Mode && string(b.Arguments[t.Attribute].Literal) == string(v.Literal) {
					if !f.Required && slices.ContainsFunc(b.Links(), r.leadsToUser) {
						return nil, "" // That block comes after this one, which is why the name is spelt out.
					} else if n := r.follow(r.user, r.in, b.Address, f.Path()); n != nil {
						return n, t.Attribute
					}
				}
			}
		}
	}
	targets = slices.DeleteFunc(slices.Clone(targets), func(t model.Target) bool { return !v.Guess && !r.mustExist(f, v, t) })
	if len(targets) == 0 {
		return nil, ""
	}
	t := targets[0]
	for _, t := range targets {
		if n := r.existing(t.Resource, nil, nth); n != nil {
			return n, t.Attribute
		}
	}
	if nth == 0 {
		for _, address := range r.user.source.block.DependsOn {
			if r.resource(address) == t.Resource {
				return r.follow(r.user, r.in, address, f.Path()), t.Attribute
			}
		}
	}
	return r.supply(t.Resource, r.user, f.Path(), ""), t.Attribute
}

func (r resolver) leadsToUser(l providerdocs.Link) bool {
	return l.To.Address == r.user.source.block.Address
}

// mustExist reports whether a literal that the docs' authors wrote stands for a target that they take for granted.
func (r resolver) mustExist(f *model.Field, v value, t model.Target) bool {
	kind, attribute := r.user.resource, t.Resource.Root.Find(t.Attribute)
	text, _ := v.Text()
	switch {
	case kind.Mode == tf.Data:
		return true
	case f.Parent == nil && sample.NamesResource(kind.Type, f.Name):
		return slices.ContainsFunc(r.uses[t.Resource], func(u use) bool { return u.user.block.Type == kind.Type && u.field == f.Name })
	case attribute == nil, strings.HasPrefix(text, "-----BEGIN "): // A PEM block is the thing itself, and names nothing.
		return false
	case isID(t.Attribute) || !attribute.Input():
		// An ID has more than letters. A plain word, such as "local", is one of the field's own.
		return f.Required || v.Literal[0] != '"' || strings.ContainsAny(text, "0123456789:/-_")
	}
	// An optional name, and above all one in a list, may be of something built in.
	return sample.NamesResource(t.Resource.Type, t.Attribute) && (f.Required || f.Type.Elem == nil && !strings.Contains(text, "default"))
}

// targets returns the resources that a field may name. What a Lookup looks for is its twin.
func (r resolver) targets(f *model.Field) (targets []model.Target) {
	if f.Reference != nil {
		for _, t := range f.Reference.Targets {
			if _, ok := locate(t.Resource, t.Attribute); t.Resource.Mode == tf.Managed && t.Extract == "" && ok {
				targets = append(targets, t)
			}
		}
	}
	kind := r.user.resource
	twin := r.twin(providerdocs.Address{Mode: kind.Mode, Type: kind.Type})
	if targets == nil && twin != nil && f.Parent == nil && f.Type.Kind == schema.String && (f.Required || isID(f.Name) || sample.NamesResource(kind.Type, f.Name)) {
		// A Lookup may say user_name where the resource says name.
		for _, attribute := range []string{f.Name, f.Name[strings.LastIndexByte(f.Name, '_')+1:]} {
			own := attribute == f.Name || strings.HasSuffix(kind.Type, "_"+strings.TrimSuffix(f.Name, "_"+attribute))
			if at, ok := locate(twin, attribute); ok && !at.secret && own {
				return []model.Target{{Resource: twin, Attribute: attribute}}
			}
		}
	}
	if targets == nil && f.Required && f.Type.Innermost().Kind == schema.String && strings.Contains(f.Name, "_") && !r.namesItself(f) {
		if t, ok := r.usualTarget(f.Name); ok {
			targets = append(targets, t)
		}
	}
	if targets == nil && kind.Mode == tf.Managed && f.Parent == nil && f.Type.Kind == schema.String {
		if t, ok := r.relative(kind, f.Name); ok {
			targets = append(targets, t)
		}
	}
	return targets
}
