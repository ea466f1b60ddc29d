package e2e

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// The names are spelled out here, not imported, because they are a contract.
const (
	externalName = "crossplane.io/external-name"
	paused       = "crossplane.io/paused"
	pollInterval = "crossplane.io/poll-interval"
	requestedAt  = "crossplane.io/reconcile-requested-at"
	approve      = "jetway.io/approve"
	retryCreate  = "jetway.io/retry-create"
	stateID      = "jetway.io/state-id"
	stateOf      = "jetway.io/state-of"
	stateFormat  = "jetway.io/state-format"
	stateLabel   = "jetway.io/state"
)

// An env is one test's namespace. It holds a ProviderConfig named default, whose
// credentials are in the Secret named credentials.
//
// When the test ends, no planted secret may be in any status, event or log, and
// no thing may have been written by two calls at once.
type env struct {
	*testing.T
	*deployment
	ns string

	// out is this test's own outside system, at the URL endpoint. It accepts token.
	out             *outside.Server
	endpoint, token string

	objects []*testbed.Object
	planted []string
}

// unchecked is metadata that keeps a plugin from starting before a resource needs it, so that tests can count and stall those.
const unchecked = "annotations: {" + paused + ": 'true'}"

func (d *deployment) env(t *testing.T) *env {
	e := &env{T: t, deployment: d, ns: d.cluster.Namespace(t, d.name)}
	e.out, e.endpoint = faults.Serve(t)
	switch d.name {
	case random:
		e.config("default", "")
	case postgresql:
		pg := postgres()
		e.planted = append(e.planted, pg.Password)
		e.secret("credentials", "password", pg.Password)
		e.config("default", fmt.Sprintf("config: {host: %s, port: %s, username: %s, sslmode: disable, passwordSecretRef: {name: credentials, key: password}}", pg.Host, pg.Port, pg.User))
	default:
		e.token = e.plant("credentials", "token")
		e.out.RequireToken(e.token)
		e.applyYAML("{apiVersion: %s, kind: ProviderConfig, metadata: {name: default, %s}, spec: {config: {endpoint: %q, tokenSecretRef: {name: credentials, key: token}}}}",
			e.apiVersion(), unchecked, e.endpoint)
	}
	t.Cleanup(e.finish)
	return e
}

func (e *env) finish() {
	if overlaps := e.out.Overlaps(); len(overlaps) > 0 {
		e.Errorf("two calls at once wrote to %v", overlaps)
	}
	public := e.provider.Log()
	var events corev1.EventList
	check.Must(e, e.cluster.Client.List(context.Background(), &events, client.InNamespace(e.ns)))
	for _, event := range events.Items {
		public += "event: " + event.Message + "\n"
	}
	for _, o := range e.objects {
		// It stays in the cluster, so pause it, or it costs other tests time.
		u, err := o.TryPatch(`metadata: {annotations: {%s: "true"}}`, paused)
		check.Must(e, client.IgnoreNotFound(err))
		public += fmt.Sprintln(o, u.Object["status"], u.GetAnnotations())
	}
	for line := range strings.Lines(public) {
		if slices.ContainsFunc(e.planted, func(secret string) bool { return strings.Contains(line, secret) }) {
			e.Errorf("a secret has leaked: %.2000s", line)
		}
	}
}

func (e *env) apiVersion() string { return e.name + ".m.jetway.io/v1alpha1" }

// manifest spells out a resource. Its spec is the inside of a YAML flow mapping,
// and its annotations are keys and values in turn.
func (e *env) manifest(kind, name, spec string, annotations ...string) string {
	if !strings.Contains(spec, "providerConfigRef") {
		spec = "providerConfigRef: {kind: ProviderConfig, name: default}, " + spec
	}
	var pairs strings.Builder
	for pair := range slices.Chunk(annotations, 2) {
		fmt.Fprintf(&pairs, "%q: %q, ", pair[0], pair[1])
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %q, annotations: {%s}}, spec: {%s}}", e.apiVersion(), kind, name, &pairs, spec)
}

