package reconcile

import (
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/pkg/apis"
)

// reportProgress tells kstatus, and so GitOps tools, that the spec has not taken
// effect. They would otherwise go by Ready, which stays True during an update.
func (p *pass) reportProgress(fault *problem.Problem, synced xpv2.Condition) {
	c := xpv2.Condition{Status: corev1.ConditionTrue, Reason: synced.Reason, Message: synced.Message}
	if fault != nil {
		c.Reason, c.Message = fault.Reason, fault.Message
	}
	switch {
	case fault != nil && fault.Stalls():
		c.Type = apis.TypeStalled
	case fault != nil || synced.Reason == xpv2.ReasonReconcileError:
		c.Type = apis.TypeReconciling
	}
	for _, t := range []xpv2.ConditionType{apis.TypeReconciling, apis.TypeStalled} {
		if t == c.Type {
			p.setCondition(c)
		} else {
			p.removeCondition(t)
		}
	}
}
