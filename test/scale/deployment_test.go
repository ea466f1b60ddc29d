//go:build scale

package scale

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/stock"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// A subject is one kind of resource, spelled for Jetway and for the stock CLI.
type subject struct {
	project  func() testbed.Project
	resource schema.GroupVersionResource
	kind     string
	// config is the manifest of a ClusterProviderConfig named default.
	config      func() string
	forProvider func(name string) string
	// observed is set if the copies that seed makes only observe, as all but one must where there is an outside system.
	observed bool
	// publishes is set if each resource has a connection Secret of its name.
	publishes bool

	stock         func() stock.Provider
	terraformType string
	body          func(name string) string
}

func shipped(name string) func() testbed.Project {
	return sync.OnceValue(func() testbed.Project { return testbed.BuildProject(&suite, "generated/"+name) })
}

const region = "us-east-1"

var (
	// randomString's read does nothing, so Jetway's own cost has nothing to hide behind.
	randomString = subject{
		project:  shipped("random"),
		resource: schema.GroupVersionResource{Group: "random.m.jetway.io", Version: "v1alpha1", Resource: "strings"}, kind: "String",
		config: func() string {
			return "{apiVersion: random.m.jetway.io/v1alpha1, kind: ClusterProviderConfig, metadata: {name: default}, spec: {}}"
		},
		forProvider: func(string) string { return "length: 16" },
		stock:       stock.Random, terraformType: "random_string",
		body: func(string) string { return "length = 16" },
	}
	postgresqlRole = subject{
		project:  shipped("postgresql"),
		resource: schema.GroupVersionResource{Group: "postgresql.m.jetway.io", Version: "v1alpha1", Resource: "roles"}, kind: "Role",
		config: func() string {
			pg := postgres()
			return fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: postgres}, stringData: {password: %s}}
---
{apiVersion: postgresql.m.jetway.io/v1alpha1, kind: ClusterProviderConfig, metadata: {name: default}, spec: {config: {
  host: %s, port: %s, username: %s, sslmode: disable, passwordSecretRef: {namespace: %s, name: postgres, key: password}}}}`,
				pg.Password, pg.Host, pg.Port, pg.User, testbed.ProviderNamespace)
		},
		forProvider: func(name string) string { return "name: " + name + ", login: true" }, observed: true,
		stock: func() stock.Provider { return stock.Postgres(postgres()) }, terraformType: "postgresql_role",
		body: func(name string) string { return fmt.Sprintf("name = %q\nlogin = true", name) },
	}
	awsUser = subject{
		project:  shipped("aws"),
		resource: schema.GroupVersionResource{Group: "iam.aws.m.jetway.io", Version: "v1alpha1", Resource: "users"}, kind: "User",
		config:      func() string { return moto().ProviderConfig("default", region) },
		forProvider: func(name string) string { return "name: " + name + ", tags: {team: a}" }, observed: true,
		stock: func() stock.Provider { return stock.AWS(moto(), region) }, terraformType: "aws_iam_user",
		body: func(name string) string { return fmt.Sprintf("name = %q\ntags = { team = \"a\" }", name) },
	}
)

var names int

// newName returns a name that no external resource has yet.
func newName() string {
	names++
	return fmt.Sprint("bench", names)
}

// workspace runs a stock init for a new resource.
func (s subject) workspace(t *testing.T) *stock.Workspace {
	return s.stock().Init(t, s.terraformType, s.body(newName()))
}

// A deployment is a provider in a cluster of its own.
type deployment struct {
	subject
	t             *testing.T
	cluster       *testbed.Cluster
	provider      *testbed.Provider
	objects       dynamic.ResourceInterface
	defaultConfig *testbed.Object
	// cliLog gains a line for each CLI process, without the provider's help.
	cliLog, pprof string
}

const namespace = "default"

// privateCLI is a copy of OpenTofu, whose pages count as memory of the benchmark alone.
var privateCLI = sync.OnceValue(func() string {
	cli := filepath.Join(testbed.TempDir(&suite), "tofu")
	testbed.Copy(&suite, testbed.Program(&suite, "tofu"), cli)
	return cli
})

// start runs a provider with the CRDs of the subject, its configs, and the other given ones.
func (s subject) start(t *testing.T, poll time.Duration, crds ...string) *deployment {
	project, dir := s.project(), testbed.TempDir(t)
	x := &deployment{subject: s, t: t, cluster: testbed.StartCluster(t), cliLog: filepath.Join(dir, "log"), pprof: testbed.FreeAddress(t)}
	x.objects = dynamic.NewForConfigOrDie(x.cluster.Config).Resource(s.resource).Namespace(namespace)
	files, err := filepath.Glob(filepath.Join(project.CRDs, "*.m.*_*providerconfig*.yaml"))
	check.Must(t, err)
	for _, crd := range append(crds, s.resource.Group+"_"+s.resource.Resource) {
		files = append(files, filepath.Join(project.CRDs, crd+".yaml"))
	}
	x.cluster.InstallCRDs(t, files...)

	cli := filepath.Join(dir, "tofu")
	check.Must(t, os.WriteFile(x.cliLog, nil, 0o600))
	check.Must(t, os.WriteFile(cli, fmt.Appendf(nil, "#!/bin/sh\necho \"$1\" >>'%s'\nexec '%s' \"$@\"\n", x.cliLog, privateCLI()), 0o700))
	var env []string
	if *profiles != "" && *heapDetail {
		env = []string{"GODEBUG=memprofilerate=4096"} // Go's default is too coarse to show a slow leak.
	}
	x.provider = x.cluster.StartProvider(t, testbed.ProviderOptions{
		Binary: project.Binary, PluginDir: project.PluginDir, Env: env,
		// A slow run must not reach the hourly plans, which are counted apart.
		Args: []string{"--poll=" + poll.String(), "--full-plan-interval=24h", "--terraform-binary=" + cli, "--pprof-bind-address=" + x.pprof},
	})
	x.defaultConfig = x.cluster.Apply(t, testbed.ProviderNamespace, s.config())
	return x
}

// create makes a resource, and returns it with the time until it was Ready and in sync.
func (s *deployment) create() (*testbed.Object, time.Duration) { return s.createWith("default") }

// manifest spells out a resource under a ClusterProviderConfig.
func (s subject) manifest(name, config string) string {
	var secret string
	if s.publishes {
		secret = ", writeConnectionSecretToRef: {name: " + name + "}"
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {providerConfigRef: {kind: ClusterProviderConfig, name: %s}, forProvider: {%s}%s}}",
		s.resource.GroupVersion(), s.kind, name, config, s.forProvider(name), secret)
}

// createWith is create under the named config.
func (s *deployment) createWith(config string) (*testbed.Object, time.Duration) {
	name := newName()
	// Version 0 starts the watch at once, without waiting for the API server's cache.
	events, err := s.objects.Watch(s.t.Context(), metav1.ListOptions{
		FieldSelector: "metadata.name=" + name, ResourceVersion: "0", TimeoutSeconds: new(int64(testbed.Patience().Seconds())),
	})
	check.Must(s.t, err)
	defer events.Stop()
	start := time.Now()
	o := s.cluster.Apply(s.t, namespace, s.manifest(name, config))
	for event := range events.ResultChan() {
		u, ok := event.Object.(*unstructured.Unstructured)
		if ok && testbed.ConditionOf(u, "Ready").Status == "True" && testbed.ConditionOf(u, "Applied").Status == "True" {
			return o, time.Since(start)
		}
	}
	s.t.Fatalf("%s did not become Ready\n%s", o, o.Describe())
	return nil, 0
}
