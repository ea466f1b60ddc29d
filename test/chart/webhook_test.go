package chart

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

func TestConversionWebhook(t *testing.T) {
	const name, kinAccount = "provider-kin-webhook", "system:serviceaccount:" + namespace + ":provider-kin"
	built, chart := faults.GenerateKin(t)
	helm(t, "lint", "--strict", chart)
	if own := helm(t, "template", "p", chart, "--set=webhook.secretName=mine"); strings.Contains(own, "kind: Secret") || !strings.Contains(own, `secretName: "mine"`) {
		t.Errorf("a Secret of one's own must replace the chart's:\n%s", own)
	}

	c := testbed.StartCluster(t)
	host, port, err := net.SplitHostPort(testbed.FreeAddress(t))
	check.Must(t, err)
	release := func(verb string) {
		helm(t, verb, "provider-kin", chart, "--set=webhook.port="+port, "--kubeconfig", c.Kubeconfig, "--namespace", namespace)
	}
	jetway := testbed.Build(t, "./cmd/jetway")
	applyCRDs := func() string {
		return testbed.Run(t, "", jetway, "crds", "apply", built.CRDs, "--kubeconfig="+c.Kubeconfig)
	}
	c.Apply(t, "", "{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+"}}")
	applyCRDs()
	release("install")
	certificate := c.Secret(t, namespace, name)
	release("upgrade")
	check.Equal(t, "whether an upgrade keeps the certificate", c.Secret(t, namespace, name)["tls.crt"] == certificate["tls.crt"], true)

	pod := deployments(t, c)[0].Spec.Template
	container := pod.Spec.Containers[0]
	var service corev1.Service
	check.Must(t, c.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &service))
	check.Equal(t, "whether the Service selects the pod", labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels)), true)
	check.Equal(t, "the Service's port", fmt.Sprintf("%s %d", &service.Spec.Ports[0].TargetPort, service.Spec.Ports[0].Port),
		fmt.Sprintf("%s %d", container.Ports[2].Name, container.Ports[2].ContainerPort))
	check.Equal(t, "the mounted Secret", []string{pod.Spec.Volumes[1].Name, pod.Spec.Volumes[1].Secret.SecretName}, []string{container.VolumeMounts[1].Name, name})

	// With no kubelet and no proxy, the test mounts the Secret, and has the Service lead to the process.
	mount := t.TempDir()
	for file, content := range certificate {
		check.Must(t, os.WriteFile(filepath.Join(mount, file), []byte(content), 0o600))
	}
	args := []string{"--webhook-host=" + host}
	for _, arg := range container.Args {
		args = append(args, strings.Replace(arg, container.VolumeMounts[1].MountPath, mount, 1))
	}
	c.Object(t, "v1", "Service", namespace, name).Patch("spec: {type: ExternalName, externalName: %q}", host)
	p := c.StartProvider(t, testbed.ProviderOptions{Binary: built.Binary, PluginDir: built.PluginDir, Kubeconfig: c.KubeconfigFor(kinAccount), Args: args})

	out, endpoint := faults.Serve(t)
	c.Apply(t, "", fmt.Sprintf("{apiVersion: %s, kind: ClusterProviderConfig, metadata: {name: default}, spec: {config: {endpoint: %q}}}", faults.KinConfigs, endpoint))
	crd := c.Object(t, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "", faults.KinThingsCRD)
	crd.AwaitField("spec.conversion.webhook.clientConfig.service.name", name)
	testbed.Eventually(t, "the API server to reach the webhook", func() error {
		_, err := c.TryApply(t, "default", "{apiVersion: "+faults.KinOldThings+", kind: Thing, metadata: {name: a}, spec: {forProvider: {name: a, scaling: [{count: 2}]}}}")
		return err
	})
	c.Object(t, faults.KinOldThings, "Thing", "default", "a").AwaitReady()
	check.Equal(t, "the replicas outside", out.Things("a")[0].Scaling.Replicas, 2)

	t.Log("Applying the CRDs again, changed or not, leaves the webhook's place alone.")
	registered := crd.Field("spec.conversion")
	check.Must(t, p.Terminate())
	if report := applyCRDs(); !strings.Contains(report, "0 created, 0 updated") {
		t.Errorf("got %s", report)
	}
	crd.Patch("spec: {names: {categories: [other]}}")
	if report := applyCRDs(); !strings.Contains(report, "0 created, 1 updated") {
		t.Errorf("got %s", report)
	}
	check.Equal(t, "the conversion", crd.Field("spec.conversion"), registered)

	if strings.Contains(p.Log(), "forbidden") {
		t.Errorf("the provider lacked a right:\n%s", p.Tail("forbidden"))
	}
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: kinAccount, ResourceAttributes: &authorizationv1.ResourceAttributes{
		Verb: "patch", Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions", Name: "links.net.kin.m.jetway.io",
	}}}
	check.Must(t, c.Client.Create(t.Context(), review))
	check.Equal(t, "whether it may patch a CRD that needs no conversion", review.Status.Allowed, false)
}
