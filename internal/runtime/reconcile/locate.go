package reconcile

import (
	"time"

	"github.com/jetway-io/jetway/internal/resource/state"
)

const (
	// Many APIs do not show a resource at once. For this long after a create,
	// its absence is no reason to create another.
	creationGrace = 30 * time.Second
	// Once one read has seen it, only a lagging replica can still miss it.
	replicaGrace = 10 * time.Second
	// An interrupted create that has not landed by now never will.
	intentLifetime = 30 * time.Minute
	// A restore brings objects and Secrets in any order. For this long, a new
	// object waits for its state before it makes do with an import.
	restoreGrace = 30 * time.Second
)

// evidence is all that decides where to look for a resource that the state does not lead to.
type evidence struct {
	record state.Record
	// config is the provider config in use.
	config state.ConfigRef
	// requestedName is the external name, if a user wrote it.
	requestedName string
	// retryCreate is the value of that annotation.
	retryCreate string
	// specID is the name that follows from the spec of an object that only observes.
	specID   string
	deleting bool
	now      time.Time
}

// A nextStep is what to do about a resource that was not found.
type nextStep int

const (
	// absent: there is no resource.
	absent nextStep = iota
	// wrongConfig: it was made through another config, and may well be there still.
	wrongConfig
	// notVisibleYet: it was created a moment ago.
	notVisibleYet
	// importByName and importBySpec: a user has said which resource to adopt.
	importByName
	importBySpec
	// staleSeed: only a Terraform state file says that it exists.
	staleSeed

	// The rest recover from a create that was sent and never answered.

	// retryCreate: a person has said that the create made nothing.
	retryCreate
	// askPerson: nothing can tell what the create made.
	askPerson
	// importByIntent: whatever the intent's query finds now is what the create made.
	importByIntent
)

// locate says what to do when the state has no resource, or a read found none.
func locate(e evidence) nextStep {
	r, grace := e.record, replicaGrace
	if r.Attempt != nil && r.Attempt.Created {
		grace = creationGrace
	}
	switch {
	case r.Instance != nil && r.Config != e.config:
		return wrongConfig
	case r.Instance != nil && e.now.Sub(r.CreatedAt).Abs() < grace:
		return notVisibleYet
	case e.deleting && r.Creating == nil:
		return absent // A deletion adopts nothing, except where an interrupted create leaves no other course.
	case e.deleting && (e.requestedName == "" || !r.Creating.Empty() || e.retryCreate == r.Creating.ID):
		return recoverCreate(e)
	case e.requestedName != "":
		return importByName
	case r.Unconfirmed:
		return staleSeed
	case r.Creating != nil:
		return recoverCreate(e)
	case r.Instance == nil && e.specID != "":
		return importBySpec
	}
	return absent
}

func recoverCreate(e evidence) nextStep {
	switch intent := e.record.Creating; {
	case e.retryCreate == intent.ID:
		return retryCreate
	case intent.Empty() || e.record.Config != e.config:
		return askPerson
	}
	return importByIntent
}

// intentExpired reports whether a resource that the intent's query finds
// from now on would be someone else's.
func intentExpired(intent *state.Intent, now time.Time) bool {
	return now.Sub(intent.At) > intentLifetime
}

// lostState is all that decides what becomes of an object whose state Secret is gone.
type lostState struct {
	// copied is set if the object's state ID belongs to the state of another.
	copied, deleting bool
	externalName     string
	// importLosesSecrets is set for a kind that has sensitive outputs and no declared
	// import ID. Importing a generated password would make its ID the password.
	importLosesSecrets bool
	// age is the object's, and wasInSync is set if this process has seen it with its state.
	age       time.Duration
	wasInSync bool
}

// A remedy is what to do about lost state.
type remedy int

const (
	reimport remedy = iota
	// releaseCopy and refuseCopy: the object is a copy, and has no resource of its own.
	releaseCopy
	refuseCopy
	// noName and wouldLoseSecrets: an import is impossible, or would lose something.
	noName
	wouldLoseSecrets
	// awaitRestore: the Secret may be on its way.
	awaitRestore
)

func remedyFor(l lostState) remedy {
	switch {
	case l.copied && l.deleting:
		return releaseCopy
	case l.copied:
		return refuseCopy
	case l.externalName == "":
		return noName
	case l.importLosesSecrets:
		return wouldLoseSecrets
	case l.age < restoreGrace && !l.wasInSync:
		return awaitRestore
	}
	return reimport
}
