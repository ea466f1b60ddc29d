package testbed

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/jackc/pgx/v5"
)

// Postgres is a PostgreSQL server that demands passwords, and has no TLS.
type Postgres struct {
	Host, Port string
	// User and Password are the superuser's.
	User, Password string
}

// StartPostgres starts an empty server and waits until it is ready.
func StartPostgres(t T) *Postgres {
	t.Helper()
	pg := &Postgres{Host: "127.0.0.1", Port: portOf(FreeAddress(t)), User: "postgres", Password: rand.Text()}
	initdb, postgres, dir := Program(t, "initdb"), Program(t, "postgres"), TempDir(t)
	data, passwordFile := filepath.Join(dir, "data"), filepath.Join(dir, "password")
	must(t, os.WriteFile(passwordFile, []byte(pg.Password), 0o644))

	identity := unprivileged(t, postgres, dir)
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.SysProcAttr = dir, identity()
		return cmd
	}
	out, err := command(initdb, "--pgdata="+data, "--username="+pg.User, "--pwfile="+passwordFile,
		"--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync").CombinedOutput()
	if err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	server := StartProcess(t, "postgres", func() *exec.Cmd {
		return command(postgres, "-D", data, "-h", pg.Host, "-p", pg.Port, "-k", "", "-F", "-c", "max_connections=300")
	})
	t.Cleanup(func() {
		// Each backend has a session of its own, so only the server can end them all.
		server.Signal(syscall.SIGQUIT)
		_ = server.Wait() // An immediate shutdown may report any status.
	})
	server.AwaitReady(func() error { return pg.Login(pg.User, pg.Password) })
	return pg
}

// unprivileged returns the process attributes that keep PostgreSQL from running
// as root, which it refuses to do. A user namespace works even when the programs
// sit in a folder that only root can read. Without one, nobody gets the job, and dir.
func unprivileged(t T, postgres, dir string) func() *syscall.SysProcAttr {
	t.Helper()
	const nobody = 65534
	if os.Geteuid() != 0 {
		return func() *syscall.SysProcAttr { return nil }
	}
	probe := exec.Command(postgres, "--version")
	probe.SysProcAttr = inUserNamespace(nobody)
	if probe.Run() == nil {
		return func() *syscall.SysProcAttr { return inUserNamespace(nobody) }
	}
	must(t, os.Chown(dir, nobody, nobody))
	return func() *syscall.SysProcAttr {
		return &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
}

// URL returns a connection string.
func (pg *Postgres) URL(user, password, database string) string {
	u := url.URL{Scheme: "postgres", User: url.UserPassword(user, password), Host: pg.Host + ":" + pg.Port, Path: database, RawQuery: "sslmode=disable"}
	return u.String()
}

// Login returns nil if the server accepts the password.
func (pg *Postgres) Login(user, password string) error {
	conn, err := pgx.Connect(context.Background(), pg.URL(user, password, "postgres"))
	if err != nil {
		return err
	}
	return conn.Close(context.Background())
}

// SQL runs a statement as the superuser. It returns the first value of the first
// row as text, or "" if there is no row.
func (pg *Postgres) SQL(t T, statement string, args ...any) string {
	t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, pg.URL(pg.User, pg.Password, "postgres"))
	must(t, err)
	defer conn.Close(ctx)
	var value *string
	err = conn.QueryRow(ctx, statement, append([]any{pgx.QueryExecModeSimpleProtocol}, args...)...).Scan(&value)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		t.Fatalf("%s: %v", statement, err)
	}
	if value == nil {
		return ""
	}
	return *value
}
