package testbed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tool/manifest"
)

// An Object names an object in a cluster. Its methods go to the API server each time.
type Object struct {
	GVK             schema.GroupVersionKind
	Namespace, Name string

	t       T
	cluster *Cluster
}

// Object returns a handle on an object, which need not exist.
func (c *Cluster) Object(t T, apiVersion, kind, namespace, name string) *Object {
	return &Object{GVK: schema.FromAPIVersionAndKind(apiVersion, kind), Namespace: namespace, Name: name, t: t, cluster: c}
}

// Apply applies the YAML documents in manifest, server-side, and returns the last
// of them. Those that name no namespace, and need one, go in the given one.
func (c *Cluster) Apply(t T, namespace, manifest string) *Object {
	t.Helper()
	objects, err := c.TryApply(t, namespace, manifest)
	if err != nil {
		t.Fatalf("cannot apply: %v\n%s", err, manifest)
	}
	return objects[len(objects)-1]
}

// TryApply is like Apply, but returns every object, or the API server's refusal.
func (c *Cluster) TryApply(t T, namespace, text string) (objects []*Object, _ error) {
	documents, readErr := manifest.Read("the manifest", strings.NewReader(text), int64(len(text)))
	parsed, err := manifest.Objects(documents)
	if len(parsed) == 0 {
		return nil, cmp.Or(readErr, err, errors.New("the manifest holds no object"))
	}
	for _, u := range parsed {
		namespaced, err := c.Client.IsObjectNamespaced(u)
		if err != nil {
			return nil, err
		}
		if namespaced && u.GetNamespace() == "" {
			u.SetNamespace(namespace)
		}
		if err := c.Client.Apply(context.Background(), client.ApplyConfigurationFromUnstructured(u), client.FieldOwner("testbed"), client.ForceOwnership); err != nil {
			return nil, err
		}
		objects = append(objects, c.Object(t, u.GetAPIVersion(), u.GetKind(), u.GetNamespace(), u.GetName()))
	}
	return objects, nil
}

// String returns the kind, namespace and name.
func (o *Object) String() string { return fmt.Sprintf("%s %s/%s", o.GVK.Kind, o.Namespace, o.Name) }

func (o *Object) blank() *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(o.GVK)
	u.SetNamespace(o.Namespace)
	u.SetName(o.Name)
	return u
}

func (o *Object) fetch() (*unstructured.Unstructured, error) {
	u := o.blank()
	return u, o.cluster.Client.Get(context.Background(), client.ObjectKeyFromObject(u), u)
}

// Get returns the object as it is now.
func (o *Object) Get() *unstructured.Unstructured {
	o.t.Helper()
	u, err := o.fetch()
	check.Must(o.t, err)
	return u
}

// Exists reports whether the API server has the object.
func (o *Object) Exists() bool {
	o.t.Helper()
	_, err := o.fetch()
	check.Must(o.t, client.IgnoreNotFound(err))
	return err == nil
}

// Field returns the value at a path such as status.atProvider.tags[env]: a string
// as it is, anything else as JSON, and "" if there is none.
func (o *Object) Field(path string) string {
	o.t.Helper()
	value, err := fieldpath.Pave(o.Get().Object).GetValue(path)
	if fieldpath.IsNotFound(err) {
		return ""
	}
	check.Must(o.t, err)
	if s, ok := value.(string); ok {
		return s
	}
	encoded, err := json.Marshal(value)
	check.Must(o.t, err)
	return string(encoded)
}

// Annotation returns the value of an annotation.
func (o *Object) Annotation(key string) string {
	o.t.Helper()
	return o.Get().GetAnnotations()[key]
}

// Patch applies a JSON merge patch, written in YAML. A null removes a field.
func (o *Object) Patch(format string, args ...any) {
	o.t.Helper()
	_, err := o.TryPatch(format, args...)
	check.Must(o.t, err)
}

// TryPatch is like Patch, but returns the patched object, or the API server's refusal.
func (o *Object) TryPatch(format string, args ...any) (*unstructured.Unstructured, error) {
	u := o.blank()
	patch, err := yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))
	if err != nil {
		return u, err
	}
	return u, o.cluster.Client.Patch(context.Background(), u, client.RawPatch(types.MergePatchType, patch))
}

// Annotate sets an annotation, or removes it if value is empty.
func (o *Object) Annotate(key, value string) {
	o.t.Helper()
	if value == "" {
		o.Patch("metadata: {annotations: {%q: null}}", key)
		return
	}
	o.Patch("metadata: {annotations: {%q: %q}}", key, value)
}

// Delete asks for the object's deletion, and does not wait.
func (o *Object) Delete() {
	o.t.Helper()
	check.Must(o.t, o.cluster.Client.Delete(context.Background(), o.blank()))
}

