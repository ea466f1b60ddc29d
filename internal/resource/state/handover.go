package state

import "time"

// A Handover is what the record notes of an object that an Upjet provider has had, or may get.
type Handover struct {
	Trace
	// Unread is set until a state has been made of what Upjet has left on the object.
	Unread bool `json:"unread,omitempty"`
	// Recreated is set if Upjet has sent a create since the record last had the resource.
	Recreated bool `json:"recreated,omitempty"`
	// Unreviewed is set until a plan has been empty, or a person has approved one.
	Unreviewed bool `json:"unreviewed,omitempty"`
}

// A Trace is what Upjet has written on an object. Its times are in Unix seconds, and zero for none.
type Trace struct {
	// CreateAt is the newest time in the annotations about a create.
	CreateAt int64 `json:"createAt,omitempty"`
	// ReadyAt is when Upjet called the resource available.
	ReadyAt int64 `json:"readyAt,omitempty"`
	// Created is set if a create has been accepted, and Pending if one may have been under way.
	Created bool `json:"created,omitempty"`
	Pending bool `json:"pending,omitempty"`
}

// Handover returns the record's notes on Upjet, which are zero if it has none.
func (r Record) Handover() Handover {
	if r.Upjet == nil {
		return Handover{}
	}
	return *r.Upjet
}

// FromUpjet reports whether the resource is one that was taken over.
func (r Record) FromUpjet() bool { return r.Upjet != nil && r.Recovered }

// HandedOver records that Upjet has had the object since the record was last written.
func HandedOver(config ConfigRef, trace Trace) Transition {
	return Transition{func(r *Record) {
		before := r.Handover()
		h := Handover{Trace: trace, Unread: true, Unreviewed: true, Recreated: trace.CreateAt > before.CreateAt || before.Unread && before.Recreated}
		h.CreateAt = max(h.CreateAt, before.CreateAt)
		if r.Upjet, r.Settled = &h, nil; r.Instance == nil {
			r.Config = config
		}
	}}
}

// Inherited ends the search for what Upjet has left. writeOnly holds the values that count as
// sent. With consent, a person has allowed the resource to be created.
func Inherited(writeOnly map[string]WriteOnly, consent bool) Transition {
	return Transition{func(r *Record) {
		h := r.Handover()
		h.Unread, h.Recreated, h.Unreviewed = false, false, !consent
		r.Upjet, r.WriteOnly = &h, writeOnly
	}}
}

// Succeeded begins a new record for an object that Upjet has made under the name of an earlier one.
// That one's resource is kept in view, in case it was left in place.
func Succeeded(id, uid string) Transition {
	return Transition{func(r *Record) {
		earlier := *r
		if *r = earlier.After(Started(id, uid)); earlier.Instance != nil {
			addUntracked(r, Untracked{Absence: absenceOf(earlier, time.Time{}), Instance: earlier.Instance})
		}
	}}
}

// createMarked notes the time that we put in an annotation about a create, so that it is not taken for Upjet's.
func createMarked(r *Record, at time.Time) {
	h := r.Handover()
	h.CreateAt = max(h.CreateAt, at.Unix())
	r.Upjet = &h
}

func reviewed(r *Record) {
	if h := r.Handover(); h.Unreviewed {
		h.Unreviewed = false
		r.Upjet = &h
	}
}
