//go:build crossplane

package crossplane

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const region = "us-east-1"

// An instance is what RDS says of a database server.
type instance struct {
	DBName, MasterUsername, DBInstanceClass string
	Endpoint                                struct{ Address, Port string }
}

// instances returns moto's instances by the name of their database.
func instances(t *testing.T, moto testbed.Moto) map[string]instance {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, moto.URL, strings.NewReader("Action=DescribeDBInstances&Version=2014-10-31"))
	check.Must(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	// Moto tells the service and the region from this, and checks no signature.
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=testing/20200101/"+region+"/rds/aws4_request, SignedHeaders=host, Signature=0")
	response, err := http.DefaultClient.Do(request)
	check.Must(t, err)
	defer response.Body.Close()
	check.Must(t, differ(response.StatusCode, http.StatusOK))
	var reply struct {
		Instances []instance `xml:"DescribeDBInstancesResult>DBInstances>DBInstance"`
	}
	check.Must(t, xml.NewDecoder(response.Body).Decode(&reply))
	byName := map[string]instance{}
	for _, i := range reply.Instances {
		byName[i.DBName] = i
	}
	return byName
}

// A recorder passes requests on to moto, and keeps the master passwords, which RDS never returns.
type recorder struct {
	testbed.Moto
	mu        sync.Mutex
	passwords map[string]string // by the name of the database
}

