package e2e

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tool/controlplane"
)

func TestConversionWebhook(t *testing.T) {
	k := startKin(t)
	crd := k.Object(t, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "", faults.KinThingsCRD)
	patchCRD := func(operations string) {
		check.Must(t, k.Client.Patch(t.Context(), crd.Get(), client.RawPatch(types.JSONPatchType, []byte("["+operations+"]"))))
	}
	const storage = `{"op":"add","path":"/spec/versions/0/storage","value":%t},{"op":"add","path":"/spec/versions/1/storage","value":%t}`
	stored := func(name string) *testbed.Object { return k.Object(t, faults.KinThings, "Thing", "default", name) }

	t.Log("An object that is stored in the older version is listed through the provider's own webhook.")
	patchCRD(fmt.Sprintf(storage, false, true))
	testbed.Eventually(t, "the older version to be the stored one, so that it needs no webhook", func() error {
		_, err := k.TryApply(t, "default", kinManifest(faults.KinOldThings, "Thing", "a", `size: "3", scaling: [{count: 2, label: x}]`))
		return err
	})
	patchCRD(fmt.Sprintf(storage, true, false))
	certificates := k.certificate()
	flags, url := k.webhook(certificates)
	leader := k.run("", append(flags, "--webhook-url="+url, "--leader-election")...)
	crd.AwaitField("spec.conversion.webhook.clientConfig.url", url+"/convert")
	old := k.Object(t, faults.KinOldThings, "Thing", "default", "a")
	awaitReadable := func() {
		testbed.Eventually(t, "both versions to be readable", func() error {
			for _, apiVersion := range []string{faults.KinThings, faults.KinOldThings} {
				u := &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": "Thing"}}
				if err := k.Client.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: "a"}, u); err != nil {
					return err
				}
			}
			return nil
		})
	}
	awaitReadable()
	old.AwaitReady()
	check.Equal(t, "what was created", []any{*k.thing("a").Size, *k.thing("a").Scaling}, []any{int64(3), outside.Scaling{Replicas: 2, Label: "x"}})
	for _, part := range []string{"spec.forProvider", "status.atProvider"} {
		check.Equal(t, "the stored "+part, stored("a").Field(part+".scaling"), `{"label":"x","replicas":2}`)
		check.Equal(t, "the older "+part, old.Field(part+".scaling"), `[{"count":2,"label":"x"}]`)
	}

	t.Log("What the stored version cannot say outlasts the provider's writes.")
	old.Patch(`spec: {forProvider: {size: "04", scaling: []}}`)
	old.AwaitReady()
	check.Equal(t, "what was updated", []any{*k.thing("a").Size, k.thing("a").Scaling == nil}, []any{int64(4), true})
	check.Equal(t, "the older spec", old.Field("spec.forProvider"), `{"name":"a","scaling":[],"size":"04"}`)
	check.Equal(t, "the stored spec", stored("a").Field("spec.forProvider"), `{"name":"a","size":4}`)

	t.Log("A value that it cannot hold is kept, and is not taken for an unset field.")
	old.Patch("spec: {forProvider: {size: large}}")
	k.contains(old.Await("Accepted=False/InvalidConfiguration").Message, "spec.forProvider.size: needs a number")
	check.Equal(t, "the size", old.Field("spec.forProvider.size"), "large")
	check.Equal(t, "the updates outside", len(k.out.Calls(outside.Update, "a")), 1)

	_, err := old.TryPatch("spec: {forProvider: {scaling: [{count: 1}, {count: 2}]}}")
	k.contains(fmt.Sprint(err), "spec.forProvider.scaling has 2 items, and takes only one")

	t.Log("A CRD that is applied again, and a new certificate, are put right.")
	before := crd.Field("spec.conversion.webhook.clientConfig.caBundle")
	check.Must(t, controlplane.WriteLoopbackCertificate(certificates))
	k.InstallCRDs(t, kinProject().CRDs)
	crd.Eventually("the new authority", func() error {
		now := crd.Field("spec.conversion.webhook.clientConfig.caBundle")
		return differ(now != "" && now != before, true)
	})
	awaitReadable()

	t.Log("A replica that stands by converts too.")
	flags, url = k.webhook(certificates)
	standby := k.run("", append(flags, "--leader-election")...)
	leader.Kill() // It keeps its lease for some seconds.
	crd.Patch("spec: {conversion: {webhook: {clientConfig: {url: %q}}}}", url+"/convert")
	awaitReadable()
	check.Equal(t, "whether it has begun to reconcile", strings.Contains(standby.Log(), "Reconciling"), false)
	check.Must(t, standby.Terminate())
}
