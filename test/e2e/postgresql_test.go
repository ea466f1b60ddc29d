package e2e

import (
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// sqlName returns a name that no other test uses.
func (e *env) sqlName(name string) string { return strings.ReplaceAll(e.ns, "-", "_") + "_" + name }

func (e *env) awaitSQL(o *testbed.Object, want, query string, args ...any) {
	e.Helper()
	o.Eventually(query, func() error { return differ(postgres().SQL(e, query, args...), want) })
}

const (
	roleLimit     = "SELECT rolconnlimit FROM pg_roles WHERE rolname = $1"
	databaseOwner = "SELECT pg_get_userbyid(datdba) FROM pg_database WHERE datname = $1"
)

func TestPostgreSQL(t *testing.T) {
	bothCLIs(t, []string{postgresql}, func(e *env) {
		pg, name := postgres(), e.sqlName("shop")
		password := e.plant("login", "password")
		role := e.apply("Role", "owner", "forProvider: {name: "+name+", login: true, connectionLimit: 5, passwordSecretRef: {name: login, key: password}}").AwaitReady()
		database := e.apply("Database", "shop", "forProvider: {name: "+name+", owner: "+name+"}").AwaitReady()
		check.Must(e, pg.Login(name, password))
		check.Equal(e, "the owner", pg.SQL(e, databaseOwner, name), name)
		check.Equal(e, "the external name", role.Annotation(externalName), name)

		e.Log("update")
		role.Patch("spec: {forProvider: {connectionLimit: 6}}")
		role.AwaitReady()
		check.Equal(e, "the limit", pg.SQL(e, roleLimit, name), "6")

		e.Log("a new password needs no poll")
		rotated := e.plant("login", "password")
		role.Eventually("the new password to work", func() error { return pg.Login(name, rotated) })
		check.Equal(e, "whether the old password works", pg.Login(name, password) == nil, false)

		e.Log("a removed field returns to its default")
		role.Patch("spec: {forProvider: {connectionLimit: null}}")
		role.AwaitReady()
		check.Equal(e, "the limit", pg.SQL(e, roleLimit, name), "-1")

		e.Log("drift is repaired")
		pg.SQL(e, "ALTER ROLE "+name+" CONNECTION LIMIT 99")
		role.Annotate(pollInterval, "1s")
		e.awaitSQL(role, "-1", roleLimit, name)
		role.Annotate(pollInterval, "")
		pg.SQL(e, "DROP DATABASE "+name)
		e.reconcile(database)
		e.awaitSQL(database, name, databaseOwner, name)

		e.Log("a change that needs a new database destroys nothing")
		const oid = "SELECT oid FROM pg_database WHERE datname = $1"
		before := pg.SQL(e, oid, name)
		database.AwaitReady().Patch("spec: {forProvider: {encoding: LATIN1}}")
		e.contains(database.Await(needsReplacement).Message, "encoding")
		check.Equal(e, "the database's OID", pg.SQL(e, oid, name), before)

		for _, o := range []*testbed.Object{database, role} {
			o.Delete()
			o.AwaitGone()
		}
		check.Equal(e, "what is left", pg.SQL(e, roleLimit, name)+pg.SQL(e, databaseOwner, name), "")
	})
}

func TestPostgreSQLObserveOnly(t *testing.T) {
	e := shared(t, postgresql)
	pg, name, absent := postgres(), e.sqlName("legacy"), e.sqlName("absent")
	pg.SQL(e, "CREATE ROLE "+name+" CONNECTION LIMIT 4")
	const rowVersion = "SELECT xmin FROM pg_authid WHERE rolname = $1"
	before := pg.SQL(e, rowVersion, name)

	o := e.apply("Role", "legacy", "managementPolicies: [Observe], forProvider: {}", externalName, name)
	o.Await("Ready=True", "Synced=True")
	check.Equal(e, "the observed limit", o.Field("status.atProvider.connectionLimit"), "4")
	o.Delete()
	o.AwaitGone()
	check.Equal(e, "the version of the role's row", pg.SQL(e, rowVersion, name), before)

	e.apply("Role", "absent", "managementPolicies: [Observe], forProvider: {}", externalName, absent).Await("Applied=False/ImportFailed", "Synced=False")
	check.Equal(e, "the absent role", pg.SQL(e, roleLimit, absent), "")
}

func TestPostgreSQLNamesakeIsLeftAlone(t *testing.T) {
	e := shared(t, postgresql)
	pg, name := postgres(), e.sqlName("prod")
	pg.SQL(e, "CREATE DATABASE "+name)
	o := e.apply("Database", "prod", "forProvider: {name: "+name+"}")
	e.contains(o.Await("Synced=False").Message, "already exists")
	o.Delete()
	o.AwaitGone()
	check.Equal(e, "the owner", pg.SQL(e, databaseOwner, name), pg.User)
}

func TestPostgreSQLCredentialsAreHeld(t *testing.T) {
	e := shared(t, postgresql)
	name := e.sqlName("role")
	o := e.apply("Role", "a", "forProvider: {name: "+name+"}").AwaitReady()
	held := []*testbed.Object{e.cluster.Object(e, "v1", "Secret", e.ns, "credentials"), e.object("ProviderConfig", "default")}
	for _, h := range held {
		h.Delete()
		check.Equal(e, "whether "+h.String()+" is held", h.Exists(), true)
	}
	o.Delete()
	for _, gone := range append(held, o) {
		gone.AwaitGone()
	}
	check.Equal(e, "the role", postgres().SQL(e, roleLimit, name), "")
}

func TestPasswordFromOneProviderIsUsedByAnother(t *testing.T) {
	e := shared(t, postgresql)
	generator := sharedDeployment("tofu")(random).env(t)
	generator.ns = e.ns
	generator.config("default", "")
	name := e.sqlName("app")

	role := e.apply("Role", "app", "forProvider: {name: "+name+", login: true, passwordSecretRef: {name: generated, key: attribute.result}}")
	password := generator.apply("Password", "app", "lifecycle: {replace: Allow}, writeConnectionSecretToRef: {name: generated}, forProvider: {length: 20}")
	for _, length := range []int{20, 24} {
		password.Patch("spec: {forProvider: {length: %d}}", length)
		role.Eventually("a login with the generated password", func() error {
			value := e.cluster.Secret(e, e.ns, "generated")["attribute.result"]
			if err := differ(len(value), length); err != nil {
				return err
			}
			return postgres().Login(name, value)
		})
	}
}
