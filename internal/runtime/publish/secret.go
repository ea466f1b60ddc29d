package publish

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/runtime/resolve"
	"github.com/jetway-io/jetway/pkg/apis"
)

// secret returns the key of the connection Secret, if one is asked
// for, and the Secret, if it exists. It fails if the object may not write there.
func (p Publisher) secret(ctx context.Context) (*cluster.Key, *corev1.Secret, error) {
	key, err := p.secretKey()
	if key == nil {
		return nil, nil, err
	}
	secret, err := p.Cluster.Objects.Secret(ctx, p.Reader, *key)
	switch {
	case err != nil:
		return nil, nil, err
	case resolve.IsState(key.Name, secret):
		return nil, nil, problem.New(apis.ReasonNotPermitted, "%s: %s is reserved for a state Secret", connectionField, key.Name)
	case secret != nil && !p.mayWrite(secret):
		return nil, nil, problem.New(apis.ReasonNotPermitted, "%s: %s exists and does not belong to this resource", connectionField, key)
	}
	return key, secret, nil
}

// free reports whether nobody has seen a Secret of that name, and it is not reserved.
func (p Publisher) free(key cluster.Key) bool {
	return !resolve.IsState(key.Name, nil) && p.Cluster.Objects.Unseen(p.Reader, key)
}

// mayWrite goes by the owner's name, not its UID, which a restore changes.
func (p Publisher) mayWrite(secret *corev1.Secret) bool {
	owner := metav1.GetControllerOfNoCopy(secret)
	if owner == nil {
		return secret.Type == resource.SecretTypeConnection
	}
	return owner.Name == p.Key.Name && schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind() == p.Kind.GroupKind()
}

func (p Publisher) writeSecret(ctx context.Context, details map[string][]byte) error {
	// A Secret that nobody has seen is made without a read. The API server refuses that if it exists after all.
	if key, _ := p.secretKey(); key != nil && p.free(*key) {
		if err := p.save(ctx, *key, nil, details); !errors.Is(err, state.ErrConflict) {
			return err
		}
	}
	key, present, err := p.secret(ctx)
	if key == nil {
		return err
	}
	return p.save(ctx, *key, present, details)
}

// save makes the Secret, or brings the present one in line.
func (p Publisher) save(ctx context.Context, key cluster.Key, present *corev1.Secret, details map[string][]byte) error {
	secrets := p.Cluster.Client.CoreV1().Secrets(key.Namespace)
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: key.Name}, Type: resource.SecretTypeConnection}
	if present != nil {
		// Keys that others have added stay. So does the last copy of a secret that went with lost state.
		for name, value := range present.Data {
			if _, ours := details[name]; !ours && !strings.HasPrefix(name, convert.DetailPrefix) || p.Recovered && len(details[name]) == 0 {
				details[name] = value
			}
		}
		if metav1.IsControlledBy(present, p.Object) && maps.EqualFunc(details, present.Data, bytes.Equal) {
			return nil
		}
		secret = present.DeepCopy()
	}
	secret.Data = details
	secret.OwnerReferences = append(
		slices.DeleteFunc(secret.OwnerReferences, func(o metav1.OwnerReference) bool { return o.Controller != nil && *o.Controller }),
		*metav1.NewControllerRef(p.Object, p.Kind.GroupVersionKind))
	err := p.Cluster.Objects.WriteSecret(p.Reader, key, func() (*corev1.Secret, error) {
		if present == nil {
			return secrets.Create(ctx, secret, metav1.CreateOptions{})
		}
		return secrets.Update(ctx, secret, metav1.UpdateOptions{})
	})
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		return state.ErrConflict
	}
	if err != nil {
		return fmt.Errorf("cannot write the connection Secret: %w", err)
	}
	return nil
}

// deleteSecret does not wait for the garbage collector, since the
// details of a deleted resource are of no use, and there may be no collector.
func (p Publisher) deleteSecret(ctx context.Context) error {
	_, secret, err := p.secret(ctx)
	if _, notOurs := problem.As(err); notOurs || err == nil && (secret == nil || !metav1.IsControlledBy(secret, p.Object)) ||
		slices.Contains(p.Object.Finalizers, metav1.FinalizerOrphanDependents) {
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
