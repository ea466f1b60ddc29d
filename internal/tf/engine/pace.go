package engine

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// headStart is how long a create has its plugin to itself, if it takes that long.
	headStart = 250 * time.Millisecond
	// maxLinedUp bounds the creates whose intent is stored while they wait for that.
	maxLinedUp = 4
	// maxDestroys bounds the destroys that have run for less than slowDestroy.
	maxDestroys = 8
	slowDestroy = 2 * time.Second
)

// A pace spaces out one config's calls while they are quick. A run would send them all at once.
//
// Creates go one after another, since each would lose its answer if one crashed the plugin, or the provider was killed.
// Destroys go a few at a time. A server that queues them would end them no sooner, and each would have a claim to renew meanwhile.
type pace struct {
	line              chan struct{}
	creates, destroys *lane
}

func newPace() *pace {
	return &pace{
		line:     make(chan struct{}, maxLinedUp),
		creates:  &lane{places: make(chan struct{}, 1), slowAfter: headStart, crowd: maxLinedUp},
		destroys: &lane{places: make(chan struct{}, maxDestroys), slowAfter: slowDestroy, crowd: maxDestroys},
	}
}

func (e *Engine) paceOf(owner string) *pace {
	p, _ := e.paces.LoadOrStore(owner, newPace())
	return p.(*pace) // Nothing else is stored.
}

// awaitCreate calls prepare when there is room in the line, and returns when the call may be sent.
// done must be called after that call.
func (p *pace) awaitCreate(ctx context.Context, prepare func() error) (done func(), err error) {
	leave := p.creates.enter(ctx, p.line)
	defer leave()
	defer time.AfterFunc(maxLinedUp*headStart, leave).Stop()
	if err := prepare(); err != nil {
		return nil, err
	}
	// What prepare has checked must not grow old.
	ctx, cancel := context.WithTimeout(ctx, maxLinedUp*headStart)
	defer cancel()
	return p.creates.await(ctx), nil
}

// awaitDestroy is awaitCreate for a destroy. It prepares only once it has its place, so it waits without a claim.
func (p *pace) awaitDestroy(ctx context.Context, prepare func() error) (done func(), err error) {
	leave := p.destroys.await(ctx)
	defer func() {
		if done == nil {
			leave()
		}
	}()
	if err := prepare(); err != nil {
		return nil, err
	}
	return leave, nil
}

// A lane has places for a few calls. Slow ones have to overlap, so a call gives its place up
// after slowAfter, and nobody waits while a crowd of such calls is running.
type lane struct {
	places    chan struct{}
	slowAfter time.Duration
	crowd     int32
	// slow counts the calls that have given up their place, and not yet ended.
	slow atomic.Int32
}

// await returns when a call may be sent. done must be called after that call.
func (l *lane) await(ctx context.Context) (done func()) {
	leave := l.enter(ctx, l.places)
	overdue := time.AfterFunc(l.slowAfter, func() {
		l.slow.Add(1)
		leave()
	})
	return func() {
		if leave(); !overdue.Stop() {
			l.slow.Add(-1)
		}
	}
}

// enter waits for a place, unless ctx ends or so many calls are slow that waiting is of no use.
func (l *lane) enter(ctx context.Context, places chan struct{}) (leave func()) {
	select {
	case places <- struct{}{}:
	case <-ctx.Done():
		return func() {}
	}
	if leave = sync.OnceFunc(func() { <-places }); l.slow.Load() >= l.crowd {
		leave()
	}
	return leave
}
