package reconcile

import (
	"slices"
	"time"

	"k8s.io/utils/lru"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/configs"
	"github.com/jetway-io/jetway/pkg/apis"
)

// A person who releases a hold has judged the absences that it counted, and no others.
// All times in this file are this process's own, so no clocks need agree.

// maxOffers bounds the IDs that are remembered of a hold that keeps growing.
const maxOffers = 4096

// A hold is what has been seen of a config's Held condition.
type hold struct {
	began      time.Time
	generation int64
	// offers holds when each of its IDs was first seen.
	offers *lru.Cache
}

// see returns the hold as the config now shows it, or nil if there is none. h may be nil.
func (h *hold) see(config *cluster.Config, now time.Time) *hold {
	id, _ := configs.Offer(config)
	if id == "" {
		return nil
	}
	if h == nil || h.generation != config.Generation {
		h = &hold{began: now, generation: config.Generation, offers: lru.New(maxOffers)}
	}
	if _, seen := h.offers.Get(id); !seen {
		h.offers.Add(id, now)
	}
	return h
}

// An approval outlasts the hold that it has ended, for the resources that could not be
// read until others were Ready again. The zero value approves nothing.
type approval struct {
	id         string
	generation int64
	// began is when the hold began, offered when it first showed the ID, and at when a person used that.
	began, offered, at time.Time
	// digest is that of the configuration for which it was first used.
	digest string
}

// see returns the approval that is in force for a config with the given hold, which may be nil.
func (a approval) see(config *cluster.Config, h *hold, now time.Time) approval {
	if id := config.Annotations[apis.AnnotationApprove]; h != nil && id != a.id {
		if offered, ok := h.offers.Get(id); ok {
			return approval{id: id, generation: config.Generation, began: h.began, offered: offered.(time.Time), at: now}
		}
	}
	if config.Generation != a.generation {
		return approval{}
	}
	return a
}

// A coverage is how much an approval says about one resource. Each says all that the one before does.
type coverage int

const (
	uncovered coverage = iota
	// coversPlace: the config leads where the person wants it to.
	coversPlace
	// coversLatecomer: the resource has not been found since the hold began, and may have gone with the others.
	coversLatecomer
	// coversAbsence: the hold has counted it.
	coversAbsence
)

// covers takes when a resource was last known to exist, and since when it is held. held is zero if it is not.
func (a approval) covers(known, held time.Time) coverage {
	switch {
	case !held.IsZero() && held.Before(a.offered):
		return coversAbsence
	case known.Before(a.began):
		return coversLatecomer
	case known.Before(a.at):
		return coversPlace
	}
	return uncovered
}

// approval returns the last release of a hold of the resource's config, and what that says about the resource.
func (o observer) approval() (approval, coverage) {
	record := o.binding.Record()
	known := latest(o.object.CreationTimestamp.Time, o.memory.found, record.CreatedAt)
	if record.Creating != nil {
		known = latest(known, record.Creating.At)
	}
	a := o.reconciler.trust.approval(o.kind.ConfigKey(o.key.Namespace, o.object.Spec.ProviderConfigRef), o.want.config.HomeDigest())
	return a, a.covers(known, o.memory.held)
}

// placeApproved reports whether a person has released a hold since the resource was last found.
func (o observer) placeApproved() bool {
	_, covered := o.approval()
	return covered >= coversPlace
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
