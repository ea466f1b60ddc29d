package generator

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

const mistakeSchema = `
provider: {block: {attributes: {region: {type: string, optional: true}}}}
resource_schemas:
  x_s3_object: {block: {attributes: {key: {type: string, required: true}}}}
  x_s3_bucket:
    block:
      attributes:
        id: {type: string, computed: true}
        name: {type: string, required: true}
        acl: {type: string, optional: true}
        tags: {type: [map, string], optional: true}
        password: {type: string, optional: true, sensitive: true}
        value_wo: {type: string, optional: true, write_only: true}
      block_types:
        rule: {nesting_mode: list, min_items: 2, block: {attributes: {storage_class: {type: string, optional: true}}}}
data_source_schemas:
  x_region: {block: {}}
`

// Each mistake is reported with its line, and all of them in one run.
func TestMistakes(t *testing.T) {
	bucket := func(settings string) string { return "resources:\n  x_s3_bucket:\n    " + settings }
	for name, tc := range map[string]struct {
		settings string
		want     []string
	}{
		"several at once": {
			"include: [x_s3_bucket, x_s3_objct]\nresources:\n  x_s3_buckt: {kind: B}\n  x_s3_bucket:\n    kind: Status\n    fields:\n      rule.storageClass: {omit: true}\n      name: {omit: true}",
			[]string{
				`5: no resource matches "x_s3_objct"; did you mean "x_s3_object"?`,
				`7: no resource matches "x_s3_buckt"; did you mean "x_s3_bucket"?`,
				`8: the kind Status for x_s3_bucket is reserved`,
				`11: no field of x_s3_bucket matches "rule.storageClass"; did you mean "rule.storage_class"?`,
				`12: name of x_s3_bucket is required, so it cannot be omitted`,
			},
		},
		"glob":                 {"exclude: ['x_s4_*']", []string{`5: no resource matches "x_s4_*"; did you mean "x_s3_*"?`}},
		"data source":          {"dataSources: {include: [x_regon]}", []string{`5: no data source matches "x_regon"; did you mean "x_region"?`}},
		"data source misfiled": {"resources: {x_region: {kind: R}}", []string{`5: no resource matches "x_region"; it is a data source, whose rules go under dataSources`}},
		"nothing left":         {"exclude: ['*']", []string{`0: include and exclude leave no resource and no data source to generate`}},
		"provider field":       {"provider: {fields: {regoin: {sensitive: true}}}", []string{`5: no field of the provider block matches "regoin"; did you mean "region"?`}},
		"one kind twice":       {"resources: {'x_s3_*': {kind: Thing}}", []string{`5: the kind Thing for x_s3_object is taken by x_s3_bucket`}},
		"one plural twice":     {"resources: {'x_s3_*': {plural: things}}", []string{`5: the plural things for x_s3_object is taken in its group`}},
		"one field name twice": {bucket("fields: {acl: {name: a}, tags: {name: a}}"), []string{`7: tags of x_s3_bucket cannot be called a, because another field is`}},
		"shape of a string":    {bucket("fields: {acl: {shape: Object}}"), []string{`7: acl of x_s3_bucket is not a list or set of objects, so it has no shape to choose`}},
		"object of several":    {bucket("fields: {rule: {shape: Object}}"), []string{`7: rule of x_s3_bucket needs several items, so it cannot be an object`}},
		"write-only in clear":  {bucket("fields: {value_wo: {sensitive: false}}"), []string{`7: value_wo of x_s3_bucket is write-only, so it is always sensitive`}},
		"companion of a plain": {bucket("fields: {acl: {companion: name}}"), []string{`7: acl of x_s3_bucket is not a write-only argument, so it has no companion`}},
		"unknown companion":    {bucket("fields: {value_wo: {companion: nme}}"), []string{`7: x_s3_bucket has no field "nme" beside value_wo or around it; did you mean "name"?`}},
		"map as a companion":   {bucket("fields: {value_wo: {companion: tags}}"), []string{`7: tags of x_s3_bucket is not a string or number argument that Terraform stores, so it cannot be a companion`}},
		"alias of nothing":     {bucket("connectionDetails: {user: nme}"), []string{`7: no field of x_s3_bucket matches "nme"; did you mean "name"?`}},
		"alias of a map":       {bucket("connectionDetails: {t: tags}"), []string{`7: tags of x_s3_bucket is not a string, a number or a bool, so it cannot be the connection detail "t"`}},
		"alias, write-only":    {bucket("connectionDetails: {v: value_wo}"), []string{`7: value_wo of x_s3_bucket is write-only and never read back, so it cannot be the connection detail "v"`}},
		"alias with no path":   {bucket("connectionDetails: {user: }"), []string{`7: the connection detail "user" of x_s3_bucket needs the path of an attribute, since no earlier rule adds it`}},
		"volatile input":       {bucket("volatile: [acl]"), []string{`7: acl of x_s3_bucket is not computed, so treating it as volatile would hide drift`}},
		"name field":           {bucket("externalName: {field: nme}"), []string{`7: x_s3_bucket has no field "nme"; did you mean "name"?`}},
		"name in an output":    {bucket("externalName: {field: id}"), []string{`7: id of x_s3_bucket is not a top-level string argument, so it cannot take the external name`}},
		"import ID of a map":   {bucket("externalName: {importId: '{{tags}}'}"), []string{`7: tags of x_s3_bucket is not a string, a number or a bool, so it cannot be part of an import ID`}},
		"secret import ID":     {bucket("externalName: {importId: '{{name}}:{{password}}'}"), []string{`7: password of x_s3_bucket is sensitive, so it cannot be part of the external name`}},
		"reference to nothing": {bucket("fields: {acl: {references: [{resource: x_s3_objct}]}}"), []string{`7: no resource matches "x_s3_objct"; did you mean "x_s3_object"?`}},
		"reference to no id":   {bucket("fields: {acl: {references: [{resource: x_s3_object, attribute: kye}]}}"), []string{`7: x_s3_object has no field "kye"; did you mean "key"?`}},
		"reference to a secret": {
			bucket("fields: {acl: {references: [{resource: x_s3_bucket, attribute: password}]}}"),
			[]string{`7: password of x_s3_bucket cannot be referred to, because it is sensitive or omitted`},
		},
		"reference to the excluded": {
			bucket("fields: {acl: {references: [{resource: x_s3_object}]}}\nexclude: [x_s3_object]"),
			[]string{`7: the resource x_s3_object cannot be referred to, because include and exclude leave it out`},
		},
		"rules for the excluded are fine":  {bucket("fields: {acl: {omit: true}}\nexclude: [x_s3_bucket]"), nil},
		"a glob passes over what it can't": {"resources: {'*': {externalName: {field: name}, fields: {'*': {shape: List}}}}", nil},
		"the external name may be omitted": {bucket("externalName: {field: name}\n    fields: {name: {omit: true}}"), nil},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := generator.Describe(t.Context(), parseConfig(t, "x", tc.settings+"\n"), readSchema(t, []byte(mistakeSchema)))
			var got []string
			if mistakes, ok := errors.AsType[*config.Errors](err); ok {
				for _, mistake := range *mistakes {
					got = append(got, fmt.Sprintf("%d: %s", mistake.Pos.Line, mistake.Message))
				}
			} else {
				check.Must(t, err)
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	var many schema.Fields
	for i := range 8000 {
		many = append(many, &schema.Field{Name: fmt.Sprintf("field_%04d", i), Type: text, Optional: true})
	}
	small := oneResource("x_a", nil)
	for name, tc := range map[string]struct {
		settings, importPath string
		schema               *schema.Provider
		want                 string
	}{
		"too wide for a CRD":  {"", "example.org/x", oneResource("x_wide", many), "x_wide does not fit in a CRD"},
		"empty schema":        {"", "example.org/x", &schema.Provider{Config: &schema.Resource{}}, "no resource and no data source"},
		"bad import path":     {"", "example.org/a b", small, "could not be imported"},
		"missing docs folder": {"docs: testdata/none", "example.org/x", small, "cannot read the docs folder"},
		"folder with no docs": {"docs: testdata", "example.org/x", small, "holds none of the folders"},
		"group too long":      {"api: {group: " + strings.Repeat(strings.Repeat("a", 60)+".", 4) + "org}", "example.org/x", small, "choose a shorter group"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := generator.Generate(t.Context(), generator.Input{Config: parseConfig(t, "x", tc.settings), Schema: tc.schema, ImportPath: tc.importPath})
			if err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got %v, want an error with %q", err, tc.want)
			}
		})
	}
}

// Selecting fewer resources renames none of those that remain.
func TestNamesIgnoreSelection(t *testing.T) {
	in := input(t, "names", "x")
	all, err := generator.Describe(t.Context(), in.Config, in.Schema)
	check.Must(t, err)
	for _, want := range all.Resources {
		alone, err := generator.Describe(t.Context(), parseConfig(t, "x", "include: ["+want.TerraformType+"]"), in.Schema)
		check.Must(t, err)
		got := alone.Resources[0]
		if want.Mode == "data" {
			got = alone.Resources[len(alone.Resources)-1]
		}
		if got.Group != want.Group || got.Kind != want.Kind || got.Plural != want.Plural {
			t.Errorf("%s alone is %s (%s), and among all %s (%s)", want.TerraformType, got.Kind, got.Plural, want.Kind, want.Plural)
		}
	}
}
