package state

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Delete removes a record, or returns [ErrConflict].
func (s *Store) Delete(ctx context.Context, stored Stored) error {
	name := stored.Key.SecretName()
	names := s.parts(name)
	if head, err := s.get(ctx, name, false); err != nil {
		return err
	} else if head != nil {
		names = append(names, partNames(head)...)
	}
	defer s.writing(name)()
	if err := s.remove(ctx, name, &metav1.Preconditions{ResourceVersion: &stored.Version}); err != nil {
		return conflictOr(err, true)
	}
	s.wrote(name, "")
	slices.Sort(names)
	return s.deleteAll(ctx, slices.Compact(names))
}

// Unprotect lets a deletion by someone else finish. It is for state that no object holds,
// and reports whether there was such a deletion.
func (s *Store) Unprotect(ctx context.Context, key Key) (bool, error) {
	head := s.cached(key.SecretName())
	if head == nil || head.DeletionTimestamp == nil {
		return false, nil
	}
	return true, s.Delete(ctx, Stored{Key: key, Version: head.ResourceVersion})
}

func (s *Store) deleteAll(ctx context.Context, names []string) error {
	for _, name := range names {
		if err := s.remove(ctx, name, nil); err != nil {
			return fmt.Errorf("cannot remove a part of the state: %w", err)
		}
	}
	return nil
}

// remove deletes a Secret, and then drops its finalizer.
func (s *Store) remove(ctx context.Context, name string, preconditions *metav1.Preconditions) error {
	err := s.secrets.Delete(ctx, name, metav1.DeleteOptions{Preconditions: preconditions})
	if err == nil {
		_, err = s.secrets.Patch(ctx, name, types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{})
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
