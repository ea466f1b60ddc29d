package resolve_test

import (
	"fmt"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/pkg/apis"
)

func grant(namespace, allowed string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: jetway-references}, data: {allowedNamespaces: %q}}`, namespace, allowed)
}

func TestReferencesToAnotherNamespace(t *testing.T) {
	const (
		named    = `forProvider: {parentRef: {namespace: b, name: q}}`
		selector = `forProvider: {parentSelector: {namespace: b, matchLabels: {team: x}}}`
		refused  = "RefNotPermitted: namespace b does not allow references from a"
	)
	runInputs(t, map[string]inputsCase{
		"the object's own namespace may be named": spec(`forProvider: {parentRef: {namespace: a, name: q}}`, `{"parent":"id-q"}`, ready("q", "")),
		"so may it in a selector":                 spec(`forProvider: {parentSelector: {namespace: a}}`, `{"parent":"id-q"}`, ready("q", "")),
		"another is refused":                      spec(named, refused, inOtherNamespace),
		"so it is if the target does not exist":   spec(named, refused),
		"a selector is refused too":               spec(selector, refused, inOtherNamespace),
		"and an optional reference":               spec(`forProvider: {parentRef: {namespace: b, name: q, policy: {resolution: Optional}}}`, refused),
		"a grant to others is not enough":         spec(named, refused, inOtherNamespace, grant("b", "aa,c")),
		"a namespace cannot grant itself entry":   spec(named, refused, inOtherNamespace, grant("a", "*")),
		"a grant lists namespaces":                spec(named, `{"parent":"theirs"}`, inOtherNamespace, ready("q", ""), grant("b", "c,\na")),
		"a star allows all":                       spec(selector, `{"parent":"theirs"}`, inOtherNamespace, ready("p", labelled), grant("b", "*")),
		"a choice at home is not one there":       again(`forProvider: {parentSelector: {namespace: b, policy: {resolution: Optional}}}`, `{}`, grant("b", "a")),
		"a grant opens no Secret":                 spec(`forProvider: {passwordSecretRef: {namespace: b, name: foreign, key: k}}`, "RefNotPermitted: only from a", grant("b", "*")),
		"a value beside it needs no grant":        spec(`forProvider: {parent: given, parentRef: {namespace: b, name: q}}`, `{"parent":"given"}`),
		"a namespace needs a name":                spec(`forProvider: {parentRef: {namespace: b/c, name: q}}`, "InvalidConfiguration: needs the name of a namespace"),
	})
}

func TestOnlyAPermittedReferenceIsOnRecord(t *testing.T) {
	user := resource{
		spec:   `forProvider: {parentRef: {namespace: b, name: q}}`,
		status: `references: [{path: parent, apiVersion: example.org/v1, kind: Thing, namespace: b, name: q, value: earlier}]`,
	}
	for allowed, want := range map[string][]apis.ResolvedReference{
		"a": {{Path: "parent", APIVersion: "example.org/v1", Kind: "Thing", Namespace: "b", Name: "q", Value: "theirs"}},
		"c": nil,
	} {
		withResolver(t, []string{inOtherNamespace, grant("b", allowed)}, func(t *testing.T, f *fixture) {
			in, err := f.inputs(user)
			check.Equal(t, "whether it resolves with a grant to "+allowed, err == nil, want != nil)
			check.Equal(t, "the references", in.References, want)
		})
	}
}
