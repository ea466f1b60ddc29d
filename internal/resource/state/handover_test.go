package state

import (
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf"
)

func TestAHandoverIsReviewedOnce(t *testing.T) {
	instance := &tf.Instance{Attributes: []byte(`{"id": "1"}`)}
	unread := Record{}.After(HandedOver(ConfigRef{Name: "default"}, Trace{CreateAt: 1}))
	check.Equal(t, "whether it may be forgotten before it is read", unread.Empty(), false)

	taken := unread.After(Adopted(Adoption{Instance: instance}), Inherited(nil, false))
	for why, c := range map[string]struct {
		after      Transition
		unreviewed bool
	}{
		"a plan that is not empty": {Unsettled(true, nil), true},
		"a destroy":                {Calling(Change{Deletes: true}, instance, nil), true},
		"an empty plan":            {Settled(Settlement{}), false},
		"an approved change":       {Calling(Change{}, instance, nil), false},
	} {
		check.Equal(t, why, taken.After(c.after).Handover().Unreviewed, c.unreviewed)
	}

	settled := taken.After(Settled(Settlement{}))
	check.Equal(t, "after Upjet has only read it", settled.After(HandedOver(ConfigRef{}, Trace{ReadyAt: 2})).Handover(),
		Handover{Trace: Trace{CreateAt: 1, ReadyAt: 2}, Unread: true, Unreviewed: true})
	check.Equal(t, "whether a later create counts", settled.After(HandedOver(ConfigRef{}, Trace{CreateAt: 3})).Handover().Recreated, true)

	next := settled.After(Succeeded("id", "uid"))
	check.Equal(t, "a successor's own resource", next.Instance, nil)
	check.Equal(t, "the one that it keeps in view", next.Untracked[0].Instance, instance)
}
