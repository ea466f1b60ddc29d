package conformance

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jetway-io/jetway/internal/tf"
)

// annotationSource records the file that a supporting object came from.
const annotationSource = annotationPrefix + "source"

// applySupport applies what the test cases need.
func (r *run) applySupport(ctx context.Context) error {
	for _, m := range r.examples.support {
		if err := r.applyOne(ctx, m); err != nil {
			return err
		}
	}
	return r.env.EnsureDefaultConfigs(ctx, r.api)
}

// renewSupport prepares the clean-up of an earlier run, which has to reach the
// same account and region. Elsewhere it would find nothing and drop the state, or
// delete a namesake. So the configs stay as they were, and only credentials from
// the same file are renewed.
func (r *run) renewSupport(ctx context.Context) error {
	for _, m := range r.examples.support {
		if m.kind.Mode == tf.Provider {
			continue
		}
		stored, err := r.client(m).Get(ctx, m.GetName(), metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			continue
		} else if err != nil {
			return err
		}
		if source, err := filepath.Abs(m.File); err != nil {
			return err
		} else if source != stored.GetAnnotations()[annotationSource] {
			continue
		}
		if err := r.applyOne(ctx, m); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) applyOne(ctx context.Context, m manifest) error {
	source, err := filepath.Abs(m.File)
	if err != nil {
		return err
	}
	marked := m.DeepCopy()
	meta.AddAnnotations(marked, map[string]string{annotationSource: source})
	if _, err := r.write(ctx, m, types.ApplyPatchType, marked.Object); err != nil {
		return fmt.Errorf("%s: %s: %w", m.File, describe(m), err)
	}
	return nil
}
