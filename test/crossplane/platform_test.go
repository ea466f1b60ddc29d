//go:build crossplane

package crossplane

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const platformAPI = "platform.example.org/v1alpha1"

// A platform is a control plane with examples/platform installed, file for file.
type platform struct {
	*controlPlane
	shared   *testbed.Postgres
	provider *pod
	// tenant has only the example's ClusterRole, in the namespaces that team makes.
	tenant *testbed.Cluster
}

// team makes a namespace for the tenant.
func (p *platform) team(t *testing.T, prefix string) string {
	t.Helper()
	ns := p.Namespace(t, prefix)
	p.Apply(t, ns, `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: tenant},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: platform-tenant}, subjects: [{kind: User, name: tenant}]}`)
	return ns
}

// app applies a file of the example's app/ as the tenant, and returns an administrator's handles.
func (p *platform) app(t *testing.T, namespace, file string) (objects []*testbed.Object) {
	t.Helper()
	testbed.Eventually(t, "the API server to take "+file+" from the tenant", func() (err error) {
		objects, err = p.tenant.TryApply(t, namespace, read(t, "examples/platform/app/"+file))
		return err
	})
	for i, o := range objects {
		objects[i] = p.Object(t, platformAPI, o.GVK.Kind, namespace, o.Name)
	}
	return objects
}

func startPlatform(t *testing.T) *platform {
	postgresql()
	random()
	pushManifests(t, "platform/provider-aws:v0.2.0", "generated/aws/package/crossplane.yaml", "generated/aws/package/crds/*.yaml")
	pushManifests(t, "crossplane-contrib/function-patch-and-transform:v0.11.3", ".tools/crossplane/function.yaml")

	p := &platform{controlPlane: startCrossplane(t)}
	for _, host := range []string{"registry.example.org", "xpkg.crossplane.io"} {
		p.Apply(t, "", fmt.Sprintf(`{apiVersion: pkg.crossplane.io/v1beta1, kind: ImageConfig, metadata: {name: %[1]s},
  spec: {matchImages: [{prefix: %[1]s}], rewriteImage: {prefix: %[2]q}}}`, host, registryAddress()))
	}
	p.applyWhenServed(t, "", read(t, "examples/platform/setup/packages.yaml"))
	p.shared = p.startPostgres(sharedHost)
	p.runFunction(t)
	p.runProvider(t, "provider-random")
	p.provider = p.runProvider(t, providerName)
	p.Apply(t, system, "{apiVersion: v1, kind: Secret, metadata: {name: shared-postgres}, stringData: {password: "+p.shared.Password+"}}")
	// The docs wait for all providers to be healthy, but provider-aws starts later here.
	p.revision(t, "Provider", "provider-aws").Await("RevisionHealthy=True")
	testbed.Run(t, testbed.Root("examples", "platform"), "env", "KUBECONFIG="+p.Kubeconfig, "HOME="+testbed.TempDir(t),
		"PATH="+filepath.Dir(testbed.Program(t, "kubectl"))+":"+os.Getenv("PATH"), "sh", "-ec", documented(t, "docs/composing.md", "sh", "create namespace"))
	p.tenant = testbed.Connect(t, p.KubeconfigFor("tenant"))
	return p
}

// The subtests do not depend on each other, so -run can choose one.
func TestPlatform(t *testing.T) {
	p := startPlatform(t)
	t.Run("namespace", p.testNamespace)
	t.Run("shared", p.testShared)
	t.Run("rds", p.testRDS)
}

// testNamespace deletes the namespace that the documented commands made, with its database and users.
func (p *platform) testNamespace(t *testing.T) {
	shop := p.Object(t, platformAPI, "SQLDatabase", "team-a", "shop")
	owner := p.connection(t, shop, "sqldatabase-shared")
	roles, order := []string{owner["username"]}, []*testbed.Object{}
	for _, name := range []string{"checkout", "reports"} {
		user := p.Object(t, platformAPI, "SQLUser", shop.Namespace, name)
		p.awaitComposite(t, user)
		login := p.login(t, user.Namespace, name+"-login")
		check.Must(t, p.execute(login, "SELECT 1"))
		roles, order = append(roles, login["username"]), append(order, p.part(t, user, "Role"))
	}
	database, namespace := p.part(t, shop, "Database"), p.Object(t, "v1", "Namespace", "", shop.Namespace)

	// A paused role holds the deletion up for long enough that all which can go early does.
	slow := order[0]
	slow.Annotate("crossplane.io/paused", "true")
	slow.Await("Synced=False/ReconcilePaused")
	early := []*testbed.Object{p.part(t, shop, "Password"), p.part(t, shop, "ConfigMap"), order[1]}
	namespace.Delete()
	for _, o := range early {
		o.AwaitGone()
	}
	check.Equal(t, "the deletion timestamp of the Database", database.Field("metadata.deletionTimestamp"), "")
	check.Equal(t, "the owner's Secret", p.Secret(t, shop.Namespace, "shop-connection"), owner)
	slow.Annotate("crossplane.io/paused", "")

	for _, o := range append(order, database, namespace) {
		o.AwaitGone()
	}
	check.Equal(t, "the database", p.shared.SQL(t, databaseOwner, owner["database"]), "")
	for _, role := range roles {
		check.Equal(t, "the role "+role, p.shared.SQL(t, roleLimit, role), "")
	}
}

