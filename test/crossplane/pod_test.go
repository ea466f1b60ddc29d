//go:build crossplane

package crossplane

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// A pod is a running Pod of one container. Nothing restarts it.
type pod struct {
	*testbed.Process
	object  *corev1.Pod
	node    *node
	root    string
	network network
}

// run does a kubelet's work for the pending Pod with the labels. All that the
// process gets comes from the Pod and its image.
func (n *node) run(t *testing.T, labels client.MatchingLabels) *pod {
	t.Helper()
	p := &pod{object: n.awaitPending(t, labels), node: n, root: testbed.TempDir(n.t), network: newNetwork(n.t)}
	check.Must(t, differ(len(p.object.Spec.InitContainers)+len(p.object.Spec.Containers), 1))
	spec := p.object.Spec.Containers[0]
	image := unpack(t, spec.Image, p.root)

	c := container{Root: p.root, Dir: cmp.Or(spec.WorkingDir, image.WorkingDir), Volumes: p.writeVolumes(t)}
	env, expand := p.environment(t, image)
	c.Env, c.Args = env, slices.Concat(image.Entrypoint, spec.Args)
	if len(spec.Command) > 0 {
		c.Args = slices.Concat(spec.Command, spec.Args)
	}
	for i, arg := range c.Args {
		c.Args[i] = expand(arg)
	}
	_, err := fmt.Sscanf(image.User, "%d:%d", &c.UID, &c.GID)
	check.Must(t, err)
	shared, own := ptr.Deref(p.object.Spec.SecurityContext, corev1.PodSecurityContext{}), ptr.Deref(spec.SecurityContext, corev1.SecurityContext{})
	c.UID = int(ptr.Deref(cmp.Or(own.RunAsUser, shared.RunAsUser), int64(c.UID)))
	c.GID = int(ptr.Deref(cmp.Or(own.RunAsGroup, shared.RunAsGroup), int64(c.GID)))
	c.ReadOnly = ptr.Deref(own.ReadOnlyRootFilesystem, false)

	p.writeToken(t)
	p.writeHosts()
	p.network.forward(n.t, n.apiServer(), n.apiServer())
	for _, s := range n.services {
		p.network.forward(n.t, net.JoinHostPort(s.ip, s.port), s.backend)
	}
	p.Process = testbed.StartProcess(n.t, p.object.Name, func() *exec.Cmd { return c.command(n.t, p.network) })
	n.pods = append(n.pods, p)
	showOnFailure(n.t, p.Process)

	for _, probe := range []*corev1.Probe{spec.StartupProbe, spec.LivenessProbe, spec.ReadinessProbe} {
		if probe != nil {
			p.awaitAnswer(t, probe.HTTPGet.Port, probe.HTTPGet.Path)
		}
	}
	n.markReady(t, p.object)
	return p
}

func showOnFailure(t *testing.T, p *testbed.Process) {
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(p.Tail())
		}
	})
}

// unpack pulls an image into a folder, with its owners and modes.
func unpack(t *testing.T, reference, dir string) v1.Config {
	ref, err := name.ParseReference(reference)
	check.Must(t, err)
	check.Must(t, differ(ref.Context().RegistryStr(), registryAddress()))
	image, err := remote.Image(ref)
	check.Must(t, err)
	files := mutate.Extract(image)
	defer files.Close()
	check.Must(t, os.Chmod(dir, 0o755))
	tar := exec.Command("tar", "--extract", "--same-permissions", "--numeric-owner", "--directory="+dir)
	tar.Stdin = files
	if out, err := tar.CombinedOutput(); err != nil {
		t.Fatalf("cannot unpack %s: %v\n%s", reference, err, out)
	}
	config, err := image.ConfigFile()
	check.Must(t, err)
	return config.Config
}

// environment returns the variables, and the function that fills them into $(NAME).
func (p *pod) environment(t *testing.T, image v1.Config) ([]string, func(string) string) {
	host, port, err := net.SplitHostPort(p.node.apiServer())
	check.Must(t, err)
	fields, err := fieldpath.PaveObject(p.object)
	check.Must(t, err)
	env := append(slices.Clip(image.Env), "HOSTNAME="+p.object.Name, "KUBERNETES_SERVICE_HOST="+host, "KUBERNETES_SERVICE_PORT="+port)
	var replacements []string
	expand := func(text string) string { return strings.NewReplacer(replacements...).Replace(text) }
	for _, v := range p.object.Spec.Containers[0].Env {
		value := expand(v.Value)
		if from := v.ValueFrom; from != nil && from.FieldRef == nil {
			t.Fatalf("the node cannot fill $%s from %v", v.Name, from)
		} else if from != nil {
			value, err = fields.GetString(strings.ReplaceAll(from.FieldRef.FieldPath, "'", ""))
			check.Must(t, err)
		}
		env = slices.DeleteFunc(env, func(old string) bool { return strings.HasPrefix(old, v.Name+"=") })
		env, replacements = append(env, v.Name+"="+value), append(replacements, "$("+v.Name+")", value)
	}
	return env, expand
}