// apply applies what manifest spells out.
func (e *env) apply(kind, name, spec string, annotations ...string) *testbed.Object {
	e.Helper()
	return e.applyYAML("%s", e.manifest(kind, name, spec, annotations...))
}

func (e *env) applyYAML(format string, args ...any) *testbed.Object {
	e.Helper()
	o := e.cluster.Apply(e, e.ns, fmt.Sprintf(format, args...))
	e.objects = append(e.objects, o)
	return o
}

// config applies a ProviderConfig.
func (e *env) config(name, spec string) *testbed.Object {
	e.Helper()
	return e.applyYAML("{apiVersion: %s, kind: ProviderConfig, metadata: {name: %s}, spec: {%s}}", e.apiVersion(), name, spec)
}

// clusterConfig applies a ClusterProviderConfig for the outside system, with
// further members of its spec, and returns a reference to it.
func (e *env) clusterConfig(spec string) (ref string) {
	e.Helper()
	config := e.applyYAML(`{apiVersion: %s, kind: ClusterProviderConfig, metadata: {name: %s, %[5]s}, spec: {
		config: {endpoint: %[3]q, tokenSecretRef: {namespace: %[2]s, name: credentials, key: token}}, %[4]s}}`, e.apiVersion(), e.ns, e.endpoint, spec, unchecked)
	// Otherwise a resource could be the first that the provider hears of, and fail for want of its config.
	config.Eventually("its finalizer", func() error { return differ(config.Field("metadata.finalizers[0]") != "", true) })
	return "providerConfigRef: {kind: ClusterProviderConfig, name: " + e.ns + "}"
}

// object returns a handle on a resource or config of this provider.
func (e *env) object(kind, name string) *testbed.Object {
	return e.cluster.Object(e, e.apiVersion(), kind, e.ns, name)
}

// secret applies a Secret with one key.
func (e *env) secret(name, key, value string) *testbed.Object {
	e.Helper()
	return e.cluster.Apply(e, e.ns, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {%s: %q}}", name, key, value))
}

// plant puts a new secret value in a Secret, and returns it.
func (e *env) plant(name, key string) string {
	e.Helper()
	value := "planted-" + rand.Text()
	e.planted = append(e.planted, value)
	e.secret(name, key, value)
	return value
}

// awaitSecret waits until a key of a Secret has a value, and returns it.
func (e *env) awaitSecret(name, key string) (value string) {
	e.Helper()
	testbed.Eventually(e, "the key "+key+" of the Secret "+name, func() error {
		if value = e.cluster.Secret(e, e.ns, name)[key]; value == "" {
			return fmt.Errorf("the Secret holds %v", e.cluster.Secret(e, e.ns, name))
		}
		return nil
	})
	return value
}

// thing returns the one outside thing that has the object's name.
func (e *env) thing(o *testbed.Object) outside.Thing {
	e.Helper()
	things := e.out.Things(o.Name)
	if len(things) != 1 {
		e.Fatalf("the outside system has %d things named %s, want 1\n%s", len(things), o.Name, o.Describe())
	}
	return things[0]
}

// awaitThing waits until there is one such thing, and ok accepts it.
func (e *env) awaitThing(o *testbed.Object, what string, ok func(outside.Thing) bool) {
	e.Helper()
	o.Eventually(what, func() error {
		if things := e.out.Things(o.Name); len(things) != 1 || !ok(things[0]) {
			return fmt.Errorf("the outside system has %.300s", fmt.Sprintf("%+v", things))
		}
		return nil
	})
}

func (e *env) awaitValue(o *testbed.Object, value string) {
	e.Helper()
	e.awaitThing(o, "the outside value to be "+value, func(t outside.Thing) bool { return t.Value == value })
}

// awaitHit waits until a call has run into the fault.
func (e *env) awaitHit(o *testbed.Object, i *outside.Injection) {
	e.Helper()
	o.Eventually("a call to run into the fault", func() error { return differ(i.Hits() > 0, true) })
}

