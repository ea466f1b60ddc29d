package conformance

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/pkg/apis"
)

const fieldManager = "jetway-test"

func (r *run) client(m manifest) dynamic.ResourceInterface {
	return r.env.Objects.Resource(m.kind.Resource).Namespace(m.GetNamespace())
}

// write makes a request that Ctrl-C does not cut off, so that its outcome is known.
func (r *run) write(ctx context.Context, m manifest, patchType types.PatchType, body map[string]any) (*unstructured.Unstructured, error) {
	ctx = context.WithoutCancel(ctx)
	options := metav1.PatchOptions{FieldManager: fieldManager, FieldValidation: metav1.FieldValidationStrict}
	if patchType == types.ApplyPatchType {
		options.Force = new(true)
		if err := r.env.EnsureNamespace(ctx, cmp.Or(m.GetNamespace(), metav1.NamespaceDefault)); err != nil {
			return nil, err
		}
	}
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	written, err := r.client(m).Patch(ctx, m.GetName(), patchType, encoded, options)
	if err != nil {
		return nil, fmt.Errorf("the API server refuses it: %w", err)
	}
	return written, nil
}

func (r *run) create(ctx context.Context, cases []*testCase) {
	var waits []wait
	for _, c := range cases {
		// Running the suite is the approval.
		unstructured.RemoveNestedField(c.Object, "spec", "lifecycle", "approval")
		created, err := r.write(ctx, c.manifest, types.ApplyPatchType, c.Object)
		if err != nil {
			c.finish("", err)
			continue
		}
		c.uid = created.GetUID()
		waits = append(waits, wait{uid: c.uid, reached: atRest(1), then: func(h history, err error) {
			if err == nil && h.latest.GetGeneration() != created.GetGeneration() {
				err = errors.New("the provider wrote to the spec")
			}
			if c.readOnly {
				c.finish("it was read, and nothing was created", err)
			} else {
				c.finish("", err)
			}
		}})
	}
	r.await(ctx, waits)
}

// poll has each resource read and planned. That must find nothing to do.
func (r *run) poll(ctx context.Context, cases []*testCase) {
	r.expectNoChange(ctx, cases, func() error { return nil })
}

// restart is the same, with a new process that has only the stored state to go by.
func (r *run) restart(ctx context.Context, cases []*testCase) {
	r.expectNoChange(ctx, cases, func() error { return errors.Join(r.env.StopProvider(), r.startProvider(ctx)) })
}

func (r *run) expectNoChange(ctx context.Context, cases []*testCase, disturb func() error) {
	type snapshot struct {
		history
		connection map[string]string
		err        error
	}
	snapshots := map[*testCase]snapshot{}
	for _, c := range cases {
		connection, err := r.connection(ctx, c)
		snapshots[c] = snapshot{r.tracker.history(c.uid), connection, err}
	}
	disturbErr := disturb()

	var waits []wait
	for _, c := range cases {
		before := snapshots[c]
		replanned, err := r.replan(ctx, c.manifest)
		if err := cmp.Or(disturbErr, before.err, err); err != nil {
			c.finish("", err)
			continue
		}
		waits = append(waits, wait{
			uid:     c.uid,
			reached: func(h history) bool { return h.changes > before.changes || replanned(h) },
			then: func(h history, err error) {
				connection, readErr := r.connection(ctx, c)
				if err = cmp.Or(err, readErr, unchanged(c, before.history, h)); err == nil && !c.readOnly && !reflect.DeepEqual(connection, before.connection) {
					err = errors.New("the connection Secret changed")
				}
				c.finish("", err)
			},
		})
	}
	r.await(ctx, waits)
}

