package binding

import "github.com/jetway-io/jetway/internal/resource/state"

// Ownership is how an object stands to the state Secret that has its name.
type Ownership int

// The possible answers.
const (
	// Unbound means that the object has never had state.
	Unbound Ownership = iota
	// Lost means that the object had state, and it is gone.
	Lost
	// Owned means that the state is the object's own.
	Owned
	// Abandoned means that an earlier object left state that stands for no resource.
	Abandoned
	// Foreign means that the state is that of an earlier object with this name.
	Foreign
	// Overwritten means that the manifests of another resource were applied over the object's.
	Overwritten
)

// ownership judges a state Secret, which is nil if there is none, for the object
// that has the given state-id annotation and UID.
func ownership(stored *state.Stored, id, uid string) Ownership {
	if stored == nil {
		if id != "" {
			return Lost
		}
		return Unbound
	}
	sameObject, sameID := stored.UID == uid, stored.ID == id
	switch {
	case sameObject && id != "" && !sameID && !stored.Empty(), stored.Contested && (sameObject || sameID):
		return Overwritten
	case sameObject || sameID, stored.Detached && id == "":
		return Owned
	case stored.Empty() && id == "":
		return Abandoned
	}
	return Foreign
}
