package reconcile

import (
	"cmp"
	"context"
	"errors"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/health"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/runtime/status"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/internal/tf/plugin"
	"github.com/jetway-io/jetway/pkg/apis"
)

// A contact notes how a reconcile has used its config. Like a logger, it only collects.
type contact struct {
	// caller is zero until the reconcile asks to use the config, and client nil unless it could.
	caller health.Caller
	client *engine.Client
	// retryAfter is the least that the config asks the resource to wait after a failure.
	retryAfter time.Duration
}

// connect opens a client, unless the config is failing and it is not this resource's turn to try.
func (r *Reconciler) connect(ctx context.Context, t target, config providerConfig, m *memory) (*engine.Client, *status.Outcome) {
	synced := t.object.Status.GetCondition(xpv2.TypeSynced).Status
	caller := health.Caller{
		Key: t.key, Config: config.key, Digest: config.HomeDigest(), Poll: t.poll,
		Healthy: synced == corev1.ConditionTrue && t.object.Is(xpv2.TypeReady) && !t.edited(),
		// The last is a new resource that was waiting for another.
		Urgent: t.edited() || t.requested() || synced == corev1.ConditionTrue && !t.object.Is(xpv2.TypeReady) && m.changes.since.IsZero() && m.reads.since.IsZero(),
	}
	if t.contact.caller = caller; m.config != config.key {
		if m.config != (cluster.Key{}) {
			r.health.Withdraw(t.key)
		}
		m.config = config.key
	}
	if wait := time.Until(m.changes.resume); wait > 0 {
		return nil, status.Skip().After(wait)
	}
	verdict, report := r.health.Admit(caller)
	switch {
	case verdict == health.Proceed:
	case verdict == health.Hold || synced == corev1.ConditionFalse:
		return nil, status.Skip()
	case report.Rejection != "":
		return nil, status.Failure(apis.ReasonProviderConfigInvalid, "%s: %s", config.key, report.Rejection).After(t.poll)
	default:
		return nil, t.stopOn(errors.New("calls through " + config.key.String() + " are failing, so this resource waits until they work. The config's status says more")).After(t.poll)
	}

	terms := config.Plugin
	if m.implicate(m.fullPlan.crash.Swap(nil)); t.isolated() || m.suspected {
		terms.Solo = t.key.ID()
	}
	client, err := r.Engine.Open(ctx, terms, t.resource.Mode, t.resource.Type)
	_, rejected := errors.AsType[plugin.ConfigError](err)
	switch {
	case errors.Is(err, plugin.ErrFull):
		return nil, t.requeueSoon("Waiting for a process of the Terraform provider: all that --max-plugins allows, or this config's share of them, are busy")
	case rejected:
		message := problem.Describe(err, r.Resolver.Provider.Root, "spec.config")
		// One resource's region is no reason to hold up the others of a config that works.
		if terms.Variant == "" || !report.Configured {
			r.health.Rejected(caller, err, t.secrets.Excerpt(message, status.MaxMessageLength))
		}
		return nil, status.Failure(apis.ReasonProviderConfigInvalid, "%s: %s", config.key, message)
	case err != nil:
		return nil, t.stopOn(err)
	}
	r.health.Configured(caller)
	// In an outage, one resource is enough to show whether more time helps. The others would pile up on dead connections.
	if report.Example == (cluster.Key{}) || report.Example == t.key {
		client.AllowMoreTime(m.timeouts)
	}
	t.contact.client = client
	return client, nil
}

// reviewCalls draws the lessons of a reconcile's calls, and returns its outcome as it is to be reported.
func (r *Reconciler) reviewCalls(t target, m *memory, s *status.Draft, res result) *status.Outcome {
	o, caller, client := res.outcome, t.contact.caller, t.contact.client
	if caller == (health.Caller{}) && (o == nil || o.Kind != status.Stale) {
		r.health.Withdraw(t.key)
	}
	failed := o != nil && o.Kind == status.Failed && res.apply == nil
	if client != nil {
		calls := client.Calls()
		if failed = failed && calls.Failure != nil; o == nil && time.Since(t.began) < r.Engine.Options().ReadTimeout {
			m.timeouts = 0
		} else if errors.Is(calls.Failure, plugin.ErrTimeout) {
			m.timeouts++ // The resource may only be slow to read.
		}
		apart := t.isolated() || m.suspected
		if noteCrash(t, m, s, calls.Crash, o == nil); o == nil {
			if apart && m.crashed.IsZero() && s.GetCondition(apis.TypeIsolated).Status != corev1.ConditionTrue {
				r.Engine.ForgetSolo(t.key.ID())
			}
			m.reads.since, m.reads.crashes, m.changes = time.Time{}, 0, failureRun{}
		}
		switch {
		case failed:
			// A resource that does not exist yet may well be refused for what its spec says.
			if r.noteFailure(t.contact, &m.reads, t.object.Is(xpv2.TypeReady)) {
				return status.Skip().After(time.Millisecond)
			}
		case calls.Answered:
			r.noteSuccess(t.contact, &m.reads)
		}
	}
	// Errors often quote a request's ID, and each would be a write.
	repeated := m.failedWith == caller.Digest && t.object.Status.GetCondition(xpv2.TypeSynced).Status == corev1.ConditionFalse
	if failed && repeated && !caller.Urgent && r.health.FailingFor(caller) > 0 {
		return status.Skip()
	}
	if o == nil {
		m.failedWith = ""
	} else if failed {
		m.failedWith = caller.Digest
	}
	return o
}

// A failureRun is the failures in a row of one sort of call.
type failureRun struct {
	since time.Time
	// blamesLogin is set while the first is being tried on a fresh process, if its error did.
	blamesLogin bool
	// crashes counts those in which the plugin died. resume is when the resource goes on after the last.
	crashes int
	resume  time.Time
}

// noteFailure tells the config's health of a client's failure, and asks for a fresh process. It reports
// whether to try on that before anything is said. established is set if the call has worked before.
func (r *Reconciler) noteFailure(c *contact, run *failureRun, established bool) (retry bool) {
	client, calls := c.client, c.client.Calls()
	if calls.Crash != nil {
		return run.excuseCrash(calls) // It says nothing of the config, and the next process is a fresh one.
	}
	words, denial := health.BlamesServer(calls.Failure.Error()), health.BlamesLogin(calls.Failure.Error())
	first, outage := run.since.IsZero(), r.health.FailingFor(c.caller)
	if first {
		run.since = time.Now()
	}
	// While a failure lasts, each process is kept twice as long as the one before.
	renewed := client.Renew(max(time.Since(run.since), outage) / 2)
	retry = first && outage == 0 && renewed
	run.blamesLogin = retry && words == "" && denial != ""
	if established {
		words = cmp.Or(words, denial)
	}
	if (words != "" || established) && !run.blamesLogin {
		c.retryAfter = r.health.Failed(c.caller, health.Failure{Words: words, Since: run.since})
	}
	return retry
}

func (r *Reconciler) noteSuccess(c *contact, run *failureRun) {
	if run.blamesLogin {
		c.client.Cured()
	}
	*run = failureRun{}
	r.health.Succeeded(c.caller)
}
