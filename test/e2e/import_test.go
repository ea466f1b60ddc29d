package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/stock"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// The providers have an alias, which keeps their configs apart from other tests'.
const importedStack = `
variable "reader" { default = "%[1]s_reader" }
provider "random" { alias = "imported" }
provider "postgresql" {
  alias = "imported"
  %[2]s
}
resource "random_password" "owner" {
  provider = random.imported
  length   = 20
  special  = false
}
resource "postgresql_role" "owner" {
  provider = postgresql.imported
  name     = "%[1]s"
  login    = true
  password = random_password.owner.result
  # Zero values that override defaults.
  inherit          = false
  connection_limit = 0
}
resource "postgresql_role" "reader" {
  provider = postgresql.imported
  name     = var.reader
}
resource "postgresql_database" "shop" {
  for_each = toset(["eu"])
  provider = postgresql.imported
  name     = "%[1]s_${each.key}"
  owner    = postgresql_role.owner.name
}`

// An importRun is what `jetway import` printed for both providers.
type importRun struct{ objects, secrets []string }

func (e *env) export(w *stock.Workspace, flags ...string) (run importRun) {
	e.Helper()
	for _, name := range []string{postgresql, random} {
		documents, _ := w.Export(name, e.ns, flags...)
		for _, document := range documents {
			if strings.Contains(document, "\nkind: Secret\n") {
				run.secrets = append(run.secrets, document)
			} else {
				run.objects = append(run.objects, document)
			}
		}
	}
	return run
}

// exportTwin imports the state as if it were another workspace's, in which one value differs.
func (e *env) exportTwin(w *stock.Workspace, value, twin string) importRun {
	e.Helper()
	state, err := os.ReadFile(w.StateFile())
	check.Must(e, err)
	other := strings.NewReplacer(`"lineage":"`, `"lineage":"twin`, `"lineage": "`, `"lineage": "twin`, value, twin).Replace(string(state))
	check.Must(e, os.WriteFile(w.StateFile(), []byte(other), 0o600))
	defer func() { check.Must(e, os.WriteFile(w.StateFile(), state, 0o600)) }()
	return e.export(w, "--manage")
}

// about returns the documents whose comment names the address.
func about(address string, documents []string) []string {
	return slices.DeleteFunc(slices.Clone(documents), func(document string) bool {
		comment, _, _ := strings.Cut(document, "\n")
		return !strings.HasSuffix(comment, " "+address)
	})
}

func (e *env) applyAll(documents []string) []*testbed.Object {
	e.Helper()
	objects, err := e.cluster.TryApply(e, "", stock.Stream(documents))
	check.Must(e, err)
	return objects
}

func awaitNoChange(objects []*testbed.Object) {
	for _, o := range objects {
		o.AwaitReady().Await("Drifted=False/NoDrift")
	}
}

