package reconcile

import (
	"slices"
	"strings"
	"time"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
)

// An answer is evidence, and not truth. A server may deny everything for a while,
// and a config may lead to the wrong place. So before a resource counts as gone, it is
// read again, and so are some other resources of its config.

const (
	// rereadAfter is how long an absence must last before it is weighed at all.
	rereadAfter = time.Second
	// takeoverGrace is how long a resource from Upjet waits for another to be compared with.
	takeoverGrace = 30 * time.Second
	// maxWitnesses is how many other resources are read.
	maxWitnesses = 12
	// manyOthers is how many of them make an absence a mass absence, whatever else is found.
	manyOthers = 2
)

// A presence is what a read says of a stored resource.
type presence int

const (
	// unread: the read failed.
	unread presence = iota
	// present: it is there.
	present
	// missing: it is not there, or what is there may be something else.
	missing
)

// A witness is another resource of the same config.
type witness struct {
	presence presence
	sameKind bool
	// shared is set if it was reached through the configuration that last reached the resource in doubt.
	shared bool
	// unique is set if it still has a value that the outside system made up for it, which no namesake would.
	unique bool
}

// vouches reports whether a witness can show that a config still leads where it has led. The two must have been reached
// through one configuration, and be read through one now, which they are not once the region of either is edited.
func vouches(via, witnessVia []string, witnessDigest, digest string) bool {
	return witnessDigest == digest && (len(via) == 0 || slices.Contains(witnessVia, via[len(via)-1]))
}

// An absence is all that decides whether a resource is really gone.
type absence struct {
	// lasted is how long each read has missed it, and delay how long a mass absence must.
	lasted, delay time.Duration
	// configChanged is set if it was never reached through the config as that is now.
	configChanged bool
	// namesake is set if something with its ID and other arguments was found.
	namesake bool
	// unseen is set if only Upjet has ever found it.
	unseen bool
	// approved is set if a person has released a hold that counted it. latecomer is set if it was
	// not read during that hold. The person has then said nothing of what the server answers now.
	approved, latecomer bool
	sinceApproval       time.Duration
	witnesses           []witness
}

// A streak is an unbroken run of reads that have missed a resource. The zero value has none.
type streak struct {
	first, last time.Time
	// via is the digest of the config that they went through.
	via string
}

// maxGap is the longest time without a read that does not break a streak. A held resource is read more often.
const maxGap = 5 * time.Minute

// missed adds a read. Time that passed under another config, or while nobody looked, counts for nothing.
func (s streak) missed(now time.Time, via string) streak {
	if s.via != via || now.Sub(s.last) > maxGap {
		return streak{now, now, via}
	}
	return streak{s.first, now, via}
}

func (s streak) lasted() time.Duration { return s.last.Sub(s.first) }

// A finding is what to make of an absence.
type finding int

const (
	// confirmed: the resource is gone, if one more read still misses it.
	confirmed finding = iota
	// tooSoon: read it again in a moment.
	tooSoon
	// awaitWitnesses: the others of its config may not have been taken over yet.
	awaitWitnesses
	// heldForConfig and heldForMass: neither create it nor forget it.
	heldForConfig
	heldForMass
)

// weigh says what to make of an absence.
func weigh(a absence) finding {
	vouched := slices.ContainsFunc(a.witnesses, func(w witness) bool { return w.presence == present && w.shared && (w.unique || !a.namesake) })
	answering := len(a.witnesses) == 0 || slices.ContainsFunc(a.witnesses, func(w witness) bool { return w.presence == present })
	switch many := vanishedTogether(a.witnesses); {
	case a.approved:
		return confirmed
	case a.lasted < rereadAfter:
		return tooSoon
	case a.latecomer && answering && (a.configChanged || a.sinceApproval < a.delay):
		return confirmed
	case a.unseen && len(a.witnesses) == 0 && a.lasted < min(a.delay, takeoverGrace):
		return awaitWitnesses
	case a.configChanged && (many || !vouched):
		return heldForConfig
	case many && a.lasted < a.delay:
		return heldForMass
	}
	return confirmed
}

// vanishedTogether reports whether several others are missing too, or all of the
// resource's kind, or whether none can be found.
func vanishedTogether(witnesses []witness) bool {
	var all, ofKind [missing + 1]int
	for _, w := range witnesses {
		if all[w.presence]++; w.sameKind {
			ofKind[w.presence]++
		}
	}
	return all[missing] >= manyOthers || ofKind[missing] > 0 && ofKind[present] == 0 || len(witnesses) > 0 && all[present] == 0
}

// misdirected reports whether a changed config seems to lead elsewhere, so that nothing new should be made through it.
func misdirected(witnesses []witness) bool {
	var count [missing + 1]int
	for _, w := range witnesses {
		count[w.presence]++
	}
	return count[missing] >= manyOthers || count[missing] > 0 && count[present] == 0
}

// A reading is a stored resource, and what a read has returned for it.
type reading struct {
	root *descriptor.Type
	// current is nil if the read found nothing.
	stored, current tf.Object
	// settled is set if stored is what an earlier read returned, and moved if the config's place has changed since.
	settled, moved bool
}

// presence doubts two kinds of answer besides none at all.
func (r reading) presence() presence {
	if r.current == nil || r.emptied() || r.namesake() {
		return missing
	}
	return present
}

// emptied reports whether the answer is the shell that some plugins give for a resource that is gone.
func (r reading) emptied() bool {
	return r.settled && slices.ContainsFunc(r.root.Fields, func(f *descriptor.Field) bool {
		after := r.current[f.Name]
		return f.Required && f.Type.Kind == descriptor.String && !convert.Blank(r.stored[f.Name]) && (after == nil || after == "")
	})
}

// namesake reports whether the answer may be about a stranger's resource with the same ID, in another place.
func (r reading) namesake() bool {
	return r.moved && r.current != nil && slices.ContainsFunc(r.root.Fields, func(f *descriptor.Field) bool {
		before := r.stored[f.Name]
		return f.Input() && !f.Computed && !convert.Blank(before) && convert.Display(before) != convert.Display(r.current[f.Name])
	})
}

// unique reports whether the answer repeats an output that does not follow from the arguments.
func (r reading) unique() bool {
	derived := func(output string) bool {
		return slices.ContainsFunc(r.root.Fields, func(f *descriptor.Field) bool {
			argument, _ := r.stored[f.Name].(string)
			return f.Input() && f.Name != "id" && argument != "" && strings.Contains(output, argument)
		})
	}
	return slices.ContainsFunc(r.root.Fields, func(f *descriptor.Field) bool {
		output, _ := r.stored[f.Name].(string)
		return (!f.Input() || f.Name == "id") && strings.ContainsAny(output, "0123456789") && output == r.current[f.Name] && !derived(output)
	})
}