// writes counts the creates, updates and deletes that arrived for a thing.
type writes struct{ Creates, Updates, Deletes int }

func (e *env) writes(o *testbed.Object) writes {
	count := func(op outside.Op) int { return len(e.out.Calls(op, o.Name)) }
	return writes{count(outside.Create), count(outside.Update), count(outside.Delete)}
}

func (e *env) expectWrites(o *testbed.Object, want writes) {
	e.Helper()
	if got := e.writes(o); got != want {
		e.Fatalf("the outside system saw %+v, want %+v\n%s", got, want, o.Describe())
	}
}

// reconcile asks for a reconcile, and waits until the request is acknowledged.
func (e *env) reconcile(o *testbed.Object) {
	e.Helper()
	token := time.Now().Format(time.RFC3339Nano)
	o.Annotate(requestedAt, token)
	o.AwaitField("status.lastHandledReconcileAt", token)
}

// expectSettled gives the provider two more chances to write, and then expects
// that these are all the writes there have been.
func (e *env) expectSettled(o *testbed.Object, want writes) {
	e.Helper()
	e.reconcile(o)
	e.reconcile(o)
	time.Sleep(quiet)
	e.expectWrites(o, want)
}

// quiet is how long a test watches for something that must not happen.
const quiet = 2 * time.Second

// poll has the provider poll until it has read the thing n more times.
func (e *env) poll(o *testbed.Object, n int) {
	e.Helper()
	want := len(e.out.Calls(outside.Read, o.Name)) + n
	o.Annotate(pollInterval, "1s")
	o.Eventually("more reads", func() error { return differ(min(len(e.out.Calls(outside.Read, o.Name)), want), want) })
	o.Annotate(pollInterval, "")
}

// destroy deletes an object, and expects its thing and its state to go with it.
func (e *env) destroy(o *testbed.Object) {
	e.Helper()
	o.Delete()
	o.AwaitGone()
	check.Equal(e, "things left outside", len(e.out.Things(o.Name)), 0)
	e.awaitNoState(o)
}

// states lists the Secrets, in any namespace, that hold an object's state.
func (e *env) states(o *testbed.Object) []*testbed.Object {
	e.Helper()
	list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "SecretList"}}
	check.Must(e, e.cluster.Client.List(context.Background(), list, client.HasLabels{stateLabel}))
	var secrets []*testbed.Object
	for _, item := range list.Items {
		if item.Annotations[stateOf] == o.GVK.GroupKind().String()+"/"+o.Namespace+"/"+o.Name {
			secrets = append(secrets, e.cluster.Object(e, "v1", "Secret", item.Namespace, item.Name))
		}
	}
	return secrets
}

// state returns an object's only state Secret.
func (e *env) state(o *testbed.Object) *testbed.Object {
	e.Helper()
	secrets := e.states(o)
	if len(secrets) != 1 {
		e.Fatalf("%s has %d state Secrets, want 1", o, len(secrets))
	}
	return secrets[0]
}

func (e *env) awaitNoState(o *testbed.Object) {
	e.Helper()
	o.Eventually("its state to be removed", func() error { return differ(len(e.states(o)), 0) })
}

// awaitEvent waits for an event with the given type or reason, and returns its message.
func (e *env) awaitEvent(o *testbed.Object, typeOrReason string) (message string) {
	e.Helper()
	o.Eventually("an event "+typeOrReason, func() error {
		for _, event := range o.Events() {
			if event.Type == typeOrReason || event.Reason == typeOrReason {
				message = event.Message
				return nil
			}
		}
		return fmt.Errorf("there is none")
	})
	return message
}

// contains expects text to hold each of the parts.
func (e *env) contains(text string, parts ...string) {
	e.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			e.Errorf("%.2000q lacks %q", text, part)
		}
	}
}

func differ[V comparable](got, want V) error {
	if got != want {
		return fmt.Errorf("got %v, want %v", got, want)
	}
	return nil
}
