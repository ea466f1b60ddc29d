package conformance

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	emitted "github.com/jetway-io/jetway/internal/generator/emit/manifest"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tool/dev"
	"github.com/jetway-io/jetway/pkg/apis"
)

// The annotations with which an example steers the suite.
const (
	annotationPrefix = "conformance.jetway.io/"
	// annotationUpdate holds a merge patch of spec.forProvider, in YAML or JSON.
	annotationUpdate = annotationPrefix + "update"
	// annotationSkipImport says why the resource cannot be found by its external name.
	annotationSkipImport = annotationPrefix + "skip-import"
	// annotationImportIgnore lists, with commas, the fields that an import cannot bring back.
	annotationImportIgnore = annotationPrefix + "import-ignore"
	// annotationNeedsValues lists the fields that a person has yet to fill in. The generator writes it.
	annotationNeedsValues = emitted.AnnotationNeedsValues
)

var (
	secrets = corev1.SchemeGroupVersion.WithResource("secrets")

	// coreKinds are the built-in kinds that examples may need.
	coreKinds = map[schema.GroupKind]dev.Kind{
		{Kind: "Secret"}:    {Resource: secrets, Namespaced: true},
		{Kind: "ConfigMap"}: {Resource: corev1.SchemeGroupVersion.WithResource("configmaps"), Namespaced: true},
		{Kind: "Namespace"}: {Resource: corev1.SchemeGroupVersion.WithResource("namespaces")},
	}
)

// A manifest is an example of a kind that the suite knows.
type manifest struct {
	dev.Example
	kind dev.Kind
}

type examples struct {
	// support is what the test cases need: provider configs, Secrets and the like.
	support []manifest
	cases   []*testCase
	// kinds are those of the cases.
	kinds []dev.Kind
}

func findExamples(api *dev.API, opts Options) ([]dev.Example, error) {
	if len(opts.Examples) > 0 {
		return dev.ReadExamples(opts.Examples...)
	}
	found, err := api.WrittenExamples()
	isResource := func(k dev.Kind) bool { return k.Mode != tf.Provider }
	switch {
	case err != nil || slices.ContainsFunc(api.KindsOf(found), isResource):
		return found, err
	case api.HasSettings:
		// Unasked, nobody's account gets one of everything.
		return nil, fmt.Errorf("%s has no resource of your own to test. Copy some from %s and fill in their placeholders, or name files with --examples",
			filepath.Join(opts.Dir, "examples"), api.GeneratedExamples())
	}
	generated, err := dev.ReadExamples(api.GeneratedExamples())
	return append(found, slices.DeleteFunc(generated, func(e dev.Example) bool {
		return api.Kinds[e.GroupVersionKind().GroupKind()].Mode == tf.Provider
	})...), err
}

func loadExamples(api *dev.API, opts Options) (*examples, error) {
	found, err := findExamples(api, opts)
	if err != nil {
		return nil, err
	}
	all, seen := &examples{}, map[string]manifest{}
	var errs []error
	for _, e := range found {
		gvk := e.GroupVersionKind()
		kind, known := api.Kinds[gvk.GroupKind()]
		if !known {
			kind, known = coreKinds[gvk.GroupKind()]
		}
		if kind.Resource.Version = gvk.Version; !kind.Namespaced {
			e.SetNamespace("")
		} else if e.GetNamespace() == "" {
			e.SetNamespace(metav1.NamespaceDefault)
		}
		m, key := manifest{e, kind}, gvk.Group+" "+describe(e)
		_, hasState := e.GetLabels()[apis.LabelState]
		var err error
		switch twin, repeated := seen[key]; {
		case !known && api.Owns(gvk.Group):
			err = errors.New("the provider has no such kind; `jetway describe` lists those that it has")
		case !known:
			fmt.Fprintf(opts.Progress, "%s: passing over %s, since %s is not of this provider.\n", e.File, describe(e), e.GetAPIVersion())
		case kind.Resource == secrets && hasState:
			// `jetway import` writes these, and a resource that finds one takes over what it describes.
			fmt.Fprintf(opts.Progress, "%s: passing over %s, since it is the state of a resource that exists.\n", e.File, describe(e))
		case kind.Mode == tf.Provider && needsValues(e) != nil:
			fmt.Fprintf(opts.Progress, "%s: passing over %s, since it %s.\n", e.File, describe(e), needsPerson(needsValues(e)))
			continue
		case e.GetName() == "":
			err = errors.New("it has no metadata.name")
		case repeated && !reflect.DeepEqual(twin.Object, e.Object):
			err = fmt.Errorf("%s has another object of that name, and all examples run together", twin.File)
		case repeated:
		case kind.Mode == tf.Managed || kind.Mode == tf.Data:
			var c *testCase
			c, err = newTestCase(m, api.IsGenerated(e.File))
			all.cases = append(all.cases, c)
			all.kinds = append(all.kinds, kind)
		default:
			all.support = append(all.support, m)
		}
		if seen[key] = m; err != nil {
			errs = append(errs, fmt.Errorf("%s: %s: %w", e.File, describe(e), err))
		}
	}
	haltUnfinished(all.cases)
	if len(errs) > 0 || slices.ContainsFunc(all.cases, func(c *testCase) bool { return c.halted == "" }) {
		return all, errors.Join(errs...)
	}
	errs = append(errs, errors.New("the examples hold no resource of this provider that can be tested"))
	for _, c := range all.cases {
		errs = append(errs, fmt.Errorf("%s: %s: %s", c.File, describe(c), c.halted))
	}
	return nil, errors.Join(errs...)
}

