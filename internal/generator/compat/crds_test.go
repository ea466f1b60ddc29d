package compat_test

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/generator/compat"
)

const (
	names    = "group: example.org, scope: Namespaced, names: {kind: A, plural: as, shortNames: [ay]}"
	v1, v2   = "name: v1, served: true, storage: true", "name: v2, served: true"
	required = `{message: spec.forProvider.%s is a required parameter, rule: "%s || has(self.valuesFrom)"}`
	hasA     = "self.?forProvider.?a.hasValue()"
)

func crd(t *testing.T, spec string) []*compat.CRD {
	t.Helper()
	c := &compat.CRD{}
	if err := yaml.UnmarshalStrict([]byte("spec: {"+spec+"}"), c); err != nil {
		t.Fatal(err)
	}
	c.Name = c.Spec.Names.Plural + "." + c.Spec.Group
	return []*compat.CRD{c}
}

func version(head, spec string) string {
	return "{" + head + ", schema: {openAPIV3Schema: {type: object, properties: {spec: {" + spec + "}}}}}"
}

func brief(changes compat.Changes) string {
	var lines []string
	for _, c := range changes {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(c.Severity, " ", c.Category, " ", c.Field)))
	}
	return strings.Join(lines, "; ")
}

// Each case gives what a change is, and what taking it back is.
func TestSchemaChanges(t *testing.T) {
	const tightened, loosened = "breaking Tightened spec", "compatible Loosened spec"
	object := func(properties string) string { return "type: object, properties: {" + properties + "}" }
	ruled := func(fields string, rules ...string) string {
		return object("forProvider: {"+object(fields)+"}") + ", x-kubernetes-validations: [" + strings.Join(rules, ",") + "]"
	}
	thrice := func(fields string) string {
		return object("forProvider: {" + object(fields) + "}, initProvider: {" + object(fields) + "}")
	}
	for _, tc := range []struct{ old, now, forth, back string }{
		{"type: string, description: a", "type: string, description: b", "", ""},
		{object("a: {}"), object(""), "breaking FieldRemoved spec.a", "compatible FieldAdded spec.a"},
		{thrice("a: {}"), thrice(""), "breaking FieldRemoved spec.forProvider.a", "compatible FieldAdded spec.forProvider.a"},
		{
			object("a: {}"), object("aSecretRef: {}"),
			"breaking SensitivityChanged spec.a; compatible FieldAdded spec.aSecretRef", "breaking FieldRemoved spec.aSecretRef; compatible FieldAdded spec.a",
		},
		{"type: boolean", "type: string", "breaking TypeChanged spec", "breaking TypeChanged spec"},
		{"type: number", "type: integer", "breaking TypeChanged spec", "compatible TypeChanged spec"},
		{"x-kubernetes-int-or-string: true", "type: string", "breaking TypeChanged spec", "compatible TypeChanged spec"},
		{"type: array, items: {type: string}", "type: array, items: {type: object}", "breaking TypeChanged spec[*]", "breaking TypeChanged spec[*]"},
		{"type: object, additionalProperties: {type: string}", object(""), "breaking TypeChanged spec", "breaking TypeChanged spec"},
		{"type: object, x-kubernetes-preserve-unknown-fields: true", object("a: {}"), tightened, loosened},
		{"type: object, additionalProperties: true", object(""), tightened, loosened},
		{"x-kubernetes-preserve-unknown-fields: true", "x-kubernetes-preserve-unknown-fields: true, properties: {a: {type: string}}", "breaking TypeChanged spec.a", ""},
		{object("a: {}"), object("a: {}") + ", required: [a]", "breaking FieldRequired spec.a", "compatible Loosened spec.a"},
		{object(""), object("a: {" + object("b: {}") + ", required: [b]}"), "compatible FieldAdded spec.a", "breaking FieldRemoved spec.a"},
		{"type: array", "type: array, maxItems: 3", tightened, loosened},
		{"maxLength: 5", "maxLength: 4", tightened, loosened},
		{"maximum: 5", "maximum: 4.5", tightened, loosened},
		{"minimum: -1", "minimum: 0", tightened, loosened},
		{"minimum: 0", "minimum: 0, exclusiveMinimum: true", tightened, ""},
		{"type: array", "type: array, minItems: 1", tightened, loosened},
		{"type: array", "type: array, minItems: 0, x-kubernetes-list-type: atomic", "", ""},
		{"type: array", "type: array, x-kubernetes-list-type: set", tightened, loosened},
		{"type: string", "type: string, pattern: a", tightened, loosened},
		{"pattern: a", "pattern: b", tightened, tightened},
		{"enum: [a, b]", "enum: [a]", tightened, loosened},
		{"type: string", "type: string, enum: [a]", tightened, loosened},
		{"nullable: true", "nullable: false", tightened, ""},
		{"default: a", "", "breaking DefaultChanged spec", "compatible DefaultChanged spec"},
		{"", "x-kubernetes-validations: [{rule: self > 1}]", tightened, loosened},
		{"x-kubernetes-validations: [{rule: self > 1, message: m}]", "x-kubernetes-validations: [{rule: self > 2, message: m}]", tightened, tightened},
		{"x-kubernetes-validations: [{rule: self > 1, message: m}]", "x-kubernetes-validations: [{rule: self > 1, message: other}]", "", ""},

		// The generator's own rules.
		{ruled("a: {}"), ruled("a: {}", fmt.Sprintf(required, "a", hasA)), "breaking FieldRequired spec.forProvider.a", "compatible Loosened spec.forProvider.a"},
		{
			ruled(""), ruled("a: {"+object("b: {}")+"}", fmt.Sprintf(required, "a.b", hasA)),
			"compatible FieldAdded spec.forProvider.a", "breaking FieldRemoved spec.forProvider.a",
		},
		{
			ruled("a: {}", fmt.Sprintf(required, "a", hasA+" || self.?forProvider.?aRef.hasValue()")), ruled("a: {}", fmt.Sprintf(required, "a", hasA)),
			"breaking FieldRequired spec.forProvider.a", "",
		},
		{
			ruled("a: {}", fmt.Sprintf(required, "a", hasA)), ruled("a: {}", fmt.Sprintf(required, "a", hasA+" && false")),
			"breaking FieldRequired spec.forProvider.a", "breaking FieldRequired spec.forProvider.a",
		},
	} {
		old, now := crd(t, names+", versions: ["+version(v1, tc.old)+"]"), crd(t, names+", versions: ["+version(v1, tc.now)+"]")
		if forth, back := brief(compat.CRDs(old, now)), brief(compat.CRDs(now, old)); forth != tc.forth || back != tc.back {
			t.Errorf("from %s\nto   %s\ngot  %q and back %q\nwant %q and back %q", tc.old, tc.now, forth, back, tc.forth, tc.back)
		}
	}
}

