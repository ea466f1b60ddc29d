package e2e

import (
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestRandomString(t *testing.T) {
	bothCLIs(t, []string{random}, func(e *env) {
		o := e.apply("String", "a", "forProvider: {length: 0}")
		e.contains(o.Await("Accepted=False/InvalidConfiguration").Message, "spec.forProvider.length", "at least 1")

		o.Patch("spec: {forProvider: {length: 8}}")
		first := o.AwaitReady().Field("status.atProvider.result")
		check.Equal(e, "the length", len(first), 8)

		o.Patch("spec: {forProvider: {length: 12}}")
		e.contains(o.Await(needsReplacement).Message, "length")
		check.Equal(e, "the result", o.Field("status.atProvider.result"), first)

		o.Patch("spec: {lifecycle: {replace: Allow}}")
		check.Equal(e, "the length", len(o.AwaitReady().Field("status.atProvider.result")), 12)
	})
}

// The ID of a random_password is "none". To import it would make that the password.
func TestLostPasswordIsNotImported(t *testing.T) {
	e := shared(t, random)
	o := e.apply("Password", "a", "writeConnectionSecretToRef: {name: connection}, forProvider: {length: 24}").AwaitReady()
	password := e.awaitSecret("connection", "attribute.result")
	check.Equal(e, "the length", len(password), 24)
	e.planted = append(e.planted, password)

	e.reconcile(o)
	e.state(o).ForceDelete()
	e.reconcile(o)
	o.Await("Applied=False/StateLost")
	e.reconcile(o)
	check.Equal(e, "the password", e.awaitSecret("connection", "attribute.result"), password)
}
