package hook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/runtime/redact"
	"github.com/jetway-io/jetway/internal/tf"
)

// A Config changes a provider block, and says when the result expires.
type Config func(context.Context, *metav1.ObjectMeta, tf.Object) (time.Time, error)

const (
	// retryAfter keeps a config's many resources from each repeating a failed call.
	retryAfter = 5 * time.Second
	// minRenewal bounds how often a result that is about to expire is renewed.
	minRenewal = time.Second
	// patience is how long a call may hold up workers, which other configs need too.
	patience = 2 * time.Second
)

// ErrPending says that a hook has not returned yet.
var ErrPending = errors.New("the provider's hook for configs has not returned yet")

// A Request asks for the provider block of a config.
type Request struct {
	// ID identifies the config, and Basis all of it that a hook can see.
	ID, Basis string
	Object    *metav1.ObjectMeta
	Root      *descriptor.Type
	Values    tf.Object
	// Secrets are masked in the hook's errors.
	Secrets []string
}

// A lease is what the hook last said about a config.
type lease struct {
	mu sync.Mutex
	result
	// running is the one call that is under way, if any.
	running *renewal
}

type renewal struct {
	began time.Time
	done  chan struct{}
}

type result struct {
	basis  string
	values tf.Object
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
func (s *Set) Block(ctx context.Context, req Request) (tf.Object, error) {
	entry, _ := s.leases.LoadOrStore(req.ID, &lease{})
	l := entry.(*lease)
	r, running := s.begin(ctx, l, req)
	// Only those who have nothing to go on with wait for the call.
	if running != nil && !r.serves(req.Basis) {
		select {
		case <-running.done:
		case <-time.After(time.Until(running.began.Add(patience))):
		}
		r = l.load()
	}
	switch {
	case r.serves(req.Basis):
		return r.values, nil
	case r.basis == req.Basis && r.err != nil:
		return nil, fmt.Errorf("the provider's hook for configs failed: %w", r.err)
	}
	return nil, ErrPending
}

// begin returns the last result and, if that is not current, the call that will replace it.
func (s *Set) begin(ctx context.Context, l *lease, req Request) (result, *renewal) {
	l.mu.Lock()
	defer l.mu.Unlock()
	last := l.result
	if last.current(req.Basis) {
		return last, nil
	}
	if l.running == nil {
		l.running = &renewal{began: time.Now(), done: make(chan struct{})}
		go func() {
			next := s.renew(context.WithoutCancel(ctx), req, last)
			l.mu.Lock()
			defer l.mu.Unlock()
			close(l.running.done)
			l.result, l.running = next, nil
		}()
	}
	return last, l.running
}

func (s *Set) renew(ctx context.Context, req Request, last result) result {
	next := result{basis: req.Basis}
	var edited tf.Object
	next.values, next.err = edit(ctx, req.Root, req.Values, func(ctx context.Context, v tf.Object) (err error) {
		edited = v
		if next.expires, err = s.For(req.Object)(ctx, req.Object, v); err == nil && passed(next.expires) {
			return errors.New("its result has already expired")
		}
		return err
	})
	switch {
	case next.err != nil:
		var secrets redact.Redactor
		secrets.Add(slices.Concat(req.Secrets, Added(req.Root, req.Values, edited), Added(req.Root, req.Values, last.values))...)
		next.values, next.err, next.due = nil, errors.New(secrets.String(next.err.Error())), time.Now().Add(retryAfter)
		if last.serves(req.Basis) {
			next.values, next.expires = last.values, last.expires
			s.Log.Error(next.err, "The hook for a config failed, so its earlier result serves until it expires", "config", req.ID, "expires", last.expires)
		}
	case !next.expires.IsZero():
		next.due = time.Now().Add(max(time.Until(next.expires)/2, minRenewal))
	}
	return next
}

// Added returns the text that a hook has put in a block.
func Added(root *descriptor.Type, before, after tf.Object) (added []string) {
	convert.Walk(root, after, func(n convert.Node) bool {
		if text, ok := n.Value.(string); ok && tf.Get(before, n.Path) != text {
			added = append(added, text)
		}
		return true
	})
	return added
}

// Forget drops what is remembered about a config that is gone.
func (s *Set) Forget(id string) { s.leases.Delete(id) }
