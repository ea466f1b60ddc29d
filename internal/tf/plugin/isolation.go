package plugin

import "context"

// A crash ends every call of a process, and a create that is cut off may need a person. So
// a resource that has caused one runs alone (see [Config.Solo]), and arguments that the plugin
// has never been given are kept away from such creates.

// maxProven bounds the shapes that are remembered.
const maxProven = 10_000

// ForgetSolo stops the process that a resource had to itself.
func (p *Pool) ForgetSolo(resource string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for key, e := range p.current {
		if key.resource == resource {
			p.retire(e)
		}
	}
}

// Work describes a change that is about to be planned.
type Work struct {
	// Shape is equal for changes that give the same arguments to the same type, whatever their values.
	Shape string
	// Fragile is set for a create whose result could not be found again if it were cut off.
	Fragile bool
}

// Declare says what the lease is about to do. If its process has other work that could cut
// this off, or be cut off by it, the lease moves to a process for that shape, if there is room for one.
func (l *Lease) Declare(ctx context.Context, w Work) {
	if l.takeOn(w) || l.move(ctx, entryKey{digest: l.config.Digest, shape: w.Shape}, w) {
		return
	}
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	l.work = w
}

// takeOn notes the lease's work if that is safe on its process.
func (l *Lease) takeOn(w Work) (safe bool) {
	p := l.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	endangers := func(a, b Work) bool { return a.Shape != "" && a.Shape != b.Shape && !p.proven[a.Shape] && b.Fragile }
	for other := range l.entry.leases {
		if other != l && (endangers(w, other.work) || endangers(other.work, w)) {
			return false
		}
	}
	l.work = w
	return true
}

func (l *Lease) prove() {
	p := l.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.proven) >= maxProven {
		clear(p.proven)
	}
	p.proven[l.work.Shape] = true
}
