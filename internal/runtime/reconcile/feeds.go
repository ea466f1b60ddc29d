package reconcile

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/pkg/apis"
)

// A resource feeds a config that reads its connection Secret or one of its fields.
// The config's users then use the resource too: a database could not be dropped
// once the login that manages it was gone.

// usersThroughConfigs lists those for whom the deletion has to wait in that way.
// It leaves out any that are themselves waiting for this resource to go.
func (p *pass) usersThroughConfigs() ([]cluster.Key, error) {
	users, err := p.fedBy(p.key, p.object)
	if err != nil {
		return nil, err
	}
	users = slices.DeleteFunc(users, p.waitsForThis)
	if len(users) > 0 {
		p.retryIn = recheck // No watch ties them to this resource.
	}
	return users, nil
}

// fedBy lists the users of the configs that a resource feeds.
func (r *Reconciler) fedBy(key cluster.Key, m *cluster.Managed) ([]cluster.Key, error) {
	var users []cluster.Key
	for _, kind := range r.Cluster.ConfigKinds() {
		configs, err := kind.List(key.Namespace)
		if err != nil {
			return nil, err
		}
		for _, c := range configs {
			if !r.feeds(key, m, kind.KeyOf(c), c) {
				continue
			}
			found, err := r.Cluster.UsersOfConfig(kind.KeyOf(c))
			if err != nil {
				return nil, err
			}
			users = append(users, found...)
		}
	}
	return users, nil
}

func (r *Reconciler) feeds(key cluster.Key, m *cluster.Managed, configKey cluster.Key, c *cluster.Config) bool {
	if ref := m.Spec.ConnectionSecret; ref != nil && m.Status.ConnectionEntry == "" {
		secret := cluster.Key{Kind: cluster.Secret, Namespace: cmp.Or(key.Namespace, ref.Namespace), Name: ref.Name}
		if slices.Contains(r.Resolver.Credentials(configKey, c), secret) {
			return true
		}
	}
	return slices.ContainsFunc(c.Spec.ValuesFrom, func(entry apis.ValueFrom) bool {
		ref := entry.ResourceRef
		return ref != nil && ref.Name == key.Name && ref.Kind == key.Kind && schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).Group == key.Group &&
			(key.Namespace == "" || key.Namespace == cmp.Or(ref.Namespace, configKey.Namespace))
	})
}

// waitsForThis reports whether a chain of waiting deletions leads from a resource to this one.
func (p *pass) waitsForThis(start cluster.Key) bool {
	seen := map[cluster.Key]bool{}
	for pending := []cluster.Key{start}; len(pending) > 0; pending = pending[1:] {
		key := pending[0]
		if key == p.key {
			return true
		}
		// A cache that cannot answer leaves the resource held until the next pass.
		if m, _ := p.Cluster.ManagedKind(key).Get(key); m != nil && m.DeletionTimestamp != nil && !seen[key] {
			seen[key] = true
			direct, _ := p.Cluster.Users(key)
			fed, _ := p.fedBy(key, m)
			pending = slices.Concat(pending, direct, fed)
		}
	}
	return false
}