func (p *platform) testShared(t *testing.T) {
	ns, otherNS := p.team(t, "team"), p.team(t, "other")
	p.app(t, ns, "database.yaml")
	shop := func(t *testing.T) *testbed.Object { return p.Object(t, platformAPI, "SQLDatabase", ns, "shop") }
	var owner map[string]string

	step(t, "the operator's default gives a database on the shared server", func(t *testing.T) {
		owner = p.connection(t, shop(t), "sqldatabase-shared")
		check.Equal(t, "the owner", p.shared.SQL(t, databaseOwner, owner["database"]), owner["username"])
		check.Must(t, p.execute(owner, "SELECT 1"))
	})
	step(t, "a tenant cannot use the provider's kinds", func(t *testing.T) {
		_, err := p.tenant.TryApply(t, ns, "{apiVersion: "+postgresqlAPI+", kind: Role, metadata: {name: own}, spec: {forProvider: {}}}")
		if !apierrors.IsForbidden(err) {
			t.Errorf("got %v, want a refusal", err)
		}
	})
	step(t, "a database cannot move to another backend", func(t *testing.T) {
		for _, patch := range []string{
			"spec: {crossplane: {compositionRef: {name: sqldatabase-rds}, compositionRevisionRef: null}}",
			"spec: {crossplane: {compositionRef: null, compositionRevisionRef: null}}",
			"spec: {crossplane: null}",
			"spec: {crossplane: {compositionUpdatePolicy: Manual, compositionRevisionRef: {name: sqldatabase-rds-0123abc}}}",
		} {
			_, err := p.tenant.Object(t, platformAPI, "SQLDatabase", ns, "shop").TryPatch("%s", patch)
			if err == nil || !strings.Contains(err.Error(), "cannot move to another backend") {
				t.Fatalf("%s: got %v, want a refusal", patch, err)
			}
		}
		p.app(t, ns, "database.yaml") // The file names no backend, and still applies.
	})
	step(t, "a name that is taken on the server is not adopted", func(t *testing.T) {
		name := fmt.Sprintf("db%.10x", sha256.Sum256([]byte("SALT/"+otherNS+"/shop")))
		p.shared.SQL(t, "CREATE ROLE "+name)
		other := p.app(t, otherNS, "database.yaml")[0]
		other.Await("Synced=True")
		refusal := p.part(t, other, "Role").Await("Applied=False/ApplyFailed").Message
		check.Equal(t, "whether the role exists, by "+refusal, strings.Contains(refusal, "already exists"), true)
		check.Equal(t, "the database", p.shared.SQL(t, databaseOwner, name), "")
		p.shared.SQL(t, "DROP ROLE "+name)
	})
	step(t, "another team's namesake is another database", func(t *testing.T) {
		other := p.connection(t, p.Object(t, platformAPI, "SQLDatabase", otherNS, "shop"), "sqldatabase-shared")
		check.Must(t, p.execute(other, "SELECT 1"))
		other["database"] = owner["database"]
		expectRefusal(t, p.execute(other, "SELECT 1"), insufficientPrivilege)
	})
	step(t, "a change to the composite reaches the server", func(t *testing.T) {
		shop(t).Patch("spec: {size: Large}")
		shop(t).Eventually("the new limit", func() error {
			return differ(p.shared.SQL(t, "SELECT datconnlimit FROM pg_database WHERE datname = $1", owner["database"]), "200")
		})
	})
	p.testUsers(t, ns, p.shared, owner)
	step(t, "deleting the composite leaves nothing", func(t *testing.T) {
		p.awaitRemoval(t, shop(t))
		check.Equal(t, "what is left", p.shared.SQL(t, databaseOwner, owner["database"])+p.shared.SQL(t, roleLimit, owner["username"]), "")
		p.provider.expectConfined(t)
		// The API server gives this warning for every resource.
		check.Equal(t, "the warnings about Crossplane's finalizer", strings.Count(p.provider.Log(), `\"finalizer.managedresource.crossplane.io\": prefer`), 1)
	})
}
