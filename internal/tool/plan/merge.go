package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"

	"github.com/jetway-io/jetway/internal/resource/forecast"
	"github.com/jetway-io/jetway/pkg/apis"
)

var dryRun = []string{metav1.DryRunAll}

// rehearseApply has the API server merge, default and admit each manifest, and store nothing.
func (p *planner) rehearseApply(ctx context.Context) error {
	return p.eachResource(ctx, func(ctx context.Context, r *resource) (err error) {
		r.applied, err = p.dryRun(ctx, r)
		switch {
		case lacksNamespace(err) && p.createsNamespace(r.key.Namespace):
			return r.assumeCreated()
		case apierrors.IsForbidden(err) && strings.Contains(err.Error(), "cannot "):
			err = fmt.Errorf("a plan is a dry run of the apply, and takes the same rights: %w", err)
		}
		return r.failOn(err)
	})
}

func (p *planner) dryRun(ctx context.Context, r *resource) (*unstructured.Unstructured, error) {
	applied, err := p.dryRunWith(ctx, r, metav1.FieldValidationStrict)
	if err != nil && strings.Contains(err.Error(), "unknown field") {
		// Given a list where an object belongs, or the reverse, the server calls each field inside it unknown, and stops there.
		if _, cause := p.dryRunWith(ctx, r, metav1.FieldValidationIgnore); apierrors.HasStatusCause(cause, metav1.CauseTypeTypeInvalid) {
			return nil, cause
		}
	}
	return applied, err
}

func (p *planner) dryRunWith(ctx context.Context, r *resource, validation string) (*unstructured.Unstructured, error) {
	objects := p.cluster.Resource(r.kind, r.key.Namespace)
	if r.live == nil {
		return objects.Create(ctx, r.manifest, metav1.CreateOptions{DryRun: dryRun, FieldValidation: validation})
	}
	options := metav1.PatchOptions{DryRun: dryRun, FieldValidation: validation}
	if manager := cmp.Or(p.FieldManager, serverSideManager(r.live)); manager != "" {
		body, err := r.manifest.MarshalJSON()
		if err != nil {
			return nil, err
		}
		options.FieldManager, options.Force = manager, new(true)
		return objects.Patch(ctx, r.key.Name, types.ApplyPatchType, body, options)
	}
	patch, err := threeWayPatch(r.manifest, r.live)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", refOf(r.key), err)
	}
	return objects.Patch(ctx, r.key.Name, types.MergePatchType, patch, options)
}

// threeWayPatch is the one that `kubectl apply` sends for a custom resource.
func threeWayPatch(manifest, live *unstructured.Unstructured) ([]byte, error) {
	// Whoever applies adds an annotation of its own, so those that others have set never go with the last of the manifest's.
	if len(manifest.GetAnnotations()) == 0 && len(live.GetAnnotations()) > 0 {
		manifest = manifest.DeepCopy()
		manifest.SetAnnotations(map[string]string{})
	}
	a, aErr := json.Marshal(lastApplied(live))
	b, bErr := json.Marshal(manifest.Object)
	c, cErr := json.Marshal(live.Object)
	if err := errors.Join(aErr, bErr, cErr); err != nil {
		return nil, err
	}
	return jsonmergepatch.CreateThreeWayJSONMergePatch(a, b, c)
}

// authors returns the managers that own more of an object than its metadata, starting with the one that owns most.
func authors(live *unstructured.Unstructured) []metav1.ManagedFieldsEntry {
	size := func(e metav1.ManagedFieldsEntry) int {
		owned := ownedFields(e)
		delete(owned, "metadata")
		if delete(owned, "status"); len(owned) == 0 || e.Subresource != "" {
			return 0
		}
		return len(fmt.Sprint(owned))
	}
	entries := slices.DeleteFunc(live.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return size(e) == 0 })
	slices.SortStableFunc(entries, func(a, b metav1.ManagedFieldsEntry) int { return size(b) - size(a) })
	return entries
}

// serverSideManager returns the manager that applies an object on the server, or "" if it is applied from the client.
func serverSideManager(live *unstructured.Unstructured) string {
	for _, e := range authors(live) {
		if e.Operation == metav1.ManagedFieldsOperationApply {
			return e.Manager
		}
		if live.GetAnnotations()[corev1.LastAppliedConfigAnnotation] != "" || e.Manager == helmManager {
			break
		}
	}
	return ""
}

// helmManager keeps its last manifest in its release. The fields that it owns stand in for that.
const helmManager = "helm"

// lastApplied returns an object with the fields that the last apply has set. The next removes those that it lacks.
func lastApplied(live *unstructured.Unstructured) map[string]any {
	manager := cmp.Or(serverSideManager(live), helmManager)
	entries := authors(live)
	if i := slices.IndexFunc(entries, func(e metav1.ManagedFieldsEntry) bool { return e.Manager == manager }); i >= 0 {
		return ownedFields(entries[i])
	}
	last := map[string]any{}
	// kubectl refuses a damaged annotation. Without it, the plan removes nothing.
	if utiljson.Unmarshal([]byte(live.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), &last) != nil || last == nil {
		return map[string]any{}
	}
	dropServerFields(last)
	if live.GetNamespace() == "" {
		unstructured.RemoveNestedField(last, "metadata", "namespace")
	}
	return last
}

// ownedFields returns an object with the fields that a manager owns. Their values mean nothing.
func ownedFields(e metav1.ManagedFieldsEntry) map[string]any {
	var set map[string]any
	if e.FieldsV1 != nil {
		_ = json.Unmarshal(e.FieldsV1.GetRawBytes(), &set) // The API server has written it.
	}
	return members(set)
}

func members(set map[string]any) map[string]any {
	object := map[string]any{}
	for key, inner := range set {
		if name, isField := strings.CutPrefix(key, "f:"); isField {
			innerSet, _ := inner.(map[string]any)
			object[name] = members(innerSet)
		}
	}
	return object
}

func lacksNamespace(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && apierrors.IsNotFound(err) && status.ErrStatus.Details != nil && status.ErrStatus.Details.Kind == "namespaces"
}

func (p *planner) createsNamespace(name string) bool {
	for key := range p.others {
		if key.Group == "" && key.Kind == "Namespace" && key.Name == name {
			return true
		}
	}
	return false
}

// assumeCreated plans a resource in a namespace that does not exist yet, where nothing can be asked.
func (r *resource) assumeCreated() (err error) {
	after := r.manifest.DeepCopy()
	after.Object["status"] = map[string]any{"atProvider": forecast.Unknown, "conditions": []any{map[string]any{"type": "Ready", "status": "True"}}}
	r.applied, r.final = r.manifest, true
	r.result = forecast.Result{
		Plan:       apis.Plan{Action: apis.PlanCreate},
		Notes:      []string{"Its namespace does not exist yet, so neither the API server nor the provider has checked it."},
		Connection: &forecast.SecretChange{All: true},
	}
	r.result.After, err = after.MarshalJSON()
	return err
}
