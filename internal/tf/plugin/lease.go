package plugin

import (
	"context"
	"time"

	"github.com/jetway-io/jetway/internal/tf/protocol"
)

// A Lease keeps a process running until it is released.
type Lease struct {
	pool     *Pool
	owner    *owner
	entry    *entry
	config   Config
	acquired time.Time
	// work is guarded by the pool's lock.
	work Work
}

// Owner returns the [Config.Owner].
func (l *Lease) Owner() string { return l.config.Owner }

// Protocol returns the version of the protocol that the plugin speaks.
func (l *Lease) Protocol() int { return l.entry.process.protocol }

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
// If the process dies meanwhile, the error is a [*CrashError].
func (l *Lease) Call(ctx context.Context, m protocol.Method, request, response any) error {
	err := l.entry.process.call(ctx, m, request, response)
	if err == nil && m == protocol.Apply {
		l.prove()
	}
	return err
}

// Stream makes a call that has many answers, and returns the function that
// receives each. That gives io.EOF after the last. The call ends with ctx.
func (l *Lease) Stream(ctx context.Context, m protocol.Method, request any) (receive func(response any) error, err error) {
	return l.entry.process.stream(ctx, m, request)
}

// Release ends the lease. It must be called exactly once.
func (l *Lease) Release() {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	l.entry.lastUsed = time.Now()
	delete(l.entry.leases, l)
	l.pool.settle(l.entry)
}
