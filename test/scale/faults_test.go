//go:build scale

package scale

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/watch"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

var loginRun = flag.Duration("logins", 10*time.Minute, "length of the run with a short Vault login")

var (
	faultyProject = sync.OnceValue(func() testbed.Project { return faults.Generate(&suite, "fw") })
	vaultProject  = sync.OnceValue(func() testbed.Project {
		return testbed.Generate(&suite, "vault", testbed.PluginDir(&suite, "hashicorp/vault"), `
apiVersion: jetway.io/v1alpha1
kind: Provider
name: vault
terraform: {source: hashicorp/vault, version: 5.9.0}
api: {grouping: Flat}
include: [vault_identity_entity]
dataSources: {exclude: ["*"]}`)
	})
)

func faultyConfig(name, endpoint string) string {
	return fmt.Sprintf("{apiVersion: fw.m.jetway.io/v1alpha1, kind: ClusterProviderConfig, metadata: {name: %s}, spec: {config: {endpoint: %q}}}", name, endpoint)
}

// faultyThing is a resource of an outside system that can be made to misbehave.
func faultyThing(endpoint string) subject {
	return subject{
		project:  faultyProject,
		resource: schema.GroupVersionResource{Group: "fw.m.jetway.io", Version: "v1alpha1", Resource: "things"}, kind: "Thing",
		config:      func() string { return faultyConfig("default", endpoint) },
		forProvider: func(name string) string { return "name: " + name }, observed: true,
	}
}

// A gateway counts the requests to a real Vault, and can fail them.
type gateway struct {
	requests, logins atomic.Int64
	// failure is the status of every answer, unless it is zero.
	failure atomic.Int64
}

