package e2e

import (
	"fmt"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// allow lets other namespaces refer to this one's resources.
func (e *env) allow(namespaces string) *testbed.Object {
	e.Helper()
	return e.cluster.Apply(e, e.ns, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: jetway-references}, data: {allowedNamespaces: %q}}", namespaces))
}

func TestANamespaceAllowsReferencesFromAnother(t *testing.T) {
	d := share(t, sdk, "tofu")
	owner, user := d.env(t), d.env(t)
	const refused = "ResolvedRefs=False/RefNotPermitted"
	link := user.apply("Link", "link", "forProvider: {name: link, targetIdRef: {kind: Thing, namespace: "+owner.ns+", name: a}}")
	absent := link.Await(refused).Message
	target := owner.apply("Thing", "a", "lifecycle: {replace: Allow}, forProvider: {name: a}").AwaitReady()
	owner.allow("others")
	user.reconcile(link)
	check.Equal(t, "the refusal once the target exists", link.Await(refused).Message, absent)
	user.expectWrites(link, writes{})

	t.Log("A grant wakes the reference, which then follows its target.")
	grant := owner.allow("others, " + user.ns)
	user.awaitValue(link, owner.thing(target).ID)
	link.AwaitField("status.references[0].namespace", owner.ns)
	target.Patch("spec: {forProvider: {zone: west}}")
	user.awaitValue(link, owner.thing(target.AwaitReady()).ID)

	t.Log("A selector waits for a match there.")
	chooser := user.apply("Link", "chooser", "forProvider: {name: chooser, targetIdSelector: {kind: Thing, namespace: "+owner.ns+", matchLabels: {shared: x}}}")
	chooser.Await("ResolvedRefs=False/RefNotFound")
	target.Patch("metadata: {labels: {shared: x}}")
	id := owner.thing(target).ID
	user.awaitValue(chooser, id)

	t.Log("Users hold up a deletion until the grant is withdrawn, even one that is paused.")
	chooser.AwaitReady().Annotate(paused, "true")
	chooser.Await("Synced=False/ReconcilePaused")
	target.Delete()
	owner.contains(target.Await("Applied=False/InUse").Message, "link", "chooser")
	owner.thing(target)
	grant.Delete()
	target.AwaitGone()
	check.Equal(t, "things left outside", len(owner.out.Things("a")), 0)
	link.Await(refused)
	check.Equal(t, "the references on record", link.Field("status.references"), "")
	check.Equal(t, "the value outside", user.thing(link).Value, id)
	user.destroy(link)
}

func TestTheOperatorAllowsReferencesAcrossNamespaces(t *testing.T) {
	d := private(t, sdk, "--cross-namespace-references")
	owner, user := d.env(t), d.env(t)
	link := user.apply("Link", "link", "forProvider: {name: link, targetIdRef: {kind: Thing, namespace: "+owner.ns+", name: a}}")
	target := owner.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
	user.awaitValue(link, owner.thing(target).ID)

	target.Delete()
	target.Await("Applied=False/InUse")
	user.destroy(link)
	target.AwaitGone()
}
