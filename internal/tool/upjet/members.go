package upjet

import (
	"cmp"
	"go/ast"
	"reflect"
	"strings"
)

// members are the fields of a generated Go struct, by their name in the API.
type members map[string]*goMember

// A goMember is what a field's tags and markers say.
type goMember struct {
	// terraformName is empty for a field that is not passed to Terraform.
	terraformName string
	reference     goReference
	members       members
}

// A goReference is the markers from which angryjet writes a resolver.
type goReference struct {
	// target is a Go type, and extractor a call, as the markers spell them. dir is the folder that they are in.
	target, extractor, dir string
	// ref and selector are the API names of the siblings.
	ref, selector string
}

// maxNesting stops a struct that holds itself.
const maxNesting = 32

func tagOf(field *ast.Field, key string) string {
	if field.Tag == nil {
		return ""
	}
	name, _, _ := strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get(key), ",")
	return name
}

// structAt returns the type of the field of s that has an API name. Either may be nil.
func structAt(pkg *goPackage, s *ast.StructType, name string) *ast.StructType {
	if s != nil {
		for _, field := range s.Fields.List {
			if tagOf(field, "json") == name {
				return pkg.structs[typeName(field.Type)]
			}
		}
	}
	return nil
}

// with adds the fields of a struct, which may be nil.
func (m members) with(pkg *goPackage, s *ast.StructType, depth int) members {
	if s == nil || depth > maxNesting {
		return m
	}
	if m == nil {
		m = members{}
	}
	// apiNames holds those of the fields that are not passed to Terraform, by their name in Go.
	apiNames := map[string]string{}
	for _, field := range s.Fields.List {
		if len(field.Names) == 1 && tagOf(field, "tf") == "-" {
			apiNames[field.Names[0].Name] = tagOf(field, "json")
		}
	}
	for _, field := range s.Fields.List {
		if len(field.Names) != 1 {
			continue
		}
		name := tagOf(field, "json")
		if m[name] == nil {
			m[name] = &goMember{terraformName: strings.TrimPrefix(tagOf(field, "tf"), "-"), reference: referenceOf(field, apiNames, pkg.dir)}
		}
		m[name].members = m[name].members.with(pkg, pkg.structs[typeName(field.Type)], depth+1)
	}
	return m
}

func referenceOf(field *ast.Field, apiNames map[string]string, dir string) goReference {
	markers := map[string]string{}
	for line := range strings.Lines(field.Doc.Text()) {
		if marker, ok := strings.CutPrefix(strings.TrimSpace(line), "+crossplane:generate:reference:"); ok {
			key, value, _ := strings.Cut(marker, "=")
			markers[key] = value
		}
	}
	name := field.Names[0].Name
	r := goReference{
		target: markers["type"], extractor: markers["extractor"], dir: dir,
		selector: apiNames[cmp.Or(markers["selectorFieldName"], name+"Selector")],
	}
	if _, isList := field.Type.(*ast.ArrayType); isList {
		r.ref = apiNames[cmp.Or(markers["refFieldName"], name+"Refs")]
	} else {
		r.ref = apiNames[cmp.Or(markers["refFieldName"], name+"Ref")]
	}
	// Siblings without a target have a resolver that was written by hand.
	if r.ref == "" || r.selector == "" {
		return goReference{}
	}
	return r
}
