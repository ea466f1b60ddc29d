package upjet

import (
	"testing"
	"testing/fstest"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// readerOf reads a folder config that has some Go.
func readerOf(t *testing.T, code string) *reader {
	const head = `package config
import ("fmt"; "strings"; "example.com/fieldpath"; "github.com/crossplane/upjet/pkg/config"; "github.com/crossplane/upjet/pkg/resource")
`
	c := &Checkout{files: fstest.MapFS{"config/config.go": {Data: []byte(head + code)}}, module: "example.org/x"}
	r := &reader{evaluator: &evaluator{checkout: c, packages: map[string]*goPackage{}}, report: &Report{Gaps: map[Gap][]string{}}}
	r.settings = r.readSettings()
	check.Must(t, r.err)
	return r
}

func TestExternalNames(t *testing.T) {
	const (
		hidesName, showsName = true, false
		setter               = "e := config.NameAsIdentifier; e.SetIdentifierArgumentFn = func(base map[string]any, n string) {"
		getter               = "e := config.IdentifierFromProvider; e.GetExternalNameFn = func(s map[string]any) (string, error) {"
	)
	text := &schema.Type{Kind: schema.String}
	resource := &schema.Resource{Fields: schema.Fields{
		{Name: "arn", Type: text, Computed: true}, {Name: "id", Type: text, Computed: true},
		{Name: "name", Type: text, Optional: true}, {Name: "zone", Type: text, Optional: true},
	}}
	table := func(body string) string {
		return `var names = map[string]config.ExternalName{"x": name()}; func name() config.ExternalName {` + body + "}"
	}
	explicit := externalNameRule{Field: "name", Explicit: true}
	for _, tc := range []struct {
		name, code string
		// named is set if the API lacks the argument name, and the controller defaults the external name.
		named bool
		want  externalNameRule
		gap   Gap
	}{
		{"Upjet's default", "", hidesName, externalNameRule{Field: "name"}, ""},
		{"a default of the provider's", "func f(r *config.Resource) { r.ExternalName = config.IdentifierFromProvider }", showsName, externalNameRule{}, ""},
		{"a configurator", `func f() { p.AddResourceConfigurator("x", func(r *config.Resource) { r.ExternalName = config.ParameterAsIdentifier("name") }) }`, hidesName, externalNameRule{Field: "name"}, ""},
		{
			"a template with a choice", table(`return config.TemplatedStringAsIdentifier("name", "{{ if .parameters.zone }}{{ .parameters.zone }}{{ else }}{{ .setup.configuration.zone }}{{ end }}/{{ .parameters.typo }}/{{.external_name}}")`),
			hidesName, externalNameRule{Field: "name", ID: "{{zone}}/{{?}}/{{external_name}}"}, "",
		},
		{"a template with no argument", table(`e := config.TemplatedStringAsIdentifier("", "z/{{ .external_name }}"); e.DisableNameInitializer = true; return e`), showsName, externalNameRule{ID: "z/{{external_name}}"}, ""},
		{
			"a prefix that may be there", table(setter + `if strings.HasPrefix(n, "a/") { base["name"] = n } else { base["name"] = fmt.Sprintf("a/%s", n) } }; return e`),
			hidesName, externalNameRule{Field: "name", Prefix: "a/"}, "",
		},
		{"a suffix", table(setter + `base["name"] = n + ".fifo" }; return e`), hidesName, explicit, NameNeeded},
		{"a change of case", table(setter + `base["name"] = strings.ToLower(n) }; return e`), hidesName, explicit, NameNeeded},
		{"a name that is changed on the way", table(setter + `n = strings.ToLower(n); base["name"] = n }; return e`), hidesName, explicit, NameNeeded},
		{"two arguments", table(setter + `base["name"], base["zone"] = n, n }; return e`), hidesName, explicit, NameNeeded},
		{"a suffix that is added on the way", table(setter + `n += ".fifo"; base["name"] = n }; return e`), hidesName, explicit, NameNeeded},
		{"a prefix for some", table(setter + `if base["zone"] == "eu" { base["name"] = "eu-" + n } else { base["name"] = n } }; return e`), hidesName, explicit, NameNeeded},
		{"a helper", table(setter + `set(base, n) }; return e`), hidesName, explicit, NameNeeded},
		{"a setter for types that are not known", `func f(r *config.Resource) { r.ExternalName.SetIdentifierArgumentFn = set }`, hidesName, explicit, NameNeeded},
		{
			"a parent's setter", table(`return config.NewExternalNameFrom(config.NameAsIdentifier, config.WithSetIdentifierArgumentsFn(func(fn F, base map[string]any, n string) { fn(base, "team-"+n) }))`),
			hidesName, externalNameRule{Field: "name", Prefix: "team-"}, "",
		},
		{
			"a configurator in a loop", `var all = []string{"w", "x"}; func f() { for _, t := range all { p.AddResourceConfigurator(t, func(r *config.Resource) { prefix(r) }) } }
			func prefix(r *config.Resource) { r.ExternalName.SetIdentifierArgumentFn = func(base map[string]any, n string) { base["name"] = "team-" + n } }`,
			hidesName, externalNameRule{Field: "name", Prefix: "team-"}, "",
		},
		{"another module's", table("return other.Name()"), hidesName, explicit, NameNeeded},
		{"a function that calls itself", table("return name()"), hidesName, explicit, NameNeeded},
		{"code that the controller contradicts", table("return config.IdentifierFromProvider"), hidesName, explicit, NameNeeded},
		{"an attribute", table(getter + `v, ok := s["arn"]; if !ok { return "", errMissing }; return v.(string), nil }; return e`), showsName, externalNameRule{Attribute: "arn"}, ""},
		{"a computed identifier", table(`return config.FrameworkResourceWithComputedIdentifier("arn", "stub")`), showsName, externalNameRule{Attribute: "arn"}, ""},
		{
			"an option", table(`return config.NewExternalNameFrom(config.IdentifierFromProvider, config.WithGetExternalNameFn(func(_ config.GetExternalNameFn, s map[string]any) (string, error) { return s["arn"].(string), nil }))`),
			showsName, externalNameRule{Attribute: "arn"}, "",
		},
		{"the end of the id", table(getter + `w := strings.Split(s["id"].(string), ":"); return w[len(w)-1], nil }; return e`), showsName, externalNameRule{ID: "{{?}}:{{external_name}}"}, ""},
		{"the id, or a stub", table(getter + `id, _ := config.IDAsExternalName(s); return id, nil }; return e`), showsName, externalNameRule{}, ""},
		{"something else", table(getter + `return join(s), nil }; return e`), showsName, externalNameRule{}, ExternalNameDiffers},
	} {
		r := readerOf(t, tc.code)
		r.schema = &schema.Provider{Config: &schema.Resource{}}
		published := fields{{name: "zone", inSpec: true}, {name: "name", inSpec: !tc.named}}
		k := &kind{terraformType: "x", versions: []servedVersion{{goType: &goType{controller: &controller{namesAfterObject: tc.named}}}}}
		rr := &resourceReader{reader: r, kind: k, terraform: resource, configurators: r.settings.configurators["x"]}
		check.Equal(t, tc.name, rr.externalName(published), tc.want)
		if gaps := r.report.Gaps; len(gaps) > 1 || (tc.gap == "") != (len(gaps) == 0) || tc.gap != "" && gaps[tc.gap] == nil {
			t.Errorf("%s: got the gaps %v, want %q", tc.name, gaps, tc.gap)
		}
	}
}

func TestANameThatCannotBeBoundIsRequired(t *testing.T) {
	r := readerOf(t, `var names = map[string]config.ExternalName{"x": config.TemplatedStringAsIdentifier("metadata[0].name", "{{ .external_name }}")}`)
	name := &schema.Field{Name: "name", Type: &schema.Type{Kind: schema.String}, Optional: true}
	metadata := &schema.Field{Name: "metadata", Type: &schema.Type{Kind: schema.Object, Fields: schema.Fields{name}}, Required: true}
	r.schema = &schema.Provider{Config: &schema.Resource{}}
	rr := &resourceReader{reader: r, kind: &kind{terraformType: "x", versions: []servedVersion{{goType: &goType{}}}}, terraform: &schema.Resource{Fields: schema.Fields{metadata}}}
	check.Equal(t, "the rule for the external name", rr.externalName(nil), externalNameRule{})
	check.Equal(t, "the rules for fields", rr.rule.Fields, map[string]*fieldRule{"metadata.name": {Required: true}})
}

func TestConnectionKeys(t *testing.T) {
	text := &schema.Type{Kind: schema.String}
	resource := &schema.Resource{Fields: schema.Fields{{Name: "host", Type: text}, {Name: "port", Type: text}}}
	for _, tc := range []struct {
		body string
		want map[string]string
		lost []string
	}{
		{`return map[string][]byte{"endpoint": []byte(attr["host"].(string)), "kubeconfig": render(attr)}, nil`, map[string]string{"endpoint": "host"}, []string{"x[kubeconfig]"}},
		{`for _, k := range []string{"host", "port"} { conn[k] = []byte(fmt.Sprint(attr[k])) }; return conn, nil`, map[string]string{"host": "host", "port": "port"}, nil},
		{`for i := range attr["nodes"] { conn[fmt.Sprintf("node_%d", i)] = nil }; return conn, nil`, nil, []string{"x[*]"}},
		{`return other.Details(attr)`, nil, []string{"x[*]"}},
	} {
		r := readerOf(t, "func details(attr map[string]any) (map[string][]byte, error) {"+tc.body+"}")
		rr := &resourceReader{reader: r, kind: &kind{terraformType: "x"}, terraform: resource}
		rr.readConnectionKeys(r.declared(r.load("config"), "details"))
		check.Equal(t, tc.body, rr.rule.ConnectionDetails, tc.want)
		check.Equal(t, "the lost keys of "+tc.body, r.report.Gaps[ConnectionKeyLost], tc.lost)
	}
}

func TestExtractors(t *testing.T) {
	for _, tc := range []struct{ body, want, expression string }{
		{`r, err := paved.GetString("status.atProvider." + field); if err != nil { return "" }; return r`, "{{arn}}", ""},
		{`return resource.ExtractParamPath("rule[0].name", false)(mg)`, "{{rule.name}}", ""},
		{`w := strings.Split(mg.GetID(), "/"); if len(w) == 2 { return w[1] }; return mg.GetID()`, "{{id}}", "^(?:[^/]*/){1}([^/]*)$"},
		{`w := strings.Split(mg.GetID(), "/"); return w[len(w)-1]`, "{{id}}", "([^/]*)$"},
		{`return strings.TrimPrefix(mg.GetID(), "a.b/")`, "{{id}}", `^a\.b/(.*)$`},
		{`if ready(mg) { return mg.GetID() }; return mg.Status.AtProvider.Arn`, "{{?}}", ""},
		{`return strings.ToUpper(mg.GetID())`, "{{?}}", ""},
	} {
		r := readerOf(t, "func Extract(field string) func(M) string { return func(mg M) string { paved, _ := fieldpath.PaveObject(mg); "+tc.body+" } }")
		whole, expression := extraction(r.extracted(goReference{extractor: `example.org/x/config.Extract("arn")`}))
		check.Equal(t, tc.body, [2]string{string(textOf(whole)), expression}, [2]string{tc.want, tc.expression})
	}
}
