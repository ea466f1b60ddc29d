// Package plugin keeps a bounded pool of Terraform provider processes, one for
// each distinct configuration.
//
// A process is configured once, over gRPC, and never again. To replace one, the
// pool retires it: new leases go to a fresh process, and the old one stops when
// its last lease ends, so no call is dropped.
package plugin

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/go-logr/logr"

	"github.com/jetway-io/jetway/internal/tf/protocol"
)

const (
	startTimeout = 5 * time.Minute
	// A failure to start is remembered this long, so that a thousand resources
	// with one bad config do not start a thousand processes.
	failureMemory = 3 * time.Second
	// Plugins leak. One is recycled when its memory has doubled and grown by
	// this much again, or after this many calls.
	allowedGrowth = 128 << 20
	maxCalls      = 100_000
	// What a plugin derives when it is configured, such as a token, may expire.
	// A failed read retires a process that is at least this old.
	suspectAge = 5 * time.Minute

	sweepInterval = time.Second
)

// Options configure a [Pool].
type Options struct {
	// Executable is the Terraform provider, and Name its type, such as aws.
	Executable, Name string
	// Dir is a private folder for the processes' sockets and temporary files.
	Dir string
	// MaxProcesses bounds the processes that take new leases.
	MaxProcesses int
	// IdleTimeout is how long a process without leases is kept.
	IdleTimeout time.Duration
	Log         logr.Logger
}

// A Pool starts, shares and stops plugin processes.
type Pool struct {
	options Options
	schemas schemaCache
	ctx     context.Context // It is the pool's lifetime, which starts and sweeps share.
	cancel  context.CancelFunc
	workers sync.WaitGroup

	mu sync.Mutex
	// current holds, by digest, the entries that take new leases.
	current map[string]*entry
	// running holds every entry that has not been stopped.
	running map[*entry]bool
}

type entry struct {
	digest string
	// ready is closed once process, err, started and baseMemory are set.
	ready      chan struct{}
	process    *process
	err        error
	started    time.Time
	baseMemory int64

	owners   map[string]bool
	leases   int
	lastUsed time.Time
}

// NewPool returns an empty pool. It must be closed.
func NewPool(o Options) *Pool {
	p := &Pool{options: o, current: map[string]*entry{}, running: map[*entry]bool{}}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.workers.Go(func() {
		for ticks := time.Tick(sweepInterval); ; {
			select {
			case <-ticks:
				p.sweep()
			case <-p.ctx.Done():
				return
			}
		}
	})
	return p
}

// ErrFull means that there is no process for a configuration, and no room for one
// while all the others are in use. That may last hours, so the pool does not wait.
var ErrFull = errors.New("all processes of the Terraform provider are busy")

// Acquire returns a lease on a process with the given configuration.
func (p *Pool) Acquire(ctx context.Context, c Config) (*Lease, error) {
	e, err := p.claim(c)
	if err != nil {
		return nil, err
	}
	lease := &Lease{pool: p, entry: e}
	select {
	case <-e.ready:
		err = e.err
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		lease.Release()
		return nil, err
	}
	return lease, nil
}

// claim takes a lease on the config's entry, which it starts if need be.
func (p *Pool) claim(c Config) (*entry, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	e := p.current[c.Digest]
	if e != nil && e.broken() {
		p.retire(e)
		e = nil
	}
	if e == nil || !e.owners[c.Owner] {
		p.disown(c.Owner)
	}
	if e == nil {
		if p.ctx.Err() != nil {
			return nil, errors.New("the provider is stopping")
		}
		if len(p.current) >= p.options.MaxProcesses && !p.evict() {
			return nil, ErrFull
		}
		e = &entry{digest: c.Digest, ready: make(chan struct{}), owners: map[string]bool{}}
		p.current[c.Digest], p.running[e] = e, true
		p.workers.Go(func() { p.launch(e, c) })
	}
	e.owners[c.Owner] = true
	e.leases++
	return e, nil
}

func (p *Pool) launch(e *entry, c Config) {
	defer close(e.ready)
	ctx, cancel := context.WithTimeout(p.ctx, startTimeout)
	defer cancel()
	proc, err := start(p.options, c)
	if err == nil {
		if err = configure(ctx, proc, &p.schemas, c.Values); err != nil {
			proc.stop()
		}
	}
	e.started, e.err = time.Now(), err
	if err == nil {
		e.process, e.baseMemory = proc, memory(proc.cmd)
	}
}

