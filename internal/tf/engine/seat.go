package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
	"google.golang.org/protobuf/proto"

	"github.com/jetway-io/jetway/internal/tf/protocol"
)

// A seat is one resource's part in a run. The CLI's calls for it come one after another, and its job answers them.
type seat struct {
	run *run
	job *job
	// alias is the name of its type in this run. It cannot be guessed, so a text that has it is about this resource.
	alias string
	calls chan *call
	// creating gets a signal when a plan is as [Request.EagerWithin] asks.
	creating chan struct{}
	// ended is closed once ending is set.
	ended  chan struct{}
	ending ending

	over bool
	// calling is since when the CLI has waited for an answer, or zero.
	calling time.Time
	// action is what the CLI's log says it has planned.
	action Action
	// applies counts the CLI's apply calls, and results those whose answer it has taken.
	applies, results int
}

// An ending is the last that a run has to say of a resource. The zero value says that nothing is left to do.
type ending struct {
	// action and shown are the plan of a run that does not apply.
	action Action
	shown  *tfjson.Change
	// err is set if the CLI has failed, and complaint if it has also said what it has against the resource.
	err, complaint error
	// again, unless it is zero, says that the run has not got to the resource, and how many seats the next should have at most.
	again int
}

// A call is a request of the CLI. It gets at most one answer.
type call struct {
	method  protocol.Method
	request protocol.Raw
	answer  chan protocol.Raw
}

func newSeat(r *run, j *job) *seat {
	return &seat{
		run: r, job: j, alias: "r" + strings.ToLower(rand.Text()[:16]),
		calls: make(chan *call), creating: make(chan struct{}, 1), ended: make(chan struct{}),
	}
}

// answer hands a call to the job. What the job does with it goes on, whatever becomes of the CLI.
func (s *seat) answer(ctx context.Context, m protocol.Method, request protocol.Raw) (protocol.Raw, error) {
	select {
	case <-s.ended: // The call may rest on a stand-in, so the job must never get it.
		return s.standIn(m, request)
	default:
	}
	s.noteCall(m)
	answered := false
	defer func() { s.noteReturn(m, answered) }()
	c := &call{method: m, request: request, answer: make(chan protocol.Raw, 1)}
	for calls := s.calls; ; calls = nil {
		select {
		case calls <- c:
		case response := <-c.answer:
			answered = true
			return response, nil
		case <-s.ended:
			return s.standIn(m, request)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (s *seat) noteCall(m protocol.Method) {
	s.run.mu.Lock()
	defer s.run.mu.Unlock()
	s.calling, s.run.active = time.Now(), time.Now()
	if m == protocol.Apply {
		s.applies++
	}
}

func (s *seat) noteReturn(m protocol.Method, answered bool) {
	s.run.mu.Lock()
	defer s.run.mu.Unlock()
	s.calling, s.run.active = time.Time{}, time.Now()
	if m == protocol.Apply && answered {
		s.results++
	}
}

// notePlan is called with the run's lock held.
func (s *seat) notePlan(action Action) {
	if s.action == None && action == Create && len(s.run.seats) == 1 && time.Since(s.run.began) < s.job.eagerWithin {
		s.creating <- struct{}{}
	}
	s.action = action
}

// lacksResult reports whether the CLI has made an apply call, and not had its answer.
func (s *seat) lacksResult() bool { return s.applies > s.results }

// inLastCall reports whether the CLI has no further call to make for the resource.
func (s *seat) inLastCall() bool {
	return s.lacksResult() && s.action != None && (s.action != Replace || s.results > 0)
}

// standIn answers for a resource that has left, in such a way that the CLI goes on with the others.
func (s *seat) standIn(m protocol.Method, raw protocol.Raw) (protocol.Raw, error) {
	if !s.run.any(func(*seat) bool { return true }) || m != protocol.ValidateResource && m != protocol.Plan {
		return nil, errors.New("the resource has left this run")
	}
	if m == protocol.ValidateResource {
		return protocol.Raw{}, nil
	}
	request := &protocol.PlanRequest{}
	if err := proto.Unmarshal(raw, request); err != nil {
		return nil, err
	}
	// The CLI does not hold a plan of the legacy type system to the configuration.
	plan := &protocol.PlanResponse{PlannedState: request.GetPriorState(), PlannedIdentity: request.GetPriorIdentity(), LegacyTypeSystem: true}
	switch {
	case request.GetProposedNewState().IsNull():
		plan.PlannedState = protocol.Null()
	case request.GetPriorState().IsNull():
		var err error
		if plan.PlannedState, err = s.job.client.typ.Shape.Configuration(nil); err != nil {
			return nil, err
		}
	}
	return proto.Marshal(plan)
}

// leave ends the seat, unless it has ended.
func (s *seat) leave() {
	s.run.mu.Lock()
	defer s.run.mu.Unlock()
	s.end(ending{})
}

// end is called with the run's lock held. Only the first call counts.
func (s *seat) end(e ending) {
	if s.over {
		return
	}
	s.over, s.ending = true, e
	close(s.ended)
	s.run.occupied--
	s.run.killIfUnneeded()
}
