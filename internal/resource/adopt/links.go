package adopt

import (
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// Links finds the resource that a value stands for. Where that is in
// doubt it finds none, and the value is written out. A nil Links finds none at all.
type Links struct {
	kinds map[string]Kind
	// byType and byAddress have the resources that will be Ready.
	byType, byAddress map[string][]*Resource
	// byValue is filled for each target on first use.
	byValue map[descriptor.Target]map[string][]*Resource
	// uses holds the links that were made.
	uses map[*Resource][]*Resource
}

// NewLinks links to the given resources. kinds has, by Terraform type, all that a reference may mean.
func NewLinks(resources []*Resource, kinds map[string]Kind) *Links {
	l := &Links{
		kinds: kinds, byType: map[string][]*Resource{}, byAddress: map[string][]*Resource{},
		byValue: map[descriptor.Target]map[string][]*Resource{}, uses: map[*Resource][]*Resource{},
	}
	for _, r := range resources {
		if !r.ObserveOnly {
			l.byType[r.Descriptor.Type] = append(l.byType[r.Descriptor.Type], r)
			l.byAddress[r.Address] = append(l.byAddress[r.Address], r)
		}
	}
	return l
}

func (l *Links) having(t descriptor.Target, value string) []*Resource {
	if l.byValue[t] == nil {
		l.byValue[t] = map[string][]*Resource{}
		for _, r := range l.byType[t.Type] {
			if text := r.Public(t.Attribute); text != "" {
				l.byValue[t][text] = append(l.byValue[t][text], r)
			}
		}
	}
	return l.byValue[t][value]
}

func (r *Resource) dependsOn(other *Resource) bool {
	return slices.Contains(r.Dependencies, other.Address)
}

// find returns the resource that a reference in the field should name, or nil.
func (l *Links) find(from *Resource, f *descriptor.Field, v any) *Resource {
	if l == nil || f.Reference == nil || f.Sensitive {
		return nil
	}
	text, _ := convert.Text(v)
	var candidates []*Resource
	seen := map[string]bool{}
	for _, t := range f.Reference.Targets {
		// A reference names a kind, and gets the first attribute that is listed for it.
		if t.Mode == tf.Managed && !seen[t.Type] && t.Extract == "" {
			seen[t.Type], candidates = true, append(candidates, l.having(t, text)...)
		}
	}
	// Terraform knows what the configuration referred to. Failing that, an equal
	// name under another provider block is likely to be another thing.
	if slices.ContainsFunc(candidates, from.dependsOn) {
		candidates = slices.DeleteFunc(candidates, func(r *Resource) bool { return !from.dependsOn(r) })
	} else {
		candidates = slices.DeleteFunc(candidates, func(r *Resource) bool { return r.Config != from.Config || r.dependsOn(from) })
	}
	return l.only(from, candidates)
}

// only returns the one candidate, unless each of the two would wait for the other.
func (l *Links) only(from *Resource, candidates []*Resource) *Resource {
	if len(candidates) != 1 || l.reaches(candidates[0], from, map[*Resource]bool{}) {
		return nil
	}
	return candidates[0]
}

func (l *Links) reaches(from, to *Resource, seen map[*Resource]bool) bool {
	if from == to || seen[from] {
		return from == to
	}
	seen[from] = true
	return slices.ContainsFunc(l.uses[from], func(next *Resource) bool { return l.reaches(next, to, seen) })
}

// references returns what to put in the field's Ref sibling: one for each of its
// values, or none at all.
func (l *Links) references(from *Resource, f *descriptor.Field, v any) []apis.Reference {
	if l == nil {
		return nil
	}
	values, isList := v.([]any)
	if !isList {
		values = []any{v}
	}
	var targets []*Resource
	var refs []apis.Reference
	for _, value := range values {
		to := l.find(from, f, value)
		if to == nil {
			return nil
		}
		targets, refs = append(targets, to), append(refs, apis.Reference{Name: to.Name, Kind: l.kindName(f.Reference, to)})
	}
	l.uses[from] = append(l.uses[from], targets...)
	return refs
}

// kindName returns as little as tells the resource's kind from the field's other targets.
func (l *Links) kindName(ref *descriptor.Reference, to *Resource) string {
	for i, t := range ref.Targets {
		switch k, known := l.kinds[t.Type]; {
		case t.Mode != tf.Managed || !known:
		case k == to.Kind && i == 0:
			return ""
		case k != to.Kind && k.Kind == to.Kind.Kind:
			return to.Kind.Kind + "." + to.Kind.Group
		}
	}
	return to.Kind.Kind
}

// fieldReference serves a field that has no Ref sibling for the resource which it
// names. It asks for more: a name that ends like the attribute's, and a dependency.
func (l *Links) fieldReference(from *Resource, f *descriptor.Field, v any) *apis.FieldReference {
	attribute := f.Name[strings.LastIndexByte(f.Name, '_')+1:]
	text, _ := v.(string)
	if l == nil || text == "" || f.Sensitive || attribute != "id" && attribute != "arn" {
		return nil
	}
	var candidates []*Resource
	for _, address := range from.Dependencies {
		for _, r := range l.byAddress[address] {
			if r.Public(attribute) == text && r.Descriptor.Root.Field(attribute).JSON != "" {
				candidates = append(candidates, r)
			}
		}
	}
	to := l.only(from, candidates)
	if to == nil {
		return nil
	}
	l.uses[from] = append(l.uses[from], to)
	return &apis.FieldReference{
		APIVersion: to.Kind.GroupVersion().String(), Kind: to.Kind.Kind, Name: to.Name,
		FieldPath: convert.APIPath(to.Descriptor.Root, "status.atProvider", tf.Path{}.Member(attribute)),
	}
}
