package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/jetway-io/jetway/pkg/apis"
)

// ownConditions are the types that a provider sets.
var ownConditions = []xpv2.ConditionType{
	xpv2.TypeReady, xpv2.TypeSynced, apis.TypeAccepted, apis.TypeResolvedRefs, apis.TypeApplied, apis.TypeDrifted,
	apis.TypeUntracked, apis.TypeIsolated, apis.TypeHeld, apis.TypeReconciling, apis.TypeStalled,
}

func isOthers(c xpv2.Condition) bool { return !slices.Contains(ownConditions, c.Type) }

// keepOthersConditions returns the JSON of a status that has the given conditions, with those of other controllers
// spelled as they are stored. A condition has one owner, so a write that only left out an empty message would take it over.
func (c *Collection[T]) keepOthersConditions(ctx context.Context, obj T, status []byte, conditions []xpv2.Condition) ([]byte, error) {
	if !slices.ContainsFunc(conditions, isOthers) {
		return status, nil
	}
	var stored struct {
		Status struct {
			Conditions []json.RawMessage `json:"conditions"`
		} `json:"status"`
	}
	data, err := c.request(http.MethodGet, c.KeyOf(obj)).Do(ctx).Raw()
	if err != nil {
		return nil, err
	}
	var fields map[string]json.RawMessage
	if err := errors.Join(json.Unmarshal(data, &stored), json.Unmarshal(status, &fields)); err != nil {
		return nil, err
	}
	spellings := map[string]json.RawMessage{}
	for _, spelled := range stored.Status.Conditions {
		var condition xpv2.Condition
		if json.Unmarshal(spelled, &condition) == nil {
			spellings[string(spell(condition))] = spelled
		}
	}
	merged := make([]json.RawMessage, len(conditions))
	for i, condition := range conditions {
		merged[i] = spell(condition)
		if theirs, ok := spellings[string(merged[i])]; ok {
			merged[i] = theirs
		}
	}
	if fields["conditions"], err = json.Marshal(merged); err != nil {
		return nil, err
	}
	return json.Marshal(fields)
}

func spell(c xpv2.Condition) []byte {
	data, _ := json.Marshal(c) // A condition always encodes.
	return data
}
