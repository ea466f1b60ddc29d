// Package problem carries, as an error, the reason for which one of a
// resource's conditions is False.
package problem

import (
	"errors"
	"fmt"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf/protocol"
	"github.com/jetway-io/jetway/pkg/apis"
)

// A Problem keeps a resource from being reconciled further.
type Problem struct {
	Reason  xpv2.ConditionReason
	Message string
}

// New returns a *Problem.
func New(reason xpv2.ConditionReason, format string, args ...any) error {
	return &Problem{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// As returns the problem in err's chain, if there is one.
func As(err error) (*Problem, bool) { return errors.AsType[*Problem](err) }

func (p *Problem) Error() string { return p.Message }

// Condition returns the type of the condition that the problem makes False.
func (p *Problem) Condition() xpv2.ConditionType {
	switch p.Reason {
	case apis.ReasonInvalidConfiguration, apis.ReasonProviderConfigNotFound, apis.ReasonProviderConfigInvalid, apis.ReasonNotPermitted:
		return apis.TypeAccepted
	case apis.ReasonRefNotFound, apis.ReasonRefNotReady, apis.ReasonRefNotPermitted, apis.ReasonRefCycle:
		return apis.TypeResolvedRefs
	}
	return apis.TypeApplied
}

// NeedsPerson reports whether the problem will stay until someone acts.
func (p *Problem) NeedsPerson() bool {
	return p.Reason != apis.ReasonInProgress && p.Reason != apis.ReasonRefNotReady && p.Reason != apis.ReasonInUse
}

// Stalls reports whether trying again is of no use. It may help with a change that
// failed, a server that was down, and an object that is about to appear.
func (p *Problem) Stalls() bool {
	switch p.Reason {
	case apis.ReasonApplyFailed, apis.ReasonImportFailed, apis.ReasonStateLost, apis.ReasonConfigChanged, apis.ReasonMassAbsence, apis.ReasonRecurringDrift,
		apis.ReasonRefNotFound, apis.ReasonProviderConfigNotFound, apis.ReasonProviderConfigInvalid:
		return false
	}
	return p.NeedsPerson()
}

// Describe spells an error of the plugin or the CLI with the API's field paths, beneath prefix.
func Describe(err error, root *descriptor.Type, prefix string) string {
	problems, ok := errors.AsType[protocol.Problems](err)
	if !ok {
		return err.Error()
	}
	messages := make([]string, len(problems))
	for i, p := range problems {
		if messages[i] = p.Message; len(p.Path) > 0 {
			messages[i] = convert.APIPath(root, prefix, p.Path) + ": " + p.Message
		}
	}
	return strings.Replace(err.Error(), problems.Error(), strings.Join(messages, "; "), 1)
}