func TestImportFromTerraform(t *testing.T) {
	e := shared(t, postgresql)
	other := sharedDeployment("tofu")(random).env(t)
	pg, name := postgres(), e.sqlName("imported")
	w := stock.InitStack(t, fstest.MapFS{"main.tf": {Data: fmt.Appendf(nil, importedStack, name, stock.Postgres(pg).Block)}}, stock.Postgres(pg), stock.Random())
	w.Apply()
	e.applyYAML("{apiVersion: %s, kind: ClusterProviderConfig, metadata: {name: imported}, spec: {}}", other.apiVersion())
	e.applyYAML(`{apiVersion: %s, kind: ClusterProviderConfig, metadata: {name: imported}, spec: {config: {
		host: %s, port: %s, username: %s, sslmode: disable, passwordSecretRef: {namespace: %s, name: credentials, key: password}}}}`,
		e.apiVersion(), pg.Host, pg.Port, pg.User, e.ns)
	// Each write to a row gives it a new xmin.
	rows := func() string {
		return pg.SQL(e, `SELECT string_agg(name || ' ' || x, ', ' ORDER BY name) FROM (
			SELECT rolname::text AS name, xmin::text AS x FROM pg_authid UNION SELECT datname::text, xmin::text FROM pg_database) rows
			WHERE starts_with(name, $1)`, name)
	}
	published := func() string {
		return e.cluster.Secret(e, e.ns, "connection.random-password.owner")["attribute.result"]
	}

	e.Log("objects wait for their state, and then observe")
	before := rows()
	observing := e.export(w)
	objects := e.applyAll(observing.objects)
	e.objects = append(e.objects, objects...)
	database, reader, password := e.object("Database", "shop.eu"), e.object("Role", "reader"), objects[len(objects)-1]
	reader.Await("Applied=False/StateLost")
	password.Await("Applied=False/StateLost")
	e.applyAll(observing.secrets)
	awaitNoChange(objects)
	check.Equal(e, "the policies", database.Field("spec.managementPolicies"), `["Observe"]`)
	check.Equal(e, "the reference", database.Field("spec.forProvider.ownerRef.name"), "owner")
	check.Equal(e, "the external name", database.Annotation(externalName), name+"_eu")
	check.Equal(e, "the rows", rows(), before)
	first := published()

	e.Log("without the plugin, the specs still plan no change")
	installed := filepath.Join(w.Dir, ".terraform")
	check.Must(e, os.Rename(installed, installed+".away"))
	e.applyAll(e.export(w).objects)
	check.Must(e, os.Rename(installed+".away", installed))
	e.contains(reader.Field("spec.lifecycle.ignoreChanges"), "login")
	awaitNoChange(objects)

	e.Log("Terraform goes on; objects that manage come before the newer state, and create nothing")
	w.Apply(tfexec.Var("reader="+name+"_renamed"), tfexec.Replace("random_password.owner"))
	before = rows()
	managing := e.export(w, "--manage")
	// The owner comes last, as it is printed. Ahead of its state, it would send the new password once more.
	e.applyAll(slices.DeleteFunc(slices.Clone(managing.objects), func(s string) bool { return strings.HasPrefix(s, "# postgresql_role.owner") }))
	e.contains(reader.Await("Applied=False/ImportFailed").Message, name+"_reader", "Nothing is created")
	password.AwaitReady()
	check.Equal(e, "the rows", rows(), before)
	e.applyAll(slices.Concat(managing.secrets, managing.objects))
	awaitNoChange(objects)
	reader.AwaitField("metadata.annotations["+externalName+"]", name+"_renamed")
	second := e.cluster.Secret(e, e.ns, "postgresql-role.owner")["password"]
	e.planted = append(e.planted, first, second)
	password.Eventually("the newer password", func() error { return differ(published(), second) })
	check.Equal(e, "the rows", rows(), before)

	e.Log("after a change of Jetway's own, no state file rolls it back")
	password.Patch("spec: {lifecycle: {replace: Allow}, forProvider: {length: 21}}")
	password.Eventually("a new password", func() error { return differ(len(published()), 21) })
	third := published()
	w.Apply(tfexec.Var("reader="+name+"_renamed"), tfexec.Replace("random_password.owner"))
	for _, run := range []importRun{observing, managing, e.export(w, "--manage")} {
		e.applyAll(slices.DeleteFunc(slices.Clone(run.secrets), func(s string) bool { return !strings.Contains(s, stateLabel+":") }))
		e.reconcile(password)
		e.reconcile(reader)
		awaitNoChange([]*testbed.Object{password, reader})
		check.Equal(e, "the password", published(), third)
	}

	e.Log("another state with the same addresses changes nothing, whichever of its documents comes first")
	owner, foreign := e.object("Role", "owner"), e.exportTwin(w, name+"_renamed", name+"_twin")
	e.reconcile(owner)
	awaitNoChange([]*testbed.Object{owner})
	before = rows()
	e.applyAll(about("postgresql_role.reader", foreign.objects))
	e.applyAll(about("postgresql_role.owner", foreign.secrets))
	for _, o := range []*testbed.Object{reader, owner} {
		e.contains(o.Await("Applied=False/StateConflict", "Ready=False").Message, "another resource", "Nothing is changed")
		check.Equal(e, "the external name, by which the other state could import the role", o.Annotation(externalName), "")
	}
	check.Equal(e, "the rows", rows(), before)
	// The other state's object holds the conflict open until the role has its own password back.
	e.applyAll(slices.Concat(about("postgresql_role.owner", foreign.objects), about("postgresql_role.owner", managing.secrets)))
	e.reconcile(owner)
	owner.Await("Applied=False/StateConflict")
	e.applyAll(slices.Concat(about("postgresql_role.owner", managing.objects), about("postgresql_role.reader", managing.objects)))
	awaitNoChange([]*testbed.Object{owner, reader})
	check.Equal(e, "the external name", reader.Annotation(externalName), name+"_renamed")
	check.Equal(e, "the rows", rows(), before)

	e.Log("a managed resource is repaired and destroyed like any other")
	pg.SQL(e, "DROP DATABASE "+name+"_eu")
	e.reconcile(database)
	e.awaitSQL(database, name, databaseOwner, name+"_eu")
	for _, o := range objects {
		o.Delete()
	}
	for _, o := range objects {
		o.AwaitGone()
	}
	check.Equal(e, "what is left", rows(), "")

	e.Log("the same output again brings nothing back")
	e.applyAll(slices.Concat(e.export(w, "--manage").secrets, managing.objects))
	reader.Await("Applied=False/ImportFailed")
	check.Equal(e, "what is left", rows(), "")
}
