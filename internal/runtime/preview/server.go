package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/pkg/apis"
)

const (
	// lifetime bounds the wait and the work for one Preview. One that is older at startup has been abandoned.
	lifetime = 5 * time.Minute
	// acknowledgeAfter is when the asker is told that an answer will come.
	acknowledgeAfter = 2 * time.Second
	maxMessage       = 4 << 10
)

// Options configure a [Server].
type Options struct {
	Cluster *cluster.Cluster
	// Questions holds the answerers, by the name in spec.question.
	Questions map[string]Answerer
	// Owns reports whether a Preview is this shard's.
	Owns func(cluster.Key) bool
	Log  logr.Logger
}

// A Server answers each new Preview once. In a family, the member that has the kind does.
type Server struct {
	options Options
	turns   *turns
	ready   chan struct{}
	stop    context.CancelFunc

	mu      sync.Mutex
	running map[types.UID]context.CancelFunc
	answers sync.WaitGroup
}

// Serve must be called before the cluster starts. Answers wait for [Server.Ready].
func Serve(ctx context.Context, o Options) *Server {
	s := &Server{options: o, turns: newTurns(), ready: make(chan struct{}), running: map[types.UID]context.CancelFunc{}}
	ctx, s.stop = context.WithCancel(ctx)
	for _, previews := range o.Cluster.Previews() {
		previews.Changed = func(before, after *metav1.PartialObjectMetadata, initial bool) {
			if before != nil && (after == nil || after.UID != before.UID) {
				s.abandon(before.UID)
				before = nil
			}
			if before == nil && after != nil && (!initial || time.Since(after.CreationTimestamp.Time) < lifetime) {
				s.start(ctx, previews, previews.Key(after.Namespace, after.Name), after.UID)
			}
		}
	}
	return s
}

// Ready says that the cluster has started.
func (s *Server) Ready() { close(s.ready) }

// Stop cuts the running answers short, and waits for them.
func (s *Server) Stop() {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	s.answers.Wait()
}

func (s *Server) abandon(uid types.UID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel := s.running[uid]; cancel != nil {
		cancel()
		delete(s.running, uid)
	}
}

func (s *Server) start(ctx context.Context, previews *cluster.Previews, key cluster.Key, uid types.UID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil || s.running[uid] != nil || !s.options.Owns(key) {
		return
	}
	ctx, s.running[uid] = context.WithCancel(ctx)
	s.answers.Go(func() {
		defer s.abandon(uid)
		select {
		case <-s.ready:
		case <-ctx.Done():
			return
		}
		if err := s.serve(ctx, previews, key, uid); err != nil && ctx.Err() == nil && !apierrors.IsNotFound(err) {
			s.options.Log.Error(err, "Cannot answer a Preview", "preview", key.String())
		}
	})
}

// serve answers one Preview, unless that is another process's to answer, or has its answer.
func (s *Server) serve(ctx context.Context, previews *cluster.Previews, key cluster.Key, uid types.UID) error {
	var p *cluster.Preview
	if err := retry.OnError(retry.DefaultBackoff, transient, func() (err error) {
		p, err = previews.Fetch(ctx, key)
		return err
	}); err != nil {
		return err
	}
	kind := previews.Subject(p)
	if p.UID != uid || p.Status.Phase != "" && p.Status.Phase != apis.PreviewWorking || kind != nil && kind.Sibling || kind == nil && s.options.Cluster.GroupOnly() {
		return nil
	}
	write := func(status apis.PreviewStatus) error {
		return retry.OnError(retry.DefaultBackoff, transient, func() error { return previews.WriteStatus(ctx, p, status) })
	}
	acknowledged := make(chan struct{})
	acknowledge := time.AfterFunc(acknowledgeAfter, func() {
		defer close(acknowledged)
		_ = write(apis.PreviewStatus{Phase: apis.PreviewWorking}) // The answer's own write reports a fault.
	})
	answer, err := s.answer(ctx, p, kind)
	if !acknowledge.Stop() {
		<-acknowledged
	}
	if err != nil {
		return write(apis.PreviewStatus{Phase: apis.PreviewFailed, Message: fmt.Sprintf("%.*s", maxMessage, err.Error())})
	}
	return write(apis.PreviewStatus{Phase: apis.PreviewAnswered, Answer: &runtime.RawExtension{Raw: answer}})
}

func transient(err error) bool {
	return !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) && !apierrors.IsInvalid(err) && !errors.Is(err, context.Canceled)
}

func (s *Server) answer(ctx context.Context, p *cluster.Preview, kind *cluster.ManagedKind) (answer []byte, err error) {
	answerer, input := s.options.Questions[p.Spec.Question], cmp.Or(p.Spec.Input, &runtime.RawExtension{Raw: []byte("{}")}).Raw
	switch {
	case kind == nil:
		return nil, fmt.Errorf("the running provider has no kind %s.%s in the scope of this Preview", p.Spec.Resource, p.Spec.Group)
	case answerer == nil:
		return nil, fmt.Errorf("the provider cannot answer %q; generate it with a newer Jetway", p.Spec.Question)
	case len(input) > apis.MaxPreviewBytes:
		return nil, fmt.Errorf("the question is larger than %d KiB", apis.MaxPreviewBytes>>10)
	}
	ctx, cancel := context.WithTimeout(ctx, lifetime)
	defer cancel()
	admitted := s.turns.take(ctx, p.Namespace, func() {
		defer func() {
			if cause := recover(); cause != nil {
				s.options.Log.Error(fmt.Errorf("%v", cause), "A Preview caused a panic", "stack", string(debug.Stack()))
				err = errors.New("the provider failed on this question; its log says more")
			}
		}()
		answer, err = answerer(ctx, Asker{Kind: kind, Namespace: p.Namespace, ID: string(p.UID)}, input)
	})
	switch {
	case !admitted:
		return nil, fmt.Errorf("%d Previews of this namespace are waiting already; try again later", maxPendingInOne)
	case ctx.Err() != nil:
		return nil, fmt.Errorf("the provider found no answer in %s", lifetime)
	case len(answer) > apis.MaxPreviewBytes:
		return nil, fmt.Errorf("the answer is larger than %d KiB; ask for less at once", apis.MaxPreviewBytes>>10)
	}
	return answer, err
}
