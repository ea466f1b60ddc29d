//go:build crossplane && upjet

package crossplane

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const (
	peerName     = "provider-peer"
	externalName = "crossplane.io/external-name"
)

// A fleet is the resources of one provider, and the outside system that holds them.
type fleet struct {
	*controlPlane
	out      *outside.Server
	ns       string
	provider *pod
	teams    []team
}

// A team is an account, an alias, and a key that refers to the account. Their names start with its own.
type team struct {
	name       string
	namespaced bool
}

var teamKinds = []string{"Account", "Alias", "Key"}

func (m team) apiVersion() string {
	if m.namespaced {
		return "iam.peer.m.example.org/v1alpha1"
	}
	return "iam.peer.example.org/v1alpha1"
}

func (m team) nameOf(kind string) string { return m.name + "-" + strings.ToLower(kind) }

func (f *fleet) object(t *testing.T, m team, kind string) *testbed.Object {
	if m.namespaced {
		return f.Object(t, m.apiVersion(), kind, f.ns, m.nameOf(kind))
	}
	return f.Object(t, m.apiVersion(), kind, "", m.nameOf(kind))
}

func (f *fleet) each(t *testing.T, visit func(*testbed.Object)) {
	for _, m := range f.teams {
		for _, kind := range teamKinds {
			visit(f.object(t, m, kind))
		}
	}
}

// add applies a team in each scope, in the words of Upjet's API.
func (f *fleet) add(t *testing.T, name string) {
	for _, m := range []team{{name + "-local", true}, {name + "-global", false}} {
		where := "namespace: " + f.ns + ", "
		if m.namespaced {
			where = ""
		}
		for kind, spec := range map[string]string{
			"Account": fmt.Sprintf("forProvider: {value: first, tags: {team: red}, passwordSecretRef: {%sname: password, key: value}}", where),
			"Alias":   "forProvider: {zone: east}",
			"Key": fmt.Sprintf("forProvider: {name: %s, accountRef: {name: %s}}, writeConnectionSecretToRef: {%sname: %[1]s}",
				m.nameOf("Key"), m.nameOf("Account"), where),
		} {
			f.applyWhenServed(t, f.ns, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {%s}}", m.apiVersion(), kind, m.nameOf(kind), spec))
		}
		f.teams = append(f.teams, m)
	}
}

// install changes the package's version. The old pod ends before the new one runs.
func (f *fleet) install(t *testing.T, r release) {
	f.Apply(t, "", fmt.Sprintf("{apiVersion: %s, kind: Provider, metadata: {name: %s}, spec: {package: %q}}", pkgAPI, peerName, r)).
		AwaitField("status.currentIdentifier", r.String())
	if f.provider != nil {
		f.provider.stop(t)
	}
	f.provider = f.runProviderOf(t, peerName, "peer.m.example.org")
}

// writes lists the creates, updates and deletes that the outside system has seen.
func (f *fleet) writes() (writes []string) {
	for _, call := range f.out.Calls("", "") {
		if call.Op != outside.Read && call.Op != outside.Configure {
			writes = append(writes, string(call.Op)+" "+call.Thing.Name)
		}
	}
	return writes
}

func (f *fleet) thing(t *testing.T, name string) outside.Thing {
	t.Helper()
	things := f.out.Things(name)
	check.Must(t, differ(len(things), 1))
	return things[0]
}

// anyCondition returns a condition whatever its generation, which Upjet may leave out.
func anyCondition(t *testing.T, o *testbed.Object, conditionType string) metav1.Condition {
	var conditions []metav1.Condition
	check.Must(t, json.Unmarshal([]byte(cmp.Or(o.Field("status.conditions"), "[]")), &conditions))
	return ptr.Deref(meta.FindStatusCondition(conditions, conditionType), metav1.Condition{})
}

// usages counts the ProviderConfigUsages of both scopes.
func (f *fleet) usages(t *testing.T) (count int) {
	for _, apiVersion := range []string{"peer.example.org/v1beta1", "peer.m.example.org/v1beta1"} {
		list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: apiVersion, Kind: "ProviderConfigUsageList"}}
		check.Must(t, f.Client.List(t.Context(), list))
		count += len(list.Items)
	}
	return count
}

