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

	"github.com/jetway-io/jetway/internal/testing/check"
)

// Postgres is a PostgreSQL server that demands passwords, and has no TLS.
type Postgres struct {
	Host, Port string
	// User and Password are the superuser's.
	User, Password string

	server *Process
}

// Log returns all that the server has printed.
func (pg *Postgres) Log() string { return pg.server.Log() }

// StartPostgres starts an empty server and waits until it is ready.
func StartPostgres(t T) *Postgres {
	t.Helper()
	pg := &Postgres{Host: "127.0.0.1", Port: portOf(FreeAddress(t)), User: "postgres", Password: rand.Text()}
	dir := TempDir(t)
	data, passwordFile := filepath.Join(dir, "data"), filepath.Join(dir, "password")
	check.Must(t, os.WriteFile(passwordFile, []byte(pg.Password), 0o644))

	bin, identity := unprivileged(t, dir)
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(bin, program), args...)
		cmd.Dir, cmd.SysProcAttr = dir, identity()
		return cmd
	}
	out, err := command("initdb", "--pgdata="+data, "--username="+pg.User, "--pwfile="+passwordFile,
		"--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync").CombinedOutput()
	if err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	server := StartProcess(t, "postgres", func() *exec.Cmd {
		return command("postgres", "-D", data, "-h", pg.Host, "-p", pg.Port, "-k", "", "-F", "-c", "max_connections=300")
	})
	t.Cleanup(func() {
		// Each backend has a session of its own, so only the server can end them all.
		server.Signal(syscall.SIGQUIT)
		_ = server.Wait() // An immediate shutdown may report any status.
	})
	pg.server = server
	server.AwaitReady(func() error { return pg.Login(pg.User, pg.Password) })
	return pg
}

// unprivileged returns the folder of PostgreSQL's programs, and the process
// attributes that keep them from running as root, which they refuse to do. It tries
// a user namespace first. Without one, nobody gets the job, and dir.
func unprivileged(t T, dir string) (string, func() *syscall.SysProcAttr) {
	t.Helper()
	const nobody = 65534
	postgres, err := filepath.EvalSymlinks(Program(t, "postgres"))
	check.Must(t, err)
	bin := filepath.Dir(postgres)
	var identity func() *syscall.SysProcAttr
	works := func() bool {
		probe := exec.Command(postgres, "--version")
		probe.SysProcAttr = identity()
		return probe.Run() == nil
	}
	if os.Geteuid() != 0 {
		return bin, func() *syscall.SysProcAttr { return nil }
	}
	if identity = func() *syscall.SysProcAttr { return inUserNamespace(nobody) }; works() {
		return bin, identity
	}

	check.Must(t, os.Chown(dir, nobody, nobody))
	identity = func() *syscall.SysProcAttr {
		return &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	if works() {
		return bin, identity
	}

	// The installation is in a folder that only root can enter. A capability opens
	// the paths that are compiled in. The programs look for each other with
	// access(2), which ignores capabilities, so they run from a copy.
	Run(t, dir, "cp", "-a", filepath.Dir(bin), "installation")
	return filepath.Join(dir, "installation", filepath.Base(bin)), func() *syscall.SysProcAttr { return withFileAccess(identity()) }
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
	check.Must(t, err)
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
