package preview

import (
	"context"
	"sync"
)

const (
	// maxAnswering bounds the answers in the making. One namespace gets half, so that it cannot keep the others waiting.
	maxAnswering      = 8
	maxAnsweringInOne = maxAnswering / 2
	// maxPendingInOne bounds the Previews of a namespace that wait or are being answered.
	maxPendingInOne = 64
)

// turns shares the work among namespaces.
type turns struct {
	all chan struct{}

	mu    sync.Mutex
	lanes map[string]*lane
}

type lane struct {
	answering chan struct{}
	pending   int
}

func newTurns() *turns {
	return &turns{all: make(chan struct{}, maxAnswering), lanes: map[string]*lane{}}
}

// take runs f in a turn of the namespace. It reports false, at once, if too many wait there already.
func (t *turns) take(ctx context.Context, namespace string, f func()) bool {
	l := t.join(namespace)
	if l == nil {
		return false
	}
	defer t.leave(namespace, l)
	for _, places := range []chan struct{}{l.answering, t.all} {
		select {
		case places <- struct{}{}:
			defer func() { <-places }()
		case <-ctx.Done():
			return true
		}
	}
	f()
	return true
}

func (t *turns) join(namespace string) *lane {
	t.mu.Lock()
	defer t.mu.Unlock()
	l := t.lanes[namespace]
	if l == nil {
		l = &lane{answering: make(chan struct{}, maxAnsweringInOne)}
		t.lanes[namespace] = l
	}
	if l.pending >= maxPendingInOne {
		return nil
	}
	l.pending++
	return l
}

func (t *turns) leave(namespace string, l *lane) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if l.pending--; l.pending == 0 {
		delete(t.lanes, namespace)
	}
}