// settleUnderUpjet waits until Upjet has found each resource, and has polled it twice more.
func (f *fleet) settleUnderUpjet(t *testing.T) {
	f.each(t, func(o *testbed.Object) {
		o.Eventually("Upjet to find it", func() error {
			ready := anyCondition(t, o, "Ready")
			return differ(string(ready.Status)+ready.Message+anyCondition(t, o, "Synced").Reason, "TrueReconcileSuccess")
		})
	})
	reads := map[string]int{}
	f.each(t, func(o *testbed.Object) { reads[o.Name] = len(f.out.Calls(outside.Read, o.Name)) + 2 })
	f.each(t, func(o *testbed.Object) {
		o.Eventually("two more polls", func() error { return differ(len(f.out.Calls(outside.Read, o.Name)) >= reads[o.Name], true) })
	})
}

// settleUnderJetway waits until each resource has had a plan with nothing to do.
func (f *fleet) settleUnderJetway(t *testing.T) {
	f.each(t, func(o *testbed.Object) {
		reconcile(o).AwaitReady().Await("Drifted=False")
		check.Equal(t, "the conditions of Upjet's on "+o.Name, strings.Count(o.Field("status.conditions"), "AsyncOperation"), 0)
	})
	f.provider.expectRefusedNothing(t)
}

// expectWhole checks what each object says against the outside system.
func (f *fleet) expectWhole(t *testing.T) {
	t.Helper()
	for _, m := range f.teams {
		key := f.thing(t, m.nameOf("Key"))
		check.Equal(t, "the account of "+key.Name, key.Zone, m.nameOf("Account"))
		check.Equal(t, "the connection Secret of "+key.Name, f.Secret(t, f.ns, key.Name), map[string]string{
			"attribute.token": key.Token, "attribute.codes.0": key.Token + "-0", "attribute.codes.1": key.Token + "-1", "attribute.header.auth": key.Token + "-auth",
		})
		for kind, name := range map[string]string{"Account": m.nameOf("Account"), "Alias": m.nameOf("Alias"), "Key": key.ID} {
			o, thing := f.object(t, m, kind), f.thing(t, m.nameOf(kind))
			check.Equal(t, "the external name of "+o.Name, o.Annotation(externalName), name)
			check.Equal(t, "the ID of "+o.Name, o.Field("status.atProvider.id"), thing.ID)
			check.Equal(t, "the owner tags of "+o.Name,
				[]string{thing.Tags["crossplane-kind"], thing.Tags["crossplane-name"], thing.Tags["crossplane-providerconfig"]},
				[]string{strings.ToLower(o.GVK.GroupKind().String()), o.Name, "default"})
		}
	}
}

// watchReady returns a function that fails the test if an object has been anything but Ready in the meantime.
func (f *fleet) watchReady(t *testing.T) (expect func()) {
	since := map[string]string{}
	f.each(t, func(o *testbed.Object) { since[o.Name] = anyCondition(t, o, "Ready").LastTransitionTime.String() })
	return func() {
		f.each(t, func(o *testbed.Object) {
			check.Equal(t, "since when "+o.Name+" is Ready", anyCondition(t, o, "Ready").LastTransitionTime.String(), since[o.Name])
		})
	}
}

