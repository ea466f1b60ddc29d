//go:build crossplane

package crossplane

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const (
	system = "crossplane-system"
	pkgAPI = "pkg.crossplane.io/v1"
)

// A controlPlane is a node with Crossplane's core and RBAC manager beside it. They
// have the permissions that Crossplane's own chart gives them. No kind is activated.
type controlPlane struct {
	*node
	// serverCert holds the files of a certificate for 127.0.0.1 from Crossplane's authority.
	serverCert map[string]string
}

func startCrossplane(t *testing.T) *controlPlane {
	c := &controlPlane{node: startNode(t)}
	program, home := testbed.Program(t, "crossplane"), testbed.Root(".tools", "crossplane")
	c.Apply(t, "", "{apiVersion: v1, kind: Namespace, metadata: {name: "+system+"}}")
	chart := testbed.Run(t, home, testbed.Program(t, "helm"), "template", "crossplane", "charts/crossplane", "--namespace="+system)
	c.Apply(t, system, strings.Join(slices.DeleteFunc(strings.Split(chart, "\n---\n"), func(document string) bool {
		return strings.Contains(document, "\nkind: Deployment\n")
	}), "\n---\n"))

	command := func(account string, env []string, args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Env = append(slices.Clip(env), "KUBECONFIG="+c.KubeconfigFor(userOf(system, account)), "HOME="+testbed.TempDir(t),
			"TLS_CA_SECRET_NAME=crossplane-root-ca", "TLS_CLIENT_SECRET_NAME=crossplane-tls-client")
		return cmd
	}
	// A run can be ahead of its permissions, or of the CRDs that it has just made.
	testbed.Eventually(t, "crossplane core init", func() error {
		if out, err := command("crossplane", []string{"ENABLE_WEBHOOKS=false", "CRDS_PATH=" + home + "/crds"}, "core", "init").CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	})

	authority := c.Secret(t, system, "crossplane-root-ca")
	c.serverCert = loopbackCertificate(t, authority)
	serverCerts := writeFiles(t, testbed.TempDir(t), c.serverCert)
	clientCerts := writeFiles(t, testbed.TempDir(t), c.Secret(t, system, "crossplane-tls-client"))
	webhook := testbed.FreeAddress(t)
	core := testbed.StartProcess(t, "crossplane core", func() *exec.Cmd {
		return command("crossplane", []string{
			"TLS_SERVER_CERTS_DIR=" + serverCerts, "TLS_CLIENT_CERTS_DIR=" + clientCerts, "XPKG_CACHE_DIR=" + testbed.TempDir(t),
			"WEBHOOK_PORT=" + portOf(webhook), "METRICS_PORT=0", "HEALTH_PROBE_PORT=0",
		}, "core", "start", "--package-runtime=Provider=Deployment;Function=External",
			"--circuit-breaker-burst=10000") // Or the reconciles that the tests ask for would trip it.
	})
	rbac := testbed.StartProcess(t, "crossplane rbac", func() *exec.Cmd {
		return command("rbac-manager", nil, "rbac", "start", "--provider-clusterrole=crossplane:allowed-provider-permissions")
	})
	showOnFailure(t, core)
	showOnFailure(t, rbac)
	core.AwaitReady(listens(webhook))

	// The webhook that enforces Usages is reached by its address, since no Service works here.
	const service = "      service:\n        name: webhook-service\n        namespace: system\n        path: "
	c.Apply(t, "", strings.Replace(read(t, ".tools/crossplane/webhookconfigurations/usage.yaml"), service,
		"      caBundle: "+base64.StdEncoding.EncodeToString([]byte(authority["tls.crt"]))+"\n      url: https://"+webhook, 1))
	return c
}

func portOf(address string) string { return address[strings.LastIndexByte(address, ':')+1:] }

func listens(address string) func() error {
	return func() error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	}
}

