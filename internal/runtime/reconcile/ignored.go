package reconcile

import (
	"slices"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/jetway-io/jetway/pkg/apis"
)

const eventIgnored = "DeprecatedField"

// mentionIgnored names, in the Accepted condition, the fields that are still set
// although the Terraform provider has dropped them. They stop nothing.
func (p *pass) mentionIgnored() {
	places := slices.Clone(p.arguments.Ignored)
	for _, at := range p.config.Ignored {
		places = append(places, at+" of "+p.configKey.String())
	}
	if len(places) == 0 || p.status.GetCondition(apis.TypeAccepted).Status != corev1.ConditionTrue {
		return
	}
	p.setCondition(xpv2.Condition{
		Type: apis.TypeAccepted, Status: corev1.ConditionTrue, Reason: apis.ReasonAccepted,
		Message: "The Terraform provider no longer takes these deprecated fields, so they are ignored: " + strings.Join(places, ", "),
	})
}

// warnOfIgnored repeats that message as an event, when it is new.
func (p *pass) warnOfIgnored() {
	now := p.status.GetCondition(apis.TypeAccepted)
	if now.Status == corev1.ConditionTrue && now.Message != "" && now.Message != p.object.Status.GetCondition(apis.TypeAccepted).Message {
		p.warn(eventIgnored, now.Message)
	}
}
