package e2e

import (
	"crypto/rand"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const afterApply = "(known after apply)"

func TestPlanPredictsAndChangesNothing(t *testing.T) {
	bothCLIs(t, []string{sdk, fw}, func(e *env) {
		things := func(value, zone string) []string {
			return []string{
				e.manifest("Thing", "same", "forProvider: {name: same}"),
				e.manifest("Thing", "edited", "forProvider: {name: edited, size: 1, ports: [1], value: "+value+"}, lifecycle: {approval: Automatic}"),
				e.manifest("Thing", "moved", "forProvider: {name: moved, size: 1, ports: [1], zone: "+zone+"}"),
				e.manifest("Thing", "follower", fmt.Sprintf(`forProvider: {name: follower, size: 1, ports: [1]}, valuesFrom: [
					{toFieldPath: value, resourceRef: {apiVersion: %s, kind: Thing, name: moved, fieldPath: status.atProvider.id}},
					{toFieldPath: tags.from, resourceRef: {apiVersion: %[1]s, kind: Thing, name: edited, fieldPath: status.atProvider.value}}]`, e.apiVersion())),
			}
		}
		op := e.admin()
		e.expectForecast(op.plan(1, "", things("one", "a")...), map[string]string{
			"same":     "Create name=>same",
			"edited":   "Create name=>edited ports=>[1] size=>1 value=>one",
			"moved":    "Create name=>moved ports=>[1] size=>1 zone=>a",
			"follower": "Create name=>follower ports=>[1] size=>1 tags[from]=>one value=>" + afterApply,
		})
		check.Equal(e, "the creates", len(e.out.Calls(outside.Create, "")), 0)
		objects := e.settleAll(things("one", "a")...)
		moved, follower := objects[2], objects[3]
		e.contains(op.planText(0, "-n "+e.ns, things("one", "a")...), "No changes.")

		before := e.versions(objects)
		got := op.plan(1, "", things("two", "b")...)
		e.expectForecast(got, map[string]string{
			"same": "None", "edited": "Update value=one>two", "moved": "Replace zone=a>b! ReplacementRequired",
			"follower": "Update tags[from]=one>two value=" + e.thing(moved).ID + ">" + afterApply,
		})
		check.Equal(e, "the dependants", got["moved"].dependants(), []string{e.ns + "/follower"})
		check.Equal(e, "the versions of the objects and their state", e.versions(objects), before)
		for _, o := range objects {
			e.expectWrites(o, writes{Creates: 1})
		}
		check.Equal(e, "the Previews left", op.run(0, "kubectl get previews."+e.name+".m.jetway.io -o name -n "+e.ns), "")

		for _, m := range things("two", "b") {
			e.cluster.Apply(e, e.ns, m)
		}
		moved.Annotate(approve, e.awaitPlan(moved, "Applied=False/ReplacementRequired", "").ID)
		e.awaitThing(moved, "the replacement", func(t outside.Thing) bool { return t.Zone == "b" })
		e.awaitValue(follower, e.thing(moved).ID)
		e.expectWrites(objects[0], writes{Creates: 1})
		e.expectWrites(objects[1], writes{Creates: 1, Updates: 1})
		e.expectWrites(moved, writes{Creates: 2, Deletes: 1})
		op.plan(0, "", things("two", "b")...)
	})
}

func TestPlanFollowsTheFiles(t *testing.T) {
	e := shared(t, sdk)
	op := e.admin()
	password := "planted-" + rand.Text()
	e.planted = append(e.planted, password)
	files := func(secret, colour, zone, team string, more ...string) []string {
		return append([]string{
			fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: %s, other: fixed}}", secret),
			"{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {colour: " + colour + "}}",
			fmt.Sprintf(`{apiVersion: %s, kind: ProviderConfig, metadata: {name: own}, spec: {defaults: [{kind: Thing, forProvider: {tags: {team: %s}}}],
				config: {endpoint: %q, tokenSecretRef: {name: credentials, key: token}}}}`, e.apiVersion(), team, e.endpoint),
			e.manifest("Thing", "user", "forProvider: {name: user, passwordSecretRef: {name: login, key: password}}"),
			e.manifest("Thing", "bystander", "forProvider: {name: bystander, passwordSecretRef: {name: login, key: other}}"),
			e.manifest("Thing", "painted", "forProvider: {name: painted}, valuesFrom: [{toFieldPath: value, configMapKeyRef: {name: settings, key: colour}}]"),
			e.manifest("Thing", "tagged", "providerConfigRef: {kind: ProviderConfig, name: own}, forProvider: {name: tagged}"),
			e.manifest("Thing", "issuer", "forProvider: {name: issuer, zone: "+zone+"}, lifecycle: {replace: Allow}, writeConnectionSecretToRef: {name: issued}"),
			e.manifest("Thing", "holder", "forProvider: {name: holder, passwordSecretRef: {name: issued, key: attribute.token}}"),
			labelled("set: a", e.manifest("Note", "first", "forProvider: {name: first}")),
			e.manifest("Link", "link", "forProvider: {name: link, targetIdRef: {name: issuer}, memberIdSelector: {matchLabels: {set: a}, policy: {resolve: Always}}}"),
		}, more...)
	}

	t.Log("Nothing exists yet, not even one of the configs.")
	got := op.plan(1, "", files(password, "red", "a", "blue")...)
	e.expectForecast(got, map[string]string{
		"user": "Create name=>user password=>(sensitive)", "bystander": "Create name=>bystander password=>(sensitive)",
		"painted": "Create name=>painted value=>red", "tagged": "Create name=>tagged tags[team]=>blue",
		"issuer": "Create name=>issuer zone=>a", "holder": "Create name=>holder password=>(sensitive)", "first": "Create name=>first",
		"link": "Create memberIds=>" + afterApply + " name=>link targetId=>" + afterApply,
	})
	e.contains(fmt.Sprint(got["tagged"].Notes), "has not checked these values")
	e.settleAll(files(password, "red", "a", "blue")...)
	op.plan(0, "", files(password, "red", "a", "blue")...)

	t.Log("No resource but one is edited, and each feels what it reads.")
	first, issuer := e.object("Note", "first").Field("status.atProvider.id"), e.object("Thing", "issuer").Field("status.atProvider.id")
	got = op.plan(1, "", files(password+"-next", "green", "b", "gold", labelled("set: a", e.manifest("Note", "second", "forProvider: {name: second}")))...)
	e.expectForecast(got, map[string]string{
		"user": "Update password=(sensitive)>(sensitive)", "bystander": "None", "painted": "Update value=red>green", "tagged": "Update tags[team]=blue>gold",
		"issuer": "Replace zone=a>b!", "holder": "Update password=(sensitive)>(sensitive)", "first": "None", "second": "Create name=>second",
		"link": fmt.Sprintf(`Update memberIds=[%q]>%s targetId=%s>%[2]s`, first, afterApply, issuer),
	})
	check.Equal(e, "the dependants", got["issuer"].dependants(), []string{e.ns + "/link", e.ns + "/holder"})

	t.Log("A cycle of new resources ends in an error, as applying it would.")
	got = op.plan(2, "", e.manifest("Link", "x", "forProvider: {name: x, targetIdRef: {kind: Link, name: z}}"), e.manifest("Link", "z", "forProvider: {name: z, targetIdRef: {kind: Link, name: x}}"))
	e.expectForecast(got, map[string]string{"x": "None RefNotReady", "z": "None RefNotReady"})
}