func unchanged(c *testCase, before, after history) error {
	was, is := before.latest, after.latest
	switch {
	case after.changes > before.changes && after.lastChange.Action != actionCreate:
		action := apis.PlanUpdate
		if after.lastChange.Action == actionReplace {
			action = apis.PlanReplace
		}
		return fmt.Errorf("nothing had changed, yet the provider planned: %s %s", action, strings.Join(after.lastChange.Fields, ", "))
	case after.changes > before.changes:
		return errors.New("the provider did not find the resource, and set about creating another")
	case is.GetGeneration() != was.GetGeneration():
		return errors.New("the provider wrote to the spec")
	case c.readOnly:
		return nil // What it reads is another's, and free to change.
	case is.is(apis.TypeDrifted):
		return errors.New(is.condition(apis.TypeDrifted).Message)
	case meta.GetExternalName(is) != meta.GetExternalName(was) || is.id() != was.id():
		return fmt.Errorf("the external name and the ID were %q and %q, and are %q and %q", meta.GetExternalName(was), was.id(), meta.GetExternalName(is), is.id())
	}
	return nil
}

// connection returns the data of a test case's connection Secret, or nil if there is none.
func (r *run) connection(ctx context.Context, c *testCase) (map[string]string, error) {
	ref, _, _ := unstructured.NestedStringMap(c.Object, "spec", "writeConnectionSecretToRef")
	if ref["name"] == "" {
		return nil, nil
	}
	secret, err := r.env.Objects.Resource(secrets).Namespace(cmp.Or(ref["namespace"], c.GetNamespace())).
		Get(context.WithoutCancel(ctx), ref["name"], metav1.GetOptions{})
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	data, _, err := unstructured.NestedStringMap(secret.Object, "data")
	if data == nil {
		data = map[string]string{}
	}
	return data, err
}

func (r *run) update(ctx context.Context, cases []*testCase) {
	var waits []wait
	for _, c := range cases {
		if c.readOnly {
			c.skip("it only reads")
			continue
		} else if c.update == nil {
			c.skip("the example has no annotation " + annotationUpdate)
			continue
		}
		before := r.tracker.history(c.uid)
		patched, err := r.write(ctx, c.manifest, types.MergePatchType, map[string]any{"spec": map[string]any{"forProvider": c.update}})
		if err != nil {
			c.finish("", err)
			continue
		}
		waits = append(waits, wait{uid: c.uid, reached: atRest(patched.GetGeneration()), then: func(h history, err error) {
			switch {
			case err != nil:
				c.finish("", err)
			case h.latest.is(apis.TypeDrifted):
				c.finish("", errors.New(h.latest.condition(apis.TypeDrifted).Message))
			case h.changes == before.changes:
				c.finish("", fmt.Errorf("the update in %s changed nothing outside", annotationUpdate))
			case h.lastChange.Action != actionUpdate:
				c.finish("by a replacement", nil)
			default:
				c.finish("in place", nil)
			}
		}})
	}
	if len(waits) > 0 {
		r.await(ctx, waits)
		r.settle(ctx, cases)
	}
}

// settle lets an update reach the resources that refer to the updated ones, so
// that the next step does not take those changes for its own. Each round carries
// it one reference further.
func (r *run) settle(ctx context.Context, cases []*testCase) {
	for round, moved := 0, true; moved && round < len(cases); round++ {
		moved = false
		var waits []wait
		for _, c := range cases {
			if c.halted != "" || len(r.tracker.history(c.uid).latest.status.References) == 0 {
				continue
			}
			before := r.tracker.history(c.uid)
			replanned, err := r.replan(ctx, c.manifest)
			if err != nil {
				c.finish("", err)
				continue
			}
			waits = append(waits, wait{uid: c.uid, reached: replanned, then: func(h history, err error) {
				if moved = moved || h.changes > before.changes || !before.latest.atRest(); err != nil {
					c.finish("", fmt.Errorf("after the update of what it refers to: %w", err))
				}
			}})
		}
		r.await(ctx, waits)
	}
}

// replan asks for a read and a full plan, and returns the test for their end.
func (r *run) replan(ctx context.Context, m manifest) (func(history) bool, error) {
	token := rand.Text()
	_, err := r.write(ctx, m, types.MergePatchType, map[string]any{
		"metadata": map[string]any{"annotations": map[string]string{meta.AnnotationKeyReconcileRequestedAt: token}},
	})
	return func(h history) bool { return h.latest.status.LastHandledReconcileAt == token && h.latest.atRest() }, err
}
