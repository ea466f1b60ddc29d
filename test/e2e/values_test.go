package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
)

func TestValueFromASecretIsSensitive(t *testing.T) {
	e := shared(t, sdk)
	first := e.plant("api", "token")
	o := e.apply("Thing", "a", `forProvider: {name: a, tags: {team: red}}, valuesFrom: [
		{toFieldPath: value, secretKeyRef: {name: api, key: token}, format: '{"token": "%s"}'}]`).AwaitReady()
	check.Equal(e, "the value", e.thing(o).Value, `{"token": "`+first+`"}`)
	check.Equal(e, "the value in the status", o.Field("status.atProvider.value"), "")
	check.Equal(e, "another field in the status", o.Field("status.atProvider.tags[team]"), "red")

	e.Log("a plan shows that it changes, and neither side")
	o.Patch("spec: {lifecycle: {approval: Manual}}")
	o.AwaitReady()
	second := e.plant("api", "token")
	o.Await(needsApproval)
	shown := o.Field("status.plan")
	e.contains(shown, `"path":"value"`)
	check.Equal(e, "whether the plan shows a token", strings.Contains(shown, first) || strings.Contains(shown, second), false)
	o.Annotate(approve, o.Field("status.plan.id"))
	e.awaitValue(o, `{"token": "`+second+`"}`)
}

func TestValuesOfAnyType(t *testing.T) {
	e := shared(t, fw)
	e.cluster.Apply(e, e.ns, `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings},
		data: {enabled: 'true', whole: '9007199254740993', words: '["a", "b"]', item: '{"itemName": "x", "weight": 2}'}}`)
	e.apply("Shape", "source", "forProvider: {name: source, ratio: 0.5, grid: {a_b: [1, 2]}}")
	key := func(path, key string) string {
		return fmt.Sprintf("{toFieldPath: %q, configMapKeyRef: {name: settings, key: %s}}, ", path, key)
	}
	field := func(path string) string {
		return fmt.Sprintf("{toFieldPath: %s, resourceRef: {apiVersion: %s, kind: Shape, name: source, fieldPath: status.atProvider.%[1]s}}, ", path, e.apiVersion())
	}
	o := e.apply("Shape", "a", "forProvider: {name: a, enabled: false}, valuesFrom: ["+key("enabled", "enabled")+key("whole", "whole")+
		key("words", "words")+key("stage[0].oneItem", "item")+field("ratio")+field("grid")+"]").AwaitReady()
	e.contains(string(e.thing(o).Document),
		`"enabled":true`, `"whole":9007199254740993`, `"words":["a","b"]`, `"item_name":"x"`, `"weight":2`, `"ratio":0.5`, `"grid":{"a_b":[1,2]}`)
}

func TestValuesFromMistakesNameTheEntry(t *testing.T) {
	e := shared(t, sdk)
	e.cluster.Apply(e, e.ns, "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {team: red}}")
	const team, invalid = "configMapKeyRef: {name: settings, key: team}", "Accepted=False/InvalidConfiguration"
	for name, c := range map[string]struct{ entry, condition, message string }{
		"path":      {"toFieldPath: valeu, " + team, invalid, "spec.valuesFrom[0].toFieldPath"},
		"output":    {"toFieldPath: token, " + team, invalid, "spec.valuesFrom[0].toFieldPath"},
		"format":    {"toFieldPath: value, format: '%d', " + team, invalid, "spec.valuesFrom[0].format"},
		"key":       {"toFieldPath: value, configMapKeyRef: {name: settings, key: tema}", refNotFound, `no key "tema"`},
		"kind":      {"toFieldPath: value, resourceRef: {apiVersion: a.b/v1, kind: C, name: d, fieldPath: e}", refNotFound, "no kind C"},
		"cluster":   {"toFieldPath: value, resourceRef: {apiVersion: v1, kind: Namespace, name: default, fieldPath: metadata.uid}", refNotPermitted, "cluster-scoped"},
		"not-there": {"toFieldPath: value, resourceRef: {apiVersion: v1, kind: ConfigMap, name: settings, fieldPath: data.size}", "ResolvedRefs=False/RefNotReady", "data.size"},
	} {
		o := e.apply("Thing", name, "forProvider: {name: a}, valuesFrom: [{"+c.entry+"}]")
		e.contains(o.Await(c.condition).Message, c.message)
	}
	check.Equal(e, "creates", len(e.out.Calls(outside.Create, "")), 0)
}

