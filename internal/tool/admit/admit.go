// Package admit treats custom resources as the API server does, with the
// server's own code and no server.
package admit

import (
	"context"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
)

// A Schema is one version of a CRD, ready to check objects.
type Schema struct {
	Structural *structural.Structural

	values validation.SchemaValidator
	rules  *cel.Validator
}

// Compile prepares a schema. That is slow where it has many CEL rules.
func Compile(v *extv1.CustomResourceValidation) (s *Schema, err error) {
	var internal apiextensions.JSONSchemaProps
	if err := extv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(v.OpenAPIV3Schema, &internal, nil); err != nil {
		return nil, err
	}
	s = &Schema{}
	if s.Structural, err = structural.NewStructural(&internal); err != nil {
		return nil, err
	}
	s.rules = cel.NewValidator(s.Structural, true, celconfig.PerCallLimit)
	s.values, _, err = validation.NewSchemaValidator(&internal)
	return s, err
}

// Decode removes the object's unknown fields and its nulls, and sets its
// defaults. It returns the paths of the unknown fields.
func (s *Schema) Decode(object map[string]any) (unknown []string) {
	unknown = pruning.PruneWithOptions(object, s.Structural, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(object, s.Structural)
	defaulting.Default(object, s.Structural)
	return unknown
}

// Validate checks a decoded object against the schema, its list types and its
// CEL rules. It does not look at the metadata.
func (s *Schema) Validate(ctx context.Context, object map[string]any) field.ErrorList {
	errs := slices.Concat(validation.ValidateCustomResource(nil, object, s.values), listtype.ValidateListSetsAndMaps(nil, s.Structural, object))
	// CEL cannot run on values of the wrong type.
	if slices.ContainsFunc(errs, func(e *field.Error) bool { return e.Type == field.ErrorTypeTypeInvalid }) {
		return errs
	}
	broken, _ := s.rules.Validate(ctx, nil, s.Structural, object, nil, celconfig.RuntimeCELCostBudget)
	return append(errs, broken...)
}
