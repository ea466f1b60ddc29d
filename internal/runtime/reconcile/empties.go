package reconcile

import (
	"encoding/json"
	"sync"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
)

// SDKv2 answers a change with null where the configuration has no value, and the next read with an
// empty collection. The two mean the same to it. Stored as the read will spell it, a result needs no second write.

// empties remembers where the reads of each Terraform type have put an empty collection in place of a result's null.
// The zero value has seen none.
type empties struct {
	mu sync.RWMutex
	// byType holds the collections by the names on the way to each.
	byType map[string]map[string]any
}

// learn compares a stored result with the read that followed it.
func (e *empties) learn(terraformType string, result, read tf.Object) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.byType == nil {
		e.byType = map[string]map[string]any{}
	}
	if e.byType[terraformType] == nil {
		e.byType[terraformType] = map[string]any{}
	}
	noteEmpties(e.byType[terraformType], "", result, read)
}

func noteEmpties(places map[string]any, at string, result, read any) {
	switch is := read.(type) {
	case nil:
		delete(places, at)
	case tf.Object:
		if result == nil && len(is) == 0 {
			places[at] = tf.Object{}
		}
		was, _ := result.(tf.Object)
		for name, member := range was {
			noteEmpties(places, at+"."+name, member, is[name])
		}
	case []any:
		if result == nil && len(is) == 0 {
			places[at] = []any{}
		}
		was, _ := result.([]any)
		for i := range min(len(was), len(is)) {
			noteEmpties(places, at+"[]", was[i], is[i])
		}
	}
}

// foresee returns a result as a read of its type is expected to spell it. Only its Instance and Values are of use.
// Unless it is from SDKv2's legacy type system, its nulls have a meaning, and stay.
func (e *empties) foresee(terraformType string, result *engine.Observation, legacy bool) *engine.Observation {
	e.mu.RLock()
	defer e.mu.RUnlock()
	places, stored := e.byType[terraformType], *result.Instance
	if len(places) == 0 || !legacy {
		return result
	}
	attributes, err := tf.DecodeJSON(stored.Attributes)
	if err == nil {
		stored.Attributes, err = json.Marshal(withEmpties(places, "", attributes))
	}
	if err != nil {
		return result
	}
	values, _ := withEmpties(places, "", result.Values).(tf.Object)
	return &engine.Observation{Instance: &stored, Values: values}
}

func withEmpties(places map[string]any, at string, v any) any {
	switch v := v.(type) {
	case nil:
		return places[at]
	case tf.Object:
		out := make(tf.Object, len(v))
		for name, member := range v {
			out[name] = withEmpties(places, at+"."+name, member)
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, element := range v {
			out[i] = withEmpties(places, at+"[]", element)
		}
		return out
	}
	return v
}
