package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// polledNotes applies n resources that are polled each second, and waits for them.
func (e *env) polledNotes(n int) []*testbed.Object {
	e.Helper()
	objects := e.notes(n)
	for _, o := range objects {
		o.AwaitReady().Annotate(pollInterval, "1s")
	}
	return objects
}

func TestAFailingServerGetsFewerCalls(t *testing.T) {
	t.Parallel()
	for _, failure := range []string{"429 Too Many Requests", "403 permission denied"} {
		t.Run(failure[:3], func(t *testing.T) {
			e := shared(t, sdk)
			objects, config := e.polledNotes(8), e.object("ProviderConfig", "default")
			fault := e.out.Inject(outside.Fault{Op: outside.Read, Error: failure})
			e.contains(config.Await("Ready=False/Unavailable").Message, failure[:3])
			versions := func() (all []string) {
				for _, o := range append(objects, config) {
					all = append(all, o.Get().GetResourceVersion())
				}
				return all
			}
			for _, o := range objects {
				o.Await("Synced=False")
			}
			time.Sleep(quiet)

			// While healthy, each of the eight was read in each second.
			start, before, written := time.Now(), fault.Hits(), versions()
			config.Eventually("more probes", func() error { return differ(fault.Hits() >= before+5, true) })
			if calls, most := fault.Hits()-before, int(time.Since(start).Seconds())+2; calls > most {
				e.Errorf("the server got %d calls in the time of %d probes", calls, most)
			}
			check.Equal(e, "the versions of the objects", versions(), written)

			e.Log("what a user asks for does not wait")
			e.awaitValue(e.apply("Note", "new", "forProvider: {name: new, value: one}"), "one")

			fault.Lift()
			for _, o := range objects {
				e.expectWrites(o.AwaitReady(), writes{Creates: 1})
			}
			config.Await("Ready=True/Available")
		})
	}
}

func TestBrokenResourcesDoNotHoldUpHealthyOnes(t *testing.T) {
	e := shared(t, sdk)
	objects := e.polledNotes(5)
	for _, o := range objects[:4] {
		e.out.Inject(outside.Fault{Op: outside.Read, Name: o.Name, Error: "500 this one is corrupt"})
	}
	for _, o := range objects[:4] {
		o.Eventually("its own error", func() error { return differ(strings.Contains(o.Condition("Synced").Message, "corrupt"), true) })
	}
	healthy, config := objects[4], e.object("ProviderConfig", "default")
	e.awaitReads(healthy, 3)
	config.Await("Ready=True/Available")
	versions := healthy.AwaitReady().Get().GetResourceVersion() + config.Get().GetResourceVersion()
	e.awaitReads(healthy, 4)
	check.Equal(e, "the versions", healthy.Get().GetResourceVersion()+config.Get().GetResourceVersion(), versions)
}

func TestASilentServerTakesNothingFromOtherConfigs(t *testing.T) {
	d := private(t, sdk, "--max-reconcile-rate=2", "--max-concurrency=1", "--read-timeout=1h")
	silent, e := d.env(t), d.env(t)
	objects := silent.polledNotes(4)
	hold := silent.out.Inject(outside.Fault{Op: outside.Read, Hold: true})
	objects[0].Eventually("all workers to be taken", func() error { return differ(hold.Hits(), 2) })

	o := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
	e.poll(o, 2)
	check.Equal(e, "calls to the silent server", hold.Hits(), 2)
	hold.Lift()
}

func TestACallHasADeadline(t *testing.T) {
	e := private(t, sdk, "--read-timeout=3s").env(t)
	o, config := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady(), e.object("ProviderConfig", "default")
	hold := e.out.Inject(outside.Fault{Op: outside.Read, Hold: true})
	o.Annotate(requestedAt, "now")
	e.contains(config.Await("Ready=False/Unavailable").Message, "timed out")
	e.contains(o.Await("Synced=False").Message, "no answer came within")
	hold.Lift()
	config.Await("Ready=True/Available")

	e.Log("a resource that is only slow gets the time that it needs")
	slow := e.out.Inject(outside.Fault{Op: outside.Read, Name: "slow", Delay: 4 * time.Second})
	e.expectWrites(e.apply("Thing", "slow", "forProvider: {name: slow}").AwaitReady(), writes{Creates: 1})
	check.Equal(e, "whether a read was given up", slow.Hits() > 1, true)
}

