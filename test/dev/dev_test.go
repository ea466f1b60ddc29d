//go:build dev

package dev

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/pkg/apis"
)

const (
	sdkAPI = "sdk.m.jetway.io/v1alpha1"
	kept   = "The provider keeps running as it was."
)

func sdkConfig(url string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: ClusterProviderConfig, metadata: {name: default}, spec: {config: {endpoint: %q}}}\n", sdkAPI, url)
}

func sdkObject(kind, name string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {forProvider: {name: %[3]s}}}\n", sdkAPI, kind, name)
}

// TestDev is one working day, since each start of a control plane is costly.
func TestDev(t *testing.T) {
	t.Parallel()
	const project = "_build/providers/dev"
	defer testbed.Lock(t, "test-dev")()
	mirror, dir := faults.Init(t, "sdk", project), testbed.Root(project)
	config := filepath.Join(dir, "jetway.yaml")
	original := read(t, config)
	write(t, config, original+"exclude: [sdk_meta]\n")
	check.Must(t, os.Remove(filepath.Join(dir, "jetway.lock")))
	out, url := faults.Serve(t)
	copied := filepath.Join(t.TempDir(), "new folder", "kubeconfig")
	args := []string{"dev", dir, "--plugin-dir", mirror}

	dev := start(t, append(args, "--kubeconfig-out", copied)...)
	dev.AwaitLog(ready, 1)
	contains(t, dev.Log(), "export KUBECONFIG='"+copied+"'")
	cluster, kubeconfig := testbed.Connect(t, copied), read(t, copied)
	if cluster.Object(t, sdkAPI, "ClusterProviderConfig", "", "default").Exists() {
		t.Error("a provider that requires an endpoint got an empty config")
	}
	contains(t, dev.Log(), "clusterproviderconfig.yaml")
	cluster.Apply(t, "default", sdkConfig(url)+"---\n"+sdkObject("Thing", "first")).AwaitReady()
	dev.AwaitLog("Thing default/first: Created the external resource", 1)

	expectPrivate(t, dev, cluster, dir, copied)
	expectExit(t, start(t, args...), 2, "`jetway dev` is already running")

	t.Log("Edits that cannot be used leave the provider running.")
	check.Must(t, os.RemoveAll(filepath.Join(dir, ".jetway", "draft"))) // The API is published.
	pid := child(t, dev, "provider").PID
	write(t, config, original+"exclude: [sdk_meta]\nexclud: []\n")
	dev.AwaitLog(kept, 1)
	contains(t, dev.Log(), fmt.Sprintf("jetway.yaml:%d:1: unknown key", strings.Count(original, "\n")+2))
	write(t, config, strings.Replace(original, "volatile: [read_at]", "kind: Memo", 1)+"exclude: [sdk_meta]\n")
	dev.AwaitLog(kept, 2)
	contains(t, dev.Log(), "--accept-breaking")
	check.Equal(t, "the provider's process", child(t, dev, "provider").PID, pid)

	t.Log("A provider that does not start is rolled back.")
	hook := filepath.Join(dir, "cmd", "provider", "hook.go")
	write(t, hook, "package main\n\nfunc init() { panic(\"a bad hook\") }\n")
	write(t, config, original+"exclude: [sdk_meta]\n")
	dev.AwaitLog(kept, 3)
	contains(t, dev.Log(), "panic: a bad hook")
	cluster.Apply(t, "default", sdkObject("Note", "second")).AwaitReady()

	t.Log("A good edit brings its kind.")
	if _, err := cluster.Client.RESTMapper().RESTMapping(schema.GroupKind{Group: "sdk.m.jetway.io", Kind: "Meta"}); !meta.IsNoMatchError(err) {
		t.Fatalf("the excluded kind is served: %v", err)
	}
	write(t, config, original)
	check.Must(t, os.Remove(hook))
	dev.AwaitLog(changed, 1)
	cluster.Apply(t, "default", "{apiVersion: "+sdkAPI+", kind: Meta, metadata: {name: m}, spec: {forProvider: {}, managementPolicies: [Observe]}}").
		Await("Applied=False/ImportFailed")

	t.Log("A provider that dies comes back, and a deleted namespace takes its resources along.")
	child(t, dev, "provider").Kill()
	dev.AwaitLog("It starts again", 1)
	ns := cluster.Namespace(t, "team")
	cluster.Apply(t, ns, sdkObject("Thing", "tenant")).AwaitReady()
	namespace := cluster.Object(t, "v1", "Namespace", "", ns)
	namespace.Delete()
	namespace.AwaitGone()
	check.Equal(t, "things of the deleted namespace", len(out.Things("tenant")), 0)

	log := filepath.Join(dir, ".jetway", "dev", "provider.log")
	contains(t, read(t, log), "Thing default/first") // The restarts have only added to it.
	stops := strings.Count(read(t, log), "Stopping and waiting")

	t.Log("Ctrl-C lets a running create finish, and store its result. The end of the controller manager does not cut it off.")
	held := out.Inject(outside.Fault{Op: outside.Create, AfterEffect: true, Hold: true})
	cluster.Apply(t, "default", sdkObject("Thing", "slow"))
	awaitHit(t, held)
	child(t, dev, "kube-controller-manager").Kill()
	dev.AwaitLog("Until the next start, owner references do nothing", 1)
	dev.PressCtrlC()
	time.Sleep(20 * time.Millisecond)
	dev.Signal(syscall.SIGINT) // `go tool jetway` forwards the signal, so it arrives twice.
	dev.AwaitLog("Stopping", 1)
	testbed.Eventually(t, "the provider to drain", func() error {
		if strings.Count(read(t, log), "Stopping and waiting") == stops {
			return errors.New("it has not begun")
		}
		return nil
	})
	held.Lift()
	expectExit(t, dev, 0, "Stopped.")

	t.Log("The next run has the same kubeconfig and the same resources.")
	dev.Start()
	dev.AwaitLog(ready, 2)
	check.Equal(t, "the kubeconfig", read(t, copied), kubeconfig)
	check.Equal(t, "stops in the new run's log", strings.Count(read(t, log), "Stopping and waiting"), 0)
	slow := cluster.Object(t, sdkAPI, "Thing", "default", "slow").AwaitReady()
	check.Equal(t, "the external name", slow.Annotation("crossplane.io/external-name"), out.Things("slow")[0].ID)
	check.Equal(t, "creates", len(out.Calls(outside.Create, "slow"))+len(out.Calls(outside.Create, "first")), 2)

	t.Log("A kill leaves no process behind.")
	child(t, dev, "terraform-provider-sdk_v1.0.0")
	dev.Signal(syscall.SIGKILL)
	expectExit(t, dev, -1)

	t.Log("An existing cluster is used as it is, unless the provider is installed there.")
	existing := testbed.StartCluster(t)
	write(t, copied, read(t, existing.Kubeconfig))
	dev = start(t, append(args, "--kubeconfig", copied)...)
	dev.AwaitLog(ready, 1)
	write(t, copied, kubeconfig) // The user turns to another cluster, and the provider must not follow.
	child(t, dev, "provider").Kill()
	existing.Apply(t, "default", sdkConfig(url)+"---\n"+sdkObject("Thing", "elsewhere")).AwaitReady()
	check.Equal(t, "things", len(out.Things("elsewhere")), 1)
	dev.PressCtrlC()
	expectExit(t, dev, 0)
	write(t, copied, read(t, existing.Kubeconfig))
	existing.Apply(t, "default", "{apiVersion: v1, kind: Secret, metadata: {name: s, labels: {"+apis.LabelState+": sdk}, annotations: {"+
		apis.AnnotationStateOf+": Thing.sdk.m.jetway.io/default/theirs}}}")
	dev.Start()
	expectExit(t, dev, 2, "keeps state in the namespace default")
	existing.Apply(t, "default", "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: jetway-sdk-0-of-1}, spec: {holderIdentity: a-pod, renewTime: '"+
		time.Now().Add(time.Hour).UTC().Format(metav1.RFC3339Micro)+"'}}")
	dev.Start()
	expectExit(t, dev, 2, "a-pod holds the lease default/jetway-sdk-0-of-1")
	existing.Object(t, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "things.sdk.m.jetway.io").
		Patch("metadata: {ownerReferences: [{apiVersion: pkg.crossplane.io/v1, kind: ProviderRevision, name: sdk-1, uid: u, controller: true}]}")
	dev.Start()
	expectExit(t, dev, 2, "belongs to the ProviderRevision sdk-1")
}

