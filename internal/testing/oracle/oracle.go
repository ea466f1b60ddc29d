// Package oracle checks a generated provider against controller-gen.
package oracle

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// CompareCRDs fails unless controller-gen derives, from the Go types in dir,
// exactly the CRDs in its package/crds, but for their atomic conditions. dir must be inside this module.
func CompareCRDs(t *testing.T, dir string) {
	t.Helper()
	derived := t.TempDir()
	testbed.Run(t, dir, "go", "tool", "controller-gen", "crd", "paths=./apis/...", "output:crd:dir="+derived)

	ours := filepath.Join(dir, "package", "crds")
	names := fileNames(t, ours)
	if diff := cmp.Diff(fileNames(t, derived), names); diff != "" || len(names) == 0 {
		t.Fatalf("%d CRD files (-controller-gen +jetway):\n%s", len(names), diff)
	}
	for _, name := range names {
		want, got := ReadCRD(t, filepath.Join(derived, name)), ReadCRD(t, filepath.Join(ours, name))
		delete(want.Annotations, "controller-gen.kubebuilder.io/version")
		if len(want.Annotations) == 0 {
			want.Annotations = nil
		}
		for _, version := range want.Spec.Versions {
			if status := version.Schema.OpenAPIV3Schema.Properties["status"].Properties; status["atProvider"].Type != "" {
				status["conditions"].Items.Schema.XMapType = new("atomic")
			}
		}
		// DeepEqual is many times quicker than a diff that finds nothing.
		if !reflect.DeepEqual(want, got) {
			t.Errorf("%s (-controller-gen +jetway):\n%s", name, cmp.Diff(want, got))
		}
	}
}

// ReadCRD reads a CRD, and fails on an unknown or repeated key.
func ReadCRD(t *testing.T, path string) *extv1.CustomResourceDefinition {
	t.Helper()
	text, err := os.ReadFile(path)
	check.Must(t, err)
	crd := &extv1.CustomResourceDefinition{}
	if err := yaml.UnmarshalStrict(text, crd); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return crd
}

func fileNames(t *testing.T, dir string) []string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	check.Must(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
