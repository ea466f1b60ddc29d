package validate_test

import (
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/generator"
	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf/schema"
	"github.com/jetway-io/jetway/internal/tool/validate"
)

const (
	upjetSettings = `apiVersion: jetway.io/v1alpha1
kind: Provider
terraform: {source: example/x, version: 1.0.0}
api: {group: x.example.org, version: v2, scope: Cluster, grouping: Flat, conventions: Upjet}
provider: {credentials: JSON, spec: {max_retries: {type: string, to: retries}}}`

	// In v1, the one disk is a list.
	upjetLock = `format 1
terraform example/x 1.0.0
api group=x.example.org conventions=Upjet scope=Cluster grouping=Flat
managed x_thing kind=Thing plural=things singular=thing versions=v2,v1
  disk disk object optional in=Cluster/v1,disk,list(object)
    size size number optional
`
	upjetSchema = `{"format_version": "1.0", "provider_schemas": {"registry.terraform.io/example/x": {
		"provider": {"block": {"attributes": {"retries": {"type": "number", "optional": true}}}},
		"resource_schemas": {"x_thing": {"block": {"block_types": {"disk": {
			"nesting_mode": "list", "max_items": 1, "block": {"attributes": {"size": {"type": "number", "optional": true}}}}}}}}}}}`
)

func TestManifestsInUpjetsForms(t *testing.T) {
	cfg, err := config.Parse(config.FileName, []byte(upjetSettings))
	check.Must(t, err)
	cfg.Lock = []byte(upjetLock)
	s, err := schema.Read(strings.NewReader(upjetSchema), "")
	check.Must(t, err)
	api, err := generator.LoadAPI(t.Context(), cfg, s)
	check.Must(t, err)
	const providerConfig, thing = "v2, kind: ProviderConfig, spec: ", ", kind: Thing, spec: {forProvider: {disk: "
	// Each manifest has the start of its one finding, if any.
	for manifest, want := range map[string]string{
		providerConfig + "{credentials: {source: Secret, secretRef: {namespace: a, name: b, key: c}}, max_retries: '3'}": "",
		providerConfig + "{credentials: {source: Filesystem, fs: {path: /none}}}":                                        "",
		providerConfig + "{config: {retries: 1}}":                                                                        "",
		providerConfig + "{credentials: {source: Badge}}":                                                                "schema spec.credentials.source",
		providerConfig + "{credentials: {source: Filesystem}}":                                                           "runtime spec.credentials.fs.path: is required",
		providerConfig + "{credentials: {source: Secret, secretRef: {name: b, key: c}}}":                                 "runtime spec.credentials.secretRef.namespace: is required",
		providerConfig + "{max_retries: many}":                                                                           "runtime spec.max_retries: needs a number",

		"v2, kind: ProviderConfigUsage, providerConfigRef: {name: a}, resourceRef: {apiVersion: a, kind: b, name: c}": "",

		"v2" + thing + "{size: 1}}}":   "",
		"v1" + thing + "[{size: 1}]}}": "",
		"v2" + thing + "[]}}":          "schema spec.forProvider.disk",
		"v1" + thing + "{}}}":          "schema spec.forProvider.disk",
		"v1" + thing + "[{}, {}]}}":    "schema spec",
	} {
		report, err := validate.Paths(t.Context(), validate.Options{API: api, Stdin: strings.NewReader("{metadata: {name: a}, apiVersion: x.example.org/" + manifest + "}")}, "-")
		check.Must(t, err)
		var got []string
		for _, f := range report.Findings {
			got = append(got, string(f.Stage)+" "+f.Field+": "+f.Message)
		}
		if report.Checked != 1 || len(got) != min(len(want), 1) || !strings.HasPrefix(strings.Join(got, ""), want) {
			t.Errorf("%s\ngot %q, want %q", manifest, got, want)
		}
	}
}
