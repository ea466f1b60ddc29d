package conformance

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tool/dev"
	"github.com/jetway-io/jetway/internal/tool/project"
	"github.com/jetway-io/jetway/pkg/apis"
)

func shipped(t *testing.T, name string) *dev.API {
	t.Helper()
	dir := testbed.Root("config", name)
	p, err := project.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	api, err := dev.ReadAPI(t.Context(), dir, p)
	if err != nil {
		t.Fatal(err)
	}
	return api
}

func TestLoadExamples(t *testing.T) {
	api := shipped(t, "random")
	pet := func(metadata, spec string) string {
		return "{apiVersion: random.m.jetway.io/v1alpha1, kind: Pet, metadata: {name: a, " + metadata + "}, spec: {" + spec + "}}"
	}
	plain := pet("", "")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("# A pet.\r\n---\r\n" + plain + "\r\n")
	if err != nil {
		t.Fatal(err)
	}
	// An empty wantErr means that the file holds the one pet.
	for name, c := range map[string]struct{ text, wantErr string }{
		"UTF-16 with CRLF":          {wide, ""},
		"lines that end in CR":      {"{apiVersion: v1, kind: Namespace, metadata: {name: x}}\r---\r" + plain, ""},
		"a list":                    {"{apiVersion: v1, kind: List, items: [" + plain + "]}", ""},
		"the same object twice":     {plain + "\n---\n---\n" + plain, ""},
		"a foreign kind":            {"{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization}\n---\n" + plain, ""},
		"two objects of one name":   {plain + "\n---\n" + pet("namespace: default", "forProvider: {}"), "another object of that name"},
		"a misspelt kind":           {strings.Replace(plain, "Pet", "Pett", 1), "no such kind"},
		"no kind":                   {plain + "\n---\n{name: a}", "document 2: it has no apiVersion or no kind"},
		"a repeated key":            {pet("name: b", ""), `"name" already set`},
		"nothing":                   {"", "no resource of this provider"},
		"a misspelt annotation":     {pet("annotations: {conformance.jetway.io/updte: x}", ""), "updte is none of"},
		"an update without quotes":  {pet("annotations: {conformance.jetway.io/update: {length: 3}}", ""), "put it in quotes"},
		"an update without a field": {pet("annotations: {conformance.jetway.io/update: three}", ""), "must hold fields"},
		"an adoption":               {pet("annotations: {crossplane.io/external-name: rex}", ""), "would take over"},
		"an imported object":        {pet("annotations: {"+apis.AnnotationStateID+": abc}", ""), "would take over"},
		"an imported state":         {"{apiVersion: v1, kind: Secret, metadata: {name: s, labels: {" + apis.LabelState + ": random}}}\n---\n" + plain, ""},
		"values that are needed":    {pet("annotations: {conformance.jetway.io/needs-values: spec.forProvider.prefix}", ""), "needs a person's value for spec.forProvider.prefix"},
		"an orphan":                 {pet("", "managementPolicies: [Observe, Create, Update]"), "would leave the resource behind"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, "pet.yml"), []byte(c.text), 0o600); err != nil {
				t.Fatal(err)
			}
			got, err := loadExamples(api, Options{Examples: []string{dir}, Progress: io.Discard})
			switch {
			case c.wantErr != "" && (err == nil || !strings.Contains(err.Error(), c.wantErr)):
				t.Errorf("got the error %v, want %q", err, c.wantErr)
			case c.wantErr == "" && (err != nil || len(got.cases) != 1 || describe(got.cases[0]) != "Pet default/a"):
				t.Errorf("got %v and the error %v, want one pet", got, err)
			case c.wantErr == "" && slices.ContainsFunc(got.support, func(m manifest) bool { return m.GetKind() == "Secret" }):
				t.Error("a state Secret would be applied")
			}
		})
	}
}
