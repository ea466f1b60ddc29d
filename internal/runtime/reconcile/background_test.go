package reconcile

import (
	"strings"
	"testing"

	"github.com/go-logr/logr/funcr"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/queue"
	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestAPanicInTheBackgroundEndsOnlyItsApply(t *testing.T) {
	r := &Reconciler{queues: queue.New(queue.Options{Cluster: &cluster.Cluster{}, Workers: 1})}
	defer r.queues.Resources.ShutDown()
	defer r.queues.Configs.ShutDown()
	var log strings.Builder
	m := &memory{}
	// A request without a plan stands for any bug.
	r.start(applyRequest{target: target{logger: funcr.New(func(_, line string) { log.WriteString(line) }, funcr.Options{})}}, m)
	r.applies.Wait()
	check.Equal(t, "whether the resource is still locked", m.applying.Load(), false)
	check.Equal(t, "whether the log has the trace", strings.Contains(log.String(), "nil pointer") && strings.Contains(log.String(), "background.go"), true)
}
