package plugin

// The share of the pool that one config can take, beside its ordinary process.
const (
	maxSolo     = 3
	maxSpare    = 2
	maxDraining = 8
)

// makeRoom reports whether an owner may start a process, and stops an idle one if that is what it takes.
func (p *Pool) makeRoom(o *owner, key entryKey) bool {
	solo := func(e *entry) bool { return e.starter == o && e.resource != "" && !p.retired(e) }
	spare := func(e *entry) bool { return e.starter == o && e.shape != "" && !p.retired(e) }
	switch {
	case p.draining(o) > maxDraining, len(p.running) >= 2*p.options.MaxProcesses && !p.evict(anyEntry):
		return false
	case key.resource != "" && p.count(solo) >= maxSolo:
		return p.evict(solo)
	case key.shape != "" && p.count(spare) >= maxSpare:
		return p.evict(spare)
	}
	// A precaution is not worth another config's process.
	return len(p.current) < p.options.MaxProcesses || key.shape == "" && p.evict(anyEntry)
}

// mayDrain reports whether there is room for a process that works to be replaced. A slow
// change keeps the old one running for hours, so these would otherwise pile up.
func (p *Pool) mayDrain(e *entry) bool {
	return len(e.leases) == 0 || p.draining(e.starter) < maxDraining && len(p.running) < 2*p.options.MaxProcesses
}

func (p *Pool) draining(o *owner) int {
	return p.count(func(e *entry) bool { return e.starter == o && p.retired(e) })
}

func (p *Pool) count(matches func(*entry) bool) (n int) {
	for e := range p.running {
		if matches(e) {
			n++
		}
	}
	return n
}

func anyEntry(*entry) bool { return true }

// evict retires the matching process that has been idle longest, if any is idle.
func (p *Pool) evict(matches func(*entry) bool) bool {
	var oldest *entry
	for _, e := range p.current {
		if len(e.leases) == 0 && matches(e) && (oldest == nil || e.lastUsed.Before(oldest.lastUsed)) {
			oldest = e
		}
	}
	if oldest != nil {
		p.retire(oldest)
	}
	return oldest != nil
}