func TestPlanOfWhatIsOutside(t *testing.T) {
	e := shared(t, sdk)
	op := e.admin()
	manifests := []string{
		e.manifest("Thing", "drifted", "forProvider: {name: drifted, value: declared}, lifecycle: {approval: Automatic}"),
		e.manifest("Thing", "gone", "forProvider: {name: gone}, lifecycle: {approval: Automatic}"),
		e.manifest("Thing", "manual", "forProvider: {name: manual}"),
		e.manifest("Thing", "paused", "forProvider: {name: paused}"),
		e.manifest("Thing", "frozen", "forProvider: {name: frozen}"),
		e.manifest("ThingLookup", "lookup", "forProvider: {name: drifted}"),
	}
	for _, o := range append(e.settleAll(manifests[:5]...), e.applyYAML("%s", manifests[5])) {
		o.AwaitReady()
	}
	// A real reconcile may come at any time, and must not repair these two.
	for _, name := range []string{"drifted", "gone"} {
		o := e.object("Thing", name)
		o.Patch("spec: {lifecycle: {approval: Manual}}")
		e.reconcile(o)
	}
	e.out.Edit("drifted", func(t *outside.Thing) { t.Value = "meddled" })
	e.out.Remove("gone")
	stray := e.out.Add(outside.Thing{Name: "stray", Value: "found"})
	looked := len(e.out.Calls(outside.Read, "nowhere"))

	got := op.plan(2, "", manifests[0], manifests[1], manifests[5],
		e.manifest("Thing", "manual", "forProvider: {name: manual, value: new}, lifecycle: {approval: Manual}"),
		e.manifest("Thing", "paused", "forProvider: {name: paused, value: new}", paused, "true"),
		e.manifest("Thing", "frozen", "forProvider: {name: frozen, value: new}, managementPolicies: [Observe, Create, Delete]"),
		e.manifest("Thing", "adopter", "forProvider: {name: stray, value: wanted}", externalName, stray.ID),
		e.manifest("Thing", "invalid", "forProvider: {name: invalid, size: -1}"),
		e.manifest("Thing", "valid", "forProvider: {name: valid}"),
		e.manifest("Thing", "misspelt", "forProvider: {name: misspelt, valeu: x}"),
		e.manifest("Thing", "listed", "forProvider: {name: listed}, writeConnectionSecretToRef: [{name: out}]"),
		e.manifest("Thinng", "unknown", "forProvider: {name: unknown}"),
		e.manifest("ThingLookup", "new-lookup", "forProvider: {name: nowhere}"),
		e.manifest("Link", "link", "forProvider: {name: link, targetIdRef: {kind: ThingLookup, name: new-lookup}}"))
	e.expectForecast(got, map[string]string{
		"drifted": "Update value=meddled>declared", "gone": "Create name=>gone", "manual": "Update value=>new ApprovalRequired", "paused": "None", "frozen": "None",
		"adopter": "Update value=found>wanted", "invalid": "None InvalidConfiguration", "valid": "Create name=>valid", "misspelt": "None", "listed": "None", "unknown": "None",
		"lookup": "None", "new-lookup": "None", "link": "Create name=>link targetId=>" + afterApply,
	})
	e.contains(got["gone"].Cause, "deleted outside")
	e.contains(fmt.Sprint(got["paused"].Notes, got["frozen"].Notes, got["adopter"].Notes), "is paused", "policies leave it so", "Adopts")
	e.contains(got["invalid"].Error, "spec.forProvider.size")
	e.contains(got["misspelt"].Error, `unknown field "spec.forProvider.valeu"`)
	e.contains(got["listed"].Error, `spec.writeConnectionSecretToRef in body must be of type object: "array"`)
	e.contains(got["unknown"].Error, "no kind Thinng", `"Thing"`)
	check.Equal(e, "the notes on the Lookups", []int{len(got["lookup"].Notes), len(got["new-lookup"].Notes)}, []int{0, 1})
	check.Equal(e, "the reads for the new Lookup", len(e.out.Calls(outside.Read, "nowhere")), looked)
	check.Equal(e, "the writes outside", []int{len(e.out.Calls(outside.Create, "")), len(e.out.Calls(outside.Update, ""))}, []int{5, 0})
	check.Equal(e, "the adopter's state", len(e.states(e.object("Thing", "adopter"))), 0)
}

