package passes

import (
	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// AliasConnectionDetails takes further keys of the connection Secret from
// jetway.yaml. A glob passes over the types that lack the attribute; CheckPatterns
// has seen to it that some type has it.
func AliasConnectionDetails(p *model.Provider, r *model.Resource) {
	for _, rule := range r.Rules {
		for _, detail := range rule.ConnectionDetails {
			alias(p, r, rule, detail)
		}
	}
}

func alias(p *model.Provider, r *model.Resource, rule config.Rule, detail config.ConnectionDetail) {
	if detail.Path == "" {
		if r.ConnectionDetails[detail.Key] == "" && !rule.Pattern.IsGlob() {
			p.Mistakes.Addf(detail.Pos, "the connection detail %q of %s needs the path of an attribute, since no earlier rule adds it", detail.Key, r.Type)
		}
		delete(r.ConnectionDetails, detail.Key)
		return
	}
	f := r.Root.Find(detail.Path)
	if f == nil {
		return
	}
	if fault := connectionDetailFault(f); fault != "" {
		p.Mistakes.Addf(detail.Pos, "%s of %s %s, so it cannot be the connection detail %q", detail.Path, r.Type, fault, detail.Key)
		return
	}
	if r.ConnectionDetails == nil {
		r.ConnectionDetails = map[string]string{}
	}
	r.ConnectionDetails[detail.Key] = detail.Path
}

func connectionDetailFault(f *model.Field) string {
	if !f.Type.Scalar() {
		return "is not a string, a number or a bool"
	}
	for ; f != nil; f = f.Parent {
		if f.Source.WriteOnly {
			return "is write-only and never read back"
		}
		for t := f.Type; t.Elem != nil; t = t.Elem {
			if t.Kind == schema.Map {
				return "is inside a map, which has no first item"
			}
		}
	}
	return ""
}
