package state

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jetway-io/jetway/pkg/apis"
)

// Namespace returns where the store keeps its Secrets.
func (s *Store) Namespace() string { return s.namespace }

// Peek returns the state of another resource, or nil if the cache has none that can be read.
func (s *Store) Peek(ctx context.Context, key Key) *Stored {
	if s.cached(key.SecretName()) == nil {
		return nil
	}
	stored, _ := s.load(ctx, key, false)
	return stored
}

// Homes lists the namespaces that hold state of the resource, the store's own included.
func (s *Store) Homes(ctx context.Context, key Key) ([]string, error) {
	options := metav1.ListOptions{LabelSelector: apis.LabelState + "=" + s.provider, FieldSelector: "metadata.name=" + key.SecretName()}
	list, err := s.client.CoreV1().Secrets(metav1.NamespaceAll).List(ctx, options)
	if apierrors.IsForbidden(err) {
		list, err = s.secrets.List(ctx, options)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot search for the state: %w", err)
	}
	var namespaces []string
	for _, secret := range list.Items {
		namespaces = append(namespaces, secret.Namespace)
	}
	return namespaces, nil
}

// Has reports whether the cache has a Secret for the resource, readable or not.
func (s *Store) Has(key Key) bool { return s.cached(key.SecretName()) != nil }

func (s *Store) parts(head string) []string {
	var names []string
	for _, secret := range s.indexed(byHead, head) {
		names = append(names, secret.Name)
	}
	return names
}

// Taken reports whether the state of another resource than key has the ID.
func (s *Store) Taken(id string, key Key) bool {
	return slices.ContainsFunc(s.indexed(byID, id), func(secret *corev1.Secret) bool { return secret.Name != key.SecretName() })
}

// MadeWith lists the resources, of any namespace, whose state names the config.
func (s *Store) MadeWith(config ConfigRef) []Key { return keysOf(s.indexed(byConfig, config.String())) }

// OfKind lists the resources of a kind, in any namespace, that have state.
func (s *Store) OfKind(group, kind string) []Key {
	var heads []*corev1.Secret
	for _, obj := range s.informer.GetStore().List() {
		if secret, ok := obj.(*corev1.Secret); ok && secret.Annotations[annotationPartOf] == "" {
			heads = append(heads, secret)
		}
	}
	return slices.DeleteFunc(keysOf(heads), func(key Key) bool { return key.Group != group || key.Kind != kind })
}

// Managers lists the resources whose tenure has the fingerprint.
func (s *Store) Managers(fingerprint string) []Key { return keysOf(s.indexed(byTenure, fingerprint)) }

func keysOf(secrets []*corev1.Secret) []Key {
	var keys []Key
	for _, secret := range secrets {
		if key, ok := parseKey(secret.Annotations[apis.AnnotationStateOf]); ok {
			keys = append(keys, key)
		}
	}
	return keys
}

func (s *Store) indexed(index, value string) []*corev1.Secret {
	objects, _ := s.informer.GetIndexer().ByIndex(index, value) // It fails only for an unknown index.
	secrets := make([]*corev1.Secret, len(objects))
	for i, obj := range objects {
		secrets[i], _ = obj.(*corev1.Secret)
	}
	return secrets
}
