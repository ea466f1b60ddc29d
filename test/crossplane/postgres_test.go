//go:build crossplane

package crossplane

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"k8s.io/client-go/util/cert"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const (
	postgresqlAPI = "postgresql.m.jetway.io/v1alpha1"
	// sharedHost is the server that examples/platform names.
	sharedHost = "postgres.platform.svc"
)

// startPostgres starts a server with TLS, which pods know as host:5432.
func (n *node) startPostgres(host string) *testbed.Postgres {
	t := n.t
	pg := testbed.StartPostgres(t)
	certificate, key, err := cert.GenerateSelfSignedCertKey(host, nil, nil)
	check.Must(t, err)
	data := pg.SQL(t, "SHOW data_directory")
	info, err := os.Stat(data)
	check.Must(t, err)
	for file, content := range map[string][]byte{"server.crt": certificate, "server.key": key} {
		check.Must(t, os.WriteFile(filepath.Join(data, file), content, 0o600))
		check.Must(t, os.Chown(filepath.Join(data, file), int(info.Sys().(*syscall.Stat_t).Uid), -1))
	}
	pg.SQL(t, "ALTER SYSTEM SET ssl = on")
	pg.SQL(t, "SELECT pg_reload_conf()")
	n.expose(host, "5432", net.JoinHostPort(pg.Host, pg.Port))
	return pg
}

// configure gives provider-postgresql a default config for a new server, with its Secret in the namespace.
func (n *node) configure(t *testing.T, namespace string) *testbed.Postgres {
	pg := n.startPostgres(sharedHost)
	n.applyWhenServed(t, namespace, fmt.Sprintf(`
{apiVersion: v1, kind: Secret, metadata: {name: postgres}, stringData: {password: %s}}
---
apiVersion: %s
kind: ClusterProviderConfig
metadata: {name: default}
spec:
  config: {host: %s, username: postgres, passwordSecretRef: {namespace: %s, name: postgres, key: password}}`,
		pg.Password, postgresqlAPI, sharedHost, namespace))
	return pg
}

// resource applies one of provider-postgresql's kinds.
func (n *node) resource(t *testing.T, namespace, kind, name, spec string) *testbed.Object {
	t.Helper()
	return n.applyWhenServed(t, namespace, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {%s}}", postgresqlAPI, kind, name, spec))[0]
}

// execute runs a statement as an application would, knowing only the keys of its Secrets.
func (n *node) execute(keys map[string]string, statement string) error {
	address, err := n.resolve(keys["endpoint"], keys["port"])
	if err != nil {
		return err
	}
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, fmt.Sprintf("postgres://%s:%s@%s/%s?sslmode=require", keys["username"], keys["password"], address, keys["database"]))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}