// loopbackCertificate returns the files of a server certificate that the authority has signed.
func loopbackCertificate(t *testing.T, authority map[string]string) map[string]string {
	signer, err := tls.X509KeyPair([]byte(authority["tls.crt"]), []byte(authority["tls.key"]))
	check.Must(t, err)
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check.Must(t, err)
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(24 * time.Hour),
	}, signer.Leaf, key.Public(), signer.PrivateKey)
	check.Must(t, err)
	encodedKey, err := keyutil.MarshalPrivateKeyToPEM(key)
	check.Must(t, err)
	return map[string]string{
		"ca.crt": authority["tls.crt"], "tls.key": string(encodedKey),
		"tls.crt": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})),
	}
}

// revision waits for the current revision of a Provider or a Function.
func (c *controlPlane) revision(t *testing.T, kind, name string) *testbed.Object {
	t.Helper()
	p := c.Object(t, pkgAPI, kind, "", name)
	p.Await("Installed=True")
	revision := c.Object(t, pkgAPI, kind+"Revision", "", p.Field("status.currentRevision"))
	revision.Eventually("it to exist", func() error { return differ(revision.Exists(), true) })
	return revision
}

// runProvider runs the Pod of a Provider's current revision, and waits until Crossplane calls it healthy.
func (c *controlPlane) runProvider(t *testing.T, name string) *pod {
	t.Helper()
	return c.runProviderOf(t, name, strings.TrimPrefix(name, "provider-")+".m.jetway.io")
}

// runProviderOf is runProvider for a provider whose configs are in the given group.
func (c *controlPlane) runProviderOf(t *testing.T, name, group string) *pod {
	t.Helper()
	labels := c.podLabels(t, name)
	c.awaitRBAC(t, group, c.awaitPending(t, labels))
	p := c.run(t, labels)
	c.Object(t, pkgAPI, "Provider", "", name).Await("Healthy=True")
	return p
}

// awaitRBAC waits for Crossplane's grant, which can come after the Pod. A provider
// would wait too, but then a refusal in its log would prove nothing.
func (c *controlPlane) awaitRBAC(t *testing.T, group string, p *corev1.Pod) {
	t.Helper()
	testbed.Eventually(t, "the RBAC for "+group, func() error {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: userOf(p.Namespace, p.Spec.ServiceAccountName),
			ResourceAttributes: &authorizationv1.ResourceAttributes{
				Verb: "list", Group: group, Resource: "providerconfigs",
			},
		}}
		check.Must(t, c.Client.Create(t.Context(), review))
		return differ(review.Status.Allowed, true)
	})
}

func (c *controlPlane) podLabels(t *testing.T, provider string) client.MatchingLabels {
	t.Helper()
	return client.MatchingLabels{"pkg.crossplane.io/revision": c.revision(t, "Provider", provider).Name}
}

// runFunction runs function-patch-and-transform beside the cluster, with mutual TLS.
func (c *controlPlane) runFunction(t *testing.T) {
	const function = "function-patch-and-transform"
	program, address := testbed.Program(t, function), testbed.FreeAddress(t)
	testbed.StartProcess(c.t, function, func() *exec.Cmd {
		return exec.Command(program, "--address="+address, "--tls-certs-dir="+writeFiles(t, testbed.TempDir(c.t), c.serverCert))
	}).AwaitReady(listens(address))

	// Core leaves it to an external runtime to say where the function is, and with which certificate.
	c.Apply(t, system, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: function}, stringData: {tls.crt: %q}}", c.serverCert["tls.crt"]))
	revision := c.revision(t, "Function", function)
	status := fmt.Appendf(nil, `{"status": {"endpoint": %q, "tlsServerSecretName": "function"}}`, address)
	check.Must(t, c.Client.Status().Patch(t.Context(), revision.Get(), client.RawPatch(types.MergePatchType, status)))
	revision.Await("RevisionHealthy=True")
}

// applyWhenServed applies manifests whose kinds may be only about to exist.
func (n *node) applyWhenServed(t *testing.T, namespace, manifest string) (objects []*testbed.Object) {
	t.Helper()
	testbed.Eventually(t, "the API server to take\n"+manifest, func() (err error) {
		objects, err = n.TryApply(t, namespace, manifest)
		return err
	})
	return objects
}