// ForceDelete deletes the object and strips its finalizers, so that it is gone at once.
func (o *Object) ForceDelete() {
	o.t.Helper()
	o.Delete() // First, since no finalizer can be added to a deleted object.
	_, err := o.TryPatch("metadata: {finalizers: null}")
	check.Must(o.t, client.IgnoreNotFound(err))
}

// Condition returns the condition of a type. It is zero if there is none, or if
// it speaks of an earlier generation.
func (o *Object) Condition(conditionType string) metav1.Condition {
	o.t.Helper()
	return ConditionOf(o.Get(), conditionType)
}

// ConditionOf is [Object.Condition] for an object in hand.
func ConditionOf(u *unstructured.Unstructured, conditionType string) metav1.Condition {
	var conditions []metav1.Condition
	if err := fieldpath.Pave(u.Object).GetValueInto("status.conditions", &conditions); err != nil {
		return metav1.Condition{}
	}
	if c := meta.FindStatusCondition(conditions, conditionType); c != nil && c.ObservedGeneration == u.GetGeneration() {
		return *c
	}
	return metav1.Condition{}
}

// Await waits until all the conditions hold at once for the current generation,
// and returns the first. Each is written Type=Status or Type=Status/Reason, as in
// "Applied=False/ApplyFailed".
func (o *Object) Await(conditions ...string) metav1.Condition {
	o.t.Helper()
	var first metav1.Condition
	o.Eventually(strings.Join(conditions, ", "), func() error {
		u, err := o.fetch()
		if err != nil {
			return err
		}
		for i, want := range conditions {
			conditionType, rest, _ := strings.Cut(want, "=")
			status, reason, _ := strings.Cut(rest, "/")
			c := ConditionOf(u, conditionType)
			if string(c.Status) != status || reason != "" && c.Reason != reason {
				return fmt.Errorf("it has %s=%s/%s", conditionType, c.Status, c.Reason)
			}
			if i == 0 {
				first = c
			}
		}
		return nil
	})
	return first
}

// AwaitReady waits until the current generation is Ready, Synced and Applied.
func (o *Object) AwaitReady() *Object {
	o.t.Helper()
	o.Await("Ready=True", "Synced=True", "Applied=True")
	return o
}

// AwaitField waits until [Object.Field] returns want.
func (o *Object) AwaitField(path, want string) {
	o.t.Helper()
	o.Eventually(fmt.Sprintf("%s to be %q", path, want), func() error {
		if got := o.Field(path); got != want {
			return fmt.Errorf("it is %q", got)
		}
		return nil
	})
}

// AwaitGone waits until the object no longer exists.
func (o *Object) AwaitGone() {
	o.t.Helper()
	o.Eventually("it to be gone", func() error {
		_, err := o.fetch()
		if apierrors.IsNotFound(err) {
			return nil
		}
		return errors.Join(errors.New("it still exists"), err)
	})
}

// Eventually is like the function of that name, and describes the object on failure.
func (o *Object) Eventually(what string, check func() error) {
	o.t.Helper()
	if err := Poll(check); err != nil {
		o.t.Fatalf("%s: gave up waiting for %s: %v\n%s", o, what, err, o.Describe())
	}
}

// Events returns the events recorded about the object.
func (o *Object) Events() []corev1.Event {
	o.t.Helper()
	var events corev1.EventList
	check.Must(o.t, o.cluster.Client.List(context.Background(), &events, client.InNamespace(o.Namespace),
		client.MatchingFields{"involvedObject.kind": o.GVK.Kind, "involvedObject.name": o.Name}))
	return events.Items
}

// Describe returns the object, its events, and what providers have logged about it.
func (o *Object) Describe() string {
	var b strings.Builder
	if u, err := o.fetch(); err != nil {
		fmt.Fprintln(&b, err)
	} else {
		u.SetManagedFields(nil)
		text, _ := yaml.Marshal(u.Object) // It was JSON a moment ago.
		fmt.Fprintf(&b, "%.6000s", text)
	}
	for _, e := range o.Events() {
		fmt.Fprintf(&b, "--- event %s %s: %s\n", e.Type, e.Reason, e.Message)
	}
	o.cluster.mu.Lock()
	defer o.cluster.mu.Unlock()
	for _, p := range o.cluster.providers {
		switch {
		case !p.Running():
			b.WriteString(p.Tail())
		case strings.Contains(p.Log(), o.Namespace):
			b.WriteString(p.Tail(o.Namespace, o.Name))
		}
	}
	return b.String()
}

// Secret returns the data of a Secret, or nil if it does not exist.
func (c *Cluster) Secret(t T, namespace, name string) map[string]string {
	t.Helper()
	var secret corev1.Secret
	err := c.Client.Get(context.Background(), client.ObjectKey{Namespace: namespace, Name: name}, &secret)
	if apierrors.IsNotFound(err) {
		return nil
	}
	check.Must(t, err)
	data := map[string]string{}
	for key, value := range secret.Data {
		data[key] = string(value)
	}
	return data
}
