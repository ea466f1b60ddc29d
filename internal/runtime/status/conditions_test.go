package status

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/redact"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/pkg/apis"
)

func TestOutcomesBecomeConditions(t *testing.T) {
	const unavailable = "Ready=False/Unavailable"
	for _, c := range []struct {
		why         string
		outcome     *Outcome
		lastFailure string
		deleting    bool
		want        []string
	}{
		{why: "success", outcome: &Outcome{Kind: Succeeded}, want: []string{"Synced=True/ReconcileSuccess", unavailable}},
		{why: "a pause says nothing else", outcome: &Outcome{Kind: Paused}, want: []string{"Synced=False/ReconcilePaused"}},
		{why: "progress is no failure", outcome: Progress("work").WithReady(xpv2.Creating()), want: []string{
			"Ready=False/Creating", "Applied=False/InProgress work", "Synced=True/ReconcileSuccess", "Reconciling=True/InProgress work",
		}},
		{why: "a retry still shows what failed", outcome: Progress("work"), lastFailure: "boom", want: []string{
			"Applied=False/InProgress work", "Synced=False/ReconcileError boom", "Reconciling=True/InProgress work", unavailable,
		}},
		{why: "a deletion shows neither that nor another Ready", outcome: Progress("work").WithReady(xpv2.Creating()), lastFailure: "boom", deleting: true, want: []string{
			"Applied=False/InProgress work", "Synced=True/ReconcileSuccess", "Reconciling=True/InProgress work", unavailable,
		}},
		{why: "an error is masked", outcome: &Outcome{Kind: Failed, Err: errors.New("bad hunter22")}, want: []string{
			"Synced=False/ReconcileError bad " + convert.Masked, "Reconciling=True/ReconcileError bad " + convert.Masked, unavailable,
		}},
		{why: "a wait for a reference needs no person", outcome: Failure(apis.ReasonRefNotReady, "soon"), want: []string{
			"ResolvedRefs=False/RefNotReady soon", "Synced=True/ReconcileSuccess", "Reconciling=True/RefNotReady soon", unavailable,
		}},
		{why: "a bad spec stalls", outcome: Failure(apis.ReasonInvalidConfiguration, "no"), want: []string{
			"Accepted=False/InvalidConfiguration no", "Synced=False/ReconcileError no", "Stalled=True/InvalidConfiguration no", unavailable,
		}},
	} {
		object, secrets := &cluster.Managed{}, redact.NewSecrets(redact.Subject{})
		if secrets.Add("hunter22"); c.deleting {
			object.DeletionTimestamp = new(metav1.Now())
		}
		d := Reporter{}.Draft(nil, object, secrets)
		d.conclude(*c.outcome, c.lastFailure)
		var got []string
		for _, condition := range d.Conditions {
			got = append(got, strings.TrimSpace(fmt.Sprintf("%s=%s/%s %s", condition.Type, condition.Status, condition.Reason, condition.Message)))
		}
		check.Equal(t, c.why, got, c.want)
	}
}
