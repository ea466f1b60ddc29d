//go:build crossplane

package crossplane

import (
	"fmt"
	"net"
	"os/exec"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// A node is a cluster, and the stand-in for its one kubelet. It runs a Pod when a
// test tells it to.
type node struct {
	*testbed.Cluster
	// t owns the pods, which outlive the subtest that starts them.
	t        *testing.T
	services []service
	pods     []*pod
}

// A service is a server of the suite's, which pods know by a name and a port.
type service struct {
	host, port string
	// ip is where the name leads in a pod, and backend where the server listens.
	ip, backend string
}

func startNode(t *testing.T) *node {
	n := &node{Cluster: testbed.StartCluster(t), t: t}
	program := testbed.Program(t, "kube-controller-manager")
	testbed.StartProcess(t, "kube-controller-manager", func() *exec.Cmd {
		return exec.Command(program, "--kubeconfig="+n.Kubeconfig, "--secure-port=0", "--leader-elect=false",
			"--controllers=deployment-controller,replicaset-controller,garbage-collector-controller,namespace-controller,clusterrole-aggregation-controller")
	})
	return n
}

func (n *node) apiServer() string { return strings.TrimPrefix(n.Config.Host, "https://") }

// expose lets all pods, present and future, reach backend as host:port.
func (n *node) expose(host, port, backend string) {
	s := service{host: host, port: port, ip: fmt.Sprintf("127.0.1.%d", len(n.services)+1), backend: backend}
	n.services = append(n.services, s)
	for _, p := range n.pods {
		p.network.forward(n.t, net.JoinHostPort(s.ip, s.port), s.backend)
		p.writeHosts()
	}
}

// resolve returns where a pod would get to with host:port.
func (n *node) resolve(host, port string) (string, error) {
	for _, s := range n.services {
		if s.host == host && s.port == port {
			return s.backend, nil
		}
	}
	return "", fmt.Errorf("nothing listens at %s:%s", host, port)
}

// awaitPending waits for a Pod with the labels that has not been run.
func (n *node) awaitPending(t *testing.T, labels client.MatchingLabels) *corev1.Pod {
	t.Helper()
	var pods corev1.PodList
	testbed.Eventually(t, fmt.Sprintf("a Pod with the labels %v", labels), func() error {
		check.Must(t, n.Client.List(t.Context(), &pods, labels, client.MatchingFields{"status.phase": string(corev1.PodPending)}))
		return differ(len(pods.Items), 1)
	})
	return &pods.Items[0]
}

// markReady makes the Pod's Deployment Available.
func (n *node) markReady(t *testing.T, p *corev1.Pod) {
	t.Helper()
	before := p.DeepCopy()
	p.Status.Phase = corev1.PodRunning
	p.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()}}
	check.Must(t, n.Client.Status().Patch(t.Context(), p, client.MergeFrom(before)))
}

func userOf(namespace, serviceAccount string) string {
	return "system:serviceaccount:" + namespace + ":" + serviceAccount
}
