package reconcile

import (
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/tf"
)

// The model's limits. A fault ends before the delay does, and no second one begins
// within the few reads of one reconcile. A wrong config may stay for any time.
const (
	simCall  = 300 * time.Millisecond
	simQueue = 40 * time.Second
	simFault = 2 * time.Minute
	simCalm  = 3 * time.Second
	simDelay = time.Hour
)

const rightServer, emptyServer = 0, 1

type simFaultKind int

const (
	healthy simFaultKind = iota
	// denying answers 404, as does a replica that lags.
	denying
	// failing answers 403, 429 or 500.
	failing
)

type simConfig struct {
	digest string
	server int
}

type simThing struct {
	server  int
	owner   *simObject
	deleted bool
}

// A world is an outside system and an operator. Either may act between any two calls.
type world struct {
	rand    *rand.Rand
	now     time.Time
	things  []simThing
	objects []*simObject

	config, rightConfig simConfig
	fault               simFaultKind
	faultEnds           time.Time
	calm                bool
}

func newWorld(seed, history uint64) *world {
	w := &world{rand: rand.New(rand.NewPCG(seed, history)), now: time.Unix(1e9, 0), rightConfig: simConfig{"first", rightServer}}
	w.config = w.rightConfig
	for range 1 + w.rand.IntN(6) {
		o := &simObject{}
		o.record = state.Record{Instance: w.add(rightServer, o), Via: []string{w.config.digest}}
		w.objects = append(w.objects, o)
	}
	return w
}

func (w *world) random(limit time.Duration) time.Duration {
	return time.Duration(w.rand.Int64N(int64(limit)))
}

func (w *world) add(server int, owner *simObject) *tf.Instance {
	w.things = append(w.things, simThing{server: server, owner: owner})
	return instances[len(w.things)-1]
}

// lying reports whether a fault is in force, or has only just ended.
func (w *world) lying() bool { return w.now.Before(w.faultEnds.Add(simCalm)) }

// pass moves the clock on, and may let something happen.
func (w *world) pass(d time.Duration) {
	if w.now = w.now.Add(d); w.now.After(w.faultEnds) {
		w.fault = healthy
	}
	if w.calm {
		return
	}
	someone := w.objects[w.rand.IntN(len(w.objects))]
	switch event := w.rand.IntN(120); {
	case event < 6 && !w.lying():
		// Half last for one call or two.
		w.fault, w.faultEnds = []simFaultKind{denying, denying, failing}[event%3], w.now.Add(w.random([]time.Duration{simCall, simFault}[event/3]))
	case event == 6:
		w.config = simConfig{"typo" + strconv.Itoa(w.rand.IntN(2)), emptyServer}
	case event == 7, event == 8:
		w.config = w.rightConfig
	case event == 9: // A credential is rotated.
		w.rightConfig.digest += "+"
		w.config = w.rightConfig
	case event == 10 || event == 11:
		w.things[w.rand.IntN(len(w.things))].deleted = true
	case event == 12:
		someone.deleting = true
	case event == 13:
		w.objects = append(w.objects, &simObject{})
	case event == 14: // The provider restarts.
		for _, o := range w.objects {
			o.missing = streak{}
		}
	case event == 15 && w.config.server == emptyServer: // Nobody notices the typo for a long time.
		w.now = w.now.Add(2 * simDelay)
		for _, o := range w.objects {
			if o.missing.via == w.config.digest {
				o.missing.last = w.now // Its reads went on all the while.
			}
		}
	}
}

func (w *world) calmDown() {
	w.calm, w.config, w.faultEnds = true, w.rightConfig, time.Time{}
}

func (w *world) read(config simConfig, instance *tf.Instance) presence {
	w.pass(w.random(simCall))
	return w.answer(config, instance)
}

func (w *world) answer(config simConfig, instance *tf.Instance) presence {
	switch t := w.things[idOf(instance)]; {
	case w.fault == failing:
		return unread
	case w.fault == denying || t.deleted || t.server != config.server:
		return missing
	}
	return present
}
