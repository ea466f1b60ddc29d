// Package crd prints CustomResourceDefinitions straight from the model. They hold what
// controller-gen derives from the generated Go types, and mark a resource's conditions as atomic.
package crd

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/jetway-io/jetway/internal/generator/emit/yamltext"
	"github.com/jetway-io/jetway/internal/generator/model"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// MaxBytes bounds the YAML of a CRD, which is larger than its JSON. By default
// etcd takes 1.5 MiB.
const MaxBytes = 1 << 20

// Path returns where a kind's CRD goes.
func Path(k *model.Kind) string {
	return "package/crds/" + k.Group() + "_" + k.Plural + ".yaml"
}

// Print returns a kind's CRD.
func Print(k *model.Kind) ([]byte, error) {
	var text []byte
	render(k, MaxBytes, func(b []byte) { text = bytes.Clone(b) })
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("the CRD of %s is larger than %d bytes", k.Resource.Type, MaxBytes)
	}
	return text, nil
}

// Fits reports whether a kind's CRD takes at most limit bytes. Its cost is
// bounded by the limit, however large the CRD.
func Fits(k *model.Kind, limit int) (fits bool) {
	render(k, limit, func(b []byte) { fits = len(b) <= limit })
	return fits
}

var writers = sync.Pool{New: func() any { return &yamltext.Writer{} }}

// render lends the text of a CRD to use. Text longer than limit is incomplete.
func render(k *model.Kind, limit int, use func([]byte)) {
	w := writers.Get().(*yamltext.Writer)
	defer writers.Put(w)
	w.Reset()
	printer{Writer: w, externals: loadExternals(), limit: limit}.definition(k)
	use(w.Bytes())
}

type printer struct {
	*yamltext.Writer
	externals map[model.External]*external
	limit     int
}

func (p printer) definition(k *model.Kind) {
	p.Line(0, "# "+model.Notice)
	p.Line(0, "---")
	p.Line(0, "apiVersion: apiextensions.k8s.io/v1")
	p.Line(0, "kind: CustomResourceDefinition")
	p.Key(0, "metadata")
	if len(k.Annotations) > 0 {
		p.Key(2, "annotations")
		for _, annotation := range k.Annotations {
			p.String(4, annotation[0], annotation[1])
		}
	}
	p.String(2, "name", k.Plural+"."+k.Group())

	p.Key(0, "spec")
	p.String(2, "group", k.Group())
	p.Key(2, "names")
	p.Strings(4, "categories", k.Categories)
	p.String(4, "kind", k.Kind)
	p.String(4, "listKind", k.Kind+"List")
	p.String(4, "plural", k.Plural)
	p.String(4, "singular", k.Singular)
	p.String(2, "scope", string(k.ObjectScope()))

	if len(k.Variants) > 0 {
		p.conversion(k)
	}

	p.Key(2, "versions")
	for _, version := range k.Versions() {
		p.version(k, version)
	}
}

func (p printer) version(k *model.Kind, version string) {
	p.Item()
	p.String(4, "name", version)
	p.Line(4, "served: true")
	p.Raw(4, "storage", strconv.FormatBool(version == k.Version()))
	if k.Usage {
		p.Line(4, "subresources: {}")
	} else {
		p.Key(4, "subresources")
		p.Line(6, "status: {}")
	}
	p.Key(4, "additionalPrinterColumns")
	for _, column := range k.Columns {
		p.Item()
		p.String(6, "name", column.Name)
		p.String(6, "type", column.Type)
		p.String(6, "jsonPath", column.JSONPath)
	}
	p.Key(4, "schema")
	p.Key(6, "openAPIV3Schema")
	p.String(8, "description", k.Description)
	p.object(8, cmp.Or(k.Variants[version], k).Object)
}

func (p printer) object(indent int, s *model.Struct) {
	p.Line(indent, "type: object")
	if len(s.Embeds)+len(s.Properties) > 0 {
		p.Key(indent, "properties")
	}
	var required []string
	for _, embedded := range s.Embeds {
		e := p.externals[embedded]
		for _, property := range e.properties {
			p.Key(indent+2, property.name)
			p.Lines(indent+4, property.lines)
		}
		required = append(required, e.required...)
		if embedded == model.TypeMeta {
			p.Key(indent+2, "metadata")
			p.Line(indent+4, "type: object")
		}
	}
	properties := s.Properties
	if s.Inline != nil {
		properties = slices.Concat(s.Inline.Properties, properties)
	}
	for _, property := range properties {
		if len(p.Bytes()) > p.limit {
			return
		}
		p.Key(indent+2, property.JSON)
		p.value(indent+4, property.Value, property.Description)
		if property.MaxItems > 0 {
			p.Raw(indent+4, "maxItems", strconv.Itoa(property.MaxItems))
		}
		if property.Set {
			p.Line(indent+4, "x-kubernetes-list-type: set")
		}
		if property.Atomic {
			p.Line(indent+4, "x-kubernetes-map-type: atomic")
		}
		if len(property.Enum) > 0 {
			p.Strings(indent+4, "enum", property.Enum)
		}
		if property.Default != "" {
			p.Raw(indent+4, "default", property.Default)
		}
		if property.Required {
			required = append(required, property.JSON)
		}
	}
	if len(required) > 0 {
		slices.Sort(required)
		p.Strings(indent, "required", required)
	}
	if len(s.Validations) > 0 {
		p.Key(indent, "x-kubernetes-validations")
	}
	for _, v := range s.Validations {
		p.Item()
		p.String(indent+2, "message", v.Message)
		p.String(indent+2, "rule", v.Rule)
	}
}

func (p printer) value(indent int, v model.Value, description string) {
	if v.Collections == "" && v.External != "" {
		description = cmp.Or(description, p.externals[v.External].description)
	}
	if description != "" {
		p.String(indent, "description", description)
	}
	switch {
	case v.Collections != "" && v.Collections[0] == model.ListOf:
		p.Line(indent, "type: array")
		p.Line(indent, "items:")
		p.value(indent+2, v.Elem(), "")
	case v.Collections != "":
		p.Line(indent, "type: object")
		p.Line(indent, "additionalProperties:")
		p.value(indent+2, v.Elem(), "")
	case v.Struct != nil:
		p.object(indent, v.Struct)
	case v.External != "":
		p.Lines(indent, p.externals[v.External].body)
	case v.Scalar == schema.Bool:
		p.Line(indent, "type: boolean")
	case v.Scalar == schema.Integer && !v.Unsized:
		p.Line(indent, "type: integer")
		p.Line(indent, "format: int64")
	default:
		p.Raw(indent, "type", string(v.Scalar))
	}
}
