//go:build scale

package scale

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/engine"
	"github.com/jetway-io/jetway/internal/tf/install"
	"github.com/jetway-io/jetway/internal/tf/plugin"
)

// The steps of a lone create, in their order.
const (
	stepObject = "the user's request"
	stepPlan   = "the CLI's start and plan, beside the look"
	stepIntent = "intent and finalizer"
	stepCall   = "the create"
	stepResult = "the result"
	stepRead   = "read and connection Secret, beside the external name"
	stepStatus = "status"
	allSteps   = "all"
)

// A script makes lone creates with the engine and a cluster that has no provider. It takes only the steps that have to come
// in order, with no reconciler, watch, event or check of the result. So it shows what a create through the CLI cannot go below.
type script struct {
	contender
	t       *testing.T
	cluster *testbed.Cluster
	engine  *engine.Engine
	// witness is the resource that the last create made.
	witness *engine.Observation
	// seconds holds the times of each step.
	seconds map[string][]float64
}

// script returns one that is warm. It must be closed before memory is measured, since it shares pages with the providers.
func (c contender) script(t *testing.T) *script {
	project, name := c.project(), strings.Split(c.terraformType, "_")[0]
	executables, err := filepath.Glob(filepath.Join(project.PluginDir, "*", "*", name, "*", "*", "terraform-provider-*"))
	if err != nil || len(executables) != 1 {
		t.Fatalf("the mirror has %v for %s: %v", executables, name, err)
	}
	s := &script{contender: c, t: t, cluster: testbed.StartCluster(t), seconds: map[string][]float64{}}
	s.cluster.InstallCRDs(t, filepath.Join(project.CRDs, c.resource.Group+"_"+c.resource.Resource+".yaml"))
	s.engine, err = engine.New(engine.Options{
		CLI: privateCLI(), Plugin: executables[0], Address: install.Address{Host: "example.com", Namespace: "bench", Type: name}, Version: "1.0.0",
		MaxConcurrency: 1, MaxPlugins: 2, PluginIdleTimeout: time.Hour, ReadTimeout: testbed.Patience(), ApplyTimeout: time.Hour, Log: logr.Discard(),
	})
	check.Must(t, err)
	s.createAlone()
	clear(s.seconds)
	return s
}

func (s *script) close() {
	check.Must(s.t, s.engine.Close())
	s.cluster.StopAPIServer()
}

func (s *script) createAlone() {
	t, ctx, name := s.t, s.t.Context(), newName()
	c, err := s.engine.Open(ctx, s.plugin, tf.Managed, s.terraformType)
	check.Must(t, err)
	defer c.Close()
	start := time.Now()
	last := start
	end := func(step string) {
		s.seconds[step], last = append(s.seconds[step], time.Since(last).Seconds()), time.Now()
	}

	o := s.cluster.Apply(t, namespace, s.manifest(name, "default"))
	end(stepObject)

	looked := make(chan error, 1)
	go func() { looked <- s.look(c.Aside(), name) }()
	plan, err := c.Plan(ctx, engine.Request{Body: s.arguments(name), Urgent: true, EagerWithin: time.Second})
	check.Must(t, err)
	check.Must(t, <-looked)
	end(stepPlan)

	state := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "state-" + name}}
	outcome := plan.Apply(ctx, func(*tf.Instance) error {
		defer end(stepIntent)
		err := s.cluster.Client.Create(ctx, state)
		if err == nil {
			_, err = o.TryPatch("metadata: {finalizers: [example.com/script]}")
		}
		return err
	})
	check.Must(t, outcome.Err)
	end(stepCall)

	state.Data = map[string][]byte{"state": outcome.Instance.Attributes}
	check.Must(t, s.cluster.Client.Update(ctx, state))
	end(stepResult)

	var naming sync.WaitGroup
	var namingErr error
	naming.Go(func() { _, namingErr = o.TryPatch("metadata: {annotations: {crossplane.io/external-name: %s}}", name) })
	if s.witness, err = c.Refresh(ctx, outcome.Result); s.witness == nil {
		t.Fatalf("the script does not find %s: %v", name, err)
	}
	check.Must(t, s.cluster.Client.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}))
	naming.Wait()
	check.Must(t, namingErr)
	end(stepRead)

	u := &unstructured.Unstructured{Object: map[string]any{"metadata": map[string]any{"namespace": namespace, "name": name}}}
	u.SetGroupVersionKind(o.GVK)
	ready := fmt.Appendf(nil, `{"status":{"conditions":[{"type":"Ready","status":"True","reason":"Available","lastTransitionTime":%q}]}}`, start.Format(time.RFC3339))
	check.Must(t, s.cluster.Client.Status().Patch(ctx, u, client.RawPatch(types.MergePatchType, ready)))
	end(stepStatus)
	s.seconds[allSteps] = append(s.seconds[allSteps], time.Since(start).Seconds())
}

// look makes the calls by which the provider finds a name free: two imports, a read of another resource, and two more.
func (s *script) look(c *engine.Client, name string) error {
	if !s.findable || s.witness == nil {
		return nil
	}
	for i := range 4 {
		if found, err := c.Import(s.t.Context(), tf.Query{ImportID: name}); found != nil || err != nil {
			return fmt.Errorf("the look for %s finds %v: %w", name, found, err)
		}
		if i == 1 {
			if _, err := c.Refresh(s.t.Context(), s.witness); err != nil {
				return err
			}
		}
	}
	return nil
}

// report gives the time of each step, and compares the whole with the lone creates of the fleets.
func (s *script) report(fleets []*fleet) {
	for _, step := range []string{stepObject, stepPlan, stepIntent, stepCall, stepResult, stepRead, stepStatus, allSteps} {
		figure(s.t, "script, ms: "+step, 1000*median(s.seconds[step]))
	}
	for _, f := range fleets {
		figure(s.t, "script / lone create on "+f.name, median(s.seconds[allSteps])/median(f.lone))
	}
}

func pluginConfig(values tf.Object, env map[string]string) plugin.Config {
	config := plugin.Config{Values: values}
	for name, value := range env {
		config.Env = append(config.Env, name+"="+value)
	}
	return config
}
