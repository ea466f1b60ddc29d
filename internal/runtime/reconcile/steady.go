package reconcile

import (
	"bytes"
	"context"
	"time"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// compare finds out whether a plan is needed at all. A plan is a function of
// the inputs, the provider's configuration and version, and the values just
// read. If those are what they were when it last found nothing to do, it would
// find nothing again. One that consults more, such as the clock, is caught by
// the full plan that comes due regularly.
func (p *pass) compare(context.Context) (err error) {
	var observed tf.Object
	if p.observed != nil {
		observed = p.observed.Values
	}
	if p.ignore, err = convert.Ignore(p.resource.Root, p.arguments.Ignore, p.arguments.Values, observed); err != nil {
		return problem.New(apis.ReasonInvalidConfiguration, "%v", err)
	}
	p.digests.inputs = resolve.Digest(p.arguments.Values, p.ignore, p.config.Digest, p.Version)
	if p.observed == nil {
		return nil
	}
	if len(p.resource.Volatile) > 0 {
		p.digests.observed = resolve.Digest(convert.Clone(observed, p.resource.Volatile...))
	} else {
		p.digests.observed = resolve.Digest(observed)
	}
	settled := p.state.Settled
	p.steady = settled != nil && settled.Inputs == p.digests.inputs && settled.Observed == p.digests.observed &&
		!p.requested() && (!p.planDue(settled.At) || !p.admitRoutinePlan())
	if p.steady && len(p.resource.Volatile) > 0 && sameApartFromValues(p.observed.Instance, p.state.Instance) {
		// What differs is volatile, and not worth a write.
		p.observed = p.stored
	}
	return nil
}

// planDue reports whether a plan from the given time is too old to rely on.
// Resources that were made together come due over a tenth of the interval.
func (p *pass) planDue(planned time.Time) bool {
	age := time.Since(planned)
	if age < p.FullPlanInterval-p.FullPlanInterval/10 {
		return age < -time.Minute // It was written by a wrong clock.
	}
	early := p.FullPlanInterval / 10 / 256 * time.Duration(spread(p.key)>>56) // Eight bits fit.
	return age >= p.FullPlanInterval-early
}

// admitRoutinePlan reports whether there is room for a plan that only the clock
// calls for. After an outage all are due at once, and would take every worker
// from the polls that find drift. Those that find no room ask again at the next poll.
func (p *pass) admitRoutinePlan() bool {
	if p.routine || p.FullPlanInterval <= p.Poll {
		return true // The operator wants every poll to plan.
	}
	select {
	case p.routinePlans <- struct{}{}:
		p.routine = true
	default:
	}
	return p.routine
}

func sameApartFromValues(a, b *tf.Instance) bool {
	return a.ProviderVersion == b.ProviderVersion && a.SchemaVersion == b.SchemaVersion && a.Tainted == b.Tainted &&
		a.IdentityVersion == b.IdentityVersion && bytes.Equal(a.Identity, b.Identity) && bytes.Equal(a.Private, b.Private)
}

// takeObservation puts what was read in the record, and reports whether that changed it.
func (p *pass) takeObservation() bool {
	if p.observed == nil {
		// The instance stays until another takes its place: it may hold secrets
		// that nothing else has, and the resource may turn up again.
		return false
	}
	now, before := p.observed.Instance, p.state.Instance
	p.state.Instance = now
	return now != before && (!sameApartFromValues(now, before) || !bytes.Equal(now.Attributes, before.Attributes))
}

// restlessPolls is how many needless plans in a row earn a hint.
const restlessPolls = 3

// hintVolatile names the values that keep a resource from its steady state.
func (p *pass) hintVolatile() {
	settled := p.state.Settled
	if settled == nil || settled.Inputs != p.digests.inputs || settled.Observed == p.digests.observed {
		p.memory.restless = 0
		return
	}
	if p.memory.restless++; p.memory.restless != restlessPolls {
		return
	}
	var paths []string
	for _, d := range convert.Diff(p.resource.Root, p.stored.Values, p.observed.Values, nil, convert.Secrecy{}) {
		paths = append(paths, d.Path.Pattern())
	}
	p.log().Info("Some values change on every read, so every poll needs a plan. If they never matter, list them as volatile in jetway.yaml",
		"terraformType", p.resource.Type, "paths", paths)
}
