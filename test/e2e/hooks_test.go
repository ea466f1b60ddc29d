package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// TestHooks runs the example in generated/postgresql/cmd/hooked.
func TestHooks(t *testing.T) {
	h, pg := lend(t), postgres()
	leaseFile := filepath.Join(testbed.TempDir(t), "lease.json")
	options := h.install(postgresql)
	options.Binary = testbed.BuildProvider(t, "./generated/postgresql/cmd/hooked")
	options.Env = []string{"DATABASE_LEASE_FILE=" + leaseFile, "DATABASE_ADDRESS=" + pg.Host + ":" + pg.Port}
	options.Args = []string{"--poll=1h"}
	e := (&deployment{name: postgresql, cluster: h.cluster, provider: h.cluster.StartProvider(t, options)}).env(t)

	admin, name := e.sqlName("admin"), e.sqlName("app")
	pg.SQL(e, "CREATE ROLE "+admin+" LOGIN SUPERUSER")
	lease := func(lifetime time.Duration) {
		password := "leased-" + rand.Text()
		e.planted = append(e.planted, password)
		pg.SQL(e, "ALTER ROLE "+admin+" PASSWORD '"+password+"'")
		check.Must(e, os.WriteFile(leaseFile+".new", fmt.Appendf(nil, `{"password": %q, "expires": %q}`, password, time.Now().Add(lifetime).Format(time.RFC3339)), 0o600))
		check.Must(e, os.Rename(leaseFile+".new", leaseFile))
	}
	block := fmt.Sprintf("config: {host: %s, port: %s, username: %s, sslmode: disable}", pg.Host, pg.Port, admin)
	e.applyYAML("{apiVersion: %s, kind: ClusterProviderConfig, metadata: {name: %s}, spec: {%s}}", e.apiVersion(), e.ns, block)
	e.plant("login", "password")
	role := e.apply("Role", "app", "providerConfigRef: {kind: ClusterProviderConfig, name: "+e.ns+"}, "+publishing+
		"forProvider: {name: "+name+", login: true, passwordSecretRef: {name: login, key: password}}")

	e.Log("a failing hook is named in the conditions")
	e.contains(role.Await(invalidConfig).Message, "hook", "cannot read the password's lease")

	e.Log("the hooks supply the credentials, an argument and a connection key")
	lease(40 * time.Second)
	role.AwaitReady()
	check.Equal(e, "the limit", pg.SQL(e, roleLimit, name), "20")
	check.Equal(e, "the spec's limit", role.Field("spec.forProvider.connectionLimit"), "")
	login, err := pgx.Connect(e.Context(), e.awaitSecret("out", "url"))
	check.Must(e, err)
	check.Must(e, login.Close(e.Context()))

	e.Log("new credentials get a new plugin process, and cause no plan")
	first, plans := e.provider.Plugins()[0].PID, e.provider.Metric("jetway_cli_runs_total")
	lease(time.Hour)
	role.Annotate(pollInterval, "1s")
	role.Eventually("a new plugin process", func() error {
		plugins := e.provider.Plugins()
		return differ(len(plugins) == 1 && plugins[0].PID != first, true)
	})
	polls := e.provider.Metric("jetway_steady_state_hits_total")
	role.Eventually("more polls", func() error { return differ(e.provider.Metric("jetway_steady_state_hits_total") > polls+1, true) })
	check.Equal(e, "CLI runs", e.provider.Metric("jetway_cli_runs_total"), plans)
	pg.SQL(e, "ALTER ROLE "+name+" CONNECTION LIMIT 99")
	e.awaitSQL(role, "20", roleLimit, name)

	e.Log("a change can cure what a hook fails on")
	bare := e.apply("Role", "bare", "providerConfigRef: {kind: ClusterProviderConfig, name: "+e.ns+"}, writeConnectionSecretToRef: {name: bare}, "+
		"forProvider: {name: "+e.sqlName("bare")+", login: true}")
	e.contains(bare.Await("Synced=False", "Ready=False", "Applied=True").Message, "needs a role with a password")
	bare.Patch("spec: {forProvider: {passwordSecretRef: {name: login, key: password}}}")
	bare.AwaitReady()
	e.contains(e.awaitSecret("bare", "url"), "planted-")
	bare.Delete()
	bare.AwaitGone()

	e.Log("a tenant's config does not get the pod's credentials")
	e.config("tenant", block)
	other := e.apply("Role", "other", "providerConfigRef: {kind: ProviderConfig, name: tenant}, forProvider: {name: "+e.sqlName("other")+"}")
	e.contains(other.Await("Synced=False").Message, "password")
	check.Equal(e, "the tenant's role", pg.SQL(e, roleLimit, e.sqlName("other")), "")

	role.Delete()
	role.AwaitGone()
	check.Equal(e, "what is left", pg.SQL(e, roleLimit, name), "")
}
