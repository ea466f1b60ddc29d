package resolve

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	kvalidation "k8s.io/apimachinery/pkg/util/validation"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/pkg/apis"
)

// foreign returns a namespace, or "" if it is the object's own.
func (e *evaluator) foreign(namespace string) string {
	if namespace == e.self.Namespace {
		return ""
	}
	return namespace
}

// permit fails unless a reference may lead to a foreign namespace. It must be called before anything there is
// read. Its answer is the same whether or not the namespace, its grant or the target exists.
func (e *evaluator) permit(namespace, at string) error {
	switch {
	case namespace == "":
		return nil
	case e.self.Namespace == "":
		return &convert.FieldError{Path: at + ".namespace", Problem: "cannot be set, since a cluster-scoped object refers to cluster-scoped resources"}
	case len(kvalidation.IsDNS1123Label(namespace)) > 0:
		return &convert.FieldError{Path: at + ".namespace", Problem: "needs the name of a namespace"}
	}
	e.reader.DependOn(cluster.GrantKey(namespace))
	if e.cluster.MayRefer(e.self.Namespace, namespace) {
		return nil
	}
	return problem.New(apis.ReasonRefNotPermitted,
		"%s: namespace %s does not allow references from %s; it can, under the key %s of a ConfigMap called %s",
		at, namespace, e.self.Namespace, apis.ReferenceGrantKey, apis.ReferenceGrantName)
}

// unreadable explains the failure to read a kind that another member of the family has.
func unreadable(k *cluster.ManagedKind, err error, at string) error {
	if !k.Sibling || !apierrors.IsForbidden(err) {
		return err
	}
	return problem.New(apis.ReasonRefNotPermitted,
		"%s: this package may not read %s; install all packages of the family from the same registry and organization", at, k.GroupKind())
}
