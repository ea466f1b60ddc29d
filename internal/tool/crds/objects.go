package crds

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jetway-io/jetway/internal/generator/compat"
	"github.com/jetway-io/jetway/internal/tool/admit"
)

// checkObjects returns what would happen to the cluster's objects if next replaced live.
func (c *Cluster) checkObjects(ctx context.Context, live, next *compat.CRD) ([]Problem, error) {
	served := slices.DeleteFunc(slices.Clone(live.Spec.Versions), func(v extv1.CustomResourceDefinitionVersion) bool { return !v.Served })
	if len(served) == 0 {
		return []Problem{{Message: "the cluster serves no version of it, so its objects cannot be checked"}}, nil
	}
	// The stored version shows all that is stored.
	shown := served[max(slices.IndexFunc(served, func(v extv1.CustomResourceDefinitionVersion) bool { return v.Storage }), 0)]
	if converted(live) && !converted(next) {
		// A list shows what the webhook makes of an object, and not what is stored.
		for _, name := range live.Status.StoredVersions {
			if v := findVersion(live, name); v != nil && !equality.Semantic.DeepEqual(v.Schema, shown.Schema) {
				return []Problem{{Message: fmt.Sprintf("it would lose its conversion webhook, while objects may be stored as %s, which differs from %s; "+
					"rewrite them, and take %[1]s out of its status.storedVersions", name, shown.Name)}}, nil
			}
		}
	}

	var problems []Problem
	for _, version := range next.Spec.Versions {
		current := findVersion(live, version.Name)
		// A webhook gives each version objects of its own shape. Otherwise all see the same.
		view := &shown
		if converted(live) && converted(next) && current != nil && current.Served {
			view = current
		}
		same := current != nil && converted(live) == converted(next) && equality.Semantic.DeepEqual(current.Schema, version.Schema)
		if same && (current.Storage || !version.Storage) || !version.Served && !version.Storage {
			continue
		}
		if c.NoWebhook && view.Name != shown.Name {
			continue
		}
		before, after := compileLater(view.Schema), compileLater(version.Schema)
		var compileErr error
		err := c.eachObject(ctx, live, view.Name, func(object *unstructured.Unstructured) {
			faults, err := newFaults(ctx, object, before, after)
			compileErr = cmp.Or(compileErr, err)
			for _, fault := range faults {
				problems = append(problems, Problem{Object: strings.TrimPrefix(object.GetNamespace()+"/"+object.GetName(), "/"), Message: fault})
			}
		})
		if err != nil {
			return nil, err
		}
		if compileErr != nil {
			return nil, fmt.Errorf("cannot check objects against %s of %s: %w", version.Name, live.Name, compileErr)
		}
	}
	slices.SortFunc(problems, func(a, b Problem) int { return strings.Compare(a.Object+" "+a.Message, b.Object+" "+b.Message) })
	return slices.Compact(problems), nil
}

// newFaults leaves out what is wrong with the object already.
func newFaults(ctx context.Context, object *unstructured.Unstructured, before, after func() (*admit.Schema, error)) ([]string, error) {
	next, err := after()
	if err != nil {
		return nil, err
	}
	faults := faultsIn(ctx, next, object)
	if len(faults) == 0 {
		return nil, nil
	}
	current, err := before()
	if err != nil {
		return nil, err
	}
	return faults.Difference(faultsIn(ctx, current, object)).UnsortedList(), nil
}

// compileLater puts off the work, since compiling CEL is slow and most kinds have no object.
func compileLater(v *extv1.CustomResourceValidation) func() (*admit.Schema, error) {
	return sync.OnceValues(func() (*admit.Schema, error) { return admit.Compile(v) })
}

// faultsIn returns what the object would lose, and why it would be invalid. It quotes no value.
func faultsIn(ctx context.Context, schema *admit.Schema, u *unstructured.Unstructured) sets.Set[string] {
	object := u.DeepCopy().Object
	// The provider writes this anew from its state. To guard it would bar nearly
	// every rollback, since most releases add an attribute.
	unstructured.RemoveNestedField(object, "status", "atProvider")

	faults := sets.New[string]()
	for _, path := range schema.Decode(object) {
		faults.Insert("would lose " + path)
	}
	for _, e := range schema.Validate(ctx, object) {
		if e.BadValue = (field.OmitValueType{}); e.Type == field.ErrorTypeTypeInvalid {
			e.Detail, _, _ = strings.Cut(e.Detail, `: "`) // A wrong format is followed by the value.
		}
		faults.Insert("would be invalid: " + e.Error())
	}
	return faults
}
