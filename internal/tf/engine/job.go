package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/protocol"
)

// A job takes one resource through the CLI, in as many runs as that takes. It makes the resource's
// calls to its plugin on the goroutine that uses it, except in [job.expectCreate].
type job struct {
	client *Client
	owner  string
	// body is the resource's block in JSON, or nil to destroy it. prior is nil if there is no resource.
	body  []byte
	prior *tf.Instance
	// standing, urgent and eagerWithin are as in [Request].
	standing    tf.Object
	urgent      bool
	eagerWithin time.Duration
	// show asks for the values of a plan that is not applied.
	show bool
	// weight is what it counts towards [maxWeight]. maxSeats bounds the size of its next run.
	weight, maxSeats int
	// large is set if it has more than [maxSharedValues]. Only another such job waits for its run.
	large bool

	seat *seat
	// answers holds what the plugin has said. The CLI asks the same in each run, and OpenTofu at
	// each stage of one, so a slow answer does not have to be waited for again.
	answers map[question]protocol.Raw
	// inPlace and anew are the plugin's last plans from the prior state, and from none. Either may be nil.
	inPlace, anew *proposed
	// legacy is set if a plan has come from SDKv2. An apply's answer should say
	// so too, but that of a failed one does not if the resource has an identity.
	legacy bool
}

type question struct {
	method  protocol.Method
	request string
}

// proposed is one plan call.
type proposed struct {
	request  *protocol.PlanRequest
	response *protocol.PlanResponse
}

func (c *Client) newJob(r Request) (j *job, err error) {
	j = &job{
		client: c, owner: c.plugin.Owner(), prior: r.Prior, standing: r.Standing, urgent: r.Urgent, eagerWithin: r.EagerWithin,
		maxSeats: maxSeats, answers: map[question]protocol.Raw{},
	}
	body := tf.Object{"provider": localName}
	if maps.Copy(body, r.Body); len(r.Ignore) > 0 {
		body["lifecycle"] = tf.Object{"ignore_changes": r.Ignore}
	}
	if j.body, err = tf.MarshalConfig(body); err != nil {
		return nil, fmt.Errorf("cannot write the configuration: %w", err)
	}
	j.weight = len(c.typ.Schema.GetResourceSchemas()[c.typ.Name]) + len(j.body)
	values := bytes.Count(j.body, []byte(","))
	if r.Prior != nil {
		j.prior = new(*r.Prior)
		j.prior.Tainted = r.Prior.Tainted && !r.Repair
		j.weight += len(r.Prior.Attributes) + len(r.Prior.Private)
		values += bytes.Count(r.Prior.Attributes, []byte(","))
	}
	if j.large = values > maxSharedValues; j.large {
		j.maxSeats = 1
	}
	return j, nil
}

// plan returns the CLI's first apply call, after which the job must leave its seat. Without
// one, it returns how the run has ended. It waits for company for as long as patience says.
func (j *job) plan(ctx context.Context, s *scheduler, patience time.Duration) (first *call, e ending, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience+max(j.client.readTimeout(), longestRead))
	defer cancel()
	for ; ; patience = tick { // The others of a run that has failed are about to come back too.
		if j.seat, err = s.seat(ctx, j, patience); err != nil {
			return nil, e, err
		}
		if first, e, err = j.follow(ctx, j.seat.creating); first != nil {
			return first, e, nil
		}
		if err = cmp.Or(err, e.complaint, e.err); err != nil || e.again == 0 {
			return nil, e, err
		}
		j.maxSeats = e.again
	}
}

// follow answers the CLI's calls until one is an apply call. Unless it returns that, the seat has ended.
// It also stops at a signal on creating, which may be nil. It then returns errCreating, and keeps the seat.
func (j *job) follow(ctx context.Context, creating <-chan struct{}) (apply *call, _ ending, err error) {
	defer func() {
		if apply == nil && !errors.Is(err, errCreating) {
			j.seat.leave()
		}
	}()
	for {
		select {
		case c := <-j.seat.calls:
			if c.method == protocol.Apply {
				return c, ending{}, nil
			}
			response, err := j.ask(ctx, c.method, c.request)
			if err != nil {
				return nil, ending{}, err
			}
			c.answer <- response
		case <-creating:
			return nil, ending{}, errCreating
		case <-j.seat.ended:
			return nil, j.seat.ending, nil
		case <-ctx.Done():
			return nil, ending{}, ctx.Err()
		}
	}
}

// ask makes a call that changes nothing. Its errors keep their attribute paths, which the CLI's own output lacks.
func (j *job) ask(ctx context.Context, m protocol.Method, request protocol.Raw) (protocol.Raw, error) {
	q := question{m, string(request)}
	if response, ok := j.answers[q]; ok {
		return response, nil
	}
	var response protocol.Raw
	err := j.client.send(ctx, m, &request, &response)
	if err == nil && m == protocol.ValidateResource && j.standing != nil {
		err = j.client.tolerate(ctx, j.standing, request, &response)
	}
	if err != nil {
		return nil, err
	}
	diagnostics, err := j.decode(m, request, response)
	if err != nil {
		return nil, err
	}
	err = protocol.Errors(diagnostics)
	if problems, _ := errors.AsType[protocol.Problems](err); err != nil && (m == protocol.ValidateResource || len(problems[0].Path) > 0) {
		return nil, InvalidError{err}
	} else if err != nil {
		j.client.note(false, err)
		return nil, err
	}
	j.answers[q] = response
	return response, nil
}

// decode returns an answer's diagnostics, and takes note of a plan.
func (j *job) decode(m protocol.Method, request, response protocol.Raw) ([]*protocol.Diagnostic, error) {
	var answer interface {
		proto.Message
		protocol.Response
	}
	switch m {
	case protocol.Plan:
		p := &proposed{&protocol.PlanRequest{}, &protocol.PlanResponse{}}
		err := errors.Join(proto.Unmarshal(request, p.request), proto.Unmarshal(response, p.response))
		if j.legacy = j.legacy || p.response.GetLegacyTypeSystem(); p.request.GetPriorState().IsNull() {
			j.anew = p
		} else if !p.request.GetProposedNewState().IsNull() {
			j.inPlace = p
		}
		return p.response.GetDiagnostics(), err
	case protocol.UpgradeState:
		answer = &protocol.UpgradeStateResponse{}
	case protocol.UpgradeIdentity:
		answer = &protocol.UpgradeIdentityResponse{}
	default:
		answer = &protocol.DiagnosticsResponse{}
	}
	err := proto.Unmarshal(response, answer)
	return answer.GetDiagnostics(), err
}
