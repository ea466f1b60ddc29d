package binding

import (
	"context"
	"time"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/pkg/apis"
)

// A new object gets its finalizer just after its intent is stored. If the process dies in between, the object
// can go and leave a record that is [state.Record.Tentative]. A process that lives takes that mark off as it renews
// its claim. So once the claim has expired, the record is removed, or passes to the next object of its name.

// leftBehind returns the next watch on a tentative record, and reports whether its process and its object are both gone.
func leftBehind(ctx context.Context, kind *cluster.ManagedKind, stored *state.Stored, watch ClaimWatch) (bool, ClaimWatch, error) {
	if watch = watch.see(stored, time.Now()); watch.Live() {
		return false, watch, nil
	}
	// The cache of objects may be behind that of the state.
	object, err := kind.FetchByName(ctx, cluster.Key(stored.Key))
	if err != nil {
		return false, ClaimWatch{}, err
	}
	if object != nil && (string(object.UID) == stored.UID || object.Annotations[apis.AnnotationStateID] != "") {
		return false, ClaimWatch{}, state.ErrConflict
	}
	return true, ClaimWatch{}, nil
}

// SweepTentative removes the tentative state of a resource that has no object, and reports whether it did.
// It takes the watch that its last call returned, and has to be called again while that is live.
func SweepTentative(ctx context.Context, store *state.Store, kind *cluster.ManagedKind, key cluster.Key, watch ClaimWatch) (bool, ClaimWatch, error) {
	stored, err := store.Reload(ctx, state.Key(key))
	if stored == nil || !stored.Tentative {
		return false, ClaimWatch{}, err
	}
	left, watch, err := leftBehind(ctx, kind, stored, watch)
	if !left {
		return false, watch, err
	}
	err = store.Delete(ctx, *stored)
	return err == nil, watch, err
}
