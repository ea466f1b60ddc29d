package state

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Delete removes a record, or returns [ErrConflict].
func (s *Store) Delete(ctx context.Context, stored Stored) error {
	name := stored.Key.SecretName()
	names := s.parts(name)
	head, err := s.get(ctx, name, false)
	if err != nil {
		return err
	} else if head != nil {
		names = append(names, partNames(head)...)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	current := head != nil && head.ResourceVersion == stored.Version
	if current && doomed(head) { // It goes last, since it leads a later process to whatever is left.
		if err := s.deleteAll(ctx, names); err != nil {
			return err
		}
		names = nil
	}
	defer s.writing(name)()
	if err := s.remove(ctx, name, &metav1.Preconditions{ResourceVersion: &stored.Version}, !current || len(head.Finalizers) > 0); err != nil {
		return s.conflictOr(name, err, true)
	}
	s.wrote(name, nil)
	return s.deleteAll(ctx, names)
}

// doomed reports whether a Secret is to go once no object holds it.
func doomed(head *corev1.Secret) bool {
	return head.DeletionTimestamp != nil || head.Annotations[annotationLeaving] != ""
}

func tentative(head *corev1.Secret) bool { return head.Annotations[annotationTentative] != "" }

// IsTentative reports whether the cache has a record of the resource that is [Record.Tentative].
func (s *Store) IsTentative(key Key) bool {
	head, _ := s.known(key.SecretName())
	return head != nil && tentative(head)
}

// Sweep finishes a deletion that someone else, or a process that has died, began. It is
// for state that no object holds, and reports whether there was such a deletion.
func (s *Store) Sweep(ctx context.Context, key Key) (bool, error) {
	head, _ := s.known(key.SecretName())
	if head == nil || !doomed(head) {
		return false, nil
	}
	return true, s.Delete(ctx, Stored{Key: key, Version: head.ResourceVersion})
}

func (s *Store) deleteAll(ctx context.Context, names []string) error {
	for _, name := range names {
		if err := s.remove(ctx, name, nil, true); err != nil {
			return fmt.Errorf("cannot remove a part of the state: %w", err)
		}
	}
	return nil
}

// remove deletes a Secret, and then drops its finalizer if it may have one.
func (s *Store) remove(ctx context.Context, name string, preconditions *metav1.Preconditions, protected bool) error {
	err := s.secrets.Delete(ctx, name, metav1.DeleteOptions{Preconditions: preconditions})
	if err == nil && protected {
		_, err = s.secrets.Patch(ctx, name, types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{})
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
