package reconcile

import (
	"bytes"
	"cmp"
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

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/pkg/apis"
)

const connectionField = "spec.writeConnectionSecretToRef"

// connectionKey returns where the spec asks for the connection details, or nil.
func (p *pass) connectionKey() (*cluster.Key, error) {
	ref := p.object.Spec.ConnectionSecret
	if ref == nil {
		return nil, nil
	}
	key := cluster.Key{Kind: cluster.Secret, Namespace: cmp.Or(p.key.Namespace, ref.Namespace), Name: ref.Name}
	if !isSecretName(key.Namespace, key.Name) {
		return nil, problem.New(apis.ReasonInvalidConfiguration, "%s: %q in namespace %q cannot be the name of a Secret", connectionField, key.Name, key.Namespace)
	}
	return &key, nil
}

func isSecretName(namespace, name string) bool {
	return len(validation.IsDNS1123Subdomain(name)) == 0 && len(validation.IsDNS1123Label(namespace)) == 0
}

// checkConnection fails if the connection details would have nowhere to go.
func (p *pass) checkConnection(ctx context.Context) (err error) {
	if p.config.Store != nil {
		_, err = p.connectionKey()
	} else {
		_, _, err = p.connectionSecret(ctx)
	}
	return err
}

// writeConnection publishes the details in the config's store, or else in a Secret.
func (p *pass) writeConnection(ctx context.Context, details map[string][]byte) error {
	if p.config.Store == nil {
		// The store is out of reach now, so what it holds is for its operator to remove.
		p.status.ConnectionEntry = ""
		return p.writeConnectionSecret(ctx, details)
	}
	if err := p.writeEntry(ctx, details); err != nil {
		return err
	}
	return p.deleteConnectionSecret(ctx)
}

// deleteConnection removes the details from wherever they were published.
func (p *pass) deleteConnection(ctx context.Context) error {
	if err := p.deleteEntries(ctx); err != nil {
		return err
	}
	return p.deleteConnectionSecret(ctx)
}

// connectionSecret returns the key of the connection Secret, if one is asked
// for, and the Secret, if it exists. It fails if the object may not write there.
func (p *pass) connectionSecret(ctx context.Context) (*cluster.Key, *corev1.Secret, error) {
	const at = connectionField
	key, err := p.connectionKey()
	if key == nil {
		return nil, nil, err
	}
	secret, err := p.Cluster.Objects.Secret(ctx, p.reader, *key)
	switch {
	case err != nil:
		return nil, nil, err
	case resolve.IsState(key.Name, secret):
		return nil, nil, problem.New(apis.ReasonNotPermitted, "%s: %s is reserved for a state Secret", at, key.Name)
	case secret != nil && !p.mayWrite(secret):
		return nil, nil, problem.New(apis.ReasonNotPermitted, "%s: %s exists and does not belong to this resource", at, key)
	}
	return key, secret, nil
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
		// Keys that others have added stay. So does the last copy of a secret that went with lost state.
		recovered := p.state != nil && p.state.Recovered
		for name, value := range present.Data {
			if _, ours := details[name]; !ours && !strings.HasPrefix(name, convert.DetailPrefix) || recovered && len(details[name]) == 0 {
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
