package upjet

import (
	"go/ast"

	"github.com/jetway-io/jetway/internal/tf/schema"
)

// The initializer with which Upjet tags a resource with its owner, and the argument that it fills.
const (
	tagInitializer = "TagInitializer"
	tagsArgument   = "tags"
)

// tagOwners says which kinds get those tags, in as few rules as it can.
func (r *reader) tagOwners(kinds []*kind, rules map[string]rule) {
	byVerdict := map[bool][]string{}
	for _, k := range kinds {
		if f := r.schema.Resources[k.terraformType].Fields.Get(tagsArgument); f != nil && f.Type.Kind == schema.Map && (f.Optional || f.Required) {
			tagged := r.isTagged(k)
			byVerdict[tagged] = append(byVerdict[tagged], k.terraformType)
		}
	}
	exceptions, setting := byVerdict[true], tagsArgument
	if len(byVerdict[true]) > len(byVerdict[false]) {
		rules["*"] = rule{OwnerTags: new(tagsArgument)}
		exceptions, setting = byVerdict[false], ""
	}
	for _, name := range exceptions {
		exception := rules[name]
		exception.OwnerTags = &setting
		rules[name] = exception
	}
}

func (r *reader) isTagged(k *kind) bool {
	c := k.controller()
	tagged := r.settings.tagsAll && (c == nil || c.hasInitializers)
	r.inspect(r.settings.configurators[k.terraformType], func(node ast.Node, _ *scope) {
		name, ok := node.(*ast.SelectorExpr)
		tagged = tagged || ok && name.Sel.Name == tagInitializer
	})
	return tagged
}
