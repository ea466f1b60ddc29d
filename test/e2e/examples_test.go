package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// TestExamples applies every hand-written example, and follows its comments.
func TestExamples(t *testing.T) {
	t.Parallel()
	for _, name := range []string{random, postgresql} {
		t.Run(name, func(t *testing.T) {
			e, pg := shared(t, name), postgres()
			password := e.plant("shop-owner", "password")
			e.cluster.Apply(e, testbed.ProviderNamespace, "{apiVersion: v1, kind: Secret, metadata: {name: postgres}, stringData: {password: '"+pg.Password+"'}}")

			files, err := filepath.Glob(testbed.Root("examples", name, "*.yaml"))
			check.Must(e, err)
			for _, file := range files {
				manifest, err := os.ReadFile(file)
				check.Must(e, err)
				objects, err := e.cluster.TryApply(e, e.ns, strings.Replace(string(manifest), "port: 5432", "port: "+pg.Port, 1))
				check.Must(e, err)
				e.objects = append(e.objects, objects...)
			}
			for _, o := range e.objects {
				if o.Field("spec.lifecycle.approval") == "Manual" {
					o.Annotate(approve, e.awaitPlan(o, needsApproval, "").ID)
				}
				if !strings.HasSuffix(o.GVK.Kind, "ProviderConfig") {
					o.AwaitReady()
				}
			}

			if name == random {
				check.Equal(e, "the password's length", len(e.awaitSecret("app-password", "attribute.result")), 24)
				e.contains(e.object("Pet", "environment").Field("status.atProvider.id"), "staging-")
				return
			}
			check.Must(e, pg.Login("shop_owner", password))
			check.Equal(e, "the owner", pg.SQL(e, databaseOwner, "shop"), "shop_owner")
			check.Equal(e, "the limit", pg.SQL(e, "SELECT datconnlimit FROM pg_database WHERE datname = 'reports'"), "20")
		})
	}
}
