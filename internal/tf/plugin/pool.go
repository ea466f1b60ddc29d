// Package plugin keeps a bounded pool of Terraform provider processes, one for
// each distinct configuration.
//
// A process is configured once, over gRPC, and never again. To replace one, the
// pool retires it: new leases go to a fresh process, and the old one stops when
// its last lease ends, so no call is dropped. renewal.go says when that happens,
// and isolation.go when a configuration gets further processes.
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
	// briefIdle is how long an idle process is kept that is unlikely to be needed again.
	briefIdle = 10 * time.Second

	sweepInterval = time.Second
)

// Options configure a [Pool].
type Options struct {
	// Executable is the Terraform provider, and Name its type, such as aws.
	Executable, Name string
	// Dir is a private folder for the processes' sockets and temporary files.
	Dir string
	// MaxProcesses bounds the processes that take new leases. As many again may be draining.
	MaxProcesses int
	// IdleTimeout is how long a process without leases is kept.
	IdleTimeout time.Duration
	// MaxAge stands in for a [Config.MaxAge] of zero. If both are zero, there is no limit.
	MaxAge time.Duration
	// ConfigureTimeout, unless it is zero, bounds the call that configures a process.
	ConfigureTimeout time.Duration
	// Mask, unless it is nil, hides the secrets in what a crashing process prints.
	Mask func(string) string
	Log  logr.Logger
}

// A Pool starts, shares and stops plugin processes.
type Pool struct {
	options Options
	schemas schemaCache
	ctx     context.Context // It is the pool's lifetime, which starts and sweeps share.
	cancel  context.CancelFunc
	workers sync.WaitGroup

	mu sync.Mutex
	// current holds the entries that take new leases.
	current map[entryKey]*entry
	// running holds every entry that has not been stopped.
	running map[*entry]bool
	owners  map[string]*owner
	// proven holds each [Work.Shape] that has been applied without a crash.
	proven map[string]bool
}

// An entryKey has a resource or a shape if the process serves only that.
type entryKey struct{ digest, variant, resource, shape string }

type entry struct {
	entryKey
	// starter is the owner whose limits the process counts against.
	starter *owner
	// ready is closed once process, err, started and baseMemory are set.
	ready      chan struct{}
	process    *process
	err        error
	started    time.Time
	baseMemory int64

	owners map[*owner]bool
	leases map[*Lease]bool
	// life is the shortest that its owners allow, or zero.
	life     time.Duration
	lastUsed time.Time
	// worked is set once a lease has asked for a type, and so is more than a check of the config.
	worked bool
}

// NewPool returns an empty pool. It must be closed.
func NewPool(o Options) *Pool {
	p := &Pool{options: o, current: map[entryKey]*entry{}, running: map[*entry]bool{}, owners: map[string]*owner{}, proven: map[string]bool{}}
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
	lease := &Lease{pool: p, config: c}
	if err := p.acquire(ctx, lease, entryKey{digest: c.Digest, resource: c.Solo}); err != nil {
		return nil, err
	}
	return lease, nil
}

// acquire returns once a new lease has a process that is ready.
func (p *Pool) acquire(ctx context.Context, lease *Lease, key entryKey) error {
	key.variant, lease.acquired = lease.config.Variant, time.Now()
	err := p.claim(lease, key)
	if err != nil {
		return err
	}
	select {
	case <-lease.entry.ready:
		err = lease.entry.err
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		lease.Release()
	}
	return err
}

// claim gives a lease its entry, which it starts if need be.
func (p *Pool) claim(l *Lease, key entryKey) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if l.owner != nil && (l.owner != p.owners[l.config.Owner] || l.owner.digest != l.config.Digest) {
		return errors.New("the configuration is out of date") // It must not log in again, or retire its successor.
	}
	o := p.ownerOf(l.config)
	e := p.current[key]
	if e != nil {
		e.limitLife(o.life(l.config, p.options))
		if e.broken() || e.aged() && p.mayDrain(e) {
			p.retire(e)
			e = nil
		}
	}
	if e == nil {
		if p.ctx.Err() != nil {
			return errors.New("the provider is stopping")
		}
		if !p.makeRoom(o, key) {
			return ErrFull
		}
		e = &entry{entryKey: key, starter: o, ready: make(chan struct{}), owners: map[*owner]bool{}, leases: map[*Lease]bool{}, life: o.life(l.config, p.options)}
		p.current[key], p.running[e] = e, true
		config := l.config
		p.workers.Go(func() { p.launch(e, config) })
	}
	l.owner, l.entry = o, e
	e.owners[o], e.leases[l] = true, true
	return nil
}

func (p *Pool) launch(e *entry, c Config) {
	defer close(e.ready)
	ctx, cancel := context.WithTimeout(p.ctx, startTimeout)
	defer cancel()
	proc, err := start(p.options, c)
	if err == nil {
		if err = configure(ctx, proc, &p.schemas, c.Values, p.options.ConfigureTimeout); err != nil {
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

// Forget stops the processes that only this owner used, once their leases have ended.
func (p *Pool) Forget(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.disown(p.owners[name])
	delete(p.owners, name)
}

// disown retires the processes that only this owner used.
func (p *Pool) disown(o *owner) {
	for _, e := range p.current {
		if e.owners[o] {
			if delete(e.owners, o); len(e.owners) == 0 {
				p.retire(e)
			}
		}
	}
}

func (p *Pool) retire(e *entry) {
	if !p.retired(e) {
		delete(p.current, e.entryKey)
	}
	p.settle(e)
}

func (p *Pool) retired(e *entry) bool { return p.current[e.entryKey] != e }

// settle stops a retired entry that has no leases.
func (p *Pool) settle(e *entry) {
	if len(e.leases) == 0 && p.retired(e) {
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
		idle := p.options.IdleTimeout
		if e.shape != "" || !e.worked {
			idle = min(idle, briefIdle)
		}
		if e.broken() || (e.aged() || e.leaking()) && p.mayDrain(e) || len(e.leases) == 0 && time.Since(e.lastUsed) > idle {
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