func TestPlanPrunes(t *testing.T) {
	e := shared(t, sdk)
	op := e.admin()
	app := func(kind, name, spec string) string { return labelled("app: shop", e.manifest(kind, name, spec)) }
	kept := app("Thing", "kept", "forProvider: {name: kept}")
	objects := e.settleAll(kept,
		app("Thing", "dropped", "forProvider: {name: dropped}"),
		app("Link", "dropped-too", "forProvider: {name: dropped-too, targetIdRef: {name: dropped}}"),
		app("Thing", "used", "forProvider: {name: used}"),
		app("Thing", "orphan", "forProvider: {name: orphan}, managementPolicies: [Observe, Create, Update]"),
		e.manifest("Link", "outsider", "forProvider: {name: outsider, targetIdRef: {name: used}}"),
		e.manifest("Link", "far", "forProvider: {name: far, targetIdRef: {kind: Link, name: outsider}}"))

	op.plan(0, "-l app=shop", kept)
	got := op.plan(2, "--prune -l app=shop", kept, app("Link", "late", "forProvider: {name: late, targetIdRef: {name: orphan}}"))
	e.expectForecast(got, map[string]string{"kept": "None", "dropped": "Delete", "dropped-too": "Delete", "used": "Delete InUse", "orphan": "None", "late": "None RefNotFound"})
	check.Equal(e, "the dependants", got["used"].dependants(), []string{e.ns + "/far", e.ns + "/outsider"})
	e.contains(fmt.Sprint(got["orphan"].Notes), "external resource stays")
	check.Equal(e, "the deletes", len(e.out.Calls(outside.Delete, "")), 0)

	for _, o := range objects[1:5] {
		o.Delete()
	}
	objects[3].Await("Applied=False/InUse")
	objects[1].AwaitGone()
	objects[4].AwaitGone()
	check.Equal(e, "what is left outside", []int{len(e.out.Things("dropped")), len(e.out.Things("used")), len(e.out.Things("orphan"))}, []int{0, 1, 1})
}

