// Package preview answers Previews: the short-lived objects through which a command asks
// the provider what only the provider can know.
//
// It decides which process answers, and bounds how many answers are in the making, how long
// they take and how large they are. The questions themselves are the reconciler's. An answer
// must change nothing, and tell no more than an object in the Preview's namespace would.
package preview

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
)

// An Asker is who asks, and about what.
type Asker struct {
	// Kind is one of this process's own, in the scope of the Preview.
	Kind *cluster.ManagedKind
	// Namespace is the Preview's, and confines the answer. It is empty for a cluster-scoped kind.
	Namespace string
	// ID differs for each Preview.
	ID string
}

// An Answerer answers one sort of question. Its error is shown to the asker, so it has to be masked.
type Answerer func(ctx context.Context, asker Asker, input []byte) ([]byte, error)

// Typed makes an Answerer of a function whose input and answer are JSON. An input with a
// field that In lacks is refused, since an answer that ignored it could be wrong.
func Typed[In, Out any](answer func(context.Context, Asker, In) (Out, error)) Answerer {
	return func(ctx context.Context, asker Asker, input []byte) ([]byte, error) {
		var in In
		decoder := json.NewDecoder(bytes.NewReader(input))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&in); err != nil {
			return nil, fmt.Errorf("the provider cannot read the question, and may be older than the jetway command: %w", err)
		}
		out, err := answer(ctx, asker, in)
		if err != nil {
			return nil, err
		}
		return json.Marshal(out)
	}
}
