package e2e

import (
	"fmt"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// The family has no member for the group memo, and may not read that.
const familyRBAC = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kin}
rules:
  - {apiGroups: [kin.m.jetway.io, store.kin.m.jetway.io, net.kin.m.jetway.io], resources: ["*"], verbs: [get, list, watch, create, update, patch]}
  - {apiGroups: ["", coordination.k8s.io], resources: [secrets, configmaps, events, leases], verbs: ["*"]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kin}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kin}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: kin}]
`

func TestFamily(t *testing.T) {
	k := startKin(t)
	k.Apply(t, "", familyRBAC)
	// Nothing here reads a Thing in its other version.
	k.Object(t, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "", faults.KinThingsCRD).Patch("spec: {conversion: {strategy: None, webhook: null}}")
	member := func(name string) *testbed.Provider {
		p := k.run(k.KubeconfigFor("kin"), "--member="+name, "--leader-election")
		p.AwaitLog("Reconciling", 1)
		check.Equal(t, "whether "+name+" has a lease of its own",
			k.Object(t, "coordination.k8s.io/v1", "Lease", testbed.ProviderNamespace, "jetway-kin."+name+"-0-of-1").Exists(), true)
		return p
	}

	t.Log("A member leaves other groups, and the config, alone.")
	links := member("net")
	thing := k.apply(faults.KinThings, "Thing", "thing", "")
	link := k.apply(faults.KinLinks, "Link", "link", "targetIdRef: {name: thing}")
	link.Await("ResolvedRefs=False/RefNotReady")
	testbed.Consistently(t, quiet, "the Thing and the config to be untouched", func() error {
		return differ(fmt.Sprint(thing.Get().GetFinalizers(), k.config.Get().GetFinalizers(), len(k.out.Things("thing"))), "[] [] 0")
	})

	t.Log("A reference leads to another member's resource, and the root counts the users in all groups.")
	member("store")
	root := member("family")
	link.AwaitReady()
	check.Equal(t, "the link's target", k.thing("link").Value, k.thing("thing").ID)
	k.config.AwaitField("status.users", "2")
	check.Equal(t, "the resources in each member's metrics",
		[]float64{links.Metric("crossplane_managed_resource_exists"), root.Metric("crossplane_managed_resource_exists")}, []float64{1, 0})

	t.Log("Only what refers to a group that cannot be read is held up by it.")
	stray := k.apply(faults.KinLinks, "Link", "stray", "memberIdRefs: [{name: note}]")
	k.contains(stray.Await("ResolvedRefs=False/RefNotPermitted").Message, "may not read Note.memo.kin.m.jetway.io")
	stray.Delete()
	stray.AwaitGone()

	t.Log("Deletions keep their order across members.")
	k.config.Delete()
	thing.Delete()
	k.contains(thing.Await("Applied=False/InUse").Message, "Link default/link")
	k.thing("thing")
	link.Delete()
	for _, o := range []*testbed.Object{link, thing, k.config} {
		o.AwaitGone()
	}
	for _, name := range []string{"thing", "link"} {
		check.Equal(t, "the creates and deletes of "+name, []int{len(k.out.Calls(outside.Create, name)), len(k.out.Calls(outside.Delete, name))}, []int{1, 1})
	}
}
