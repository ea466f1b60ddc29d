package resolve_test

import (
	"fmt"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
)

func TestPrecedenceAndDefaults(t *testing.T) {
	const general, forThings = `{forProvider: {zone: general}}, `, `{kind: Thing, forProvider: {zone: specific}}, `
	with := func(r resource, want string) inputsCase { return inputsCase{resource: r, want: want} }
	runInputs(t, map[string]inputsCase{
		"valuesFrom wins over forProvider":          spec(`forProvider: {zone: given}, valuesFrom: [{toFieldPath: zone, configMapKeyRef: {name: own, key: zone}}]`, `{"zone":"north"}`),
		"forProvider wins over initProvider":        spec(`forProvider: {zone: given}, initProvider: {zone: initial}`, `{"zone":"given"}`),
		"initProvider wins over a default":          with(resource{spec: `initProvider: {zone: initial}`, defaults: general}, `{"zone":"initial"}`),
		"a default for the kind wins over any":      with(resource{defaults: general + forThings}, `{"zone":"specific"}`),
		"otherwise the earlier default wins":        with(resource{defaults: general + `{forProvider: {zone: later}}`}, `{"zone":"general"}`),
		"a kind may be named with its group":        with(resource{defaults: `{kind: Thing.example.org, forProvider: {zone: z}}`}, `{"zone":"z"}`),
		"maps merge by key":                         with(resource{spec: `forProvider: {tags: {a: own}}`, defaults: `{forProvider: {tags: {a: d, b: d}}}`}, `{"tags":{"a":"own","b":"d"}}`),
		"fields meant for other kinds are left out": with(resource{defaults: `{forProvider: {name: required, unknown: x, zone: z}}`}, `{"zone":"z"}`),
		"a Lookup takes no default for all kinds":   with(resource{kind: "ThingLookup", defaults: general + forThings}, `{}`),
		"a Lookup takes a default that names it":    with(resource{kind: "ThingLookup", defaults: `{kind: ThingLookup, forProvider: {zone: z}}`}, `{"zone":"z"}`),
	})
}

func TestOneErrorNamesEveryFaultUnderTheWorstReason(t *testing.T) {
	runInputs(t, map[string]inputsCase{
		"an invalid spec is worse than a refusal": spec(`forProvider: {keysSecretRef: {namespace: b, name: foreign}, zones: x}`,
			"InvalidConfiguration: only from a; spec.forProvider.zones: is not a field"),
		"a refusal is worse than a missing object": spec(`forProvider: {passwordSecretRef: {name: none, key: k}, keysSecretRef: {name: labelled}}`,
			"RefNotPermitted: does not exist; spec.forProvider.keysSecretRef"),
		"a missing object is worse than a wait": spec(`forProvider: {peersRefs: [{name: q}, {name: none}]}`,
			"RefNotFound: is not ready; spec.forProvider.peersRefs[1]", thing("q", "", "")),
	})
}

func TestIgnoredChanges(t *testing.T) {
	for purpose, c := range map[string]struct{ spec, want string }{
		"what only initProvider gives is left alone": {`forProvider: {zone: z}, initProvider: {zone: z, diskSize: 1}`, "[disk_size]"},
		"ignoreChanges takes the API's names":        {`lifecycle: {ignoreChanges: [diskSize]}`, "[disk_size]"},
		"a retired field there is no error":          {`lifecycle: {ignoreChanges: [retired]}`, "[]"},
	} {
		t.Run(purpose, func(t *testing.T) {
			withResolver(t, nil, func(t *testing.T, f *fixture) {
				in, err := f.inputs(resource{spec: c.spec, defaults: `{forProvider: {tags: {a: d}}}`})
				check.Must(t, err)
				check.Equal(t, "ignored paths", fmt.Sprint(in.Ignore), c.want)
			})
		})
	}
}

func TestRetiredFieldsAreReported(t *testing.T) {
	withResolver(t, nil, func(t *testing.T, f *fixture) {
		in, err := f.inputs(resource{
			spec: `forProvider: {retired: x}, valuesFrom: [{toFieldPath: retired, configMapKeyRef: {name: none, key: k}}]`, defaults: `{forProvider: {retired: x}}`,
		})
		expect(t, in.Values, err, `{}`)
		check.Equal(t, "ignored", in.Ignored, []string{"spec.forProvider.retired", "spec.valuesFrom[0]", "the config's default for retired"})
	})
}
