//go:build crossplane

package crossplane

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const (
	providerName  = "provider-postgresql"
	databaseOwner = "SELECT pg_get_userbyid(datdba) FROM pg_database WHERE datname = $1"
	roleLimit     = "SELECT rolconnlimit FROM pg_roles WHERE rolname = $1"
)

// plurals lists the CRDs or the ManagedResourceDefinitions of provider-postgresql.
func (n *node) plurals(t *testing.T, apiVersion, kind string) (plurals []string) {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(schema.FromAPIVersionAndKind(apiVersion, kind))
	check.Must(t, n.Client.List(t.Context(), &list))
	for _, item := range list.Items {
		if plural, ours := strings.CutSuffix(item.Name, ".postgresql.m.jetway.io"); ours {
			plurals = append(plurals, plural)
		}
	}
	return plurals
}

func (n *node) crds(t *testing.T) []string {
	return n.plurals(t, "apiextensions.k8s.io/v1", "CustomResourceDefinition")
}

func (c *controlPlane) activate(t *testing.T, plural string) {
	c.Apply(t, "", fmt.Sprintf(`{apiVersion: apiextensions.crossplane.io/v1alpha1, kind: ManagedResourceActivationPolicy,
  metadata: {name: %[1]s}, spec: {activate: [%[1]s.postgresql.m.jetway.io]}}`, plural))
	c.Object(t, "apiextensions.crossplane.io/v1alpha1", "ManagedResourceDefinition", "", plural+".postgresql.m.jetway.io").Await("Established=True")
}

// reconcile waits until the provider has been through a resource once more.
func reconcile(o *testbed.Object) *testbed.Object {
	token := rand.Text()
	o.Annotate("crossplane.io/reconcile-requested-at", token)
	o.AwaitField("status.lastHandledReconcileAt", token)
	return o
}

