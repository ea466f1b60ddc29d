package testbed

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// A Cluster is etcd and kube-apiserver, with RBAC on.
type Cluster struct {
	// Config and Client act as an administrator. Client knows the built-in
	// types, and takes any other as unstructured.
	Config *rest.Config
	Client client.Client
	// Kubeconfig is the path of the administrator's kubeconfig file.
	Kubeconfig string
	// Etcd is etcd's client URL.
	Etcd string

	t         T
	dir       string
	apiServer *Process

	mu        sync.Mutex
	providers []*Provider
}

// StartCluster starts a cluster and waits until it is ready.
func StartCluster(t T) *Cluster {
	t.Helper()
	log.SetLogger(logr.Discard()) // Or controller-runtime complains, with a stack trace.
	c := &Cluster{t: t, dir: TempDir(t)}
	etcd, apiServer := Program(t, "etcd"), Program(t, "kube-apiserver")
	etcdURL, peerURL, address := "http://"+FreeAddress(t), "http://"+FreeAddress(t), FreeAddress(t)

	c.Etcd = etcdURL
	StartProcess(t, "etcd", func() *exec.Cmd {
		return exec.Command(etcd, "--data-dir="+filepath.Join(c.dir, "etcd"), "--unsafe-no-fsync",
			"--listen-client-urls="+etcdURL, "--advertise-client-urls="+etcdURL,
			"--listen-peer-urls="+peerURL, "--initial-advertise-peer-urls="+peerURL, "--initial-cluster=default="+peerURL)
	})

	servingCert, servingKey, err := cert.GenerateSelfSignedCertKey("127.0.0.1", []net.IP{net.IPv4(127, 0, 0, 1)}, nil)
	must(t, err)
	token := rand.Text()
	accountKey := c.write("accounts.key", newKey(t))
	args := []string{
		"--etcd-servers=" + etcdURL,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port=" + portOf(address),
		"--tls-cert-file=" + c.write("serving.crt", servingCert),
		"--tls-private-key-file=" + c.write("serving.key", servingKey),
		"--token-auth-file=" + c.write("tokens.csv", []byte(token+",admin,admin,system:masters\n")),
		"--authorization-mode=RBAC",
		"--service-account-issuer=https://" + address,
		"--service-account-key-file=" + accountKey, "--service-account-signing-key-file=" + accountKey,
		"--service-cluster-ip-range=10.0.0.0/24", "--endpoint-reconciler-type=none",
		"--disable-admission-plugins=ServiceAccount", "--enable-priority-and-fairness=false",
	}
	c.apiServer = StartProcess(t, "kube-apiserver", func() *exec.Cmd {
		cmd := exec.Command(apiServer, args...)
		cmd.Env = append(os.Environ(), "GOGC=200")
		return cmd
	})

	c.Config = &rest.Config{
		Host: "https://" + address, BearerToken: token, QPS: -1,
		TLSClientConfig: rest.TLSClientConfig{CAData: servingCert},
	}
	c.Kubeconfig = c.KubeconfigFor("")
	c.awaitAPIServer()
	c.Client, err = client.New(c.Config, client.Options{FieldValidation: metav1.FieldValidationStrict})
	must(t, err)
	return c
}

func newKey(t T) []byte {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	must(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der})
}

func (c *Cluster) write(name string, content []byte) string {
	path := filepath.Join(c.dir, name)
	must(c.t, os.WriteFile(path, content, 0o600))
	return path
}

func (c *Cluster) awaitAPIServer() {
	c.t.Helper()
	d, err := discovery.NewDiscoveryClientForConfig(c.Config)
	must(c.t, err)
	c.apiServer.AwaitReady(func() error {
		return d.RESTClient().Get().AbsPath("/readyz").Do(context.Background()).Error()
	})
}

// KubeconfigFor writes a kubeconfig file that acts as the given user, who may do
// only what RBAC grants, and returns its path.
func (c *Cluster) KubeconfigFor(user string) string {
	c.t.Helper()
	content, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: c.Config.Host, CertificateAuthorityData: c.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": {Token: c.Config.BearerToken, Impersonate: user}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test"}},
		CurrentContext: "test",
	})
	must(c.t, err)
	return c.write("kubeconfig-"+rand.Text(), content)
}

// StopAPIServer kills kube-apiserver. Its data stays in etcd.
func (c *Cluster) StopAPIServer() { c.apiServer.Kill() }

// StartAPIServer starts a stopped kube-apiserver at its old address.
func (c *Cluster) StartAPIServer() {
	c.t.Helper()
	c.apiServer.Start()
	c.awaitAPIServer()
}

// StartControllerManager runs Kubernetes' namespace controller and garbage
// collector until t ends. Without them a deleted namespace stays Terminating, and
// owner references do nothing.
func (c *Cluster) StartControllerManager(t T) {
	t.Helper()
	program := Program(t, "kube-controller-manager")
	StartProcess(t, "kube-controller-manager", func() *exec.Cmd {
		return exec.Command(program, "--kubeconfig="+c.Kubeconfig, "--secure-port=0", "--leader-elect=false",
			"--controllers=namespace-controller,garbage-collector-controller")
	})
}

// InstallCRDs creates or updates the CRDs in the given files or folders, and
// waits until they are served.
func (c *Cluster) InstallCRDs(t T, paths ...string) {
	t.Helper()
	_, err := envtest.InstallCRDs(c.Config, envtest.CRDInstallOptions{Paths: paths, ErrorIfPathMissing: true, MaxTime: Patience()})
	must(t, err)
}

// Namespace creates a namespace whose name starts with prefix, and returns the name.
func (c *Cluster) Namespace(t T, prefix string) string {
	t.Helper()
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: prefix + "-" + strings.ToLower(rand.Text()[:6])}}
	must(t, c.Client.Create(context.Background(), ns))
	return ns.Name
}
