//go:build crossplane

package crossplane

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	corev1 "k8s.io/api/core/v1"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// composed returns what a composite is made of.
func (p *platform) composed(t *testing.T, composite *testbed.Object) (parts []*testbed.Object) {
	t.Helper()
	var refs []corev1.ObjectReference
	check.Must(t, fieldpath.Pave(composite.Get().Object).GetValueInto("spec.crossplane.resourceRefs", &refs))
	for _, ref := range refs {
		parts = append(parts, p.Object(t, ref.APIVersion, ref.Kind, composite.Namespace, ref.Name))
	}
	return parts
}

// part returns a composite's one part of a kind.
func (p *platform) part(t *testing.T, composite *testbed.Object, kind string) *testbed.Object {
	t.Helper()
	parts := slices.DeleteFunc(p.composed(t, composite), func(o *testbed.Object) bool { return o.GVK.Kind != kind })
	check.Must(t, differ(len(parts), 1))
	return parts[0]
}

// managed returns the parts that are a provider's resources.
func (p *platform) managed(t *testing.T, composite *testbed.Object) []*testbed.Object {
	t.Helper()
	return slices.DeleteFunc(p.composed(t, composite), func(o *testbed.Object) bool { return o.Field("spec.forProvider") == "" })
}

// awaitComposite waits for Ready, and expects that to mean that all its resources are.
func (p *platform) awaitComposite(t *testing.T, composite *testbed.Object) {
	t.Helper()
	if err := testbed.Poll(func() error { return differ(composite.Condition("Ready").Status, "True") }); err != nil {
		t.Log(composite.Describe())
		for _, part := range p.composed(t, composite) {
			if part.Condition("Ready").Status != "True" && part.GVK.Group != "" {
				t.Log(part, part.Field("status"))
			}
		}
		t.Fatalf("%s did not become Ready", composite)
	}
	for _, part := range p.managed(t, composite) {
		check.Equal(t, "Ready of "+part.String(), part.Condition("Ready").Status, "True")
	}
}

// connection returns the Secret of a SQLDatabase, which must be complete as soon as that is Ready.
func (p *platform) connection(t *testing.T, database *testbed.Object, composition string) map[string]string {
	t.Helper()
	p.awaitComposite(t, database)
	check.Equal(t, "the Composition", database.Field("spec.crossplane.compositionRef.name"), composition)
	return p.login(t, database.Namespace, database.Name+"-connection")
}

// login returns a Secret that has all that an application needs to connect.
func (p *platform) login(t *testing.T, namespace, name string) map[string]string {
	t.Helper()
	keys := p.Secret(t, namespace, name)
	check.Must(t, differ(slices.Sorted(maps.Keys(keys)), []string{"database", "endpoint", "password", "port", "username"}))
	return keys
}

// recompose waits until Crossplane has run a composite's pipeline once more.
func recompose(composite *testbed.Object) {
	composite.Annotate("crossplane.io/paused", "true")
	composite.Await("Synced=False/ReconcilePaused")
	composite.Annotate("crossplane.io/paused", "")
	composite.Await("Synced=True/ReconcileSuccess")
}

// expectNoFight has both controllers go over a settled composite, and expects
// neither to change what the other wrote.
func (p *platform) expectNoFight(t *testing.T, composite *testbed.Object) {
	t.Helper()
	resources := p.managed(t, composite)
	check.Must(t, differ(len(resources) >= 2, true))
	snapshot := func(paths ...string) map[string]string {
		fields := map[string]string{}
		for _, o := range p.composed(t, composite) {
			for _, path := range paths {
				fields[o.String()+" "+path] = o.Field(path)
			}
		}
		return fields
	}
	stable := []string{
		"metadata.generation", "spec", "data", "metadata.labels", "metadata.ownerReferences", "metadata.finalizers",
		"metadata.annotations[crossplane.io/external-name]", "metadata.annotations[jetway.io/state-id]", "status.conditions", "status.references",
	}
	for _, o := range resources {
		reconcile(o).AwaitReady().Await("Drifted=False")
	}
	before := snapshot(stable...)
	for range 2 {
		for _, o := range resources {
			reconcile(o)
		}
		versions := snapshot("metadata.resourceVersion")
		recompose(composite)
		check.Equal(t, "the parts after the composition has run again", snapshot("metadata.resourceVersion"), versions)
	}
	check.Equal(t, "the parts after both controllers have run", snapshot(stable...), before)

	for _, o := range resources {
		var writers []string
		for _, entry := range o.Get().GetManagedFields() {
			if strings.Contains(entry.FieldsV1.GetRawString(), `"f:spec"`) {
				manager, _, _ := strings.Cut(entry.Manager, "/")
				writers = append(writers, manager)
			}
		}
		check.Equal(t, "the writers of the spec of "+o.String(), writers, []string{"apiextensions.crossplane.io"})
	}
}

// awaitRemoval deletes a composite, and waits until its parts are gone too.
func (p *platform) awaitRemoval(t *testing.T, composite *testbed.Object) {
	t.Helper()
	parts := p.composed(t, composite)
	composite.Delete()
	for _, o := range append(parts, composite) {
		o.AwaitGone()
	}
}