// One package goes from Upjet to Jetway, back, and forward again. Each step builds on the one before.
func TestUpjet(t *testing.T) {
	mirror := peerMirror(t)
	upjet := publishUpjet(t, generateUpjet(t, mirror))
	successor := publishSuccessor(t, upjet, mirror)

	f := &fleet{controlPlane: startCrossplane(t)}
	out, endpoint := faults.Serve(t)
	token := rand.Text()
	out.RequireToken(token)
	f.out, f.ns = out, f.Namespace(t, "team")
	f.expose("peer.test", "80", strings.TrimPrefix(endpoint, "http://"))
	setPassword := func(t *testing.T) string {
		password := rand.Text()
		f.Apply(t, f.ns, "{apiVersion: v1, kind: Secret, metadata: {name: password}, stringData: {value: "+password+"}}")
		return password
	}
	// without runs a step, and expects no write outside from it.
	without := func(t *testing.T, step func()) {
		before := f.writes()
		step()
		check.Equal(t, "the writes outside", f.writes(), before)
		f.expectWhole(t)
	}

	step(t, "Upjet creates resources in both scopes", func(t *testing.T) {
		// This policy is the default of Crossplane's chart.
		f.Apply(t, "", `{apiVersion: apiextensions.crossplane.io/v1alpha1, kind: ManagedResourceActivationPolicy, metadata: {name: default}, spec: {activate: ["*"]}}`)
		f.install(t, upjet)
		f.Apply(t, system, fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: peer}, stringData: {credentials: '{"endpoint": "http://peer.test", "token": %q}'}}`, token))
		for _, kind := range []string{"peer.example.org/v1beta1, kind: ProviderConfig", "peer.m.example.org/v1beta1, kind: ClusterProviderConfig"} {
			f.applyWhenServed(t, "", "{apiVersion: "+kind+", metadata: {name: default}, spec: {credentials: {source: Secret, secretRef: {namespace: "+system+", name: peer, key: credentials}}}}")
		}
		setPassword(t)
		f.add(t, "old")
		f.settleUnderUpjet(t)
		f.expectWhole(t)
		check.Equal(t, "the usages", f.usages(t), 2*len(teamKinds))
		for _, m := range f.teams {
			account := f.object(t, m, "Account")
			check.Equal(t, "the late-initialized values, which the plugin's validation refuses",
				[]string{account.Field("spec.forProvider.size"), account.Field("spec.forProvider.sizeText"), account.Field("spec.forProvider.tier")}, []string{"1", "1", "legacy"})
			check.Equal(t, "the value beside the reference", f.object(t, m, "Key").Field("spec.forProvider.account"), account.Name)
		}
	})

	step(t, "Jetway takes them over", func(t *testing.T) {
		expectReadyThroughout := f.watchReady(t)
		without(t, func() {
			f.install(t, successor)
			f.settleUnderJetway(t)
		})
		expectReadyThroughout()

		t.Log("the secrets are in the state, and not only in the connection Secrets")
		for _, m := range f.teams {
			f.Object(t, "v1", "Secret", f.ns, m.nameOf("Key")).Delete()
		}
		without(t, func() { f.settleUnderJetway(t) })
	})

	step(t, "Jetway changes them, and creates more", func(t *testing.T) {
		before := len(f.writes())
		account := f.object(t, f.teams[0], "Account")
		account.Patch("spec: {forProvider: {value: second}}")
		f.add(t, "new")
		f.settleUnderJetway(t)
		check.Equal(t, "the value", f.thing(t, account.Name).Value, "second")
		check.Equal(t, "the number of writes", len(f.writes())-before, 1+2*len(teamKinds))
		f.expectWhole(t)
	})

	step(t, "Upjet takes all of them back", func(t *testing.T) {
		without(t, func() {
			f.install(t, upjet)
			f.settleUnderUpjet(t)
		})
	})

	step(t, "Upjet rotates passwords, and creates a resource again", func(t *testing.T) {
		password, key := setPassword(t), f.object(t, f.teams[2], "Key")
		old := f.thing(t, key.Name).ID
		out.Remove(key.Name)
		key.Eventually("another key", func() error { return differ(key.Annotation(externalName) != old, true) })
		for _, m := range f.teams {
			testbed.Eventually(t, "the new password", func() error { return differ(f.thing(t, m.nameOf("Account")).Password, password) })
		}
		f.settleUnderUpjet(t)
		f.expectWhole(t)
	})

	step(t, "Jetway takes them over again, and deletes them", func(t *testing.T) {
		without(t, func() {
			f.install(t, successor)
			f.settleUnderJetway(t)
		})
		f.each(t, (*testbed.Object).Delete)
		f.each(t, func(o *testbed.Object) {
			o.AwaitGone()
			check.Equal(t, "what is left of "+o.Name, len(out.Things(o.Name)), 0)
		})
		for _, config := range []*testbed.Object{
			f.Object(t, "peer.example.org/v1beta1", "ProviderConfig", "", "default"), f.Object(t, "peer.m.example.org/v1beta1", "ClusterProviderConfig", "", "default"),
		} {
			config.Delete()
			config.AwaitGone()
		}
		testbed.Eventually(t, "Upjet's usages to go", func() error { return differ(f.usages(t), 0) })
	})
}
