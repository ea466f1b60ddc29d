// Package publish puts a resource's connection details in its Secret, or in the
// store that its provider config has chosen, and removes them again.
package publish

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/connection"
	"github.com/jetway-io/jetway/internal/runtime/hook"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/pkg/apis"
)

// A Publisher serves one object, for one reconcile.
type Publisher struct {
	Cluster *cluster.Cluster
	Reader  *cluster.Reader
	Hooks   *hook.Set

	Kind   *cluster.ManagedKind
	Key    cluster.Key
	Object *cluster.Managed
	// Store is nil if the details go to a Secret.
	Store *connection.Destination
	// Recovered is set if the resource was imported in place of lost state, or may come from Upjet. Its
	// connection Secret may then hold the last copy of a secret.
	Recovered bool
	// Secrecy says what the status withholds.
	Secrecy convert.Secrecy
}

// Check fails if the details would have nowhere to go. It goes by the watch, and so may miss a Secret that is very new, or labelled as state.
func (p Publisher) Check(ctx context.Context) error {
	key, err := p.secretKey()
	if key != nil && p.Store == nil && !p.free(*key) {
		_, _, err = p.secret(ctx)
	}
	return err
}

// KeepCached keeps the connection Secret in the cache through a reconcile that does not read it.
func (p Publisher) KeepCached() {
	if key, _ := p.secretKey(); key != nil { // There is nothing to keep under an invalid name.
		p.Reader.DependOn(*key)
	}
}

// Published returns what the object's connection Secret holds now.
func (p Publisher) Published(ctx context.Context) (map[string][]byte, error) {
	_, secret, err := p.secret(ctx)
	if _, notOurs := problem.As(err); notOurs {
		return nil, nil // The write reports that.
	} else if secret == nil {
		return nil, err
	}
	return secret.Data, nil
}

// Details returns the connection details of a resource with the given values.
// Only the author's hook can make it fail.
func (p Publisher) Details(ctx context.Context, r *descriptor.Resource, values tf.Object) (map[string][]byte, error) {
	attributes := convert.ConnectionDetails
	if r.Upjet != nil {
		attributes = convert.UpjetDetails
	}
	details := attributes(r.Root, values)
	maps.Copy(details, convert.AliasedDetails(r, values))
	maps.Copy(details, convert.Identifiers(r, values, p.Secrecy))
	if p.Object.Spec.ConnectionSecret == nil || p.lacksSecrets(ctx, r, details) {
		return details, nil
	}
	derived, err := p.Hooks.Details(ctx, r, &p.Object.ObjectMeta, values)
	maps.Copy(details, derived)
	return details, err
}

// lacksSecrets reports whether the connection Secret has a secret that went with
// lost state. What a hook derived from that must not be derived again without it.
func (p Publisher) lacksSecrets(ctx context.Context, r *descriptor.Resource, details map[string][]byte) bool {
	if !p.Recovered || p.Store != nil {
		return false
	}
	_, present, _ := p.secret(ctx) // The write reports a failure.
	if present == nil {
		return false
	}
	for name, value := range present.Data {
		if attribute, ours := strings.CutPrefix(name, convert.DetailPrefix); ours && r.Identifiers[attribute] == "" && len(value) > 0 && len(details[name]) == 0 {
			return true
		}
	}
	return false
}

// Write publishes the details. Even when it fails, it returns what the status is
// to record as the entry in the store.
func (p Publisher) Write(ctx context.Context, details map[string][]byte) (entry string, err error) {
	if p.Store == nil {
		// Any earlier store is out of reach now, so what it holds is for its operator to remove.
		return "", p.writeSecret(ctx, details)
	}
	if entry, err = p.wantedEntry(); err == nil {
		err = p.writeEntry(ctx, entry, details)
	}
	if err != nil {
		return p.Object.Status.ConnectionEntry, err
	}
	return entry, p.deleteSecret(ctx)
}

// Entries lists where in a store the details may be: where the status says, and
// where the spec asks, which a crash or a restore may have left unrecorded.
func (p Publisher) Entries() []string {
	wanted, _ := p.wantedEntry() // Nothing was ever written to an invalid one.
	return slices.DeleteFunc(slices.Compact([]string{p.Object.Status.ConnectionEntry, wanted}), func(e string) bool { return e == "" })
}

// Delete removes the details from wherever they were published.
func (p Publisher) Delete(ctx context.Context) error {
	if p.Store != nil {
		for _, location := range p.Entries() {
			if err := p.deleteEntry(ctx, location); err != nil {
				return err
			}
		}
	}
	return p.deleteSecret(ctx)
}

const connectionField = "spec.writeConnectionSecretToRef"

// secretKey returns where the spec asks for the connection details, or nil.
func (p Publisher) secretKey() (*cluster.Key, error) {
	ref := p.Object.Spec.ConnectionSecret
	if ref == nil {
		return nil, nil
	}
	key := cluster.Key{Kind: cluster.Secret, Namespace: cmp.Or(p.Key.Namespace, ref.Namespace), Name: ref.Name}
	if !isSecretName(key.Namespace, key.Name) {
		return nil, problem.New(apis.ReasonInvalidConfiguration, "%s: %q in namespace %q cannot be the name of a Secret", connectionField, key.Name, key.Namespace)
	}
	return &key, nil
}

func isSecretName(namespace, name string) bool {
	return len(validation.IsDNS1123Subdomain(name)) == 0 && len(validation.IsDNS1123Label(namespace)) == 0
}
