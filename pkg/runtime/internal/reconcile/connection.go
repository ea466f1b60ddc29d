package reconcile

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/jetway-io/jetway/internal/convert"
	"github.com/jetway-io/jetway/pkg/apis"
	"github.com/jetway-io/jetway/pkg/runtime/internal/cluster"
	"github.com/jetway-io/jetway/pkg/runtime/internal/problem"
	"github.com/jetway-io/jetway/pkg/runtime/internal/resolve"
	"github.com/jetway-io/jetway/pkg/runtime/internal/state"
)

// connectionSecret returns the key of the connection Secret, if one is asked
// for, and the Secret, if it exists. It fails if the object may not write there.
func (p *pass) connectionSecret(ctx context.Context) (*cluster.Key, *corev1.Secret, error) {
	const at = "spec.writeConnectionSecretToRef"
	ref := p.object.Spec.ConnectionSecret
	if ref == nil {
		return nil, nil, nil
	}
	key := cluster.Key{Kind: cluster.Secret, Namespace: p.key.Namespace, Name: ref.Name}
	if key.Namespace == "" {
		key.Namespace = ref.Namespace
	}
	if len(validation.IsDNS1123Subdomain(key.Name)) > 0 || len(validation.IsDNS1123Label(key.Namespace)) > 0 {
		return nil, nil, problem.New(apis.ReasonInvalidConfiguration, "%s: %q in namespace %q cannot be the name of a Secret", at, key.Name, key.Namespace)
	}
	secret, err := p.Cluster.Objects.Secret(ctx, p.reader, key)
	switch {
	case err != nil:
		return nil, nil, err
	case resolve.IsState(key.Name, secret):
		return nil, nil, problem.New(apis.ReasonNotPermitted, "%s: %s is reserved for a state Secret", at, key.Name)
	case secret != nil && !p.mayWrite(secret):
		return nil, nil, problem.New(apis.ReasonNotPermitted, "%s: %s exists and does not belong to this resource", at, key)
	}
	return &key, secret, nil
}

// mayWrite goes by the owner's name, not its UID, which a restore changes.
func (p *pass) mayWrite(secret *corev1.Secret) bool {
	owner := metav1.GetControllerOfNoCopy(secret)
	if owner == nil {
		return secret.Type == resource.SecretTypeConnection
	}
	return owner.Name == p.key.Name && schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind() == p.kind.GroupKind()
}

func (p *pass) writeConnectionSecret(ctx context.Context, details map[string][]byte) error {
	key, present, err := p.connectionSecret(ctx)
	if key == nil {
		return err
	}
	secrets := p.Cluster.Client.CoreV1().Secrets(key.Namespace)
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: key.Name}, Type: resource.SecretTypeConnection}
	if present != nil {
		// Keys that others have added stay.
		for name, value := range present.Data {
			if !strings.HasPrefix(name, convert.DetailPrefix) {
				details[name] = value
			}
		}
		if metav1.IsControlledBy(present, p.object) && maps.EqualFunc(details, present.Data, bytes.Equal) {
			return nil
		}
		secret = present.DeepCopy()
	}
	secret.Data = details
	secret.OwnerReferences = append(
		slices.DeleteFunc(secret.OwnerReferences, func(o metav1.OwnerReference) bool { return o.Controller != nil && *o.Controller }),
		*metav1.NewControllerRef(p.object, p.kind.GroupVersionKind))
	if present == nil {
		_, err = secrets.Create(ctx, secret, metav1.CreateOptions{})
	} else {
		_, err = secrets.Update(ctx, secret, metav1.UpdateOptions{})
	}
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		return state.ErrConflict
	}
	if err != nil {
		return fmt.Errorf("cannot write the connection Secret: %w", err)
	}
	return nil
}

// deleteConnectionSecret does not wait for the garbage collector, since the
// details of a deleted resource are of no use, and there may be no collector.
func (p *pass) deleteConnectionSecret(ctx context.Context) error {
	_, secret, err := p.connectionSecret(ctx)
	if _, notOurs := asProblem(err); notOurs || err == nil && (secret == nil || !metav1.IsControlledBy(secret, p.object)) ||
		slices.Contains(p.object.Finalizers, metav1.FinalizerOrphanDependents) {
		return nil
	}
	if err == nil {
		err = p.Cluster.Client.CoreV1().Secrets(secret.Namespace).Delete(ctx, secret.Name, *metav1.NewPreconditionDeleteOptions(string(secret.UID)))
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("cannot delete the connection Secret: %w", err)
	}
	return nil
}