func (e *entry) launched() bool {
	select {
	case <-e.ready:
		return true
	default:
		return false
	}
}

func (e *entry) broken() bool {
	switch {
	case !e.launched():
		return false
	case e.err != nil:
		return time.Since(e.started) > failureMemory
	}
	return !e.process.alive()
}

func (e *entry) needsRecycling() bool {
	return e.launched() && e.err == nil &&
		(e.process.calls.Load() > maxCalls || memory(e.process.cmd) > 2*e.baseMemory+allowedGrowth)
}

// Forget stops the process that only this owner used, once its leases have ended.
func (p *Pool) Forget(owner string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.disown(owner)
}

// disown retires the process that only this owner's former configuration used.
func (p *Pool) disown(owner string) {
	for _, e := range p.current {
		if e.owners[owner] {
			if delete(e.owners, owner); len(e.owners) == 0 {
				p.retire(e)
			}
		}
	}
}

// evict retires the process that has been idle longest, if any is idle.
func (p *Pool) evict() bool {
	var oldest *entry
	for _, e := range p.current {
		if e.leases == 0 && (oldest == nil || e.lastUsed.Before(oldest.lastUsed)) {
			oldest = e
		}
	}
	if oldest != nil {
		p.retire(oldest)
	}
	return oldest != nil
}

func (p *Pool) retire(e *entry) {
	if p.current[e.digest] == e {
		delete(p.current, e.digest)
	}
	p.settle(e)
}

// settle stops a retired entry that has no leases.
func (p *Pool) settle(e *entry) {
	if e.leases == 0 && p.current[e.digest] != e {
		p.stop(e)
	}
}

func (p *Pool) stop(e *entry) {
	if !p.running[e] {
		return
	}
	delete(p.running, e)
	p.workers.Go(func() {
		if <-e.ready; e.process != nil {
			e.process.stop()
		}
	})
}

func (p *Pool) sweep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range p.current {
		if e.broken() || e.needsRecycling() || e.leases == 0 && time.Since(e.lastUsed) > p.options.IdleTimeout {
			p.retire(e)
		}
	}
}

// Interrupt asks every process to cancel its calls, which then return whatever
// state they have.
func (p *Pool) Interrupt(ctx context.Context) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for e := range p.running {
		if e.launched() && e.err == nil {
			p.workers.Go(func() {
				if err := e.process.call(ctx, protocol.Stop, &protocol.Empty{}, &protocol.Raw{}); err != nil {
					p.options.Log.Error(err, "Cannot interrupt the Terraform provider")
				}
			})
		}
	}
}

// Close stops every process, leased or not, and waits for that.
func (p *Pool) Close() {
	p.mu.Lock()
	p.cancel()
	clear(p.current)
	for e := range p.running {
		p.stop(e)
	}
	p.mu.Unlock()
	p.workers.Wait()
}

// A Lease keeps a process running until it is released.
type Lease struct {
	pool  *Pool
	entry *entry
}

// Protocol returns the version of the protocol that the plugin speaks.
func (l *Lease) Protocol() int { return l.entry.process.protocol }

// Type returns the plugin's schema of a resource or a data source.
func (l *Lease) Type(name string, dataSource bool) (*Type, error) {
	return l.pool.schemas.lookup(typeKey{name, dataSource})
}

// Call makes one call. request and response are protobuf messages or *protocol.Raw.
func (l *Lease) Call(ctx context.Context, m protocol.Method, request, response any) error {
	return l.entry.process.call(ctx, m, request, response)
}

// Stream makes a call that has many answers, and returns the function that
// receives each. That gives io.EOF after the last. The call ends with ctx.
func (l *Lease) Stream(ctx context.Context, m protocol.Method, request any) (receive func(response any) error, err error) {
	return l.entry.process.stream(ctx, m, request)
}

// Suspect reports a failure that a freshly configured process might not have.
func (l *Lease) Suspect() {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	if time.Since(l.entry.started) > suspectAge {
		l.pool.retire(l.entry)
	}
}

// Release ends the lease. It must be called exactly once.
func (l *Lease) Release() {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	l.entry.lastUsed = time.Now()
	if l.entry.leases--; l.entry.leases == 0 {
		l.pool.settle(l.entry)
	}
}