func TestValueFollowsARecreatedResourceOfAnotherProvider(t *testing.T) {
	e := shared(t, sdk)
	pets := sharedDeployment("tofu")(random).env(t)
	pets.ns = e.ns
	pets.config("default", "")
	o := e.apply("Thing", "a", `forProvider: {name: a}, valuesFrom: [{toFieldPath: value, format: 'pet:%s',
		resourceRef: {apiVersion: random.m.jetway.io/v1alpha1, kind: Pet, name: p, fieldPath: status.atProvider.id}}]`)
	e.contains(o.Await(refNotPermitted).Message, `{apiGroups: ["random.m.jetway.io"], resources: ["pets"], verbs: [get, list, watch]}`)
	e.cluster.Apply(e, "", fmt.Sprintf(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %[1]s},
 rules: [{apiGroups: [random.m.jetway.io], resources: [pets], verbs: [get, list, watch]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %[1]s},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s},
 subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: provider-sdk}]}`, e.ns))

	for _, prefix := range []string{"first", "second"} {
		pet := pets.apply("Pet", "p", "forProvider: {prefix: "+prefix+"}").AwaitReady()
		want := "pet:" + pet.Field("status.atProvider.id")
		e.awaitValue(o, want)
		pet.Delete()
		pet.AwaitGone()
		o.Await(refNotFound)
		check.Equal(e, "the value without its source", e.thing(o).Value, want)
	}
	check.Equal(e, "the generation", o.Get().GetGeneration(), 1)
	e.destroy(o)
}

func TestConnectionSecretConfiguresAProvider(t *testing.T) {
	e := shared(t, postgresql)
	pg, admin, name := postgres(), e.sqlName("admin"), e.sqlName("shop")
	e.plant("login", "password")
	database := e.apply("Database", "shop", "providerConfigRef: {kind: ProviderConfig, name: admin}, forProvider: {name: "+name+"}")
	config := e.config("admin", fmt.Sprintf(`config: {host: %s, port: %s, sslmode: disable, superuser: false, database: postgres}, valuesFrom: [
		{toFieldPath: username, resourceRef: {apiVersion: %s, kind: Role, name: admin, fieldPath: status.atProvider.name}},
		{toFieldPath: password, secretKeyRef: {name: admin, key: attribute.password}}]`, pg.Host, pg.Port, e.apiVersion()))
	e.contains(database.Await(invalidConfig).Message, "spec.valuesFrom[0]", "spec.valuesFrom[1]")

	role := e.apply("Role", "admin", "writeConnectionSecretToRef: {name: admin}, forProvider: {name: "+admin+
		", login: true, createDatabase: true, passwordSecretRef: {name: login, key: password}}")
	database.AwaitReady()
	config.Await("Accepted=True")
	check.Equal(e, "who made the database", pg.SQL(e, databaseOwner, name), admin)

	e.Log("the role is in use for as long as the config that takes values from it")
	role.Delete()
	e.contains(role.Await(inUse).Message, "Database "+e.ns+"/shop")
	e.reconcile(database)
	database.AwaitReady().Delete()
	database.AwaitGone()
	role.AwaitGone()
	check.Equal(e, "what is left", pg.SQL(e, roleLimit, admin)+pg.SQL(e, databaseOwner, name), "")
}

func TestDefaults(t *testing.T) {
	e := shared(t, sdk)
	const defaults = `defaults: [
		{forProvider: {value: everywhere, tags: {team: %s, env: prod}}},
		{kind: Thing, forProvider: {value: for-things, size: 3, scaling: {replicas: 2}}}]`
	e.respec(fmt.Sprintf(defaults, "red"))
	plain, note := e.named("Thing", "plain"), e.named("Note", "note")
	own := e.apply("Thing", "own", "forProvider: {name: own, value: '', size: 0, tags: {env: dev, app: shop}, scaling: {label: mine}}")

	type fields struct {
		Value   string
		Size    int64
		Tags    map[string]string
		Scaling outside.Scaling
	}
	of := func(t outside.Thing) fields { return fields{t.Value, *t.Size, t.Tags, *t.Scaling} }
	check.Equal(e, "a resource without values", of(e.thing(plain.AwaitReady())),
		fields{"for-things", 3, map[string]string{"team": "red", "env": "prod"}, outside.Scaling{Replicas: 2}})
	check.Equal(e, "a resource with its own", of(e.thing(own.AwaitReady())),
		fields{"", 0, map[string]string{"team": "red", "env": "dev", "app": "shop"}, outside.Scaling{Replicas: 2, Label: "mine"}})
	check.Equal(e, "a kind with only one of the fields", e.thing(note.AwaitReady()).Value, "everywhere")

	e.Log("a changed default reaches its resources, and not their spec")
	e.respec(fmt.Sprintf(defaults, "blue"))
	e.awaitThing(own, "the new tag", func(t outside.Thing) bool { return t.Tags["team"] == "blue" })
	check.Equal(e, "the generation", own.Get().GetGeneration(), 1)
}

func TestMistypedDefaultMakesTheConfigInvalid(t *testing.T) {
	e := shared(t, sdk)
	o := e.named("Thing", "a").AwaitReady()
	for entry, want := range map[string][]string{
		"{kind: Thinh, forProvider: {value: a}}":                    {"spec.defaults[0].kind", `"Thinh"`, `"Thing"`},
		"{kind: Thing, forProvider: {valeu: a}}":                    {"spec.defaults[0].forProvider.valeu"},
		"{forProvider: {valeu: a}}":                                 {"spec.defaults[0].forProvider.valeu", "not a field"},
		"{forProvider: {size: large}}":                              {"spec.defaults[0].forProvider.size", "number"},
		"{forProvider: {scaling: {replica: 1}}}":                    {"spec.defaults[0].forProvider.scaling.replica"},
		"{kind: Thing, forProvider: {name: a}}":                     {"spec.defaults[0].forProvider.name", "required"},
		"{kind: Thing, forProvider: {password: a}}":                 {"spec.defaults[0].forProvider.password"},
		"{kind: Link, forProvider: {targetIdRef: {name: default}}}": {"spec.defaults[0].forProvider.targetId", "reference"},
	} {
		e.contains(e.respec("defaults: ["+entry+"]").Await(invalidConfig).Message, want...)
	}
	e.contains(o.Await(invalidConfig, "Synced=False").Message, "spec.defaults[0]")
	e.respec("").Await("Accepted=True")
	e.expectWrites(o.AwaitReady(), writes{Creates: 1})
}

func TestPostgreSQLDefaults(t *testing.T) {
	e := shared(t, postgresql)
	config := e.object("ProviderConfig", "default")
	config.Patch("spec: {defaults: [{kind: Database, forProvider: {encoding: LATIN1}}]}")
	config.Await("Accepted=True")
	for name, c := range map[string]struct{ field, want string }{"plain": {"", "LATIN1"}, "own": {"encoding: UTF8", "UTF8"}} {
		e.apply("Database", name, "forProvider: {name: "+e.sqlName(name)+", "+c.field+"}").AwaitReady()
		check.Equal(e, "the encoding", postgres().SQL(e, "SELECT pg_encoding_to_char(encoding) FROM pg_database WHERE datname = $1", e.sqlName(name)), c.want)
	}
}