// One provider's life, in order. Each step builds on the one before.
func TestPackage(t *testing.T) {
	first, second := oldPostgresql(), postgresql()
	c := startCrossplane(t)
	ns := c.Namespace(t, "team")
	object := func(t *testing.T, kind string) *testbed.Object { return c.Object(t, postgresqlAPI, kind, ns, "shop") }
	definitions := func(t *testing.T) []string {
		return c.plurals(t, "apiextensions.crossplane.io/v1alpha1", "ManagedResourceDefinition")
	}
	var (
		pg       *testbed.Postgres
		provider *pod
		password = rand.Text()
	)

	step(t, "core establishes the activated CRDs only", func(t *testing.T) {
		c.Apply(t, "", fmt.Sprintf("{apiVersion: %s, kind: Provider, metadata: {name: %s}, spec: {package: %q}}", pkgAPI, providerName, first))
		revision := c.revision(t, "Provider", providerName)
		revision.Await("RevisionHealthy=True")
		check.Equal(t, "the capabilities", revision.Field("status.capabilities"), `["safe-start"]`)
		check.Equal(t, "the number of kinds to choose from", len(definitions(t)), len(kindsOf(t, first))-2)
		check.Equal(t, "the CRDs", c.crds(t), []string{"clusterproviderconfigs", "providerconfigs"})

		c.activate(t, "roles")
		check.Equal(t, "the CRDs", c.crds(t), []string{"clusterproviderconfigs", "providerconfigs", "roles"})
	})

	step(t, "a resource becomes Ready with the RBAC that Crossplane granted", func(t *testing.T) {
		pg = c.configure(t, system)
		provider = c.runProvider(t, providerName)
		provider.awaitAnswer(t, intstr.FromString("metrics"), "/metrics")
		c.Apply(t, ns, "{apiVersion: v1, kind: Secret, metadata: {name: input}, stringData: {password: "+password+"}}")
		role := c.resource(t, ns, "Role", "shop",
			"forProvider: {login: true, passwordSecretRef: {name: input, key: password}}, writeConnectionSecretToRef: {name: output}").AwaitReady()
		check.Must(t, pg.Login("shop", password))
		check.Equal(t, "the connection Secret", c.Secret(t, ns, "output"), map[string]string{"attribute.password": password, "attribute.id": "shop", "attribute.name": "shop"})
		role.Eventually("an event", func() error { return differ(len(role.Events()) > 0, true) })
		provider.expectConfined(t)
	})

	step(t, "activating another kind needs no restart", func(t *testing.T) {
		c.activate(t, "databases")
		c.resource(t, ns, "Database", "shop", "forProvider: {ownerRef: {name: shop}}").AwaitReady()
		check.Equal(t, "the owner", pg.SQL(t, databaseOwner, "shop"), "shop")

		var pods unstructured.UnstructuredList
		pods.SetGroupVersionKind(schema.FromAPIVersionAndKind("v1", "Pod"))
		check.Must(t, c.Client.List(t.Context(), &pods))
		check.Must(t, differ(len(pods.Items), 1))
		check.Equal(t, "the Pod", pods.Items[0].GetUID(), provider.object.UID)
		provider.expectConfined(t)
	})

	step(t, "upgrading the package keeps live resources", func(t *testing.T) {
		// A row's xmin changes with any write to it.
		const rows = "SELECT concat_ws(' ', r.oid, r.xmin, d.oid, d.xmin) FROM pg_authid r, pg_database d WHERE rolname = 'shop' AND datname = 'shop'"
		before, uid := pg.SQL(t, rows), object(t, "Role").Get().GetUID()
		check.Equal(t, "whether the first release has schemas", slices.Contains(definitions(t), "schemas"), false)

		// The first release had Crossplane's defaults. This one is installed as the docs advise.
		c.Apply(t, "", strings.NewReplacer("ghcr.io/acme/provider-aws:v1.0.0", second.String(), "provider-aws", providerName).
			Replace(documented(t, "docs/packaging.md", "yaml", "kind: DeploymentRuntimeConfig")))
		c.Object(t, pkgAPI, "Provider", "", providerName).AwaitField("status.currentIdentifier", second.String())
		// The new pod is up before the old one is told to go, as can happen on two nodes.
		old := provider
		provider = c.runProvider(t, providerName)
		old.stop(t)
		check.Equal(t, "the ServiceAccount", provider.object.Spec.ServiceAccountName, providerName)
		check.Equal(t, "the grace period", *provider.object.Spec.TerminationGracePeriodSeconds, 630)

		role := reconcile(object(t, "Role")).AwaitReady()
		reconcile(object(t, "Database")).AwaitReady()
		check.Equal(t, "the role's and the database's rows", pg.SQL(t, rows), before)
		check.Equal(t, "the Role's UID", role.Get().GetUID(), uid)
		check.Equal(t, "the connection Secret", c.Secret(t, ns, "output"), map[string]string{"attribute.password": password, "attribute.id": "shop", "attribute.name": "shop", "username": "shop", "password": password})
		check.Equal(t, "the CRDs", c.crds(t), []string{"clusterproviderconfigs", "databases", "providerconfigs", "roles"})
		check.Equal(t, "whether the second release has schemas", slices.Contains(definitions(t), "schemas"), true)

		role.Patch("spec: {forProvider: {connectionLimit: 7}}")
		role.AwaitReady()
		check.Equal(t, "the role's limit", pg.SQL(t, roleLimit, "shop"), "7")
	})

	step(t, "a Usage blocks deletion", func(t *testing.T) {
		database := object(t, "Database")
		usage := c.Apply(t, ns, documented(t, "docs/composing.md", "yaml", "kind: Usage"))
		usage.Await("Ready=True")
		expectInUse(t, c, database)
		check.Equal(t, "the owner", pg.SQL(t, databaseOwner, "shop"), "shop")

		usage.Delete()
		usage.AwaitGone()
		for _, o := range []*testbed.Object{database, object(t, "Role")} {
			o.Delete()
			o.AwaitGone()
		}
		check.Equal(t, "what is left in PostgreSQL", pg.SQL(t, databaseOwner, "shop")+pg.SQL(t, roleLimit, "shop"), "")
		provider.expectConfined(t)
	})
}

func expectInUse(t *testing.T, c *controlPlane, o *testbed.Object) {
	t.Helper()
	if err := c.Client.Delete(t.Context(), o.Get()); err == nil || !strings.Contains(err.Error(), "This resource is in-use") {
		t.Fatalf("deleting %s: got %v, want a refusal because it is in use", o, err)
	}
	check.Equal(t, "the deletion timestamp", o.Field("metadata.deletionTimestamp"), "")
}

// documented returns the one block of a page that is in the language and has the text.
func documented(t *testing.T, page, language, text string) string {
	t.Helper()
	var found []string
	for block := range strings.SplitSeq(read(t, page), "```") {
		if code, ok := strings.CutPrefix(block, language+"\n"); ok && strings.Contains(code, text) {
			found = append(found, code)
		}
	}
	if len(found) != 1 {
		t.Fatalf("%s has %d %s blocks with %q, want 1", page, len(found), language, text)
	}
	return found[0]
}
