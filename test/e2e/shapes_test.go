package e2e

import (
	"encoding/json"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/faults/outside"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// canonical rewrites YAML or JSON as JSON with sorted keys.
func (e *env) canonical(document string) string {
	e.Helper()
	encoded, err := yaml.YAMLToJSON([]byte(document))
	check.Must(e, err)
	return string(encoded)
}

// expectDocument compares the configuration that reached the provider.
func (e *env) expectDocument(o *testbed.Object, want string) {
	e.Helper()
	check.Equal(e, "what reached the provider", e.canonical(string(e.thing(o).Document)), e.canonical(want))
}

func TestShapes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ spec, want string }{
		"null": {"", ""},
		"empty, false and zero": {
			"text: '', enabled: false, whole: 0, words: [], grid: {}, oneItem: {}, itemList: [], itemSet: [], itemMap: {}",
			"text: '', enabled: false, whole: 0, words: [], grid: {}, one_item: {}, item_list: [], item_set: [], item_map: {}",
		},
		"numbers": {
			"whole: 9223372036854775807, ratio: 0.1, grid: {Odd_key.1: [9007199254740993, -9223372036854775808]}",
			"whole: 9223372036854775807, ratio: 0.1, grid: {Odd_key.1: [9007199254740993, -9223372036854775808]}",
		},
		"nested attributes": {
			`pair: {leftSide: l}, oneItem: {itemName: one}, itemList: [{itemName: b}, {weight: 2}], itemSet: [{itemName: s}], itemMap: {some_key: {weight: 3}},
			stage: [{label: x, dynamic: d, oneItem: {weight: 4}, itemList: [{itemName: c}]}, {label: z}]`,
			`pair: {left_side: l}, one_item: {item_name: one}, item_list: [{item_name: b}, {weight: 2}], item_set: [{item_name: s}], item_map: {some_key: {weight: 3}},
			stage: [{label: x, dynamic: d, one_item: {weight: 4}, item_list: [{item_name: c}]}, {label: z}]`,
		},
		"dynamic object": {
			"free: {camelCase: [1, two, {snake_case: true}], '${key}': '${value}', big: 9007199254740993}",
			"free: {camelCase: [1, two, {snake_case: true}], '${key}': '${value}', big: 9007199254740993}",
		},
		"dynamic string": {"free: text", "free: text"},
	} {
		t.Run(name, func(t *testing.T) {
			e := shared(t, fw)
			o := e.apply("Shape", "a", "forProvider: {name: a, "+c.spec+"}").AwaitReady()
			e.expectDocument(o, "{name: a, "+c.want+"}")
			var fields map[string]json.RawMessage
			check.Must(e, json.Unmarshal([]byte(e.canonical("{"+c.spec+"}")), &fields))
			for field, want := range fields {
				if want[0] != '"' { // Field does not quote a string.
					check.Equal(e, "status.atProvider."+field, o.Field("status.atProvider."+field), string(want))
				}
			}
			e.expectSettled(o, writes{Creates: 1})
			o.Await("Drifted=False")
		})
	}
}

func TestReorderedSetIsNoChange(t *testing.T) {
	e := shared(t, fw)
	o := e.apply("Shape", "a", "forProvider: {name: a, itemSet: [{itemName: z}, {itemName: a}]}").AwaitReady()
	o.Patch("spec: {forProvider: {itemSet: [{itemName: a}, {itemName: z}]}}")
	e.expectWrites(o.AwaitReady(), writes{Creates: 1})
}

func TestNumericAndAbsentIDs(t *testing.T) {
	bothCLIs(t, []string{fw}, func(e *env) {
		shape := e.apply("Shape", "a", "forProvider: {name: a}").AwaitReady()
		setting := e.apply("Setting", "b", "forProvider: {name: b}").AwaitReady()
		e.contains(shape.Field("status.atProvider"), `"id":`+e.thing(shape).ID)
		check.Equal(e, "the external name", shape.Annotation(externalName), e.thing(shape).ID)
		check.Equal(e, "the external name without an ID", setting.Annotation(externalName), "")
		for _, o := range []*testbed.Object{shape, setting} {
			o.Patch("spec: {forProvider: {text: two}}")
			e.contains(string(e.thing(o.AwaitReady()).Document), `"text":"two"`)
			e.destroy(o)
			e.expectWrites(o, writes{Creates: 1, Updates: 1, Deletes: 1})
		}
	})
}

func TestEmptyListAsksForNone(t *testing.T) {
	bothProtocols(t, func(e *env) {
		unset := e.apply("Thing", "unset", "forProvider: {name: unset}").AwaitReady()
		empty := e.apply("Thing", "empty", "forProvider: {name: empty, ports: []}").AwaitReady()
		for _, o := range []*testbed.Object{unset, empty} {
			e.out.Edit(o.Name, func(t *outside.Thing) { t.Ports = []int64{22} })
			e.reconcile(o)
		}
		e.awaitThing(empty, "the port to be closed", func(t outside.Thing) bool { return len(t.Ports) == 0 })
		check.Equal(e, "the list in the spec", empty.Field("spec.forProvider.ports"), "[]")
		unset.AwaitField("status.atProvider.ports", "[22]")
		check.Equal(e, "whether the unset list was left alone", slices.Equal(e.thing(unset).Ports, []int64{22}), true)
	})
}

func TestSecretMapsInListItems(t *testing.T) {
	e := shared(t, fw)
	first, second := e.plant("first", "ONE"), e.plant("second", "two.key")
	o := e.apply("Shape", "a", `writeConnectionSecretToRef: {name: connection}, forProvider: {name: a,
		stage: [{label: a, varsSecretRef: {name: first}}, {label: b}, {label: c, varsSecretRef: {name: second}}]}`).AwaitReady()
	e.expectDocument(o, "{name: a, stage: [{label: a, vars: {ONE: "+first+"}}, {label: b}, {label: c, vars: {two.key: "+second+"}}]}")
	e.expectSettled(o, writes{Creates: 1})
}

func TestArgumentsNamedLikeMetaArguments(t *testing.T) {
	bothCLIs(t, []string{sdk}, func(e *env) {
		o := e.apply("Meta", "a", "forProvider: {name: a, count: c, forEach: f, provider: p, dependsOn: d, lifecycle: l, connection: x, provisioner: v}").AwaitReady()
		e.expectDocument(o, "{count: c, for_each: f, provider: p, depends_on: d, lifecycle: l, connection: x, provisioner: v}")
		e.destroy(o)
		e.expectWrites(o, writes{Creates: 1, Deletes: 1})
	})
}
