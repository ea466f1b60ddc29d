package reconcile

import (
	"testing"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf"
)

func TestSignsOfUpjet(t *testing.T) {
	type mark = func(*cluster.Managed)
	dated := func(set func(metav1.Object, time.Time)) func(int64) mark {
		return func(at int64) mark { return func(m *cluster.Managed) { set(m, time.Unix(at, 0)) } }
	}
	pending, succeeded, failed := dated(meta.SetExternalCreatePending), dated(meta.SetExternalCreateSucceeded), dated(meta.SetExternalCreateFailed)
	says := func(c xpv2.Condition, at int64) mark {
		c.LastTransitionTime = metav1.Unix(at, 0)
		return func(m *cluster.Managed) { m.Status.Conditions = append(m.Status.Conditions, c) }
	}
	shown := func(m *cluster.Managed) { m.Status.AtProvider = []byte(`{"id": "1"}`) }
	asyncFailure := xpv2.Condition{Type: lastAsyncOperation, Status: corev1.ConditionFalse}
	for _, c := range []struct {
		why   string
		marks []mark
		want  state.Trace
	}{
		{"a new object", nil, state.Trace{}},
		{"our own Ready", []mark{shown, says(xpv2.Available().WithMessage("ours"), 9)}, state.Trace{}},
		{"a resource in sync", []mark{pending(1), succeeded(2), shown, says(xpv2.Available(), 3)}, state.Trace{CreateAt: 2, ReadyAt: 3, Created: true}},
		{"whose status is lost", []mark{pending(1), succeeded(2)}, state.Trace{CreateAt: 2, Created: true}},
		{"or which is being deleted", []mark{pending(1), succeeded(2), shown, says(xpv2.Deleting(), 3)}, state.Trace{CreateAt: 2, Created: true}},
		{"a create without an answer", []mark{failed(1), pending(2)}, state.Trace{CreateAt: 2, Pending: true}},
		{"one that runs in the background", []mark{pending(1), succeeded(1), says(xpv2.Creating(), 1)}, state.Trace{CreateAt: 1, Created: true, Pending: true}},
		{"in place of a resource that has gone", []mark{pending(1), succeeded(1), shown, says(xpv2.Creating(), 1)}, state.Trace{CreateAt: 1, Created: true, Pending: true}},
		{"one that has failed", []mark{pending(1), failed(1), says(xpv2.Creating(), 1)}, state.Trace{CreateAt: 1}},
		{"in the background", []mark{pending(1), succeeded(1), says(xpv2.Creating(), 1), says(asyncFailure, 2)}, state.Trace{CreateAt: 1}},
		{"and has been sent again", []mark{pending(3), failed(3), says(xpv2.Creating(), 1), says(asyncFailure, 2)}, state.Trace{CreateAt: 3, Created: true, Pending: true}},
	} {
		m := &cluster.Managed{}
		for _, apply := range c.marks {
			apply(m)
		}
		check.Equal(t, c.why, signsOf(m).Trace, c.want)
	}
}

func TestHandedOver(t *testing.T) {
	var (
		none    = state.Record{}
		ours    = state.Record{Instance: &tf.Instance{}}
		trace   = state.Trace{CreateAt: 5, ReadyAt: 6}
		noted   = ours.After(state.HandedOver(state.ConfigRef{}, trace), state.Inherited(nil, false))
		marked  = ours.After(state.Calling(state.Change{}, nil, &state.Intent{At: time.Unix(7, 0), Marked: true}))
		created = func(at int64) signs { return signs{Trace: state.Trace{CreateAt: at}, shown: true} }
	)
	for _, c := range []struct {
		why        string
		signs      signs
		record     state.Record
		lost, want bool
	}{
		{"a new object", signs{}, none, false, false},
		{"one with a status", signs{shown: true}, none, false, true},
		{"or only a finalizer", signs{finalized: true}, none, false, true},
		{"or only a create", signs{Trace: state.Trace{CreateAt: 1}}, none, false, true},
		{"one of ours", signs{shown: true}, ours, false, false},
		{"whose resource we have destroyed", signs{shown: true}, state.Record{Serial: 1}, false, false},
		{"which Upjet has seen since", signs{Trace: state.Trace{ReadyAt: 1}}, ours, false, true},
		{"what has been noted is no news", signs{Trace: trace}, noted, false, false},
		{"nor are annotations that have gone", created(0), noted, false, false},
		{"a later visit is", signs{Trace: state.Trace{CreateAt: 5, ReadyAt: 8}}, noted, false, true},
		{"and a later create", created(8), noted, false, true},
		{"unless we have marked it", created(7), marked, false, false},
		{"lost state may be restored", created(5), none, true, false},
		{"but not if Upjet has done without", signs{Trace: trace}, none, true, true},
	} {
		check.Equal(t, c.why, handedOver(c.signs, c.record, c.lost), c.want)
	}
}

func TestInherit(t *testing.T) {
	created, pending := state.Trace{Created: true}, state.Trace{Pending: true}
	for _, c := range []struct {
		why  string
		h    heritage
		want bequest
	}{
		{"it is there", heritage{Trace: created, seeded: true, found: true}, theResource},
		{"a pending create has landed", heritage{Trace: pending, seeded: true, found: true}, theResource},
		{"one read misses it", heritage{Trace: created, seeded: true, nameFree: true}, theSeed},
		{"no create has made anything", heritage{nameFree: true}, nothing},
		{"one has, and nothing says what", heritage{Trace: created}, unsettledCreate},
		{"one may yet", heritage{Trace: pending, seeded: true, nameFree: true}, unsettledCreate},
		{"a person says that it will not", heritage{Trace: pending, seeded: true, nameFree: true, retried: true}, nothing},
		{"and the name is that of the resource before", heritage{Trace: pending, seeded: true, retried: true}, theSeed},
	} {
		check.Equal(t, c.why, inherit(c.h), c.want)
	}
}

func TestMergeTags(t *testing.T) {
	const key = "crossplane-name"
	for _, c := range []struct {
		why                       string
		given, own, present, want tf.Object
		computed                  bool
	}{
		{why: "nothing to add"},
		{why: "ours join the spec's", given: tf.Object{"a": "1"}, own: tf.Object{key: "own"}, want: tf.Object{"a": "1", key: "own"}},
		{why: "and replace a copy's", given: tf.Object{key: "copied"}, own: tf.Object{key: "own"}, present: tf.Object{key: "old"}, want: tf.Object{key: "own"}},
		{why: "of the resource's, only owner tags stay", present: tf.Object{key: "old", "a": "1"}, want: tf.Object{key: "old"}},
		{why: "unless the spec changes them", given: tf.Object{key: "new"}, present: tf.Object{key: "old"}, want: tf.Object{key: "new"}},
		{why: "tags that are left alone stay so", present: tf.Object{key: "old", "a": "1"}, computed: true},
		{why: "even beside ours", own: tf.Object{key: "own"}, present: tf.Object{"a": "1"}, computed: true, want: tf.Object{"a": "1", key: "own"}},
	} {
		check.Equal(t, c.why, mergeTags(c.given, c.own, c.present, c.computed), c.want)
	}
}
