package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// expectNoWarning fails if the object was ever reported as failing.
func (e *env) expectNoWarning(o *testbed.Object) {
	e.Helper()
	time.Sleep(quiet) // Events are written in the background.
	for _, event := range o.Events() {
		if event.Type == "Warning" {
			e.Errorf("%s has the warning %s: %s", o, event.Reason, event.Message)
		}
	}
}

// expireLogins does so once the plugin is too old to count as fresh.
func (e *env) expireLogins() {
	time.Sleep(quiet + time.Second)
	e.out.ExpireLogins()
}

func TestAShortVaultLoginIsRenewedAndThenForeseen(t *testing.T) {
	const life = 15 * time.Second
	e := sharedVault(t)
	e.config("default", fmt.Sprintf("config: {address: %q, maxLeaseTtlSeconds: %.0f, tokenSecretRef: {name: credentials, key: token}}", e.url, life.Seconds()))
	start := time.Now()
	o := e.apply("Policy", e.ns+"-short", `forProvider: {policy: 'path "a" {capabilities = ["read"]}'}`, pollInterval, "1s").AwaitReady()
	logins := func() int { return e.sent(http.MethodPost, "auth/token/create") }
	o.Eventually("a fourth login", func() error { return differ(logins() >= 4, true) })

	e.contains(e.provider.Tail(e.ns), "expire early")
	if most := 2 + int(time.Since(start)/(life/2)); logins() > most {
		e.Errorf("there were %d logins, want at most %d", logins(), most)
	}
	e.expectNoWarning(o.AwaitReady())
}

func TestEachSortOfCallIsTriedOnAFreshProcess(t *testing.T) {
	t.Parallel()
	for sort, step := range map[string]func(e *env, existing *testbed.Object) *testbed.Object{
		"read": func(e *env, o *testbed.Object) *testbed.Object {
			e.reconcile(o)
			return o
		},
		"create": func(e *env, _ *testbed.Object) *testbed.Object {
			return e.apply("Thing", "b", "forProvider: {name: b}")
		},
		"look before a create": func(e *env, _ *testbed.Object) *testbed.Object {
			return e.apply("Account", "b", "forProvider: {}")
		},
		"import": func(e *env, _ *testbed.Object) *testbed.Object {
			return e.apply("Thing", "b", "forProvider: {name: b}", externalName, e.out.Add(outside.Thing{Name: "b"}).ID)
		},
		"lookup": func(e *env, _ *testbed.Object) *testbed.Object {
			return e.apply("ThingLookup", "b", "forProvider: {name: a}")
		},
	} {
		t.Run(sort, func(t *testing.T) {
			e := shared(t, sdk)
			existing := e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
			e.expireLogins()
			e.expectNoWarning(step(e, existing).AwaitReady())
			check.Equal(e, "logins", len(e.out.Calls(outside.Configure, "")), 2)
			if n := len(e.out.Things("b")); n > 1 {
				e.Errorf("there are %d things named b", n)
			}
		})
	}
}

func TestAPluginHasAMaximumAge(t *testing.T) {
	e := shared(t, sdk)
	e.config("default", fmt.Sprintf("plugin: {maxAge: 2s}, config: {endpoint: %q, tokenSecretRef: {name: credentials, key: token}}", e.endpoint))
	o := e.apply("Thing", "a", "forProvider: {name: a}", pollInterval, "1s").AwaitReady()
	o.Eventually("reads by three processes", func() error {
		processes := map[int]bool{}
		for _, call := range e.out.Calls(outside.Read, "a") {
			processes[call.PID] = true
		}
		return differ(len(processes) >= 3, true)
	})
	e.expectWrites(o, writes{Creates: 1})
	e.expectNoWarning(o)

	for _, age := range []string{"ten minutes", "10", "-1m"} {
		if _, err := e.object("ProviderConfig", "default").TryPatch("spec: {plugin: {maxAge: %q}}", age); err == nil || !strings.Contains(err.Error(), "spec.plugin.maxAge") {
			e.Errorf("the age %q gave the error %v", age, err)
		}
	}
}

func TestAConfigSaysWhetherAPluginTakesIt(t *testing.T) {
	e := shared(t, sdk)
	config := e.object("ProviderConfig", "default")
	config.Annotate(paused, "")
	config.Await("Ready=True/Configured", "Accepted=True")

	e.Log("with no resource, and in the plugin's words")
	e.plant("credentials", "token")
	e.contains(config.Await("Accepted=False/ProviderConfigInvalid", "Ready=False/ProviderConfigInvalid").Message, "is not valid")

	e.Log("it is tried again unasked")
	e.out.RequireToken(e.planted[len(e.planted)-1])
	config.Await("Ready=True/Configured", "Accepted=True")
	e.apply("Thing", "a", "forProvider: {name: a}").AwaitReady()
	config.Await("Ready=True/Available")

	e.Log("a server that is down is no fault of the config")
	down := e.config("down", fmt.Sprintf("config: {endpoint: %q}", "http://"+testbed.FreeAddress(t)))
	e.contains(down.Await("Ready=False/Unavailable", "Accepted=True").Message, "connection refused")
}

// The plugin takes any error in reading a token to mean that it is gone.
func TestAnExpiredVaultLoginIsNotTakenForAbsence(t *testing.T) {
	e := sharedVault(t)
	e.config("default", fmt.Sprintf("config: {address: %q, maxLeaseTtlSeconds: 20, tokenSecretRef: {name: credentials, key: token}}", e.url))
	o := e.apply("Token", "a", "forProvider: {policies: [reader], ttl: 24h, noParent: true}", pollInterval, "1s").AwaitReady()
	first, reads := o.Field("status.atProvider.id"), func() int { return e.sent(http.MethodPost, "auth/token/lookup-accessor") }
	time.Sleep(21 * time.Second)
	want := reads() + 8
	o.Eventually("more reads", func() error { return differ(reads() >= want, true) })
	check.Equal(e, "the token", o.AwaitReady().Field("status.atProvider.id"), first)
	e.expectNoWarning(o)
}
