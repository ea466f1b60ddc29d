//go:build crossplane

package crossplane

import (
	"errors"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// PostgreSQL's error codes.
const (
	insufficientPrivilege = "42501"
	invalidPassword       = "28P01"
)

func expectRefusal(t *testing.T, err error, code string) {
	t.Helper()
	if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != code {
		t.Errorf("got %v, want PostgreSQL's error %s", err, code)
	}
}

// testUsers takes the example's SQLUsers through their lives, on the SQLDatabase shop of any backend.
func (p *platform) testUsers(t *testing.T, ns string, server *testbed.Postgres, owner map[string]string) {
	object := func(t *testing.T, kind, name string) *testbed.Object { return p.Object(t, platformAPI, kind, ns, name) }
	logins := map[string]map[string]string{}

	step(t, "each workload gets its own role and password", func(t *testing.T) {
		check.Must(t, p.execute(owner, "CREATE TABLE earlier (id serial PRIMARY KEY, n int)"))
		for _, user := range p.app(t, ns, "users.yaml") {
			p.awaitComposite(t, user)
			logins[user.Name] = p.login(t, ns, user.Name+"-login")
		}
		for _, key := range []string{"username", "password"} {
			distinct := map[string]bool{owner[key]: true, logins["checkout"][key]: true, logins["reports"][key]: true}
			check.Equal(t, "the number of distinct values of "+key, len(distinct), 3)
		}
		check.Must(t, p.execute(owner, "CREATE TABLE later (id serial PRIMARY KEY, n int)"))
		for _, table := range []string{"earlier", "later"} {
			check.Must(t, p.execute(logins["checkout"], "INSERT INTO "+table+" (n) VALUES (1)"))
			check.Must(t, p.execute(logins["reports"], "SELECT * FROM "+table))
			expectRefusal(t, p.execute(logins["reports"], "DELETE FROM "+table), insufficientPrivilege)
			expectRefusal(t, p.execute(logins["reports"], "SELECT nextval('"+table+"_id_seq')"), insufficientPrivilege)
		}
	})
	step(t, "the composition and the providers do not fight", func(t *testing.T) {
		p.expectNoFight(t, object(t, "SQLDatabase", "shop"))
		p.expectNoFight(t, object(t, "SQLUser", "checkout"))
	})
	step(t, "a database with users cannot be deleted", func(t *testing.T) {
		expectInUse(t, p.controlPlane, object(t, "SQLDatabase", "shop"))
	})
	step(t, "deleting a user revokes its login and no other, even after a grant by hand", func(t *testing.T) {
		check.Must(t, p.execute(owner, "CREATE SCHEMA audit; GRANT USAGE ON SCHEMA audit TO "+logins["checkout"]["username"]))
		p.awaitRemoval(t, object(t, "SQLUser", "checkout"))
		expectRefusal(t, p.execute(logins["checkout"], "SELECT 1"), invalidPassword)
		check.Equal(t, "the role", server.SQL(t, roleLimit, logins["checkout"]["username"]), "")
		check.Equal(t, "the keys of its Secret", len(p.Secret(t, ns, "checkout-login")), 0)
		check.Must(t, p.execute(logins["reports"], "SELECT * FROM later"))

		p.awaitRemoval(t, object(t, "SQLUser", "reports"))
		expectRefusal(t, p.execute(logins["reports"], "SELECT 1"), invalidPassword)
		check.Must(t, p.execute(owner, "SELECT * FROM later"))
	})
}
