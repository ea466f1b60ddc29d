// Command demo generates a Crossplane provider from the PostgreSQL Terraform
// provider, and shows it at work on a real API server and a real database.
// Run it with `make demo`.
package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

const (
	projectDir = "_build/demo/postgresql"
	roleKind   = "roles.postgresql.m.jetway.io"
	limitQuery = "SELECT rolconnlimit FROM pg_roles WHERE rolname = 'shop_owner'"
)

// jetwayYAML is all the configuration there is.
const jetwayYAML = `apiVersion: jetway.io/v1alpha1
kind: Provider
name: postgresql
terraform: {source: cyrilgdn/postgresql, version: 1.26.0}
api: {grouping: Flat}
`

type demo struct {
	*testbed.Suite
	steps   int
	cluster *testbed.Cluster
	pg      *testbed.Postgres
}

func main() {
	d := &demo{Suite: &testbed.Suite{}}
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	go func() { d.Fatalf("stopped by a signal: %v", <-interrupts) }()

	d.start(d.generate())
	d.create()
	d.drift()
	d.delete()

	d.step("Stop the provider, PostgreSQL, kube-apiserver and etcd")
	d.Close()
	fmt.Printf("\nDone. The generated provider is still in %s, for you to read.\n", projectDir)
}

func (d *demo) generate() testbed.Project {
	d.step("Generate a Crossplane provider from the Terraform provider cyrilgdn/postgresql")
	check.Must(d, os.RemoveAll(testbed.Root(projectDir)))
	check.Must(d, os.MkdirAll(testbed.Root(projectDir), 0o755))
	check.Must(d, os.WriteFile(testbed.Root(projectDir, "jetway.yaml"), []byte(jetwayYAML), 0o644))
	d.show("cat", "cat", projectDir+"/jetway.yaml")
	d.show(testbed.Build(d, "./cmd/jetway"), "jetway", "init", projectDir)

	d.step("Compile it")
	return testbed.BuildProject(d, projectDir)
}

func (d *demo) start(project testbed.Project) {
	d.step("Start etcd, kube-apiserver and PostgreSQL on loopback")
	d.cluster, d.pg = testbed.StartCluster(d), testbed.StartPostgres(d)
	fmt.Printf("    The API server is at %s, and PostgreSQL at %s:%s.\n", d.cluster.Config.Host, d.pg.Host, d.pg.Port)

	d.step("Install the CRDs and start the provider")
	options := d.cluster.Install(d, project)
	options.Args = []string{"--poll=3s"}
	d.cluster.StartProvider(d, options)
	d.kubectl("api-resources", "--categories=managed", "--output=name")

	d.step("Tell the provider how to reach PostgreSQL")
	d.password(testbed.ProviderNamespace, "postgres", d.pg.Password)
	example, err := os.ReadFile(testbed.Root("examples", "postgresql", "providerconfig.yaml"))
	check.Must(d, err)
	config := filepath.Join(filepath.Dir(projectDir), "providerconfig.yaml")
	check.Must(d, os.WriteFile(testbed.Root(config), []byte(strings.Replace(string(example), "port: 5432", "port: "+d.pg.Port, 1)), 0o644))
	d.kubectl("apply", "-f", config)
}

func (d *demo) create() {
	d.step("Apply a role with a password, and a database that it owns")
	password := rand.Text()
	d.password("default", "shop-owner", password)
	d.kubectl("apply", "-f", "examples/postgresql/shop.yaml")
	d.object("Role", "shop-owner").AwaitReady()
	d.object("Database", "shop").AwaitReady()
	d.kubectl("get", "managed")

	d.step("Log in with that password")
	d.psql("shop_owner", password, "shop", "SELECT current_user || ' is in ' || current_database()", "shop_owner is in shop")
}

func (d *demo) drift() {
	d.step("Change the role behind Kubernetes' back; the spec says 10 connections")
	d.admin("ALTER ROLE shop_owner CONNECTION LIMIT 999; "+limitQuery, "999")

	d.step("Wait for the next poll to repair the drift")
	role := d.object("Role", "shop-owner")
	role.Eventually("the repair", func() error {
		if limit, events := d.pg.SQL(d, limitQuery), role.Events(); limit != "10" || len(events) < 2 {
			return fmt.Errorf("the limit is %s, after %d events", limit, len(events))
		}
		return nil
	})
	d.admin(limitQuery, "10")
	d.kubectl("events", "--for", roleKind+"/shop-owner")
}

func (d *demo) delete() {
	d.step("Delete both, and check that PostgreSQL has neither")
	d.kubectl("delete", "-f", "examples/postgresql/shop.yaml", "--timeout="+testbed.Patience().String())
	d.admin("SELECT count(*) FROM pg_database WHERE datname = 'shop'", "0")
	d.admin("SELECT count(*) FROM pg_roles WHERE rolname = 'shop_owner'", "0")
}

func (d *demo) step(title string) {
	d.steps++
	fmt.Printf("\n%d. %s\n", d.steps, title)
}

func (d *demo) object(kind, name string) *testbed.Object {
	return d.cluster.Object(d, "postgresql.m.jetway.io/v1alpha1", kind, "default", name)
}

func (d *demo) password(namespace, name, password string) {
	d.cluster.Apply(d, namespace, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {password: %q}}", name, password))
	fmt.Printf("    The password is in the Secret %s/%s.\n", namespace, name)
}

func (d *demo) kubectl(args ...string) {
	d.show(testbed.Program(d, "kubectl"), "kubectl", args...)
}

func (d *demo) admin(query, want string) { d.psql(d.pg.User, d.pg.Password, "postgres", query, want) }

func (d *demo) psql(user, password, database, query, want string) {
	fmt.Printf("    $ psql -U %s %s -c %q\n", user, database, query)
	got := d.run(testbed.Program(d, "psql"), "--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--command="+query, d.pg.URL(user, password, database))
	if got != want {
		d.Fatalf("expected %q", want)
	}
}

// show prints a command as a person would type it, and runs it.
func (d *demo) show(program, name string, args ...string) {
	fmt.Println("    $", name, strings.Join(args, " "))
	d.run(program, args...)
}

// run runs a program in the repository, and prints and returns its output.
func (d *demo) run(program string, args ...string) string {
	cmd := exec.Command(program, args...)
	cmd.Dir = testbed.Root()
	cmd.Env = append(cmd.Environ(),
		"JETWAY_TERRAFORM_BINARY="+testbed.Program(d, "tofu"),
		"JETWAY_PLUGIN_DIR="+testbed.PluginDir(d, "cyrilgdn/postgresql"))
	if d.cluster != nil {
		cmd.Env = append(cmd.Env, "KUBECONFIG="+d.cluster.Kubeconfig, "KUBECACHEDIR="+d.cluster.Kubeconfig+".cache")
	}
	out, err := cmd.CombinedOutput()
	for line := range strings.Lines(string(out)) {
		fmt.Print("    ", line)
	}
	check.Must(d, err)
	return strings.TrimSpace(string(out))
}
