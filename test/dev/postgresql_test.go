package dev

import (
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
	"github.com/jetway-io/jetway/pkg/conformance"
)

// This one goes through the package that authors use.
func TestPostgreSQLConforms(t *testing.T) {
	pg := testbed.StartPostgres(t)
	for name, value := range map[string]string{"PGHOST": pg.Host, "PGPORT": pg.Port, "PGUSER": pg.User, "PGPASSWORD": pg.Password, "PGSSLMODE": "disable"} {
		t.Setenv(name, value)
	}
	pg.SQL(t, "ALTER SYSTEM SET log_statement = 'ddl'")
	pg.SQL(t, "SELECT pg_reload_conf()")

	conformance.Run(t, testbed.Root("config", "postgresql"))

	check.Equal(t, "databases left", pg.SQL(t, "SELECT count(*) FROM pg_database WHERE datname LIKE 'conformance%'"), "0")
	check.Equal(t, "roles left", pg.SQL(t, "SELECT count(*) FROM pg_roles WHERE rolname LIKE 'conformance%'"), "0")
	for _, statement := range []string{`CREATE SCHEMA`, `"conformance_owner" CONNECTION LIMIT 20`, `CONNECTION LIMIT = 50`, "TEMPORARY"} {
		contains(t, pg.Log(), statement)
	}
}
