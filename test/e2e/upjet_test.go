package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// This file writes objects as an Upjet provider leaves them. test/crossplane runs a real one.

const fwUpjetProject = `
apiVersion: jetway.io/v1alpha1
kind: Provider
name: fwupjet
terraform: {source: jetway-io/fw, version: 1.0.0}
api: {grouping: Flat, conventions: Upjet}
include: [fw_thing, fw_volume]
`

const (
	createPending   = "crossplane.io/external-create-pending"
	createSucceeded = "crossplane.io/external-create-succeeded"
	createFailed    = "crossplane.io/external-create-failed"

	yesterday = "2020-01-02T00:00:00Z"
	lastWeek  = "2019-12-27T00:00:00Z"
)

// condition spells one of Upjet's, which have no message.
func condition(conditionType, status, reason, at string) string {
	return fmt.Sprintf("{type: %s, status: %q, reason: %s, lastTransitionTime: %q}", conditionType, status, reason, at)
}

// available is the status of a resource that Upjet has found, with the inside of its atProvider.
func available(format string, args ...any) string {
	return fmt.Sprintf("{atProvider: {%s}, conditions: [%s, %s, %s]}", fmt.Sprintf(format, args...),
		condition("Ready", "True", "Available", time.Now().UTC().Format(time.RFC3339)),
		condition("Synced", "True", "ReconcileSuccess", yesterday), condition("LastAsyncOperation", "True", "Success", yesterday))
}

// creating is the status during a create.
var creating = "{atProvider: {}, conditions: [" + condition("Ready", "False", "Creating", yesterday) + "]}"

// createdAs returns the annotations of a resource that Upjet has created.
func createdAs(name string) []string {
	return []string{externalName, name, createPending, yesterday, createSucceeded, yesterday}
}

// leave writes an object of Upjet's, which is paused until [env.resume].
func (e *env) leave(kind, name, spec, status string, annotations ...string) *testbed.Object {
	e.Helper()
	o := e.apply(kind, name, "initProvider: {}, "+spec, slices.Concat(annotations, []string{paused, "true"})...)
	o.Patch("metadata: {finalizers: [finalizer.managedresource.crossplane.io]}")
	e.rewrite(o, status)
	return o
}

// rewrite pauses an object, and replaces its status.
func (e *env) rewrite(o *testbed.Object, status string) {
	e.Helper()
	o.Annotate(paused, "true")
	o.Await("Synced=False/ReconcilePaused")
	patch, err := yaml.YAMLToJSON([]byte("[{op: add, path: /status, value: " + cmp.Or(status, "{}") + "}]"))
	check.Must(e, err)
	check.Must(e, e.cluster.Client.Status().Patch(e.Context(), o.Get(), client.RawPatch(types.JSONPatchType, patch)))
}

func (*env) resume(o *testbed.Object) *testbed.Object {
	o.Annotate(paused, "")
	return o
}

// inherit is leave and resume.
func (e *env) inherit(kind, name, spec, status string, annotations ...string) *testbed.Object {
	e.Helper()
	return e.resume(e.leave(kind, name, spec, status, annotations...))
}

// witness takes a resource over, with which an absence can be compared.
func (e *env) witness() *testbed.Object {
	e.Helper()
	e.out.Add(outside.Thing{ID: "witness", Name: "witness"})
	return e.inherit("Account", "witness", "forProvider: {}", available("id: witness"), createdAs("witness")...).AwaitReady()
}

// publishAs writes a connection Secret as Upjet does. data is the inside of a YAML flow mapping.
func (e *env) publishAs(o *testbed.Object, name, data string) {
	e.Helper()
	e.cluster.Apply(e, e.ns, fmt.Sprintf(`{apiVersion: v1, kind: Secret, type: connection.crossplane.io/v1alpha1, stringData: {%s},
		metadata: {name: %s, ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %s, controller: true, blockOwnerDeletion: true}]}}`,
		data, name, e.apiVersion(), o.GVK.Kind, o.Name, o.Get().GetUID()))
}

// expectNoWrites gives each object another reconcile, and expects that nothing at all has been written outside.
func (e *env) expectNoWrites(objects ...*testbed.Object) {
	e.Helper()
	for _, o := range objects {
		e.reconcile(o)
	}
	time.Sleep(quiet)
	for _, op := range []outside.Op{outside.Create, outside.Update, outside.Delete} {
		if calls := e.out.Calls(op, ""); len(calls) > 0 {
			e.Fatalf("the outside system saw %d calls to %s, the first for %s", len(calls), op, calls[0].Thing.Name)
		}
	}
}