func record(t *testing.T, moto testbed.Moto) *recorder {
	target, err := url.Parse(moto.URL)
	check.Must(t, err)
	r, proxy := &recorder{passwords: map[string]string{}}, httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		if form, err := url.ParseQuery(string(body)); err == nil && form.Get("Action") == "CreateDBInstance" {
			r.mu.Lock()
			r.passwords[form.Get("DBName")] = form.Get("MasterUserPassword")
			r.mu.Unlock()
		}
		request.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

func (r *recorder) password(database string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.passwords[database]
}

// runAWS runs provider-aws beside the cluster, as the ServiceAccount of its Pod. Its
// package holds only manifests, because the plugin is over a gigabyte.
func (p *platform) runAWS(t *testing.T, moto testbed.Moto) {
	object := p.awaitPending(t, p.podLabels(t, "provider-aws"))
	provider := p.StartProvider(p.t, testbed.ProviderOptions{
		Binary: testbed.Build(t, "./generated/aws/cmd/provider"), PluginDir: testbed.PluginDir(t, "hashicorp/aws"),
		Kubeconfig: p.KubeconfigFor(userOf(object.Namespace, object.Spec.ServiceAccountName)),
	})
	showOnFailure(p.t, provider.Process)
	p.markReady(t, object)
	p.Apply(t, "", moto.ProviderConfig("default", region))
}

// serve stands in for the server behind an instance, which moto does not run. As
// on RDS, its master user owns the database and is no superuser.
func (p *platform) serve(t *testing.T, i instance, password string) *testbed.Postgres {
	pg := p.startPostgres(i.Endpoint.Address)
	pg.SQL(t, fmt.Sprintf("CREATE ROLE %s LOGIN CREATEROLE CREATEDB PASSWORD '%s'", i.MasterUsername, password))
	pg.SQL(t, fmt.Sprintf("CREATE DATABASE %s OWNER %s", i.DBName, i.MasterUsername))
	return pg
}

func (p *platform) testRDS(t *testing.T) {
	moto, ns := testbed.StartMoto(t), p.team(t, "team")
	front, earlierNS := record(t, moto), p.team(t, "earlier")
	p.app(t, earlierNS, "database.yaml")
	database := func(t *testing.T, name string) *testbed.Object {
		return p.Object(t, platformAPI, "SQLDatabase", ns, name)
	}
	instanceOf := func(t *testing.T, name string) *testbed.Object { return p.part(t, database(t, name), "Instance") }
	var (
		owner  map[string]string
		server *testbed.Postgres
	)

	// Moto gives all instances one resource ID, so the provider can have only one
	// there at a time. The first is gone again before the provider starts.
	step(t, "a label chooses RDS", func(t *testing.T) {
		ledger := p.app(t, ns, "database-by-label.yaml")[0]
		ledger.Await("Synced=True")
		check.Equal(t, "the Composition", ledger.Field("spec.crossplane.compositionRef.name"), "sqldatabase-rds")
		check.Equal(t, "the class", instanceOf(t, "ledger").Field("spec.forProvider.instanceClass"), "db.m7g.large")
		p.awaitRemoval(t, ledger)
	})
	step(t, "so does the operator's default, and the composite is not Ready until its instance is", func(t *testing.T) {
		p.Object(t, platformAPI, "SQLDatabase", earlierNS, "shop").Await("Synced=True")
		p.Object(t, "apiextensions.crossplane.io/v2", "CompositeResourceDefinition", "", "sqldatabases.platform.example.org").
			Patch("spec: {defaultCompositionRef: {name: sqldatabase-rds}}")
		shop := p.app(t, ns, "database.yaml")[0]
		shop.Eventually("all but the instance and its Usages to be Ready", func() error {
			ready := shop.Condition("Ready")
			unready, _, _ := strings.Cut(ready.Message, ", usage-of-")
			return differ(string(ready.Status)+": "+unready, "False: Unready resources: instance")
		})
		p.runAWS(t, front.Moto)
		instanceOf(t, "shop").AwaitReady() // Its Usages then have a wait of their own.
		owner = p.connection(t, shop, "sqldatabase-rds")
		i, password := instances(t, moto)[owner["database"]], front.password(owner["database"])
		check.Equal(t, "the length of the password that RDS got", len(password), 32)
		check.Equal(t, "the class", i.DBInstanceClass, "db.t4g.micro")
		check.Equal(t, "the Secret", owner, map[string]string{
			"endpoint": i.Endpoint.Address, "port": i.Endpoint.Port, "database": i.DBName, "username": i.MasterUsername, "password": password,
		})
		server = p.serve(t, i, password)
	})
	step(t, "a database from before the new default stays where it is", func(t *testing.T) {
		earlier := p.Object(t, platformAPI, "SQLDatabase", earlierNS, "shop")
		recompose(earlier)
		keys := p.connection(t, earlier, "sqldatabase-shared")
		check.Equal(t, "the endpoint", keys["endpoint"], sharedHost)
		check.Must(t, p.execute(keys, "SELECT 1"))
	})
	step(t, "a resourceRef to another provider's kind works once the documented ClusterRole is added", func(t *testing.T) {
		p.provider.expectRefusedNothing(t)
		role := p.resource(t, ns, "Role", "copy", fmt.Sprintf(`forProvider: {}, valuesFrom: [{toFieldPath: "searchPath[0]",
  resourceRef: {apiVersion: rds.aws.m.jetway.io/v1alpha1, kind: Instance, name: %s, fieldPath: status.atProvider.dbName}}]`, instanceOf(t, "shop").Name))
		role.Await("ResolvedRefs=False/RefNotPermitted")
		check.Equal(t, "the role, before", p.shared.SQL(t, roleLimit, "copy"), "")

		p.Apply(t, "", documented(t, "docs/references.md", "yaml", "kind: ClusterRoleBinding"))
		role.AwaitReady()
		const settings = "SELECT unnest(rolconfig) FROM pg_roles WHERE rolname = 'copy'"
		check.Equal(t, "the role's settings", p.shared.SQL(t, settings), "search_path="+owner["database"])
		role.Delete()
		role.AwaitGone()
	})
	p.testUsers(t, ns, server, owner)
	step(t, "deleting the composite leaves nothing", func(t *testing.T) {
		p.awaitRemoval(t, database(t, "shop"))
		check.Equal(t, "the instances", instances(t, moto), map[string]instance{})
	})
}
