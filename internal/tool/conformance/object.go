package conformance

import (
	"fmt"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/jetway-io/jetway/pkg/apis"
)

// An object is one version of a resource. Its zero value has no conditions.
type object struct {
	*unstructured.Unstructured
	status apis.ResourceStatus
}

func parse(u *unstructured.Unstructured) (object, error) {
	o := object{Unstructured: u}
	status, _, err := unstructured.NestedMap(u.Object, "status")
	if err != nil {
		return o, err
	}
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(status, &o.status)
	return o, err
}

// condition is zero if there is none of that type for the current generation.
func (o object) condition(t xpv2.ConditionType) xpv2.Condition {
	for _, c := range o.status.Conditions {
		if c.Type == t && c.ObservedGeneration == o.GetGeneration() {
			return c
		}
	}
	return xpv2.Condition{}
}

func (o object) is(t xpv2.ConditionType) bool { return o.condition(t).Status == corev1.ConditionTrue }

// atRest reports whether the current generation has taken effect.
func (o object) atRest() bool {
	return o.is(xpv2.TypeReady) && o.is(xpv2.TypeSynced) && o.is(apis.TypeApplied)
}

// stuck reports whether the object has failed, or waits for another.
func (o object) stuck() bool {
	return o.condition(xpv2.TypeSynced).Status == corev1.ConditionFalse ||
		o.condition(apis.TypeResolvedRefs).Reason == apis.ReasonRefNotReady || o.condition(apis.TypeApplied).Reason == apis.ReasonInUse
}

// explanation gives the condition that best explains why the object is not at rest.
func (o object) explanation() string {
	for _, t := range []xpv2.ConditionType{apis.TypeAccepted, apis.TypeResolvedRefs, apis.TypeApplied, xpv2.TypeSynced, xpv2.TypeReady} {
		if c := o.condition(t); c.Status == corev1.ConditionFalse {
			return strings.TrimSuffix(fmt.Sprintf("%s is False (%s): %s", c.Type, c.Reason, c.Message), ": ")
		}
	}
	if o.atRest() {
		return "it is Ready"
	}
	return "the provider has not reported on it"
}

func (o object) id() string {
	id, _, _ := unstructured.NestedString(o.Object, "status", "atProvider", "id")
	return id
}

func paths(changes []apis.Change) string {
	names := make([]string, len(changes))
	for i, change := range changes {
		names[i] = change.Path
	}
	return strings.Join(names, ", ")
}
