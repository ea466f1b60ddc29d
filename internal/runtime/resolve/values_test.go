package resolve_test

import (
	"errors"
	"net/http"
	"slices"
	"testing"

	"github.com/jetway-io/jetway/internal/runtime/cluster"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestSecretRefs(t *testing.T) {
	runInputs(t, map[string]inputsCase{
		"a key is read from the object's own namespace": spec(`forProvider: {passwordSecretRef: {name: own, key: k}}`, `{"password":"ours"}`),
		"the own namespace may be spelt out":            spec(`forProvider: {passwordSecretRef: {namespace: a, name: own, key: k}}`, `{"password":"ours"}`),
		"a map takes a whole Secret":                    spec(`forProvider: {keysSecretRef: {name: own}}`, `{"keys":{"k":"ours"}}`),
		"a string does not":                             spec(`forProvider: {passwordSecretRef: {name: own}}`, "InvalidConfiguration: passwordSecretRef.key: is required"),
		"a missing Secret is named":                     spec(`forProvider: {passwordSecretRef: {name: none, key: k}}`, "RefNotFound: Secret a/none does not exist"),
		"a missing key is named":                        spec(`forProvider: {passwordSecretRef: {name: own, key: none}}`, `RefNotFound: has no key "none"`),
		"a state Secret is known by its label":          spec(`forProvider: {keysSecretRef: {name: labelled}}`, "RefNotPermitted: is a state Secret"),
		"a state Secret is known by its name alone":     spec(`forProvider: {keysSecretRef: {name: jetway-state-x}}`, "RefNotPermitted: is a state Secret"),
	})
}

func TestValuesFrom(t *testing.T) {
	from := func(entry, want string) inputsCase { return spec("valuesFrom: [{"+entry+"}]", want) }
	const zone = "toFieldPath: zone, configMapKeyRef: {name: own, key: zone}"
	runInputs(t, map[string]inputsCase{
		"text becomes the field's type":     from(`toFieldPath: diskSize, configMapKeyRef: {name: own, key: size}`, `{"disk_size":20}`),
		"text of another type is refused":   from(`toFieldPath: diskSize, configMapKeyRef: {name: own, key: zone}`, "InvalidConfiguration: needs a number"),
		"a missing key is named":            from(`toFieldPath: zone, configMapKeyRef: {name: own, key: none}`, `RefNotFound: has no key "none"`),
		"an unknown field is refused":       from(`toFieldPath: zones, configMapKeyRef: {name: own, key: zone}`, "InvalidConfiguration: spec.valuesFrom[0].toFieldPath"),
		"a format wraps the value":          from(zone+`, format: "%s-100%%s"`, `{"zone":"north-100%s"}`),
		"a format must use the value":       from(zone+`, format: fixed`, "InvalidConfiguration: has no %s"),
		"a format has no other verbs":       from(zone+`, format: "%s%d"`, "InvalidConfiguration: may hold only %s"),
		"a field of any object can be read": from(`toFieldPath: zone, resourceRef: {apiVersion: v1, kind: Service, name: own, fieldPath: "spec.ports[0].port"}`, `{"zone":"80"}`),
		"a field that is unset is awaited":  from(`toFieldPath: zone, resourceRef: {apiVersion: v1, kind: Service, name: own, fieldPath: status.ip}`, "RefNotReady: has no status.ip yet"),
		"an unknown kind is named":          from(`toFieldPath: zone, resourceRef: {apiVersion: v1, kind: Nope, name: own, fieldPath: x}`, "RefNotFound: has no kind Nope"),
		"one key of a map leaves the others": spec(`forProvider: {tags: {a: given}}, valuesFrom: [{toFieldPath: "tags[b]", secretKeyRef: {name: own, key: k}}]`,
			`{"tags":{"a":"given","b":"ours"}}`),
	})
}

func TestATenantReadsNothingOutsideItsNamespace(t *testing.T) {
	const elsewhere = "RefNotPermitted: cannot read from namespace b, only from a"
	from := func(source string) string { return "valuesFrom: [{toFieldPath: zone, " + source + "}]" }
	for purpose, c := range map[string]struct{ spec, want string }{
		"not by a SecretRef":          {`forProvider: {passwordSecretRef: {namespace: b, name: foreign, key: k}}`, elsewhere},
		"not as a whole Secret":       {`forProvider: {keysSecretRef: {namespace: b, name: foreign}}`, elsewhere},
		"not in initProvider":         {`initProvider: {keysSecretRef: {namespace: b, name: foreign}}`, elsewhere},
		"not by a secretKeyRef":       {from(`secretKeyRef: {namespace: b, name: foreign, key: k}`), elsewhere},
		"not by a configMapKeyRef":    {from(`configMapKeyRef: {namespace: b, name: foreign, key: k}`), elsewhere},
		"not by a resourceRef":        {from(`resourceRef: {apiVersion: v1, kind: Service, namespace: b, name: foreign, fieldPath: kind}`), elsewhere},
		"not a cluster-scoped object": {from(`resourceRef: {apiVersion: v1, kind: Node, name: node, fieldPath: kind}`), "RefNotPermitted: Node is cluster-scoped"},
		"no Secret by a resourceRef":  {from(`resourceRef: {apiVersion: v1, kind: Secret, name: own, fieldPath: data.k}`), "RefNotPermitted: cannot name a Secret"},
		"not by a name with a slash":  {from(`secretKeyRef: {name: b/foreign, key: k}`), "InvalidConfiguration: needs the name of an object"},
	} {
		t.Run(purpose, func(t *testing.T) {
			withResolver(t, nil, func(t *testing.T, f *fixture) {
				in, err := f.inputs(resource{spec: c.spec})
				expect(t, in.Values, err, c.want)
				check.Equal(t, "requests", f.api.Requests(), nil)
			})
		})
	}
}

func TestSecretsAreReportedEvenIfResolvingFails(t *testing.T) {
	withResolver(t, nil, func(t *testing.T, f *fixture) {
		in, err := f.inputs(resource{spec: `forProvider: {passwordSecretRef: {name: none, key: k}},
			valuesFrom: [{toFieldPath: zone, secretKeyRef: {name: own, key: k}, format: "x-%s"}]`})
		expect(t, in.Values, err, "RefNotFound: a/none")
		distinct := func(all []string) []string { return slices.Compact(slices.Sorted(slices.Values(all))) }
		check.Equal(t, "secrets", distinct(in.Secrets), []string{"ours", "x-ours"})
		check.Equal(t, "those in fields that are not sensitive", distinct(in.Unmarked), []string{"ours", "x-ours"})
		check.Equal(t, "those fields", in.SecretPatterns, []string{"zone"})
		check.Equal(t, "dependents of the missing Secret", f.Cluster.Dependencies.Dependents(cluster.Key{Kind: cluster.Secret, Namespace: "a", Name: "none"}), []cluster.Key{self})
	})
}

func TestFailuresOfTheAPIServer(t *testing.T) {
	withResolver(t, nil, func(t *testing.T, f *fixture) {
		f.api.Fail("GET services/a/own", http.StatusForbidden)
		in, err := f.inputs(resource{spec: `valuesFrom: [{toFieldPath: zone, resourceRef: {apiVersion: v1, kind: Service, name: own, fieldPath: kind}}]`})
		expect(t, in.Values, err, `RefNotPermitted: {apiGroups: [""], resources: ["services"], verbs: [get, list, watch]}`)

		f.api.Fail("GET secrets/a/own", http.StatusInternalServerError)
		_, err = f.inputs(resource{spec: `forProvider: {unknown: 1, keysSecretRef: {name: own}}`})
		if _, blamesSpec := errors.AsType[*problem.Problem](err); err == nil || blamesSpec {
			t.Errorf("got %#v, want a plain error", err)
		}
	})
}