// vaultEntity returns a subject whose plugin logs in for the given time.
func vaultEntity(t *testing.T, login time.Duration) (subject, *gateway) {
	vault, g := testbed.StartVault(t), &gateway{}
	vault.Call(t, http.MethodPut, "sys/policies/acl/all", `{"policy": %q}`, `path "*" { capabilities = ["create", "read", "update", "delete", "list", "sudo"] }`)
	proxy := vault.Proxy()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if g.requests.Add(1); strings.HasSuffix(r.URL.Path, "/auth/token/create") {
			g.logins.Add(1)
		}
		if code := g.failure.Load(); code != 0 {
			http.Error(w, `{"errors": ["failing"]}`, int(code))
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return subject{
		project:  vaultProject,
		resource: schema.GroupVersionResource{Group: "vault.m.jetway.io", Version: "v1alpha1", Resource: "identityentities"}, kind: "IdentityEntity",
		config: func() string {
			return fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: vault}, stringData: {token: %s}}
---
{apiVersion: vault.m.jetway.io/v1alpha1, kind: ClusterProviderConfig, metadata: {name: default}, spec: {config: {
  address: %q, maxLeaseTtlSeconds: %.0f, tokenSecretRef: {namespace: %s, name: vault, key: token}}}}`,
				vault.Token(t, "all"), server.URL, login.Seconds(), testbed.ProviderNamespace)
		},
		forProvider: func(name string) string { return "name: " + name },
	}, g
}

// watchFailures returns a function that gives, by name, the message of each object that has had Synced False since this call.
func (s *deployment) watchFailures() func() map[string]string {
	failed := map[string]string{}
	list, err := s.objects.List(s.t.Context(), metav1.ListOptions{})
	check.Must(s.t, err)
	events, err := watch.NewRetryWatcherWithContext(s.t.Context(), list.GetResourceVersion(), &cache.ListWatch{WatchFuncWithContext: s.objects.Watch})
	check.Must(s.t, err)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for event := range events.ResultChan() {
			if u, ok := event.Object.(*unstructured.Unstructured); ok && testbed.ConditionOf(u, "Synced").Status == "False" {
				failed[u.GetName()] = testbed.ConditionOf(u, "Synced").Message
			}
		}
	}()
	return func() map[string]string {
		select {
		case <-ended:
			s.t.Fatal("the watch has ended early")
		default:
		}
		events.Stop()
		<-ended
		return failed
	}
}

// count returns how many objects have all of the conditions True.
func (s *deployment) count(conditions ...string) (n int) {
	list, err := s.objects.List(s.t.Context(), metav1.ListOptions{})
	check.Must(s.t, err)
	for _, u := range list.Items {
		if !slices.ContainsFunc(conditions, func(c string) bool { return testbed.ConditionOf(&u, c).Status != "True" }) {
			n++
		}
	}
	return n
}

func TestShortLogin(t *testing.T) {
	subject, vault := vaultEntity(t, 30*time.Second)
	s := subject.start(t, 5*time.Second)
	start := time.Now()
	s.create()
	failures := s.watchFailures()
	for range 9 {
		s.create()
	}
	changes := 0
	for ticks := time.Tick(7 * time.Second); time.Since(start) < *loginRun; <-ticks {
		o, _ := s.create()
		o.Delete()
		o.AwaitGone()
		changes += 2
	}
	failed := failures()
	for name, message := range failed {
		t.Logf("%s: %s", name, message)
	}
	figure(t, "minutes", time.Since(start).Minutes())
	figure(t, "polls", s.counters().polls)
	figure(t, "creates and deletes", float64(changes))
	atMost(t, "objects that were ever not Synced", float64(len(failed)), 0)
	atMost(t, "logins a minute", float64(vault.logins.Load())/time.Since(start).Minutes(), 3)
}

func TestSilentServer(t *testing.T) {
	const n, creates, rounds = 1000, 40, 9
	silent, silentURL := faults.Serve(t)
	_, healthyURL := faults.Serve(t)
	s := faultyThing(silentURL).start(t, 10*time.Second)
	s.cluster.Apply(t, "", faultyConfig("healthy", healthyURL))
	measure := func() float64 {
		var times []float64
		for range rounds {
			_, d := s.createWith("healthy")
			times = append(times, d.Seconds())
			time.Sleep(time.Second)
		}
		return median(times)
	}
	s.createWith("healthy")
	usual := measure()
	figure(t, "Ready on an idle provider, s", usual)

	s.seed(n)
	s.awaitPolls(n)
	hold := silent.Inject(outside.Fault{Hold: true})
	testbed.Eventually(t, "the silent server to hold all workers", func() error { return reached(float64(hold.Hits()), 32) })
	atMost(t, "beside 1,000 silent polls / idle", measure()/usual, 2)
	hold.Lift()

	hold = silent.Inject(outside.Fault{Op: outside.Create, Hold: true})
	for range creates {
		s.cluster.Apply(t, namespace, s.manifest(newName(), "default"))
	}
	testbed.Eventually(t, "silent creates to hold all CLI slots", func() error { return reached(float64(hold.Hits()), 4) })
	atMost(t, "beside 40 silent creates too / idle", measure()/usual, 2)
	hold.Lift()
}

func TestOutage(t *testing.T) {
	const n, poll, length = 35, 10 * time.Second, 2 * time.Minute
	subject, vault := vaultEntity(t, time.Hour)
	s := subject.start(t, poll)
	for range n {
		s.create()
	}
	rate := func(d time.Duration) float64 {
		before := vault.requests.Load()
		time.Sleep(d)
		return float64(vault.requests.Load()-before) / d.Seconds()
	}
	time.Sleep(poll)
	healthy := rate(3 * poll)
	figure(t, "requests a second when healthy", healthy)
	for _, code := range []int64{http.StatusTooManyRequests, http.StatusInternalServerError} {
		t.Run(fmt.Sprint(code), func(t *testing.T) {
			before, written := s.counters(), s.statusWrites()
			vault.failure.Store(code)
			atMost(t, "requests in the outage / healthy", rate(length)/healthy, 1)
			atMost(t, "status writes per resource", (s.statusWrites()-written)/n, 1)
			atMost(t, "CLI runs", s.counters().since(before).cliRuns, 0)
			atMost(t, "resources that claim to be Synced", float64(s.count("Synced")), 0)

			vault.failure.Store(0)
			start := time.Now()
			testbed.Eventually(t, "all to recover", func() error { return reached(float64(s.count("Ready", "Synced")), n) })
			atMost(t, "polls until all are Ready", time.Since(start).Seconds()/poll.Seconds(), 2)
			time.Sleep(3 * poll)
		})
	}
}

// statusWrites returns how often the API server has written the status of a resource.
func (s *deployment) statusWrites() (n float64) {
	page, err := kubernetes.NewForConfigOrDie(s.cluster.Config).RESTClient().Get().AbsPath("/metrics").DoRaw(s.t.Context())
	check.Must(s.t, err)
	for line := range strings.Lines(string(page)) {
		if strings.HasPrefix(line, "apiserver_request_total{") && strings.Contains(line, `resource="`+s.resource.Resource+`"`) && strings.Contains(line, `subresource="status"`) {
			var value float64
			_, err := fmt.Sscan(line[strings.LastIndexByte(line, ' ')+1:], &value)
			check.Must(s.t, err)
			n += value
		}
	}
	if n == 0 {
		s.t.Fatal("the API server counts no status write at all")
	}
	return n
}
