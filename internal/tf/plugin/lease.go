package plugin

import (
	"context"
	"errors"
	"time"

	"github.com/jetway-io/jetway/internal/tf/protocol"
)

// maxTries bounds the processes on which one call is tried, if others keep crashing them.
const maxTries = 3

// A Lease keeps a process running until it is released. It may move to another one with the same configuration.
type Lease struct {
	pool   *Pool
	owner  *owner
	config Config

	// The pool's lock guards the rest.
	entry    *entry
	acquired time.Time
	work     Work
	// implicated is set once one of its calls may have caused a crash.
	implicated bool
}

func (l *Lease) process() *process {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	return l.entry.process
}

// Owner returns the [Config.Owner].
func (l *Lease) Owner() string { return l.config.Owner }

// Protocol returns the version of the protocol that the plugin speaks.
func (l *Lease) Protocol() int { return l.process().protocol }

// Type returns the plugin's schema of a resource or a data source.
func (l *Lease) Type(name string, dataSource bool) (*Type, error) {
	l.pool.mu.Lock()
	l.entry.worked = true
	l.pool.mu.Unlock()
	return l.pool.schemas.lookup(typeKey{name, dataSource})
}

// AwaitTurn returns when [Config.CallsPerSecond] allows one more call to the outside system.
func (l *Lease) AwaitTurn(ctx context.Context) error { return l.owner.calls.Wait(ctx) }

// Call makes one call. request and response are protobuf messages or *protocol.Raw.
// If the process dies meanwhile, the error is a [*CrashError]. But a [Bystander] that changes
// nothing is repeated on the next process.
func (l *Lease) Call(ctx context.Context, m protocol.Method, request, response any) error {
	for tries := 1; ; tries++ {
		err := l.process().call(ctx, m, request, response)
		if err == nil && m == protocol.Apply {
			l.prove()
		}
		if !l.noteCrash(err) || m == protocol.Apply || tries == maxTries || !l.Recover(ctx) {
			return err
		}
	}
}

// Stream makes a call that has many answers, and returns the function that
// receives each. That gives io.EOF after the last. The call ends with ctx.
func (l *Lease) Stream(ctx context.Context, m protocol.Method, request any) (receive func(response any) error, err error) {
	l.Recover(ctx)
	next, err := l.process().stream(ctx, m, request)
	if l.noteCrash(err); err != nil {
		return nil, err
	}
	return func(response any) error {
		err := next(response)
		l.noteCrash(err)
		return err
	}, nil
}

// noteCrash reports whether the error of one of the lease's calls is a crash.
func (l *Lease) noteCrash(err error) bool {
	crash, crashed := errors.AsType[*CrashError](err)
	if crashed && crash.Blame != Bystander {
		l.pool.mu.Lock()
		defer l.pool.mu.Unlock()
		l.implicated = true
	}
	return crashed
}

// Recover moves the lease on if its process has died, and reports whether it has a live one.
// A lease that may have caused the crash stays, so that it cannot do the same to the next process.
func (l *Lease) Recover(ctx context.Context) bool {
	l.pool.mu.Lock()
	process, implicated, work := l.entry.process, l.implicated, l.work
	l.pool.mu.Unlock()
	if process.alive() {
		return true
	}
	if implicated || !l.move(ctx, entryKey{digest: l.config.Digest, resource: l.config.Solo}, Work{}) {
		return false
	}
	l.Declare(ctx, work)
	return true
}

// move takes the lease to another process, and reports whether it could.
func (l *Lease) move(ctx context.Context, key entryKey, w Work) bool {
	next := l.another(l.config, w)
	if l.pool.acquire(ctx, next, key) != nil {
		return false
	}
	defer next.Release()
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	if !l.entry.leases[l] {
		return false // It has been released meanwhile.
	}
	left := l.entry
	l.entry, l.acquired, l.work = next.entry, next.acquired, w
	l.entry.leases[l], l.entry.worked = true, l.entry.worked || left.worked
	if left != l.entry {
		l.pool.leave(l, left)
	}
	return true
}

// another returns a lease that is still to be acquired, which fails if the owner's configuration has changed since l was.
func (l *Lease) another(c Config, w Work) *Lease {
	return &Lease{pool: l.pool, owner: l.owner, config: c, work: w}
}

// Release ends the lease. It must be called exactly once.
func (l *Lease) Release() {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	l.pool.leave(l, l.entry)
}

func (p *Pool) leave(l *Lease, e *entry) {
	e.lastUsed = time.Now()
	delete(e.leases, l)
	p.settle(e)
}