// writeVolumes fills the volumes, and returns the paths of those that can be written to.
func (p *pod) writeVolumes(t *testing.T) (writable []string) {
	volumes := p.object.Spec.Volumes
	for _, mount := range p.object.Spec.Containers[0].VolumeMounts {
		switch v := volumes[slices.IndexFunc(volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })]; {
		case v.EmptyDir != nil:
			dir := filepath.Join(p.root, mount.MountPath)
			check.Must(t, os.RemoveAll(dir))
			check.Must(t, os.MkdirAll(dir, 0o755))
			check.Must(t, os.Chmod(dir, 0o777))
			writable = append(writable, mount.MountPath)
		case v.Secret != nil:
			writeFiles(t, filepath.Join(p.root, mount.MountPath), p.node.Secret(t, p.object.Namespace, v.Secret.SecretName))
		default:
			t.Fatalf("the node cannot mount the volume %s", v.Name)
		}
	}
	return writable
}

func (p *pod) writeToken(t *testing.T) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: p.object.Namespace, Name: p.object.Spec.ServiceAccountName}}
	check.Must(t, p.node.Client.Get(t.Context(), client.ObjectKeyFromObject(account), account))
	if !ptr.Deref(cmp.Or(p.object.Spec.AutomountServiceAccountToken, account.AutomountServiceAccountToken), true) {
		return
	}
	request := &authenticationv1.TokenRequest{}
	check.Must(t, p.node.Client.SubResource("token").Create(t.Context(), account, request))
	writeFiles(t, filepath.Join(p.root, "var/run/secrets/kubernetes.io/serviceaccount"), map[string]string{
		"token": request.Status.Token, "ca.crt": string(p.node.Config.CAData), "namespace": p.object.Namespace,
	})
}

func (p *pod) writeHosts() {
	hosts := "127.0.0.1 localhost\n"
	for _, s := range p.node.services {
		hosts += s.ip + " " + s.host + "\n"
	}
	writeFiles(p.node.t, filepath.Join(p.root, "etc"), map[string]string{"hosts": hosts})
}

func writeFiles(t testbed.T, dir string, files map[string]string) string {
	check.Must(t, os.MkdirAll(dir, 0o755))
	for file, content := range files {
		check.Must(t, os.WriteFile(filepath.Join(dir, file), []byte(content), 0o644))
	}
	return dir
}

// awaitAnswer waits for a 200 from one of the container's ports.
func (p *pod) awaitAnswer(t *testing.T, port intstr.IntOrString, path string) {
	t.Helper()
	for _, declared := range p.object.Spec.Containers[0].Ports {
		if declared.Name == port.String() {
			port = intstr.FromInt32(declared.ContainerPort)
		}
	}
	prober := http.Client{Timeout: testbed.Patience(), Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(_ context.Context, _, address string) (net.Conn, error) { return p.network.dial(address) },
	}}
	p.AwaitReady(func() error {
		response, err := prober.Get("http://127.0.0.1:" + port.String() + path)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		return differ(response.StatusCode, http.StatusOK)
	})
}

// stop waits for the Pod's deletion, and then expects a clean exit on SIGTERM.
func (p *pod) stop(t *testing.T) {
	t.Helper()
	p.node.Object(t, "v1", "Pod", p.object.Namespace, p.object.Name).AwaitGone()
	check.Must(t, p.Terminate())
}

// expectConfined checks, by what the kernel says, that the provider and the plugin
// that it has started run from the image as UID 2000. It also checks that the API
// server has refused the provider nothing.
func (p *pod) expectConfined(t *testing.T) {
	t.Helper()
	pids := map[string]int{"the provider": p.PID()}
	for _, child := range p.Children() {
		if strings.HasPrefix(filepath.Base(child.Args[0]), "terraform-provider-") {
			pids["the plugin"] = child.PID
		}
	}
	check.Equal(t, "the number of processes found", len(pids), 2)
	image, err := os.Stat(p.root)
	check.Must(t, err)
	for what, pid := range pids {
		status, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
		check.Must(t, err)
		check.Equal(t, "whether "+what+" has UID 2000", strings.Contains(string(status), "Uid:\t2000\t2000\t2000\t2000\n"), true)
		root, err := os.Stat("/proc/" + strconv.Itoa(pid) + "/root")
		check.Must(t, err)
		check.Equal(t, "whether the image is the root of "+what, os.SameFile(root, image), true)
	}
	p.expectRefusedNothing(t)
}

func (p *pod) expectRefusedNothing(t *testing.T) {
	t.Helper()
	for line := range strings.Lines(p.Log()) {
		// A namespace that is being deleted forbids new objects to everyone.
		if strings.Contains(line, "forbidden") && !strings.Contains(line, "because it is being terminated") {
			t.Errorf("the provider lacks a permission: %s", line)
			return
		}
	}
}