func awaitHit(t *testing.T, fault *outside.Injection) {
	t.Helper()
	testbed.Eventually(t, "the call", func() error {
		if fault.Hits() == 0 {
			return errors.New("it has not come")
		}
		return nil
	})
}

func child(t *testing.T, p *testbed.Process, program string) testbed.Child {
	t.Helper()
	children := p.Children()
	i := slices.IndexFunc(children, func(c testbed.Child) bool { return filepath.Base(c.Args[0]) == program })
	if i < 0 {
		t.Fatalf("%s is not among %v", program, children)
	}
	return children[i]
}

// expectPrivate checks what another user of the machine would find.
func expectPrivate(t *testing.T, dev *testbed.Process, cluster *testbed.Cluster, dir, copied string) {
	t.Helper()
	data := filepath.Join(dir, ".jetway", "dev")
	for _, root := range []string{data, copied} {
		check.Must(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has the mode %v", path, info.Mode())
			}
			return err
		}))
	}
	check.Equal(t, "the folder's own .gitignore", read(t, filepath.Join(dir, ".jetway", ".gitignore")), "*\n")

	stranger := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	get := func(url string) (int, error) {
		request, err := http.NewRequestWithContext(context.Background(), http.MethodGet, url, nil)
		check.Must(t, err)
		response, err := stranger.Do(request)
		if err != nil {
			return 0, err
		}
		return response.StatusCode, response.Body.Close()
	}
	status, err := get(cluster.Config.Host + "/api/v1/secrets")
	check.Must(t, err)
	check.Equal(t, "the API server's answer without a token", status, http.StatusUnauthorized)
	etcdPorts := 0
	for _, arg := range child(t, dev, "etcd").Args {
		if name, url, _ := strings.Cut(arg, "="); strings.HasPrefix(name, "--listen-") {
			etcdPorts++
			if _, err := get(url + "/version"); err == nil || errors.Is(err, syscall.ECONNREFUSED) {
				t.Errorf("etcd at %s must demand a certificate; got %v", url, err)
			}
		}
	}
	check.Equal(t, "etcd's ports", etcdPorts, 2)

	addresses := listeningAddresses(t, dev)
	check.Equal(t, "listening sockets (etcd's two, the API server's and the provider's probes)", len(addresses), 4)
	for _, address := range addresses {
		if !strings.HasPrefix(address, "0100007F:") {
			t.Errorf("something listens on %s, which is not 127.0.0.1", address)
		}
	}
}

// listeningAddresses returns, in the kernel's notation, where the children accept TCP.
func listeningAddresses(t *testing.T, p *testbed.Process) (addresses []string) {
	t.Helper()
	open := map[string]bool{}
	for _, c := range p.Children() {
		descriptors, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", c.PID))
		check.Must(t, err)
		for _, descriptor := range descriptors {
			target, _ := os.Readlink(descriptor) // It may have been closed.
			open[target] = true
		}
	}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, _ := os.ReadFile(table) // A kernel may lack IPv6.
		for line := range strings.Lines(string(text)) {
			const listening = "0A"
			if f := strings.Fields(line); f[3] == listening && open["socket:["+f[9]+"]"] && !slices.Contains(addresses, f[1]) {
				addresses = append(addresses, f[1])
			}
		}
	}
	return addresses
}
