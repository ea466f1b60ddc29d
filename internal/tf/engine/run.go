package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
)

const (
	// A call has stalled if nothing has happened in its run for quietAfter, or once it has taken longestCall.
	quietAfter  = 250 * time.Millisecond
	longestCall = 2 * time.Second
	// longestTurn is how long a CLI that is at work keeps the next one waiting. Where it
	// takes that long for want of CPU, a second would only add its start and its memory.
	longestTurn = 10 * time.Second
	// A CLI hangs if it has made no call for hangAfter, and waits for none.
	hangAfter = 30 * time.Second
)

var errHung = errors.New("the CLI has stopped responding")

// A run is one process of the CLI, with a seat for each of its resources.
//
// The CLI applies nothing until every resource is planned, and gives up if one cannot be. So the
// run keeps them apart: the CLI is told that all is well with a resource that has failed or is slow.
type run struct {
	seats   []*seat
	applies bool
	// large is that of its one job.
	large bool
	began time.Time
	kill  context.CancelFunc

	// mu also guards the seats.
	mu sync.Mutex
	// active is when a call last began or ended, or else when the run began.
	active time.Time
	// occupied counts the seats that have not ended.
	occupied int
	// logging is set from the first line of the CLI's log until that command has ended.
	logging bool
	// applying is set once the CLI has planned all its resources.
	applying   bool
	complaints complaints
}

func newRun(tickets []*ticket, applies bool, kill context.CancelFunc) *run {
	r := &run{applies: applies, large: tickets[0].job.large, began: time.Now(), active: time.Now(), kill: kill, occupied: len(tickets)}
	for _, t := range tickets {
		r.seats = append(r.seats, newSeat(r, t.job))
	}
	return r
}

// execute runs the CLI, and ends every seat.
func (r *run) execute(ctx context.Context, o Options, slot *slot) {
	go r.watch(ctx)
	w := &workspace{slot: slot}
	shown, err := r.command(ctx, o, w)
	if err := w.close(); err != nil {
		o.Log.Error(err, "Cannot remove a folder of the CLI")
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.seats {
		if err == nil {
			s.end(ending{action: s.action, shown: shown[s.alias]})
		} else {
			s.end(r.failure(s, err))
		}
	}
}

func (r *run) command(ctx context.Context, o Options, w *workspace) (shown map[string]*tfjson.Change, err error) {
	if err := w.fill(ctx, o, r.seats); err != nil {
		return nil, setupError{fmt.Errorf("cannot prepare a folder for the CLI: %w", err)}
	}
	log := &logReader{read: r.read}
	if r.applies {
		return nil, w.apply(ctx, log)
	}
	if err := w.plan(ctx, log, r.any(func(s *seat) bool { return s.job.show })); err != nil {
		return nil, err
	}
	r.mu.Lock()
	r.logging = false
	r.mu.Unlock()
	if r.any(func(s *seat) bool { return s.job.show && s.action != None }) {
		return w.show(ctx)
	}
	return nil, nil
}

// A setupError is no resource's fault, and quotes none.
type setupError struct{ error }

// failure returns how a seat ends when the CLI has failed. An error is only ever given to the resource
// that it is about, since it may quote values. Where that is in doubt, the resources try again in smaller runs.
func (r *run) failure(s *seat, exit error) ending {
	own, typeName := r.complaints.about(s.alias), s.job.client.typ.Name
	_, unprepared := errors.AsType[setupError](exit)
	switch {
	case s.lacksResult():
		return ending{again: 1} // Whatever the CLI has said, it is not about the plugin's answer.
	case len(r.seats) == 1 || unprepared:
		return ending{err: exit, complaint: r.complaints.err(s.alias, typeName)}
	case len(own) > 0:
		return ending{err: exit, complaint: own.err(s.alias, typeName)}
	case !r.applying && slices.ContainsFunc(r.seats, func(other *seat) bool { return len(r.complaints.about(other.alias)) > 0 }):
		return ending{again: s.job.maxSeats}
	}
	return ending{again: (len(r.seats) + 1) / 2}
}

// read follows the CLI's log, so that no resource waits for the end of the run.
func (r *run) read(entry logEntry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.logging = true
	r.killIfUnneeded()
	i := slices.IndexFunc(r.seats, func(s *seat) bool { return s.alias == cmp.Or(entry.Change.Resource.Alias, entry.Hook.Resource.Alias) })
	switch {
	case entry.Diagnostic.Severity == tfjson.DiagnosticSeverityError:
		r.complaints = append(r.complaints, entry.Diagnostic)
	case i < 0:
	case entry.Type == "planned_change":
		r.seats[i].notePlan(entry.Change.Action)
	case entry.Type == "apply_start" && !r.applying:
		// A plan that has failed is printed too, so only this shows that the others have nothing to do.
		r.applying = true
		for _, s := range r.seats {
			if s.action == None {
				s.end(ending{})
			}
		}
	case entry.Type == "apply_complete" && (entry.Hook.Action != Delete || r.seats[i].action == Delete):
		r.seats[i].end(ending{})
	}
}

// killIfUnneeded is called with the lock held. It waits for the log to begin, because
// terraform-exec never reaps a process that is cancelled just as it starts.
func (r *run) killIfUnneeded() {
	if r.occupied == 0 && r.logging {
		r.kill()
	}
}

// any reports whether there is such a seat among those that have not ended.
func (r *run) any(such func(*seat) bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.seats, func(s *seat) bool { return !s.over && such(s) })
}

func (r *run) stalled(s *seat) bool {
	return !s.calling.IsZero() && (time.Since(r.active) > quietAfter || time.Since(s.calling) > longestCall)
}

// busy reports whether the CLI is at work, so that another should wait for it.
func (r *run) busy() bool {
	return time.Since(r.began) < longestTurn && (!r.any(r.stalled) || r.any(func(s *seat) bool { return !r.stalled(s) }))
}

// watch keeps stalled calls, and a CLI that hangs, from holding up the resources that wait for the CLI.
func (r *run) watch(ctx context.Context) {
	for ticks := time.Tick(tick); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if r.any(func(s *seat) bool { return s.calling.IsZero() }) {
			r.dismiss()
		}
		r.killIfHung()
	}
}

// killIfHung ends the seats as if the CLI had died. A resource that is alone may take as long as it needs to be planned.
func (r *run) killIfHung() {
	r.mu.Lock()
	defer r.mu.Unlock()
	waits := slices.ContainsFunc(r.seats, func(s *seat) bool { return !s.calling.IsZero() })
	plansAlone := len(r.seats) == 1 && r.occupied == 1 && !r.applying
	if waits || plansAlone || time.Since(r.active) < hangAfter {
		return
	}
	for _, s := range r.seats {
		s.end(r.failure(s, errHung))
	}
	r.kill()
}

// makeWay ends a CLI that only waits for the last answers of slow changes, and reports whether it was one.
func (r *run) makeWay() bool {
	return !r.any(func(s *seat) bool { return !s.inLastCall() || !r.stalled(s) }) && r.dismiss()
}

// dismiss lets the CLI go on without the calls that have stalled, and reports whether there were any.
// The calls go on too. The answer to an apply call is then the result, and any other is kept for the next run.
func (r *run) dismiss() (dismissed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.seats {
		if !s.over && r.stalled(s) {
			s.end(ending{again: s.job.maxSeats})
			dismissed = true
		}
	}
	return dismissed
}
