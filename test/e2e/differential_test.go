package e2e

import (
	"fmt"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/stock"
)

func TestPollsAgreeWithAStockPlanOnPostgreSQL(t *testing.T) {
	e := private(t, postgresql).env(t)
	pg, name, group := postgres(), e.sqlName("role"), e.sqlName("group")
	pg.SQL(e, "CREATE ROLE "+group)
	o := e.apply("Role", "a", fmt.Sprintf("forProvider: {name: %s, login: true, connectionLimit: 5, roles: [%s], searchPath: [one, two]}", name, group))
	w := stock.Postgres(pg).Init(e, "postgresql_role", fmt.Sprintf(`
		name             = %q
		login            = true
		connection_limit = 5
		roles            = [%q]
		search_path      = ["one", "two"]`, name, group))

	sql := func(statement string, differs bool) stock.Mutation {
		statement = fmt.Sprintf(statement, name)
		return stock.Mutation{Name: statement, Do: func() { pg.SQL(e, statement) }, Differs: differs}
	}
	w.Compare(e.provider, o, []stock.Mutation{
		sql("ALTER ROLE %s CONNECTION LIMIT 6", true),
		sql("ALTER ROLE %s CONNECTION LIMIT 5", false),
		sql("ALTER ROLE %s CREATEDB", true), // The spec leaves this to its default.
		sql("ALTER ROLE %s NOCREATEDB", false),
		sql("ALTER ROLE %s SET search_path = two, one", true),
		sql("ALTER ROLE %s SET search_path = one, two", false),
		sql("REVOKE "+group+" FROM %s", true),
		sql("GRANT "+group+" TO %s", false),
		sql("COMMENT ON ROLE %s IS 'the provider does not read this'", false),
		sql("DROP ROLE %s", true),
	})
}

func TestPollsAgreeWithAStockPlanOnKubernetes(t *testing.T) {
	c := lend(t).cluster
	p, ns := c.StartProvider(t, c.Install(t, kubernetes())), c.Namespace(t, "kubernetes")
	o := c.Apply(t, ns, fmt.Sprintf(`
apiVersion: kubernetes.m.jetway.io/v1alpha1
kind: ClusterProviderConfig
metadata: {name: default}
spec: {config: {configPath: %q}}
---
apiVersion: kubernetes.m.jetway.io/v1alpha1
kind: Service
metadata: {name: web}
spec:
  forProvider:
    metadata: {name: web, namespace: %s, labels: {team: a}}
    spec: {selector: {app: web}, port: [{port: 80}]}`, c.Kubeconfig, ns))
	w := stock.Provider{Source: "hashicorp/kubernetes", Block: fmt.Sprintf("config_path = %q", c.Kubeconfig)}.Init(t, "kubernetes_service_v1", fmt.Sprintf(`
		metadata {
		  name      = "web"
		  namespace = %q
		  labels    = { team = "a" }
		}
		spec {
		  selector = { app = "web" }
		  port { port = 80 }
		}`, ns))

	service := c.Object(t, "v1", "Service", ns, "web")
	patch := func(patch string, differs bool) stock.Mutation {
		return stock.Mutation{Name: patch, Do: func() { service.Patch("%s", patch) }, Differs: differs}
	}
	w.Compare(p, o, []stock.Mutation{
		patch("metadata: {labels: {extra: x}}", true),
		patch("metadata: {labels: {extra: null}}", false),
		patch("spec: {ports: [{port: 81, targetPort: 80}]}", true),
		patch("spec: {ports: [{port: 80, targetPort: 80}]}", false),
		patch("spec: {ports: [{port: 80, targetPort: 8080}]}", false), // It is computed where it is not set.
		patch("metadata: {annotations: {example.kubernetes.io/internal: x}}", false),
		patch("spec: {selector: {app: other}}", true),
		patch("spec: {selector: {app: web}}", false),
		{Name: "a deletion", Do: service.Delete, Differs: true},
	})
}
