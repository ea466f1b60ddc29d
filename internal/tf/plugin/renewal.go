package plugin

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/time/rate"
)

// Plugins are written to last for one run of the CLI. They log in once, cache what they
// have read, and leak. So a process is replaced when it is old, large or failing.
const (
	// A process is leaking when its memory has doubled and grown by this much again,
	// or after this many calls.
	allowedGrowth = 128 << 20
	maxCalls      = 100_000

	// A process that was this new when it was leased is as good as a fresh one.
	freshAge = 2 * time.Second
	// A failure retires a younger process than renewableAge only twice in a row, and then once a minute.
	renewableAge = 20 * time.Second

	// A life that was learned is never below minLife, and is tried anew after learnedFor.
	minLife    = 5 * time.Second
	learnedFor = time.Hour
)

// An owner is what the pool knows of one provider config. The pool's lock guards it.
type owner struct {
	digest string
	// calls and renewals have locks of their own.
	calls, renewals *rate.Limiter

	// failedAt is the age of the last process that a failure retired, until [Lease.Cured] takes it.
	failedAt time.Duration
	// expiredAt is the age at which the last login proved to have expired.
	expiredAt time.Duration
	learned   time.Duration
	learnedAt time.Time
}

// ownerOf returns a config's owner, and retires the processes of its former configuration.
func (p *Pool) ownerOf(c Config) *owner {
	o := p.owners[c.Owner]
	if o == nil {
		o = &owner{calls: rate.NewLimiter(rate.Inf, 1), renewals: rate.NewLimiter(rate.Every(time.Minute), 2)}
		p.owners[c.Owner] = o
	}
	if o.digest != c.Digest {
		p.disown(o)
		o.digest, o.failedAt, o.expiredAt, o.learned = c.Digest, 0, 0, 0
	}
	if limit := cmp.Or(rate.Limit(c.CallsPerSecond), rate.Inf); limit != o.calls.Limit() {
		o.calls.SetLimit(limit)
	}
	return o
}

// life returns how long the owner's processes take new leases, or zero if there is no limit.
func (o *owner) life(c Config, defaults Options) time.Duration {
	if time.Since(o.learnedAt) > learnedFor {
		o.learned = 0
	}
	return shorter(cmp.Or(c.MaxAge, defaults.MaxAge), o.learned)
}

// shorter takes zero for no limit.
func shorter(a, b time.Duration) time.Duration { return min(cmp.Or(a, b), cmp.Or(b, a)) }

func (e *entry) limitLife(life time.Duration) { e.life = shorter(e.life, life) }

func (e *entry) aged() bool {
	return e.launched() && e.err == nil && e.life > 0 && time.Since(e.started) > e.life
}

func (e *entry) leaking() bool {
	return e.launched() && e.err == nil &&
		(e.process.calls.Load() > maxCalls || memory(e.process.cmd) > 2*e.baseMemory+allowedGrowth)
}

// Renew retires the lease's process after a failure that a fresh one might not have, unless it is
// younger than minAge or the owner has had too many. It reports whether the next lease
// will get another process. It may be called after Release.
func (l *Lease) Renew(minAge time.Duration) bool {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	p, e := l.pool, l.entry
	age := time.Since(e.started)
	switch {
	case p.retired(e) || e.broken():
		return true
	case l.acquired.Sub(e.started) < freshAge, age < minAge, !p.mayDrain(e), age < renewableAge && !l.owner.renewals.Allow():
		return false
	}
	l.owner.failedAt = age
	p.retire(e)
	return true
}

// Fresh returns a lease on another process, which has only just logged in. It returns nil
// if the lease's own is as good, or if there is no room for one.
func (l *Lease) Fresh(ctx context.Context) *Lease {
	l.pool.mu.Lock()
	age := l.acquired.Sub(l.entry.started)
	l.pool.mu.Unlock()
	if age < freshAge || l.config.Solo != "" {
		return nil
	}
	c := l.config
	c.MaxAge = briefIdle
	fresh := l.another(c, Work{})
	if l.pool.acquire(ctx, fresh, entryKey{digest: c.Digest, shape: "fresh"}) != nil {
		return nil // The caller can do without.
	}
	return fresh
}

// Cured says that what failed before [Lease.Renew] has worked on this process, and so that a login
// had expired. After two of those, the owner's processes are retired before the greater of the two ages.
func (l *Lease) Cured() {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	o := l.owner
	if o.failedAt == 0 {
		return // Another of the calls that failed together has said so.
	}
	if o.expiredAt > 0 {
		o.learned, o.learnedAt = max(max(o.expiredAt, o.failedAt)*4/5, minLife), time.Now()
		l.pool.options.Log.Info("The logins of a config expire early, so its processes of the Terraform provider are renewed sooner",
			"config", l.config.Owner, "maxAge", o.learned.Round(time.Second).String())
	}
	o.expiredAt, o.failedAt = o.failedAt, 0
}
