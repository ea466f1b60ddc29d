package reconcile

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/pkg/apis"
)

// revisit reads the resources that were given up as gone, in case that was wrong, and shows
// those that turn up. It does so less often as they age, and at least once an hour.
func (o observer) revisit(ctx context.Context, have observed, s *status.Draft) error {
	all := o.binding.Record().Untracked
	var changes []state.Transition
	if _, id := o.describeUntracked(all); id != "" && o.object.Annotations[apis.AnnotationDismiss] == id {
		changes = append(changes, state.Dismissed())
	} else if len(all) > 0 && have.current != nil &&
		(o.requested() || time.Since(o.memory.revisited) >= min(time.Since(all[len(all)-1].At)/4, time.Hour)) {
		o.memory.revisited = time.Now()
		for i, u := range all {
			if u.Instance == nil || state.SameResource(u.Instance, have.current.Instance) {
				continue
			}
			if found, known := o.stillThere(ctx, u, have); known && found != u.Found {
				changes = append(changes, state.Revisited(i, found))
			}
		}
	}
	if len(changes) > 0 {
		if err := o.binding.Save(ctx, o.want.config.ref(), changes...); err != nil {
			return err
		}
	}

	all = o.binding.Record().Untracked
	text, id := o.describeUntracked(all)
	if id == "" {
		s.Remove(apis.TypeUntracked)
		return nil
	}
	reason := apis.ReasonCreateOutcomeUnknown
	if slices.ContainsFunc(all, func(u state.Untracked) bool { return u.Found }) {
		reason = apis.ReasonReappeared
	}
	s.MarkTrue(apis.TypeUntracked, reason, fmt.Sprintf("%s Once you have dealt with that, set the annotation %s=%s", text, apis.AnnotationDismiss, id))
	return nil
}

func (o observer) stillThere(ctx context.Context, u state.Untracked, have observed) (found, known bool) {
	stored, err := o.client.Recall(ctx, u.Instance)
	if err != nil {
		return false, false
	}
	o.secrets.AddValues(stored.Values)
	current, err := o.client.Refresh(ctx, stored)
	if err != nil || current == nil {
		return false, err == nil
	}
	// A read may go by the name, and find the successor. And another object may have adopted it.
	sighting := o.sighting(o.finder, o.want.config, current)
	read := reading{root: o.resource.Root, stored: stored.Values, current: current.Values, settled: true, moved: u.Place != sighting.Place}
	return read.presence() == present && !state.SameResource(current.Instance, have.current.Instance) &&
		len(o.reconciler.managers(sighting.Fingerprint, o.key)) == 0, true
}

// describeUntracked tells of those that are likely to exist. The ID is "" if there are none.
func (t target) describeUntracked(all []state.Untracked) (text, id string) {
	var sentences []string
	for _, u := range all {
		switch {
		case u.Found:
			sentences = append(sentences, fmt.Sprintf("The external resource %q was taken to be gone, but exists, and nothing manages it now.", u.Name))
		case u.Likely():
			sentences = append(sentences, fmt.Sprintf("A create was cut off at %s, and may have made a second external resource that nothing manages.",
				u.At.UTC().Format(time.RFC3339)))
		}
	}
	if text = strings.Join(sentences, " "); text == "" {
		return "", ""
	}
	return text, t.consentID("u", text)
}