// describe names an object as Kind namespace/name.
func describe(o interface {
	metav1.Object
	GetKind() string
}) string {
	return o.GetKind() + " " + strings.TrimPrefix(o.GetNamespace()+"/"+o.GetName(), "/")
}

func newTestCase(m manifest, generated bool) (*testCase, error) {
	c := &testCase{manifest: m, generated: generated, results: map[Step]Result{}}
	annotations, _, err := unstructured.NestedNullCoercingStringMap(m.Object, "metadata", "annotations")
	if err != nil {
		return nil, errors.New("the value of an annotation is not a string; put it in quotes")
	}
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		switch value := annotations[key]; {
		case key == annotationUpdate:
			if err := utilyaml.UnmarshalStrict([]byte(value), &c.update); err != nil || len(c.update) == 0 {
				return nil, fmt.Errorf("%s must hold fields of spec.forProvider, such as '{size: 2}', and holds %q", key, value)
			}
		case key == annotationSkipImport:
			if c.skipImport = strings.TrimSpace(value); c.skipImport == "" {
				return nil, fmt.Errorf("%s must give the reason", key)
			}
		case key == annotationImportIgnore:
			c.importIgnore = strings.Fields(strings.ReplaceAll(value, ",", " "))
		case key == annotationNeedsValues:
			c.needs = needsValues(m.Example)
		case strings.HasPrefix(key, annotationPrefix):
			return nil, fmt.Errorf("%s is none of %s, %s, %s and %s", key, annotationUpdate, annotationSkipImport, annotationImportIgnore, annotationNeedsValues)
		}
	}

	policies, given, _ := unstructured.NestedStringSlice(m.Object, "spec", "managementPolicies")
	deletionPolicy, _, _ := unstructured.NestedString(m.Object, "spec", "deletionPolicy")
	may := func(action xpv2.ManagementAction) bool {
		return !given || slices.Contains(policies, string(xpv2.ManagementActionAll)) || slices.Contains(policies, string(action))
	}
	c.readOnly = m.kind.Mode == tf.Data || !may(xpv2.ManagementActionCreate) && !may(xpv2.ManagementActionUpdate) && !may(xpv2.ManagementActionDelete)
	switch {
	case meta.IsPaused(m) || given && len(policies) == 0:
		c.halted = "it is paused"
	case c.readOnly && c.update != nil:
		return nil, fmt.Errorf("it only reads, so it cannot take the update in %s", annotationUpdate)
	case c.readOnly:
	case meta.GetExternalName(m) != "" || annotations[apis.AnnotationStateID] != "" || !may(xpv2.ManagementActionCreate):
		c.halted = "it would take over a resource that exists, and the suite changes only what it has created"
	case !may(xpv2.ManagementActionDelete) || deletionPolicy == string(xpv2.DeletionOrphan):
		c.halted = "its policies would leave the resource behind"
	}
	return c, nil
}
