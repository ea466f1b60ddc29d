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
type Config func(context.Context, Subject, tf.Object) (time.Time, error)

// A Subject is what a hook sees of a config, besides its block.
type Subject struct {
	Meta *metav1.ObjectMeta
	// Spec holds the fields that the config has beside Jetway's own.
	Spec tf.Object
	// Credentials is the text that its source of credentials gave.
	Credentials string
}

const (
	// retryAfter keeps a config's many resources from each repeating a failed call.
	retryAfter = 5 * time.Second
	// minRenewal bounds how often a result that is about to expire is renewed.
	minRenewal = time.Second
	// maxWait is how long a call may hold up workers, which other configs need too.
	maxWait = 2 * time.Second
)

// ErrPending says that a hook has not returned yet.
var ErrPending = errors.New("the provider's hook for configs has not returned yet")

// A Request asks for the provider block of a config.
type Request struct {
	// ID identifies the config, and Basis all of it that a hook can see.
	ID, Basis string
	Subject   Subject
	Root      *descriptor.Type
	Values    tf.Object
	// Secrets are masked in the hook's errors.
	Secrets []string
}

// A cacheEntry holds the hook's last result for a config.
type cacheEntry struct {
	mu sync.Mutex
	result
	// running is the one call that is under way, if any.
	running *renewal
}

type renewal struct {
	started time.Time
	done    chan struct{}
}

type result struct {
	digest string
	values tf.Object
	// err is from the last call. The values are then those of an earlier one, if any.
	err error
	// renewAt is when to call again. Either may be zero, for never.
	renewAt, expires time.Time
}

func elapsed(t time.Time) bool { return !t.IsZero() && !time.Now().Before(t) }

func (r result) validFor(digest string) bool {
	return r.digest == digest && r.values != nil && !elapsed(r.expires)
}

func (r result) upToDate(digest string) bool {
	return r.digest == digest && !elapsed(r.renewAt) && (r.err != nil || r.validFor(digest))
}

func (e *cacheEntry) load() result {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.result
}

// For returns the hook that serves a config, or nil.
func (s *Set) For(config *metav1.ObjectMeta) Config {
	if config.Namespace != "" {
		return s.TenantConfig
	}
	return s.ClusterConfig
}

// Block returns the provider block as the config's hook, which must exist, changes
// it, and when that expires. The caller must not change the result.
func (s *Set) Block(ctx context.Context, req Request) (_ tf.Object, expires time.Time, _ error) {
	stored, _ := s.cache.LoadOrStore(req.ID, &cacheEntry{})
	e := stored.(*cacheEntry)
	r, running := s.startRenewal(ctx, e, req)
	// Only those who have nothing to go on with wait for the call.
	if running != nil && !r.validFor(req.Basis) {
		select {
		case <-running.done:
		case <-time.After(time.Until(running.started.Add(maxWait))):
		}
		r = e.load()
	}
	switch {
	case r.validFor(req.Basis):
		return r.values, r.expires, nil
	case r.digest == req.Basis && r.err != nil:
		return nil, expires, fmt.Errorf("the provider's hook for configs failed: %w", r.err)
	}
	return nil, expires, ErrPending
}

// startRenewal returns the last result and, if that is out of date, the call that will replace it.
func (s *Set) startRenewal(ctx context.Context, e *cacheEntry, req Request) (result, *renewal) {
	e.mu.Lock()
	defer e.mu.Unlock()
	last := e.result
	if last.upToDate(req.Basis) {
		return last, nil
	}
	if e.running == nil {
		e.running = &renewal{started: time.Now(), done: make(chan struct{})}
		go func() {
			next := s.renew(context.WithoutCancel(ctx), req, last)
			e.mu.Lock()
			defer e.mu.Unlock()
			close(e.running.done)
			e.result, e.running = next, nil
		}()
	}
	return last, e.running
}

func (s *Set) renew(ctx context.Context, req Request, last result) result {
	next := result{digest: req.Basis}
	var edited tf.Object
	next.values, next.err = edit(ctx, req.Root, req.Values, func(ctx context.Context, v tf.Object) (err error) {
		edited = v
		if next.expires, err = s.For(req.Subject.Meta)(ctx, req.Subject, v); err == nil && elapsed(next.expires) {
			return errors.New("its result has already expired")
		}
		return err
	})
	switch {
	case next.err != nil:
		var secrets redact.Redactor
		secrets.Add(slices.Concat(req.Secrets, Added(req.Root, req.Values, edited), Added(req.Root, req.Values, last.values))...)
		next.values, next.err, next.renewAt = nil, errors.New(secrets.String(next.err.Error())), time.Now().Add(retryAfter)
		if last.validFor(req.Basis) {
			next.values, next.expires = last.values, last.expires
			s.Log.Error(next.err, "The hook for a config failed, so its earlier result serves until it expires", "config", req.ID, "expires", last.expires)
		}
	case !next.expires.IsZero():
		next.renewAt = time.Now().Add(max(time.Until(next.expires)/2, minRenewal))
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
func (s *Set) Forget(id string) { s.cache.Delete(id) }
