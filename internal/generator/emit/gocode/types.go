package gocode

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

func (e groupEmitter) sharedDoc() *jen.File {
	f := e.newFile(sharedFolder)
	f.PackageComment(fmt.Sprintf("// Package %s holds the arguments and attributes that the kinds of both scopes share.", e.group.Version))
	f.PackageComment("// Names and descriptions come from the Terraform provider " + e.provider.Config.Terraform.Source + ".")
	f.PackageComment("//")
	f.PackageComment("// +kubebuilder:object:generate=true")
	return f
}

// sharedTypes leaves the structs without comments, which controller-gen would
// copy into the CRD once for each use.
func (e groupEmitter) sharedTypes(r *model.Resource) *jen.File {
	f := e.newFile(sharedFolder)
	for _, s := range r.Structs {
		f.Type().Id(s.Name).Struct(e.fields(s)...).Line()
	}
	return f
}

func (e groupEmitter) kind(k *model.Kind) *jen.File {
	f := e.kindFile(k)

	if k.Spec != nil {
		for _, v := range k.Spec.Validations {
			f.Add(comment(fmt.Sprintf("+kubebuilder:validation:XValidation:rule=%q,message=%q", v.Rule, v.Message)))
		}
		f.Type().Id(k.Spec.Name).Struct(e.fields(k.Spec)...).Line()
	}
	if k.Status != nil {
		f.Type().Id(k.Status.Name).Struct(e.fields(k.Status)...).Line()
	}

	for _, marker := range kindMarkers(k) {
		f.Add(comment("+kubebuilder:" + marker))
	}
	f.Line()
	f.Add(comment(k.Description))
	f.Type().Id(k.Kind).Struct(e.fields(k.Object)...).Line()

	f.Add(comment("+kubebuilder:object:root=true")).Line()
	f.Add(comment(k.Kind + "List is a list of " + k.Kind + "."))
	f.Type().Id(k.Kind+"List").Struct(
		external(model.TypeMeta).Tag(jsonTag(",inline")),
		jen.Qual(model.MetaPackage, "ListMeta").Tag(jsonTag("metadata,omitzero")),
		jen.Line().Id("Items").Index().Id(k.Kind).Tag(jsonTag("items")),
	)
	return f
}

func kindMarkers(k *model.Kind) []string {
	markers := []string{
		"object:root=true",
		"subresource:status",
		fmt.Sprintf("resource:scope=%s,path=%q,singular=%q,categories={%s}", k.ObjectScope(), k.Plural, k.Singular, strings.Join(k.Categories, ",")),
	}
	if k.Usage {
		markers = slices.Delete(markers, 1, 2)
	}
	for _, annotation := range k.Annotations {
		markers = append(markers, "metadata:annotations="+strconv.Quote(annotation[0]+"="+annotation[1]))
	}
	for _, column := range k.Columns {
		markers = append(markers, fmt.Sprintf("printcolumn:name=%q,type=%q,JSONPath=%q", column.Name, column.Type, column.JSONPath))
	}
	return markers
}

func (e groupEmitter) fields(s *model.Struct) []jen.Code {
	fields := make([]jen.Code, 0, len(s.Embeds)+2*len(s.Properties))
	for _, embedded := range s.Embeds {
		fields = append(fields, external(embedded).Tag(jsonTag(",inline")))
		if embedded == model.TypeMeta {
			fields = append(fields, jen.Qual(model.MetaPackage, "ObjectMeta").Tag(jsonTag("metadata,omitzero")))
		}
	}
	if s.Inline != nil {
		fields = append(fields, e.goType(model.Value{Struct: s.Inline}).Tag(jsonTag(",inline")))
	}
	for _, p := range s.Properties {
		if p.Description != "" {
			if len(fields) > 0 {
				fields = append(fields, jen.Empty())
			}
			fields = append(fields, fieldComment(p.Description))
		}
		if p.MaxItems > 0 {
			fields = append(fields, fieldComment("+kubebuilder:validation:MaxItems="+strconv.Itoa(p.MaxItems)))
		}
		if p.Set {
			fields = append(fields, fieldComment("+listType=set"))
		}
		if len(p.Enum) > 0 {
			fields = append(fields, fieldComment("+kubebuilder:validation:Enum="+enumMarker(p.Enum)))
		}
		if p.Default != "" {
			fields = append(fields, fieldComment("+kubebuilder:default="+defaultMarker(p.Default)))
		}
		field := jen.Id(p.Go)
		if pointer(p) {
			field.Op("*")
		}
		// With omitzero, an empty list or map stays distinct from an absent one.
		tag := p.JSON + ",omitzero"
		if p.Required {
			tag = p.JSON
		}
		fields = append(fields, field.Add(e.goType(p.Value)).Tag(jsonTag(tag)))
	}
	return fields
}

func enumMarker(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = strconv.Quote(value)
	}
	return strings.Join(quoted, ";")
}

// stringOrBracket matches the brackets of JSON, and the strings in which they mean nothing.
var stringOrBracket = regexp.MustCompile(`"(\\.|[^"\\])*"|[][]`)

// defaultMarker spells JSON as a marker does, which has braces around a list.
func defaultMarker(json string) string {
	return stringOrBracket.ReplaceAllStringFunc(json, func(token string) string {
		return cmp.Or(map[string]string{"[": "{", "]": "}"}[token], token)
	})
}

// fieldComment keeps a comment out of the first column, where gofmt would take
// it for that of a declaration and rewrite its quotes, lists and headings.
func fieldComment(text string) jen.Code { return jen.Empty().Add(comment(text)) }

func pointer(p model.Property) bool { return p.Value.Collections == "" && !p.Direct }

func jsonTag(value string) map[string]string { return map[string]string{"json": value} }

func (e groupEmitter) goType(v model.Value) *jen.Statement {
	switch {
	case v.Collections != "" && v.Collections[0] == model.ListOf:
		return jen.Index().Add(e.goType(v.Elem()))
	case v.Collections != "":
		return jen.Map(jen.String()).Add(e.goType(v.Elem()))
	case v.Struct != nil && v.Struct.Shared:
		return jen.Qual(e.sharedPackage(), v.Struct.Name)
	case v.Struct != nil:
		return jen.Id(v.Struct.Name)
	case v.External != "":
		return external(v.External)
	case v.Scalar == schema.Number:
		return jen.Qual(model.APIsPackage, "Number")
	case v.Scalar == schema.Integer && v.Unsized:
		return jen.Int()
	case v.Scalar == schema.Integer:
		return jen.Int64()
	case v.Scalar == schema.Bool:
		return jen.Bool()
	default:
		return jen.String()
	}
}

func external(e model.External) *jen.Statement { return jen.Qual(e.Split()) }