func TestPlanMergesAsTheApplyWould(t *testing.T) {
	e := shared(t, sdk)
	op, dir := e.admin(), t.TempDir()
	thing := func(name, fields string) string {
		return e.manifest("Thing", name, "forProvider: {name: "+name+fields+"}")
	}
	ways := map[string]string{"client": "apply", "server": "apply --server-side --field-manager=flux", "helm": "create --field-manager=helm", "created": "create"}
	for name, verb := range ways {
		op.run(0, "kubectl "+verb+" -n "+e.ns+" -f "+e.writeFile(t.TempDir(), "thing.yaml", thing(name, ", value: old")))
		o := e.object("Thing", name)
		o.Patch("spec: {forProvider: {tags: {by: hand}}}")
		e.awaitThing(o, "the tag", func(t outside.Thing) bool { return t.Tags["by"] == "hand" })
		e.objects = append(e.objects, o.AwaitReady())
	}
	// What another has set stays. What the last apply has set goes, where that is on record.
	e.expectForecast(op.plan(1, "", thing("client", ""), thing("server", ""), thing("helm", ""), thing("created", "")),
		map[string]string{"client": "Update value=old>", "server": "Update value=old>", "helm": "Update value=old>", "created": "None"})
	op.plan(0, "--field-manager=newcomer", thing("server", ""))
	e.object("Thing", "client").Annotate(paused, "true")
	e.contains(op.planText(0, "-n "+e.ns, strings.Replace(thing("client", ""), ", annotations: {}", "", 1)), "is paused")

	t.Log("Files are taken as people save them, and as programs print them.")
	e.writeFile(dir, "saved.yaml", "\uFEFF"+strings.ReplaceAll(op.run(0, "kubectl get things."+e.name+".m.jetway.io -o yaml -n "+e.ns), "\n", "\r\n"))
	e.writeFile(dir, "deep/helm.yml", "---\n# Source: chart/empty.yaml\n---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: app}}\n")
	e.contains(op.run(0, "kubectl jetway plan "+dir), "No changes. Passed over 1 object of another kind.")

	rendered := func(metadata, resource, uid, value string) string {
		return fmt.Sprintf(`{apiVersion: %s, kind: Thing, metadata: {%s, labels: {crossplane.io/composite: site}, annotations: {crossplane.io/composition-resource-name: %s},
			ownerReferences: [{apiVersion: example.org/v1, kind: Site, name: site, controller: true, uid: %q}]},
			spec: {providerConfigRef: {kind: ProviderConfig, name: default}, forProvider: {name: %[3]s, value: %[5]s}}}`, e.apiVersion(), metadata, resource, uid, value)
	}
	e.settleAll(rendered("name: site-x7k2p", "main", "1234", "one"), rendered("name: site-9qq4z", "spare", "1234", "one"))
	e.expectForecast(op.plan(1, "--prune -l crossplane.io/composite=site", "{apiVersion: example.org/v1, kind: Site, metadata: {name: site}}",
		rendered("generateName: site-", "main", "", "two"), rendered("generateName: site-", "extra", "", "one")),
		map[string]string{"site-x7k2p": "Update value=one>two", "site-new2": "Create name=>extra value=>one", "site-9qq4z": "Delete"})

	fresh := strings.Replace(thing("early", ""), "metadata: {", "metadata: {namespace: "+e.ns+"-new, ", 1)
	e.contains(op.planText(1, "", "{apiVersion: v1, kind: Namespace, metadata: {name: "+e.ns+"-new}}", fresh), "+ Create Thing "+e.ns+"-new/early", "does not exist yet")
	e.contains(op.planText(2, "", fresh), `namespaces "`+e.ns+`-new" not found`)
}

