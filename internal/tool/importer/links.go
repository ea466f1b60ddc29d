package importer

import (
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// links finds the imported resource that a value stands for. Where that is in
// doubt it finds none, and the value is written out.
type links struct {
	kinds map[string]*generator.Kind
	// byType and byAddress have the resources that will be Ready. An address has no indexes.
	byType, byAddress map[string][]*resource
	// byValue is filled for each target on first use.
	byValue map[descriptor.Target]map[string][]*resource
	// uses holds the links that were made.
	uses map[*resource][]*resource
}

func newLinks(resources []*resource, kinds map[string]*generator.Kind) *links {
	l := &links{
		kinds: kinds, byType: map[string][]*resource{}, byAddress: map[string][]*resource{},
		byValue: map[descriptor.Target]map[string][]*resource{}, uses: map[*resource][]*resource{},
	}
	for _, r := range resources {
		if address := withoutIndexes(r.address); !r.observeOnly {
			l.byType[r.descriptor.Type] = append(l.byType[r.descriptor.Type], r)
			l.byAddress[address] = append(l.byAddress[address], r)
		}
	}
	return l
}

func (l *links) having(t descriptor.Target, value string) []*resource {
	if l.byValue[t] == nil {
		l.byValue[t] = map[string][]*resource{}
		for _, r := range l.byType[t.Type] {
			if text := r.public(t.Attribute); text != "" {
				l.byValue[t][text] = append(l.byValue[t][text], r)
			}
		}
	}
	return l.byValue[t][value]
}

func (r *resource) dependsOn(other *resource) bool {
	return slices.Contains(r.instance.Dependencies, withoutIndexes(other.address))
}

// find returns the resource that a reference in the field should name, or nil.
func (l *links) find(from *resource, f *descriptor.Field, v any) *resource {
	if f.Reference == nil || f.Sensitive {
		return nil
	}
	text, _ := convert.Text(v)
	var candidates []*resource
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
		candidates = slices.DeleteFunc(candidates, func(r *resource) bool { return !from.dependsOn(r) })
	} else {
		candidates = slices.DeleteFunc(candidates, func(r *resource) bool { return r.config != from.config || r.dependsOn(from) })
	}
	return l.only(from, candidates)
}

// only returns the one candidate, unless each of the two would wait for the other.
func (l *links) only(from *resource, candidates []*resource) *resource {
	if len(candidates) != 1 || l.reaches(candidates[0], from, map[*resource]bool{}) {
		return nil
	}
	return candidates[0]
}

func (l *links) reaches(from, to *resource, seen map[*resource]bool) bool {
	if from == to || seen[from] {
		return from == to
	}
	seen[from] = true
	return slices.ContainsFunc(l.uses[from], func(next *resource) bool { return l.reaches(next, to, seen) })
}

// references returns what to put in the field's Ref sibling: one for each of its
// values, or none at all.
func (l *links) references(from *resource, f *descriptor.Field, v any) []apis.Reference {
	values, isList := v.([]any)
	if !isList {
		values = []any{v}
	}
	var targets []*resource
	var refs []apis.Reference
	for _, value := range values {
		to := l.find(from, f, value)
		if to == nil {
			return nil
		}
		targets, refs = append(targets, to), append(refs, apis.Reference{Name: to.name, Kind: l.kindName(f.Reference, to)})
	}
	l.uses[from] = append(l.uses[from], targets...)
	return refs
}

// kindName returns as little as tells the resource's kind from the field's other targets.
func (l *links) kindName(ref *descriptor.Reference, to *resource) string {
	for i, t := range ref.Targets {
		switch k := l.kinds[t.Type]; {
		case t.Mode != tf.Managed || k == nil:
		case k == to.kind && i == 0:
			return ""
		case k != to.kind && k.Kind == to.kind.Kind:
			return to.kind.Kind + "." + to.kind.Group
		}
	}
	return to.kind.Kind
}

// fieldReference serves a field that has no Ref sibling for the resource which it
// names. It asks for more: a name that ends like the attribute's, and a dependency.
func (l *links) fieldReference(from *resource, f *descriptor.Field, v any) *apis.FieldReference {
	attribute := f.Name[strings.LastIndexByte(f.Name, '_')+1:]
	text, _ := v.(string)
	if text == "" || f.Sensitive || attribute != "id" && attribute != "arn" {
		return nil
	}
	var candidates []*resource
	for _, address := range from.instance.Dependencies {
		for _, r := range l.byAddress[address] {
			if r.public(attribute) == text && r.descriptor.Root.Field(attribute).JSON != "" {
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
		APIVersion: to.kind.APIVersion(), Kind: to.kind.Kind, Name: to.name,
		FieldPath: convert.APIPath(to.descriptor.Root, "status.atProvider", tf.Path{}.Member(attribute)),
	}
}
