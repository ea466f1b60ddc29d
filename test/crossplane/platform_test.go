//go:build crossplane

package crossplane

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const platformAPI = "platform.example.org/v1alpha1"

// A platform is a control plane with examples/platform installed, file for file.
type platform struct {
	*controlPlane
	shared   *testbed.Postgres
	provider *pod
}

func (p *platform) example(t *testing.T, namespace, file string) []*testbed.Object {
	t.Helper()
	return p.applyWhenServed(t, namespace, read(t, "examples/platform/"+file))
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
	p.example(t, "", "setup/packages.yaml")
	for _, file := range []string{"sqldatabase", "sqldatabase-shared", "sqldatabase-rds", "sqluser", "sqluser-postgresql"} {
		p.example(t, "", "apis/"+file+".yaml")
	}
	p.shared = p.startPostgres(sharedHost)
	p.runFunction(t)
	p.runProvider(t, "provider-random")
	p.provider = p.runProvider(t, providerName)
	p.Apply(t, system, "{apiVersion: v1, kind: Secret, metadata: {name: shared-postgres}, stringData: {password: "+p.shared.Password+"}}")
	p.example(t, "", "setup/providerconfigs.yaml")
	return p
}

// The two backends do not depend on each other, so -run can choose one.
func TestPlatform(t *testing.T) {
	p := startPlatform(t)
	t.Run("shared", p.testShared)
	t.Run("rds", p.testRDS)
}

func (p *platform) testShared(t *testing.T) {
	ns, otherNS := p.Namespace(t, "team"), p.Namespace(t, "other")
	p.example(t, ns, "app/database.yaml")
	p.example(t, otherNS, "app/database.yaml")
	shop := func(t *testing.T) *testbed.Object { return p.Object(t, platformAPI, "SQLDatabase", ns, "shop") }
	var owner map[string]string

	step(t, "the operator's default gives a database on the shared server", func(t *testing.T) {
		owner = p.connection(t, shop(t), "sqldatabase-shared")
		equal(t, "the owner", p.shared.SQL(t, databaseOwner, owner["database"]), owner["username"])
		must(t, p.execute(owner, "SELECT 1"))
	})
	step(t, "another team's namesake is another database", func(t *testing.T) {
		other := p.connection(t, p.Object(t, platformAPI, "SQLDatabase", otherNS, "shop"), "sqldatabase-shared")
		must(t, p.execute(other, "SELECT 1"))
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
		equal(t, "what is left", p.shared.SQL(t, databaseOwner, owner["database"])+p.shared.SQL(t, roleLimit, owner["username"]), "")
		p.provider.expectConfined(t)
		// The API server gives this warning for every resource.
		equal(t, "the warnings about Crossplane's finalizer", strings.Count(p.provider.Log(), `\"finalizer.managedresource.crossplane.io\": prefer`), 1)
	})
}
