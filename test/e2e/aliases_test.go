package e2e

import (
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestConnectionKeyAliases(t *testing.T) {
	e, v := shared(t, sdk), vault()
	password := e.plant("login", "password")
	o := e.apply("Account", "a", publishing+"forProvider: {value: db.example, size: 5432, passwordSecretRef: {name: login, key: password}}").AwaitReady()
	aliases := func(data map[string]string) []string {
		return []string{data["endpoint"], data["port"], data["username"], data["password"]}
	}
	check.Equal(e, "the Secret of a Ready resource", aliases(e.cluster.Secret(e, e.ns, "out")), []string{"db.example", "5432", "a", password})

	e.Log("an alias follows its attribute, and keys that others added stay")
	secret := e.cluster.Object(e, "v1", "Secret", e.ns, "out")
	secret.Patch("stringData: {note: mine, username: tampered}")
	password = e.plant("login", "password")
	o.Eventually("the new password", func() error { return differ(e.cluster.Secret(e, e.ns, "out")["password"], password) })
	data := e.cluster.Secret(e, e.ns, "out")
	check.Equal(e, "the other keys", []string{data["note"], data["username"], data["attribute.password"]}, []string{"mine", "a", password})

	e.Log("a store gets the same keys, and keeps no value that is gone")
	e.useVault(v)
	o.AwaitField("status.connectionEntry", e.ns+"/out")
	data, _ = v.Entry(e, e.ns+"/out")
	check.Equal(e, "the entry", aliases(data), []string{"db.example", "5432", "a", password})
	o.Patch("spec: {forProvider: {value: null}}")
	e.awaitEntry(o, v, e.ns+"/out", "endpoint", "")
}
