package e2e

import (
	"bytes"
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/jetway-io/jetway/internal/resource/state"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// A tap stands between a provider and the real API server, and sees every request but the watches.
type tap struct {
	mu       sync.Mutex
	requests []request
	cuts     []*cut
	// delay, if set, sees each request before it goes on.
	delay func(request)
}

type request struct{ method, path, query, body string }

// A cut lets some of the writes for one object through. All later ones hang, and never arrive.
type cut struct {
	name, state string
	left        int
	reached     chan struct{}
}

// tapped is [private] with a tap.
func tapped(t *testing.T, name string, args ...string) (*deployment, *tap) {
	h, tp := lend(t), &tap{}
	options := h.install(name)
	config, err := clientcmd.BuildConfigFromFlags("", options.Kubeconfig)
	check.Must(t, err)
	target, err := url.Parse(config.Host)
	check.Must(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorLog = log.New(io.Discard, "", 0)
	forward.Transport, err = rest.TransportFor(config)
	check.Must(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if tp.admit(r) {
			forward.ServeHTTP(w, r)
		} else {
			<-r.Context().Done()
		}
	}))
	t.Cleanup(server.Close)

	options.Kubeconfig = filepath.Join(testbed.TempDir(t), "kubeconfig")
	check.Must(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"tap": {Server: server.URL}}, Contexts: map[string]*clientcmdapi.Context{"tap": {Cluster: "tap"}}, CurrentContext: "tap",
	}, options.Kubeconfig))
	options.Args = slices.Concat([]string{"--poll=1h", "--max-concurrency=16"}, args)
	return &deployment{name: name, cluster: h.cluster, provider: h.cluster.StartProvider(t, options)}, tp
}

func (tp *tap) admit(r *http.Request) bool {
	if r.URL.Query().Has("watch") {
		return true
	}
	body, _ := io.ReadAll(r.Body) // The API server refuses what is cut short.
	r.Body = io.NopCloser(bytes.NewReader(body))
	seen := request{r.Method, r.URL.Path, r.URL.RawQuery, string(body)}
	tp.mu.Lock()
	delay := tp.delay
	if tp.mu.Unlock(); delay != nil {
		delay(seen)
	}
	tp.mu.Lock()
	defer tp.mu.Unlock()
	tp.requests = append(tp.requests, seen)
	for _, c := range tp.cuts {
		if r.Method != http.MethodGet && seen.subject() != "event" && (strings.Contains(seen.path+seen.body, c.name) || strings.HasSuffix(seen.path, c.state)) {
			if c.left--; c.left == -1 {
				close(c.reached)
			}
			return c.left >= 0
		}
	}
	return true
}

// cutAfter lets n more writes for an object through, events aside. The object's name must be unique in the cluster.
// The channel is closed when the next one is sent.
func (tp *tap) cutAfter(n int, o *testbed.Object) <-chan struct{} {
	c := &cut{o.Name, state.Key{Group: o.GVK.Group, Kind: o.GVK.Kind, Namespace: o.Namespace, Name: o.Name}.SecretName(), n, make(chan struct{})}
	tp.mu.Lock()
	defer tp.mu.Unlock()
	tp.cuts = append(tp.cuts, c)
	return c.reached
}

// hold keeps such requests waiting until release is called, or the test ends.
func (tp *tap) hold(t *testing.T, such func(request) bool) (release func()) {
	ctx, release := context.WithCancel(t.Context())
	tp.mu.Lock()
	defer tp.mu.Unlock()
	tp.delay = func(r request) {
		if such(r) {
			<-ctx.Done()
		}
	}
	return release
}

func (tp *tap) mend() {
	tp.mu.Lock()
	defer tp.mu.Unlock()
	tp.cuts = nil
}

// drain waits until the provider has been silent for a while, and returns its requests since the last call.
// It leaves out those in the namespaces of the tests that had the cluster before.
func (tp *tap) drain(e *env) (requests []request) {
	e.Helper()
	for start := time.Now(); time.Since(start) < testbed.Patience(); {
		time.Sleep(quiet)
		tp.mu.Lock()
		more := slices.DeleteFunc(tp.requests, func(r request) bool {
			return strings.Contains(r.path, "/namespaces/") && !strings.Contains(r.path, "/"+e.ns+"/") && r.subject() != "state"
		})
		tp.requests = nil
		tp.mu.Unlock()
		if requests = append(requests, more...); len(more) == 0 {
			return requests
		}
	}
	e.Fatalf("the provider does not come to rest: %v", requests)
	return nil
}

func (r request) subject() string {
	switch {
	case strings.Contains(r.path, "/events"):
		return "event"
	case strings.Contains(r.path, "/"+testbed.ProviderNamespace+"/secrets"):
		return "state"
	case strings.Contains(r.path, "/secrets"):
		return "Secret"
	case strings.Contains(r.path, "providerconfigs/"):
		return "config"
	case strings.HasSuffix(r.path, "/customresourcedefinitions"):
		return "CRD"
	case strings.HasSuffix(r.path, "/status"):
		return "status"
	case strings.Contains(r.path, ".jetway.io/"):
		return "object"
	}
	return r.path
}

func (r request) String() string { return r.method + " " + r.subject() }
