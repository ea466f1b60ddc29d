package resolve_test

import (
	"fmt"
	"testing"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/pkg/apis"
)

const (
	labelled = "labels: {team: x}"
	deleting = `deletionTimestamp: "2000-01-01T00:00:00Z"`
)

func thing(name, metadata, status string) string {
	return fmt.Sprintf(`{apiVersion: example.org/v1, kind: Thing, metadata: {namespace: a, name: %s, %s}, status: {%s}}`, name, metadata, status)
}

// ready returns a Thing whose ID is id-NAME.
func ready(name, metadata string) string {
	return thing(name, metadata, `conditions: [{type: Ready, status: "True"}], atProvider: {id: id-`+name+`}`)
}

// resolvedTo returns a status in which parent has taken a value from a Thing.
func resolvedTo(name, value string) string {
	return fmt.Sprintf(`references: [{path: parent, apiVersion: example.org/v1, kind: Thing, name: %s, value: %q}]`, name, value)
}

// again is a case in which parent was resolved to the Thing q before.
func again(yaml, want string, objects ...string) inputsCase {
	return inputsCase{resource{spec: yaml, status: resolvedTo("q", "earlier")}, objects, want}
}

const inOtherNamespace = `{apiVersion: example.org/v1, kind: Thing, metadata: {namespace: b, name: q, labels: {team: x}},
	status: {conditions: [{type: Ready, status: "True"}], atProvider: {id: theirs}}}`

func TestReferences(t *testing.T) {
	const named, optional = `forProvider: {parentRef: {name: q}}`, `forProvider: {parentRef: {name: q, policy: {resolution: Optional}}}`
	runInputs(t, map[string]inputsCase{
		"a ready resource gives its attribute":       spec(named, `{"parent":"id-q"}`, ready("q", "")),
		"a list keeps the order that is written":     spec(`forProvider: {peersRefs: [{name: q}, {name: p}]}`, `{"peers":["id-q","id-p"]}`, ready("p", ""), ready("q", "")),
		"a value that is written out wins":           spec(`forProvider: {parent: given, parentRef: {name: q}}`, `{"parent":"given"}`, ready("q", "")),
		"the policy Always wins over that":           spec(`forProvider: {parent: given, parentRef: {name: q, policy: {resolve: Always}}}`, `{"parent":"id-q"}`, ready("q", "")),
		"another namespace's resource is not found":  spec(named, "RefNotFound: Thing a/q does not exist", inOtherNamespace),
		"a resource that is not ready is awaited":    spec(named, "RefNotReady: is not ready", thing("q", "", "atProvider: {id: early}")),
		"an empty attribute is awaited":              spec(named, "RefNotReady: has no status.atProvider.id", thing("q", "", `conditions: [{type: Ready, status: "True"}]`)),
		"two that wait for each other are a cycle":   spec(named, "RefCycle: is itself waiting", thing("q", "", resolvedTo("self", ""))),
		"a kind that the field does not take":        spec(`forProvider: {parentRef: {name: q, kind: Other}}`, "InvalidConfiguration: must be one of Thing"),
		"an optional reference may be missing":       spec(optional, `{}`),
		"it keeps its last value if its target goes": again(optional, `{"parent":"earlier"}`),
		"a required one reports that instead":        again(named, "RefNotFound: does not exist"),
		"a resource being deleted takes no new user": spec(named, "RefNotFound: is being deleted", ready("q", deleting)),
		"it still serves those it has":               again(named, `{"parent":"id-q"}`, thing("q", deleting, "atProvider: {id: id-q}")),
	})
}

func TestSelectors(t *testing.T) {
	const selector, owned = `forProvider: {parentSelector: {matchLabels: {team: x}}}`, "ownerReferences: [{uid: one, controller: true}]"
	p, q := ready("p", labelled), ready("q", labelled)
	runInputs(t, map[string]inputsCase{
		"the first match by name is chosen":       spec(selector, `{"parent":"id-p"}`, q, p, ready("a", "")),
		"a list takes all matches, by name":       spec(`forProvider: {peersSelector: {matchLabels: {team: x}}}`, `{"peers":["id-p","id-q"]}`, q, p, ready("a", "")),
		"a choice is kept while it matches":       again(selector, `{"parent":"id-q"}`, p, q),
		"it is made anew once it does not":        again(selector, `{"parent":"id-p"}`, p, ready("q", "")),
		"the policy Always chooses anew":          again(`forProvider: {parentSelector: {matchLabels: {team: x}, policy: {resolve: Always}}}`, `{"parent":"id-p"}`, p, q),
		"a value that is written out wins":        spec(`forProvider: {parent: given, parentSelector: {}}`, `{"parent":"given"}`, p),
		"an object does not select itself":        spec(selector, "RefNotFound: no Thing matches", ready("self", labelled)),
		"another namespace is not searched":       spec(selector, "RefNotFound: no Thing matches", inOtherNamespace),
		"a resource being deleted is passed over": spec(selector, `{"parent":"id-q"}`, ready("p", labelled+", "+deleting), q),
		"an optional selector may match nothing":  spec(`forProvider: {parentSelector: {policy: {resolution: Optional}}}`, `{}`),
		"matchControllerRef asks for the same controller": {
			resource{metadata: owned, spec: `forProvider: {parentSelector: {matchControllerRef: true}}`}, []string{p, ready("q", owned)}, `{"parent":"id-q"}`,
		},
	})
}

func TestWhatAResourceUsesAndDependsOn(t *testing.T) {
	target := func(name string) cluster.Key {
		return cluster.Key{Group: group, Kind: "Thing", Namespace: "a", Name: name}
	}
	uses := func(path, name, value string) []apis.ResolvedReference {
		return []apis.ResolvedReference{{Path: path, APIVersion: "example.org/v1", Kind: "Thing", Name: name, Value: value}}
	}
	for purpose, c := range map[string]struct {
		spec      string
		dependsOn cluster.Key
		want      []apis.ResolvedReference
	}{
		"a reference is recorded with its value":      {`forProvider: {parentRef: {name: p}}`, target("p"), uses("parent", "p", "id-p")},
		"one that waits already uses its target":      {`forProvider: {parentRef: {name: q}}`, target("q"), uses("parent", "q", "")},
		"a missing target is watched for":             {`forProvider: {parentRef: {name: none}}`, target("none"), nil},
		"a selector depends on all objects of a kind": {`forProvider: {parentSelector: {matchLabels: {team: none}}}`, target(""), nil},
		"valuesFrom uses a resource of this provider": {
			`valuesFrom: [{toFieldPath: zone, resourceRef: {apiVersion: example.org/v1, kind: Thing, name: p, fieldPath: kind}}]`, target("p"), uses("zone", "p", ""),
		},
	} {
		t.Run(purpose, func(t *testing.T) {
			withResolver(t, []string{ready("p", ""), thing("q", "", "")}, func(t *testing.T, f *fixture) {
				in, _ := f.inputs(resource{spec: c.spec}) // What was found is valid even with an error.
				check.Equal(t, "references", in.References, c.want)
				check.Equal(t, "dependents", f.Cluster.Dependencies.Dependents(c.dependsOn), []cluster.Key{self})
			})
		})
	}
}
