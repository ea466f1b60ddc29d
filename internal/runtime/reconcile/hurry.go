package reconcile

import (
	"context"
	"time"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
)

// quickPlan bounds a plan whose intent is stored before its CLI has made the call. After a slower one, the call would be late too.
const quickPlan = 250 * time.Millisecond

// hurry reports whether a create is to overlap its steps: the look with the plan, and the intent with the CLI's
// way to its call. Only the first try of a lone create does, so whatever goes wrong is met again one step at a time.
// Among other changes, the look would be out of date by its turn, and its crash could cut off their creates.
func (r *Reconciler) hurry(now snapshot, m *memory) bool {
	first := now.have.current == nil && now.record.Instance == nil && now.record.Attempt == nil && !m.hurried
	if !first || now.isolated() || m.suspected || !r.applyLimit.alone() {
		return false
	}
	verdict, _ := decide(now.facts(&proposal{action: engine.Create}))
	m.hurried = verdict == apply
	return m.hurried
}

// An earlyLook is a look that is made while the CLI starts and plans. It holds the lock on
// the name until it is closed. Its methods accept nil.
type earlyLook struct {
	client, aside *engine.Client
	cancel        context.CancelFunc
	unlock        func()
	// result gets the one answer, unless the look panics, and is then closed.
	result chan lookResult
}

type lookResult struct {
	query tf.Query
	err   error
	at    time.Time
}

// lookEarly starts the look for a create, or returns nil.
func (r *Reconciler) lookEarly(now snapshot, client *engine.Client) *earlyLook {
	e := &earlyLook{client: client, aside: client.Aside(), result: make(chan lookResult, 1)}
	l := nameLook{target: now.detached(now.object), reconciler: r, want: now.want, record: now.record, finder: r.finder(now.target, now.want, e.aside)}
	query := l.finder.For(l.want.Values)
	if query.Empty() {
		return nil
	}
	if e.unlock, _ = r.creating.tryLock(l.name(query)); e.unlock == nil {
		return nil
	}
	ctx, cancel := context.WithCancel(r.background)
	e.cancel = cancel
	go func() {
		defer close(e.result)
		defer contain(l.target)
		query, err := l.check(ctx, query, nil)
		e.result <- lookResult{query, err, time.Now()}
	}()
	return e
}

// take waits for the result, which it gives only once.
func (e *earlyLook) take() (result lookResult, ok bool) {
	if e == nil {
		return result, false
	}
	if result, ok = <-e.result; ok {
		e.client.Count(e.aside.Calls())
	}
	return result, ok
}

// close ends the look, and frees the name. Of a look that was not needed, only a crash counts.
func (e *earlyLook) close() {
	if e != nil {
		overdue := time.AfterFunc(time.Second, e.cancel) // A call that is given up stays under suspicion for the plugin's crashes.
		<-e.result
		overdue.Stop()
		e.cancel()
		e.client.Count(engine.Calls{Crash: e.aside.Calls().Crash})
		e.unlock()
	}
}
