package engine

import (
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestAPanicBeforeACallIsAFailureThatMadeNothing(t *testing.T) {
	// A client without a plugin stands for any bug.
	a := &applier{job: &job{client: &Client{engine: &Engine{}}}}
	a.call(t.Context(), nil)
	err := a.outcome.Err
	if err == nil || !strings.Contains(err.Error(), "nil pointer") {
		t.Fatalf("got the error %v", err)
	}
	check.Equal(t, "whether the outcome has that error alone", a.outcome == Outcome{Err: err}, true)
}