func TestPlanIsColouredOnlyOnATerminal(t *testing.T) {
	e := shared(t, sdk)
	op := e.admin()
	file := e.writeFile(t.TempDir(), "thing.yaml", e.manifest("Thing", "a", `forProvider: {name: a, value: "\e[2Jgone"}`))
	onTerminal := func(variables ...string) string {
		screen, terminal := op.terminal()
		cmd := op.command("jetway plan -n " + e.ns + " " + file)
		cmd.Stdout, cmd.Env = terminal, append(variables, cmd.Env...)
		check.Must(e, cmd.Start())
		terminal.Close()
		shown, _ := io.ReadAll(screen) // It ends in an error once the command has closed its side.
		_ = cmd.Wait()
		check.Equal(e, "the exit status", cmd.ProcessState.ExitCode(), 1)
		return string(shown)
	}
	e.contains(onTerminal(), "\x1b[32m+ Create Thing "+e.ns+"/a\x1b[0m", `value: \x1b[2Jgone`)
	for _, plain := range []string{onTerminal("NO_COLOR=1"), op.run(1, "jetway plan -n "+e.ns+" "+file), op.run(1, "jetway plan -o json -n "+e.ns+" "+file)} {
		if e.contains(plain, "[2Jgone"); strings.Contains(plain, "\x1b") {
			e.Errorf("the output has an escape: %q", plain)
		}
	}
}

func TestPlanHoldsUpNoRealWork(t *testing.T) {
	e := shared(t, sdk)
	slow, crashing := e.manifest("Thing", "slow", "forProvider: {name: slow}"), e.manifest("Thing", "crashing", "forProvider: {name: crashing}")
	e.settleAll(slow, crashing)
	op := e.admin()

	t.Log("While a plan hangs, a create goes on. A plan that crashes the plugin does not cut it off.")
	hung := e.out.Inject(outside.Fault{Op: outside.Read, Name: "slow", Hold: true})
	planning := op.start("jetway plan -n "+e.ns+" "+e.writeFile(t.TempDir(), "slow.yaml", slow), nil)
	e.awaitHit(e.object("Thing", "slow"), hung)
	creating := e.out.Inject(outside.Fault{Op: outside.Create, Name: "real", Hold: true})
	made := e.apply("Thing", "real", "forProvider: {name: real}")
	e.awaitHit(made, creating)

	planning.PressCtrlC()
	testbed.Eventually(e, "the interrupted command to delete its Preview", func() error {
		return differ(op.run(0, "kubectl get previews.sdk.m.jetway.io -o name -n "+e.ns), "")
	})
	crash := e.out.Inject(outside.Fault{Op: outside.Read, Name: "crashing", Error: "boom", Panic: true})
	e.contains(op.plan(2, "", crashing)["crashing"].Error, "boom")
	crash.Lift()
	creating.Lift()
	made.AwaitReady()
	e.expectWrites(made, writes{Creates: 1})
	check.Equal(e, "whether the resource is set apart", e.object("Thing", "crashing").Condition("Isolated").Status == "True", false)
}
