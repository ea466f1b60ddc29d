package upgrade

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
)

const (
	gadgets = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.org}
spec:
  group: example.org
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {size: {type: integer}, color: {type: string}, unused: {type: string}}}
            status: {type: object, properties: {atProvider: {type: object, properties: {seen: {type: string}}}}}
`
	gadgetName = "gadgets.example.org"
)

// release writes a folder with the CRD of gadgets, edited, and one of another kind.
func release(t *testing.T, other string, edits ...string) string {
	t.Helper()
	dir := t.TempDir()
	second := strings.NewReplacer("Gadget", other, "gadgets", strings.ToLower(other)+"s").Replace(gadgets)
	check.Must(t, os.WriteFile(filepath.Join(dir, "crds.yaml"), []byte(strings.NewReplacer(edits...).Replace(gadgets)+"---\n"+second), 0o644))
	return dir
}

func TestCRDsApply(t *testing.T) {
	first, crd := release(t, "Widget"), definition(t, gadgetName)
	contains(t, jetway(t, 0, "crds", "apply", first, "--dry-run"), "create  gadgets.example.org", "Dry run: 2 to create")
	if crd.Exists() {
		t.Fatal("a dry run created a CRD")
	}
	// Another tool installed one of them.
	cluster.Apply(t, "", gadgets)
	contains(t, jetway(t, 0, "crds", "apply", first), "1 created, 0 updated, 1 unchanged")
	check.Equal(t, "the manager", definition(t, "widgets.example.org").Field("metadata.managedFields[0].operation"), "Apply")
	contains(t, jetway(t, 0, "diff", "cluster", first), "The API is unchanged")

	ns := cluster.Namespace(t, "apply")
	gadget := "{apiVersion: example.org/v1, kind: Gadget, metadata: {name: %s}, spec: %s, status: {atProvider: {seen: today}}}"
	big := cluster.Apply(t, ns, fmt.Sprintf(gadget, "big", "{size: 9, color: planted-value}"))
	cluster.Apply(t, ns, fmt.Sprintf(gadget, "small", "{size: 1}"))

	generation := crd.Field("metadata.generation")
	for _, tc := range []struct{ old, edited, want string }{
		{"color: {type: string}, ", "", ns + "/big would lose spec.color"},
		{"color: {type: string}", "color: {type: boolean}", ns + "/big would be invalid: spec.color"},
		{"type: integer", "type: integer, maximum: 5", ns + "/big would be invalid: spec.size"},
		{"spec: {type: object,", "spec: {type: object, x-kubernetes-validations: [{rule: self.size < 5, message: too big}],", "too big"},
		{"color: {type: string}", "color: {type: string, format: date}", ns + "/big would be invalid: spec.color"},
		{"kind: Gadget, plural: gadgets", "kind: Gadget, plural: gadgets, shortNames: [sprockets]", "the name sprockets is taken by the CRD sprockets.example.org"},
		{"Namespaced", "Cluster", "the API server refuses it"},
		{"gadgets", "gizmos", "the name Gadget is taken by the CRD gadgets.example.org"},
	} {
		out := jetway(t, 1, "crds", "apply", release(t, "Sprocket", tc.old, tc.edited))
		contains(t, out, tc.want, "nothing was changed")
		if strings.Contains(out, "/small") || strings.Contains(out, "planted-value") {
			t.Errorf("the refusal names a sound object, or quotes a value:\n%s", out)
		}
	}
	contains(t, jetway(t, 2, "crds", "apply", release(t, "Sprocket", "unused: {type: string}", "unused: {type: array, items: {type: string, maxLenght: 1}}")),
		"has the unknown key spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.unused.items.maxLenght")
	check.Equal(t, "the CRD's generation", crd.Field("metadata.generation"), generation)
	if definition(t, "sprockets.example.org").Exists() {
		t.Error("a refused run created the release's other CRD")
	}

	// A break of the API that harms no object goes through. So does the loss of an observed value.
	harmless := release(t, "Sprocket", "unused:", "added:", "seen:", "heard:", "name: v1", "name: v2")
	contains(t, jetway(t, 1, "diff", "cluster", harmless), "is no longer served as v1", "spec.unused is gone", "Widget.example.org\n    is gone")
	contains(t, jetway(t, 0, "crds", "apply", harmless), "keeps v1", "keep    widgets.example.org", "1 created, 1 updated")
	check.Equal(t, "the stored versions", crd.Field("status.storedVersions"), `["v1","v2"]`)
	check.Equal(t, "the color in v1", big.Field("spec.color"), "planted-value")
	cluster.Object(t, "example.org/v2", "Gadget", ns, "big").AwaitField("spec.color", "planted-value")
	// A client of the kept version does not erase what only the release has.
	inV2 := cluster.Object(t, "example.org/v2", "Gadget", ns, "big")
	inV2.Patch("spec: {added: kept}")
	big.Patch("spec: {size: 8}")
	check.Equal(t, "the new field", inV2.Field("spec.added"), "kept")
	if !definition(t, "widgets.example.org").Exists() {
		t.Error("a CRD was deleted")
	}
	contains(t, jetway(t, 0, "crds", "apply", harmless, "--output=json"), `"action": "unchanged"`, `"applied": true`)
}

// What is stored in an old shape is readable only while its webhook converts it.
func TestAWebhookThatObjectsNeedIsKept(t *testing.T) {
	write := func(conversion, versions string) string {
		file := filepath.Join(t.TempDir(), "crd.yaml")
		check.Must(t, os.WriteFile(file, []byte(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: cogs.example.net},
			spec: {group: example.net, scope: Cluster, names: {kind: Cog, plural: cogs}, conversion: `+conversion+`, versions: [`+versions+`]}}`), 0o644))
		return file
	}
	const (
		version = "{name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: %s}}}}}"
		none    = "{strategy: None}"
		// It is never called, since there is no object.
		webhook = `{strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: %q}}}`
	)
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	both := fmt.Sprintf(version+","+version, "v1", false, "string", "v2", true, "object")
	jetway(t, 0, "crds", "apply", write(none, fmt.Sprintf(version, "v1", true, "string")))
	jetway(t, 0, "crds", "apply", write(fmt.Sprintf(webhook, server.URL), both))
	contains(t, jetway(t, 1, "crds", "apply", write(none, both)), "would lose its conversion webhook, while objects may be stored as v1")
}
