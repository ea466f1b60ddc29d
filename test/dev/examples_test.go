package dev

import (
	"path/filepath"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const schemaPage = "```hcl\n" + `
resource "postgresql_role" "owner" {
  name     = "owner"
  password = var.password
}

resource "postgresql_schema" "sales" {
  name  = "sales"
  owner = postgresql_role.owner.name
}
` + "```\n"

// Examples that nobody has touched work on a real server, or say what they lack.
func TestGeneratedExamplesWork(t *testing.T) {
	pg := testbed.StartPostgres(t)
	for name, value := range map[string]string{"PGHOST": pg.Host, "PGPORT": pg.Port, "PGUSER": pg.User, "PGPASSWORD": pg.Password, "PGSSLMODE": "disable"} {
		t.Setenv(name, value)
	}
	pg.SQL(t, "ALTER SYSTEM SET log_statement = 'ddl'")
	pg.SQL(t, "SELECT pg_reload_conf()")
	docs, dir := t.TempDir(), filepath.Join(t.TempDir(), "provider")
	write(t, filepath.Join(docs, "r", "schema.md"), schemaPage)

	expectExit(t, start(t, "init", dir, "--source=cyrilgdn/postgresql", "--docs="+docs, "--include=postgresql_role,postgresql_schema,postgresql_subscription"), 0, "cover 1 of")
	expectExit(t, start(t, "test", dir, "--examples="+filepath.Join(dir, "examples", "generated")), 0,
		"passing over ClusterProviderConfig default", "it needs a person's value for spec.forProvider.conninfoSecretRef", " 0 failed")

	contains(t, pg.Log(), `CREATE SCHEMA IF NOT EXISTS "sales" AUTHORIZATION "owner`)
}