func TestUpjetsRulesAlreadyRequire(t *testing.T) {
	const (
		policies = `!('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies)`
		upjets   = policies + " || has(self.forProvider.NAME) || (has(self.initProvider) && has(self.initProvider.NAME))"
		ours     = "self.?forProvider.?NAME.hasValue() || self.?initProvider.?NAME.hasValue() || has(self.valuesFrom)"
		broken   = "breaking FieldRequired spec.forProvider.a"
	)
	spec := func(forProvider, rule, field string) string {
		text := "type: object, required: [forProvider], properties: {forProvider: {type: object, properties: {a: {}, b: {}}, " + forProvider + "}}"
		if rule != "" {
			text += `, x-kubernetes-validations: [{message: spec.forProvider.a is a required parameter, rule: "` + strings.ReplaceAll(rule, "NAME", field) + `"}]`
		}
		return text
	}
	secretRef := func(root, schema string) string {
		return "type: object, properties: {" + root + ": {type: object, properties: {envSecretRef: {" + schema + "}}}}"
	}
	const stringMap, reference = "type: object, additionalProperties: {type: string}", "type: object, required: [name], properties: {name: {}}"
	for _, tc := range []struct{ name, old, now, want string }{
		{"its rule", spec("", upjets, "a"), spec("", ours, "a"), ""},
		{"its rule for a field with no initProvider", spec("", policies+" || has(self.forProvider.NAME)", "a"), spec("", ours, "a"), ""},
		{"its rule for a word of CEL's", spec("", upjets, "__namespace__"), spec("", ours, "__namespace__"), ""},
		{"its schema", spec("required: [a]", "", ""), spec("", ours, "a"), "compatible Loosened spec.forProvider.a"},
		{"its rule for another field", spec("", upjets, "b"), spec("", ours, "a"), broken},
		{"a rule that lets more through", spec("", upjets+" || has(self.other)", "a"), spec("", ours, "a"), broken},
		{"ours no longer looks in initProvider", spec("", upjets, "a"), spec("", "self.?forProvider.?NAME.hasValue()", "a"), broken},
		{"going back", spec("", ours, "a"), spec("", upjets, "a"), "breaking Tightened spec"},
		{"a mistyped reference", secretRef("initProvider", stringMap), secretRef("initProvider", reference), "compatible TypeChanged spec.initProvider.envSecretRef"},
		{"a real map", secretRef("forProvider", stringMap), secretRef("forProvider", reference), "breaking TypeChanged spec.forProvider.envSecretRef"},
	} {
		old, now := crd(t, names+", versions: ["+version(v1, tc.old)+"]"), crd(t, names+", versions: ["+version(v1, tc.now)+"]")
		if got := brief(compat.CRDs(old, now)); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}

func TestKindChanges(t *testing.T) {
	base := names + ", versions: [" + version(v1, "type: string") + "," + version(v2, "type: string") + "]"
	for _, tc := range []struct {
		edits []string
		want  string
	}{
		{[]string{"Namespaced", "Cluster"}, "breaking ScopeChanged"},
		{[]string{"kind: A", "kind: B"}, "breaking NameChanged"},
		{[]string{"plural: as", "plural: ases"}, "breaking NameChanged"},
		{[]string{"[ay]", "[]"}, "breaking NameChanged"},
		{[]string{"example.org", "example.com"}, "breaking KindRemoved; compatible KindAdded"},
		{[]string{v2, "name: v2"}, "breaking VersionRemoved"},
		{[]string{v2, "name: v3, served: true"}, "breaking VersionRemoved; compatible VersionAdded"},
		{[]string{v1, "name: v1, served: true", v2, v2 + ", storage: true"}, "compatible StorageChanged"},
		{[]string{"type: string", "type: boolean"}, "breaking TypeChanged spec"},
		// What is stored as v1 would have to fit v3.
		{
			[]string{"versions: [", "versions: [" + version("name: v3, served: true, storage: true", "type: object") + ",", v1, "name: v1, served: true"},
			"breaking TypeChanged spec; compatible VersionAdded; compatible StorageChanged",
		},
	} {
		if got := brief(compat.CRDs(crd(t, base), crd(t, strings.NewReplacer(tc.edits...).Replace(base)))); got != tc.want {
			t.Errorf("%q: got %q, want %q", tc.edits, got, tc.want)
		}
	}
}

func TestVersionChanges(t *testing.T) {
	for _, tc := range []struct{ old, now, want string }{
		{version(v2+", subresources: {status: {}}", ""), version(v2, ""), "breaking FieldRemoved"},
		{version(v2, ""), version(v2+", subresources: {status: {}}", ""), "breaking Tightened"},
		{version(v2+", subresources: {scale: {}}", ""), version(v2, ""), "breaking FieldRemoved"},
		{version(v2+", selectableFields: [{jsonPath: .spec}]", ""), version(v2, ""), "breaking Tightened"},
		// It was not served.
		{version("name: v2", "type: string"), version("name: v2", "type: boolean"), ""},
	} {
		with := func(second string) []*compat.CRD { return crd(t, names+", versions: ["+version(v1, "")+","+second+"]") }
		if got := brief(compat.CRDs(with(tc.old), with(tc.now))); got != tc.want {
			t.Errorf("from %s to %s: got %q, want %q", tc.old, tc.now, got, tc.want)
		}
	}
}

func TestMarkdownFitsAPullRequest(t *testing.T) {
	changes := compat.Changes{{Severity: compat.Breaking, Kind: "A", Group: "g", Message: "has the rule a || b"}}
	for range 5000 {
		changes = append(changes, compat.Change{Severity: compat.Compatible, Kind: "A", Group: "g", Field: "spec.a", Message: "is new"})
	}
	text := changes.Markdown()
	omitted := fmt.Sprintf("| %d more,", 5000-strings.Count(text, "is new"))
	if len(text) > 65536 || !strings.Contains(text, `has the rule a \|\| b`) || !strings.Contains(text, omitted) {
		t.Errorf("got %d bytes, from %.200q to %q", len(text), text, text[len(text)-200:])
	}
}
