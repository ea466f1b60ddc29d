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
func (e groupEmitter) sharedTypes(r *model.Resource) ([]byte, error) {
	f := e.newSource(e.folder(sharedFolder))
	for _, s := range r.Structs {
		f.declare(s.Name, e.fields(f, s))
	}
	return f.render()
}

func (e groupEmitter) kind(k *model.Kind) ([]byte, error) {
	f := e.newSource(e.kindFolder(k))

	if k.Spec != nil {
		var rules []string
		for _, v := range k.Spec.Validations {
			rules = append(rules, fmt.Sprintf("+kubebuilder:validation:XValidation:rule=%q,message=%q", v.Rule, v.Message))
		}
		f.declare(k.Spec.Name, e.fields(f, k.Spec), rules...)
	}
	if k.Status != nil {
		f.declare(k.Status.Name, e.fields(f, k.Status))
	}

	f.line()
	for _, marker := range kindMarkers(k) {
		f.comment("", "+kubebuilder:"+marker)
	}
	f.declare(k.Kind, e.fields(f, k.Object), k.Description)

	f.line()
	f.comment("", "+kubebuilder:object:root=true")
	f.declare(k.Kind+"List", []field{
		{goType: f.qualified(model.TypeMeta.Split()), json: ",inline"},
		{goType: f.qualified(model.MetaPackage, "ListMeta"), json: "metadata,omitzero"},
		{name: "Items", goType: "[]" + k.Kind, json: "items", apart: true},
	}, k.Kind+"List is a list of "+k.Kind+".")
	return f.render()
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

func (e groupEmitter) fields(f *source, s *model.Struct) []field {
	fields := make([]field, 0, len(s.Embeds)+len(s.Properties))
	for _, embedded := range s.Embeds {
		fields = append(fields, field{goType: f.qualified(embedded.Split()), json: ",inline"})
		if embedded == model.TypeMeta {
			fields = append(fields, field{goType: f.qualified(model.MetaPackage, "ObjectMeta"), json: "metadata,omitzero"})
		}
	}
	if s.Inline != nil {
		fields = append(fields, field{goType: e.goType(f, model.Value{Struct: s.Inline}), json: ",inline"})
	}
	for _, p := range s.Properties {
		next := field{name: p.Go, goType: e.goType(f, p.Value), json: p.JSON, comments: fieldComments(p), apart: p.Description != ""}
		if pointer(p) {
			next.goType = "*" + next.goType
		}
		if !p.Required { // With omitzero, an empty list or map stays distinct from an absent one.
			next.json += ",omitzero"
		}
		fields = append(fields, next)
	}
	return fields
}

func fieldComments(p model.Property) (comments []string) {
	if p.Description != "" {
		comments = append(comments, p.Description)
	}
	if p.MaxItems > 0 {
		comments = append(comments, "+kubebuilder:validation:MaxItems="+strconv.Itoa(p.MaxItems))
	}
	if p.Set {
		comments = append(comments, "+listType=set")
	}
	if p.Atomic {
		comments = append(comments, "+structType=atomic")
	}
	if len(p.Enum) > 0 {
		comments = append(comments, "+kubebuilder:validation:Enum="+enumMarker(p.Enum))
	}
	if p.Default != "" {
		comments = append(comments, "+kubebuilder:default="+defaultMarker(p.Default))
	}
	return comments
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

func pointer(p model.Property) bool { return p.Value.Collections == "" && !p.Direct }

func (e groupEmitter) goType(f *source, v model.Value) string {
	switch {
	case v.Collections == "":
		return f.qualified(e.typeName(v))
	case v.Collections[0] == model.ListOf:
		return "[]" + e.goType(f, v.Elem())
	}
	return "map[string]" + e.goType(f, v.Elem())
}

// typeName returns the type of a value that is no collection. pkg is empty where it needs none.
func (e groupEmitter) typeName(v model.Value) (pkg, name string) {
	switch {
	case v.Struct != nil && v.Struct.Shared:
		return e.sharedPackage(), v.Struct.Name
	case v.Struct != nil:
		return "", v.Struct.Name
	case v.External != "":
		return v.External.Split()
	case v.Scalar == schema.Number:
		return model.APIsPackage, "Number"
	case v.Scalar == schema.Integer && v.Unsized:
		return "", "int"
	case v.Scalar == schema.Integer:
		return "", "int64"
	case v.Scalar == schema.Bool:
		return "", "bool"
	default:
		return "", "string"
	}
}
