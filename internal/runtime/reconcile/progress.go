package reconcile

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/runtime/binding"
	"github.com/jetway-io/jetway/internal/runtime/status"
)

// slowAfter is how long a call, or the checks before it, may take before the status says that it is in progress.
const slowAfter = 2 * time.Second

// longWait is the same for the wait before those checks. In a burst of quick changes, most wait for some seconds.
const longWait = 30 * time.Second

// A progress is the status that announces a change, where writing that is left to the apply.
// Most changes are over so soon that only their result is worth a write. Its methods accept nil.
type progress struct {
	target target
	write  func(context.Context) error
	// urgent is set if it has to be written before the call.
	urgent bool

	shown bool
	timer *time.Timer
	fired chan struct{}
}

// postpone leaves a status to the apply that it announces, or returns nil if it has to be written now.
// That of a new object always waits, so that the claim can add the finalizer.
func postpone(t target, b *binding.Binding, m *memory, s *status.Draft, o status.Outcome) *progress {
	failure := lastFailure(b)
	urgent := !s.CanWait(o, failure)
	if urgent && !b.New() {
		return nil
	}
	m.unreported, m.awaitingReady = s, s.Measure(m.awaitingReady)
	return &progress{target: t, urgent: urgent, write: func(ctx context.Context) error {
		if err := b.AddFinalizerIfNew(ctx); err != nil {
			return err
		}
		_, err := s.Write(ctx, o, failure)
		return err
	}}
}

// watch has the status written if the step that now begins turns out to be slow. end must follow.
func (p *progress) watch(ctx context.Context) { p.watchFor(ctx, slowAfter) }

func (p *progress) watchFor(ctx context.Context, patience time.Duration) {
	if p == nil || p.shown {
		return
	}
	p.fired = make(chan struct{})
	p.timer = time.AfterFunc(patience, func() {
		defer close(p.fired)
		defer contain(p.target)
		if err := p.show(ctx); ctx.Err() == nil && client.IgnoreNotFound(err) != nil && p.target.stopOn(err).Kind == status.Failed {
			p.target.log().Error(err, "Cannot report on a resource")
		}
	})
}

// beforeCall is watch for a call, which may not be sent if it fails.
func (p *progress) beforeCall(ctx context.Context) error {
	if p != nil && p.urgent && !p.shown {
		return p.show(ctx)
	}
	p.watch(ctx)
	return nil
}

func (p *progress) show(ctx context.Context) error {
	err := p.write(ctx)
	p.shown = err == nil
	return err
}

// end returns once the status is written or will not be, so that it overlaps with no other write.
func (p *progress) end() {
	if p == nil || p.timer == nil {
		return
	}
	if !p.timer.Stop() {
		<-p.fired
	}
	p.timer = nil
}
