package hook

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jetway-io/jetway/internal/convert"
	"github.com/jetway-io/jetway/internal/descriptor"
)

// A Config changes a provider block, and says when the result expires.
type Config func(context.Context, *metav1.ObjectMeta, convert.Object) (time.Time, error)

const (
	// retryAfter keeps a config's many resources from each repeating a failed call.
	retryAfter = 5 * time.Second
	// minRenewal bounds how often a result that is about to expire is renewed.
	minRenewal = time.Second
)

// A Request asks for the provider block of a config.
type Request struct {
	// ID identifies the config, and Basis all of it that a hook can see.
	ID, Basis string
	Object    *metav1.ObjectMeta
	Root      *descriptor.Type
	Values    convert.Object
}

// A lease is what the hook last said about a config.
type lease struct {
	// calling is held during a call, so that there is one at a time.
	calling sync.Mutex

	mu sync.Mutex
	result
}

type result struct {
	basis  string
	values convert.Object
	// err is from the last call. The values are then those of an earlier one, if any.
	err error
	// due is when to call again. Either may be zero, for never.
	due, expires time.Time
}

func passed(t time.Time) bool { return !t.IsZero() && !time.Now().Before(t) }

func (r result) serves(basis string) bool {
	return r.basis == basis && r.values != nil && !passed(r.expires)
}

func (r result) current(basis string) bool {
	return r.basis == basis && !passed(r.due) && (r.err != nil || r.serves(basis))
}

func (l *lease) load() result {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.result
}

// For returns the hook that serves a config, or nil.
func (s *Set) For(config *metav1.ObjectMeta) Config {
	if config.Namespace != "" {
		return s.TenantConfig
	}
	return s.ClusterConfig
}

// Block returns the provider block as the config's hook, which must exist, changes
// it. The caller must not change the result.
func (s *Set) Block(ctx context.Context, req Request) (convert.Object, error) {
	entry, _ := s.leases.LoadOrStore(req.ID, &lease{})
	l := entry.(*lease)
	r := l.load()
	if !r.current(req.Basis) {
		// Only those who have nothing to go on with wait for another's call.
		if !r.serves(req.Basis) {
			l.calling.Lock()
		} else if !l.calling.TryLock() {
			return r.values, nil
		}
		defer l.calling.Unlock()
		if r = l.load(); !r.current(req.Basis) {
			r = s.renew(ctx, req, r)
			l.mu.Lock()
			l.result = r
			l.mu.Unlock()
		}
	}
	if r.err != nil && !r.serves(req.Basis) {
		return nil, fmt.Errorf("the provider's hook for configs failed: %w", r.err)
	}
	return r.values, nil
}

func (s *Set) renew(ctx context.Context, req Request, last result) result {
	next := result{basis: req.Basis}
	next.values, next.err = edit(ctx, req.Root, req.Values, func(ctx context.Context, v convert.Object) (err error) {
		if next.expires, err = s.For(req.Object)(ctx, req.Object, v); err == nil && passed(next.expires) {
			return errors.New("its result has already expired")
		}
		return err
	})
	switch {
	case next.err != nil:
		next.values, next.due = nil, time.Now().Add(retryAfter)
		if last.serves(req.Basis) {
			next.values, next.expires = last.values, last.expires
		}
	case !next.expires.IsZero():
		next.due = time.Now().Add(max(time.Until(next.expires)/2, minRenewal))
	}
	return next
}

// Forget drops what is remembered about a config that is gone.
func (s *Set) Forget(id string) { s.leases.Delete(id) }
