package conformance

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/pkg/apis"
)

// unimportable matches the words of SDKv2 and of the plugin framework. No schema
// says whether a type can be imported.
var unimportable = regexp.MustCompile(`doesn't support import|does not support import|Import Not Implemented`)

const observerPrefix = "conformance-observer-"

// hidden is how a plan shows a secret, which few outside systems give back.
const hidden = convert.Masked

// observe creates a second object that looks for a test case's resource by its
// external name. It only observes, so the test case's own state stays the one
// that deletes the resource, whatever happens here.
func (r *run) observe(ctx context.Context, c *testCase, of object, spec map[string]any) (manifest, types.UID, error) {
	spec["managementPolicies"] = []any{string(xpv2.ManagementActionObserve)}
	delete(spec, "writeConnectionSecretToRef")
	m := c.manifest
	m.Unstructured = &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	// The spec is in the version that is watched, whose fields may differ from the example's.
	m.SetGroupVersionKind(of.GroupVersionKind())
	m.kind.Resource.Version = of.GroupVersionKind().Version
	m.SetNamespace(c.GetNamespace())
	m.SetName(observerPrefix + strings.ToLower(rand.Text()[:8]))
	meta.SetExternalName(m, meta.GetExternalName(of))
	created, err := r.write(ctx, m, types.ApplyPatchType, m.Object)
	if err != nil {
		return m, "", err
	}
	return m, created.GetUID(), nil
}

func specOf(o object) map[string]any {
	spec, _ := runtime.DeepCopyJSON(o.Object)["spec"].(map[string]any)
	return spec
}

func importFailed(h history) bool {
	return h.latest.condition(apis.TypeApplied).Reason == apis.ReasonImportFailed
}

// adopt imports each resource, which must then match its spec.
func (r *run) adopt(ctx context.Context, cases []*testCase) {
	var waits, removals []wait
	for _, c := range cases {
		original := r.tracker.history(c.uid).latest
		switch {
		case c.readOnly:
			c.skip("it only reads")
			continue
		case c.skipImport != "":
			c.skip(c.skipImport)
			continue
		case meta.GetExternalName(original) == "":
			c.skip("it has no external name; externalName in jetway.yaml declares one")
			continue
		}
		observer, uid, err := r.observe(ctx, c, original, specOf(original))
		if err != nil {
			c.finish("", err)
			continue
		}
		waits = append(waits, wait{
			uid: uid,
			reached: func(h history) bool {
				// A placeholder's import is not worth the wait for a retry.
				return h.latest.atRest() || importFailed(h) && (c.generated || unimportable.MatchString(h.latest.explanation()))
			},
			then: func(h history, err error) {
				c.checkImport(original, h.latest, err)
				if r.remove(ctx, observer) == nil { // The final deleteAll reports one that stays.
					removals = append(removals, wait{uid: uid, reached: gone, then: func(history, error) {}})
				}
			},
		})
	}
	r.await(ctx, waits)
	r.await(ctx, removals)
}

func (c *testCase) checkImport(original, imported object, err error) {
	switch {
	case errors.Is(err, errInterrupted):
		c.finish("", err)
		return
	case unimportable.MatchString(imported.explanation()):
		c.skip("the Terraform provider cannot import this type")
		return
	case err == nil && !imported.atRest():
		err = errors.New(imported.explanation())
	case err == nil && imported.id() != original.id():
		err = fmt.Errorf("the external name %q imports the resource %q, not %q", meta.GetExternalName(original), imported.id(), original.id())
	}
	if err != nil {
		err = fmt.Errorf("%w (if its import ID is not its id, declare externalName in jetway.yaml)", err)
	} else if c.imports = true; imported.status.Plan != nil {
		if differences := slices.DeleteFunc(slices.Clone(imported.status.Plan.Changes), c.ignores); len(differences) > 0 {
			err = fmt.Errorf("once imported, it differs from its spec in %s (list what an import cannot know in %s)", paths(differences), annotationImportIgnore)
		} else if omitted := imported.status.Plan.Omitted; omitted > 0 {
			c.skip(fmt.Sprintf("it was found, but beside the ignored differences it has %d more, which its plan has no room to list", omitted))
			return
		}
	}
	if err != nil && c.generated {
		c.skip("a generated example cannot say how its type is imported: " + err.Error())
		return
	}
	c.finish("", err)
}

func (c *testCase) ignores(change apis.Change) bool {
	if change.After != nil && *change.After == hidden {
		return true
	}
	return slices.ContainsFunc(c.importIgnore, func(path string) bool {
		return change.Path == path || strings.HasPrefix(change.Path, path+".") || strings.HasPrefix(change.Path, path+"[")
	})
}

// withoutReferences cuts a spec down to what may say where the resource is, such
// as its region. What it referred to is gone by the time that this is used.
func withoutReferences(spec map[string]any) map[string]any {
	arguments, _ := spec["forProvider"].(map[string]any)
	maps.DeleteFunc(arguments, func(_ string, value any) bool {
		_, isText := value.(string)
		return !isText
	})
	delete(spec, "initProvider")
	delete(spec, "valuesFrom")
	return spec
}