func TestAConfigCanCapItsCalls(t *testing.T) {
	e := shared(t, sdk)
	objects := e.polledNotes(6)
	config := e.object("ProviderConfig", "default")
	config.Patch("spec: {plugin: {callsPerSecond: 2}}")
	config.Await("Accepted=True")
	e.awaitReads(objects[0], 2)

	start, before := time.Now(), len(e.out.Calls(outside.Read, ""))
	for _, o := range objects {
		e.awaitReads(o, 1)
	}
	if calls, most := len(e.out.Calls(outside.Read, ""))-before, int(2*time.Since(start).Seconds())+3; calls > most {
		e.Errorf("there were %d calls, want at most %d", calls, most)
	}
	objects[0].Patch("spec: {forProvider: {value: two}}")
	e.awaitValue(objects[0], "two")
}

func TestOneConfigGetsAPartOfTheApplies(t *testing.T) {
	d := private(t, sdk, "--max-applies=8")
	slow, e := d.env(t), d.env(t)
	hold := slow.out.Inject(outside.Fault{Op: outside.Create, Hold: true})
	objects := slow.notes(3)
	objects[0].Eventually("two creates, and one that waits", func() error {
		waiting := 0
		for _, o := range objects {
			waiting += strings.Count(o.Condition("Applied").Message, "--max-applies")
		}
		return differ([2]int{hold.Hits(), waiting}, [2]int{2, 1})
	})
	e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
	check.Equal(e, "slow creates", hold.Hits(), 2)
	hold.Lift()
	for _, o := range objects {
		slow.expectWrites(o.AwaitReady(), writes{Creates: 1})
	}
}

func TestAnAPIServerThatRefusesAConfigsStatusIsShownAndSpared(t *testing.T) {
	e := shared(t, sdk)
	config := e.object("ProviderConfig", "default")
	config.Await("Accepted=True")
	e.cluster.Apply(e, "", fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: [UPDATE], resources: [providerconfigs/status]}]
  validations: [{expression: "false", message: frozen by policy}]`, e.ns))
	binding := e.cluster.Apply(e, "", fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding,
		metadata: {name: %[1]s}, spec: {policyName: %[1]s, validationActions: [Deny]}}`, e.ns))
	config.Eventually("the policy to take effect", func() error {
		patch := client.RawPatch("application/merge-patch+json", []byte(`{"status":{"users":7}}`))
		return differ(e.cluster.Client.Status().Patch(context.Background(), config.Get(), patch, client.DryRunAll) != nil, true)
	})

	e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
	e.contains(e.awaitEvent(config, "Warning"), "frozen by policy")
	config.Eventually("the retries to slow down", func() error { return differ(strings.Contains(e.provider.Tail(e.ns), `"retryIn":"8s"`), true) })
	binding.Delete()
	config.AwaitField("status.users", "1")
}

func TestAnOutageEndsWhenItsResourcesMoveAway(t *testing.T) {
	e := shared(t, sdk)
	o := e.apply("Note", "a", "providerConfigRef: {kind: ProviderConfig, name: first}, forProvider: {name: a}", pollInterval, "1s")
	other, url := faults.Serve(e)
	other.Inject(outside.Fault{Op: outside.Create, Error: "503 Service Unavailable"})
	first := e.config("first", fmt.Sprintf("config: {endpoint: %q}", url))
	first.Await("Ready=False/Unavailable")
	o.Patch("spec: {providerConfigRef: {name: default}}")
	e.expectWrites(o.AwaitReady(), writes{Creates: 1})
	first.Await("Ready=True")
}
