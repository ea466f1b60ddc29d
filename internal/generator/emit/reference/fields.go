package reference

import (
	"strconv"
	"strings"

	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/generator/naming"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// A section is the table of one object's fields. Objects of the same shape share one.
type section struct {
	Title    string
	FreeForm bool
	Rows     string

	anchor string
	inner  []*section
	listed bool
}

// sections returns the tables of a resource, each before those that it links to.
func sections(r *model.Resource) []*section {
	b := sectionBuilder{byRows: map[string]*section{}, anchors: naming.Space{Fold: true}}
	for _, heading := range []string{r.Kind, "example", "fields"} {
		b.anchors.Take(heading)
	}
	all := []*section{b.table(r.Root)}
	for i := 0; i < len(all); i++ {
		for _, s := range all[i].inner {
			if !s.listed {
				s.listed = true
				all = append(all, s)
			}
		}
	}
	return all
}

type sectionBuilder struct {
	byRows  map[string]*section
	anchors naming.Space
}

func (b *sectionBuilder) table(t *model.Type) *section {
	s := &section{}
	var rows strings.Builder
	row := func(name, kind, use, description string) {
		rows.WriteString("| `" + name + "` | " + kind + " | " + use + " | " + cell(description) + " |\n")
	}
	for _, f := range t.Members() {
		switch {
		case f.Visible(), f.Plain:
			row(f.JSON, b.typeName(s, f, f.Type.Shown()), use(f), model.Sentences(f.Description, f.Remarks))
			if f.SecretRef != "" {
				row(f.SecretRef, "Secret reference", "optional", "Takes `"+f.JSON+"` from a Secret.")
			}
		case f.SecretRef != "":
			row(f.SecretRef, "Secret reference", use(f), model.Sentences(f.Description, f.Remarks))
		case f.Ignored && f.Published.SecretRef != "":
			row(f.Published.SecretRef, "Secret reference", use(f), model.Sentences(f.Description, f.Remarks))
		}
		if ref := f.Reference; ref != nil && len(ref.Targets) > 0 {
			var targets []string
			for _, target := range ref.Targets {
				targets = append(targets, "`"+target.Attribute+"` of "+target.Resource.Kind)
			}
			kind, lead := "reference", "Takes `"+f.JSON+"` from "+strings.Join(targets, ", or ")
			if f.Type.Shown().Sequence() {
				kind = "list of references"
			}
			row(ref.Ref, kind, "optional", lead+", chosen by name.")
			row(ref.Selector, "selector", "optional", lead+", chosen by label.")
		}
	}
	s.Rows = rows.String()
	return s
}

func use(f *model.Field) string {
	switch {
	case f.RequiredInSpec():
		return "required"
	case f.Input(), f.ChoosesRegion:
		return "optional"
	case f.Ignored:
		return "ignored"
	default:
		return "read-only"
	}
}

// typeName describes a type, and adds the section of an object to parent's.
func (b *sectionBuilder) typeName(parent *section, f *model.Field, t *model.Type) string {
	switch {
	case t.Sequence() && t == f.Type && f.MaxItems > 0:
		return string(t.Kind) + " of " + b.typeName(parent, f, t.Elem) + ", at most " + strconv.Itoa(f.MaxItems)
	case t.Elem != nil:
		return string(t.Kind) + " of " + b.typeName(parent, f, t.Elem)
	case t.Kind == schema.Dynamic:
		return "any value"
	case t.Kind != schema.Object:
		return string(t.APIKind())
	}

	s := b.table(t)
	if s.Rows == "" {
		return "object"
	}
	key := strconv.FormatBool(f.FreeForm) + s.Rows
	if earlier, ok := b.byRows[key]; ok {
		s = earlier
	} else {
		b.byRows[key], s.FreeForm = s, f.FreeForm
		s.Title = b.anchors.Allocate(f.JSON)
		s.anchor = strings.ToLower(s.Title)
	}
	parent.inner = append(parent.inner, s)
	return "[object](#" + s.anchor + ")"
}

// connectionDetails returns the keys of the sensitive values below t.
func connectionDetails(t *model.Type, prefix string) []string {
	for ; t.Elem != nil; t = t.Elem {
		if t.Kind == schema.Map {
			prefix += ".KEY"
		} else {
			prefix += ".INDEX"
		}
	}
	var keys []string
	for _, f := range t.Fields {
		switch {
		case f.Omitted() || f.Source.WriteOnly:
		case f.Sensitive():
			keys = append(keys, prefix+"."+f.Name)
		case len(f.Type.Innermost().Fields) > 0:
			keys = append(keys, connectionDetails(f.Type, prefix+"."+f.Name)...)
		}
	}
	return keys
}
