//go:build chaos

package chaos

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// tend does what a careful operator would. It takes a way out that a message
// offers, but only after it has seen for itself that this is true.
func (e *estate) tend() {
	objects := e.objects()
	var held, heldButThere int
	for _, m := range e.members {
		u := objects[m.Name]
		if u == nil {
			continue
		}
		switch applied := testbed.ConditionOf(u, "Applied"); applied.Reason {
		case "CreateOutcomeUnknown":
			e.resolveCreate(m, u, applied.Message)
		case "StateLost":
			e.bringState(m, applied.Message)
		case "MassAbsence", "ConfigChanged":
			held++
			heldButThere += len(e.home.out.Things(m.Name)) + len(e.empty.out.Things(m.Name))
		}
	}
	if held > 0 && heldButThere == 0 {
		e.accept(e.config, e.config.Get(), e.config.Condition("Held").Message, "jetway.io/approve", "holds approved")
	}
}

func (e *estate) resolveCreate(m *member, u *unstructured.Unstructured, message string) {
	switch things := e.home.out.Things(m.Name); {
	case m.intruder:
	case len(things) > 0:
		e.annotate(m.Object, u, externalName, things[0].ID, "interrupted creates adopted")
	case len(e.empty.out.Things(m.Name)) == 0:
		e.accept(m.Object, u, message, "jetway.io/retry-create", "interrupted creates retried")
	}
}

// bringState restores a lost Secret, or copies it from the install that is gone.
func (e *estate) bringState(m *member, message string) {
	secret, what := m.backup, "state Secrets restored"
	if strings.Contains(message, e.secondNS) {
		theirs := e.state(m, e.secondNS)
		if !e.retired || theirs == nil {
			return
		}
		secret, what = theirs.Get(), "state Secrets copied from the second install"
	}
	if secret == nil {
		return
	}
	restored := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Secret", "type": secret.Object["type"], "data": secret.Object["data"]}}
	restored.SetNamespace(testbed.ProviderNamespace)
	restored.SetName(secret.GetName())
	restored.SetLabels(secret.GetLabels())
	restored.SetAnnotations(secret.GetAnnotations())
	err := e.cluster.Client.Create(e.Context(), restored)
	if check.Must(e, client.IgnoreAlreadyExists(err)); err == nil {
		e.helped[what]++
	}
}

// accept sets the annotation that a message offers as key=ID, if it offers one.
func (e *estate) accept(o *testbed.Object, u *unstructured.Unstructured, message, key, what string) {
	if offer := regexp.MustCompile(regexp.QuoteMeta(key) + `=([\w-]+)`).FindStringSubmatch(message); offer != nil {
		e.annotate(o, u, key, offer[1], what)
	}
}

func (e *estate) annotate(o *testbed.Object, u *unstructured.Unstructured, key, value, what string) {
	if u.GetAnnotations()[key] != value {
		_, err := o.TryPatch("metadata: {annotations: {%q: %q}}", key, value)
		check.Must(e, client.IgnoreNotFound(err))
		e.helped[what]++
	}
}
