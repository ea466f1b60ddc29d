package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jetway-io/jetway/pkg/apis"
)

// ownConditions are the types that a provider sets.
var ownConditions = []xpv2.ConditionType{
	xpv2.TypeReady, xpv2.TypeSynced, apis.TypeAccepted, apis.TypeResolvedRefs, apis.TypeApplied, apis.TypeDrifted,
	apis.TypeUntracked, apis.TypeIsolated, apis.TypeHeld, apis.TypeReconciling, apis.TypeStalled,
}

func isOthers(c xpv2.Condition) bool { return !slices.Contains(ownConditions, c.Type) }

func hasType(conditions []xpv2.Condition, t xpv2.ConditionType) bool {
	return slices.ContainsFunc(conditions, func(c xpv2.Condition) bool { return c.Type == t })
}

func conditionsOf(obj any) []xpv2.Condition {
	switch obj := obj.(type) {
	case *Managed:
		return obj.Status.Conditions
	case *Config:
		return obj.Status.Conditions
	}
	return nil
}

// WriteStatus replaces the status with the given JSON, which has those conditions, whatever else has changed since obj was read.
// Other controllers' conditions stay as they are by then, unless obj has them and the given ones do not.
func (c *Collection[T]) WriteStatus(ctx context.Context, obj T, status []byte, conditions []xpv2.Condition) error {
	var none T
	newest := obj
	if cached, _ := c.Get(c.KeyOf(obj)); cached != none && cached.GetUID() == obj.GetUID() {
		newest = cached
	}
	version, read := newest.GetResourceVersion(), slices.ContainsFunc(slices.Concat(conditions, conditionsOf(newest)), isOthers)
	for try := 0; ; try, read = try+1, true {
		var err error
		if read {
			if status, version, err = c.withOthersConditions(ctx, obj, status, conditions); err != nil {
				return err
			}
		}
		if err = c.replaceStatus(ctx, obj, version, status); !apierrors.IsConflict(err) || try == conflictRetries {
			return err
		}
	}
}

// WriteStatusIfCurrent is WriteStatus, but fails with a conflict if the object has changed.
func (c *Collection[T]) WriteStatusIfCurrent(ctx context.Context, obj T, status []byte, conditions []xpv2.Condition) (err error) {
	if slices.ContainsFunc(conditions, isOthers) {
		if status, _, err = c.withOthersConditions(ctx, obj, status, conditions); err != nil {
			return err
		}
	}
	return c.replaceStatus(ctx, obj, obj.GetResourceVersion(), status)
}

// replaceStatus fails with a conflict unless the object is at that version.
func (c *Collection[T]) replaceStatus(ctx context.Context, obj T, version string, status []byte) error {
	patch := fmt.Appendf(nil, `[{"op":"test","path":"/metadata/uid","value":%q},{"op":"replace","path":"/metadata/resourceVersion","value":%q},{"op":"add","path":"/status","value":%s}]`,
		obj.GetUID(), version, status)
	request := c.request(http.MethodPatch, c.KeyOf(obj)).SubResource("status").SetHeader("Content-Type", string(types.JSONPatchType))
	if _, err := c.do(ctx, request.Body(patch)); err != nil {
		return fmt.Errorf("cannot update the status of %s: %w", c.KeyOf(obj), err)
	}
	return nil
}

// withOthersConditions reads the object, and returns its version and the status with other controllers' conditions as they are
// spelled there. A condition has one owner, so a write that only left out an empty message would take it over.
func (c *Collection[T]) withOthersConditions(ctx context.Context, obj T, status []byte, conditions []xpv2.Condition) (_ []byte, version string, _ error) {
	var stored struct {
		Metadata struct {
			ResourceVersion string `json:"resourceVersion"`
		} `json:"metadata"`
		Status struct {
			Conditions []json.RawMessage `json:"conditions"`
		} `json:"status"`
	}
	var fields map[string]json.RawMessage
	data, err := c.request(http.MethodGet, c.KeyOf(obj)).Do(ctx).Raw()
	if err := cmp.Or(err, json.Unmarshal(data, &stored), json.Unmarshal(status, &fields)); err != nil {
		return nil, "", fmt.Errorf("cannot read the conditions of %s: %w", c.KeyOf(obj), err)
	}
	merged := []json.RawMessage{}
	for _, condition := range conditions {
		if !isOthers(condition) {
			spelled, _ := json.Marshal(condition) // A condition always encodes.
			merged = append(merged, spelled)
		}
	}
	for _, spelled := range stored.Status.Conditions {
		var condition xpv2.Condition
		if err := json.Unmarshal(spelled, &condition); err != nil {
			return nil, "", fmt.Errorf("cannot read a condition of %s: %w", c.KeyOf(obj), err)
		}
		if removed := hasType(conditionsOf(obj), condition.Type) && !hasType(conditions, condition.Type); isOthers(condition) && !removed {
			merged = append(merged, spelled)
		}
	}
	fields["conditions"], _ = json.Marshal(merged) // Each part is valid JSON.
	status, err = json.Marshal(fields)
	return status, stored.Metadata.ResourceVersion, err
}
