package variant

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf"
)

func objectType(fields map[string]*descriptor.Type) *descriptor.Type {
	t := &descriptor.Type{Kind: descriptor.Object}
	for name, inner := range fields {
		t.Fields = append(t.Fields, &descriptor.Field{JSON: name, Type: inner})
	}
	return t
}

// The stored version is v3.
var versions = func() Versions {
	rule := objectType(map[string]*descriptor.Type{"port": {Kind: descriptor.Number}, "limit": objectType(nil)})
	return Of(&descriptor.Resource{
		Root: objectType(map[string]*descriptor.Type{
			"scaling": objectType(nil), "rules": {Kind: descriptor.List, Elem: rule}, "byName": {Kind: descriptor.Map, Elem: rule},
		}),
		Variants: []descriptor.Variant{
			{Version: "v1", Differences: []descriptor.Difference{
				{Path: "scaling", Listed: true}, {Path: "scaling.replicas", Name: "count"}, {Path: "on", Kind: descriptor.String, Stored: descriptor.Bool},
				{Path: "rules.port", Kind: descriptor.String, Stored: descriptor.Number}, {Path: "byName.limit", Listed: true},
			}},
			{Version: "v2", Differences: []descriptor.Difference{{Path: "rules", Single: true}, {Path: "size", Kind: descriptor.Number, Stored: descriptor.String}}},
			{Version: "v4", Namespaced: true, Differences: []descriptor.Difference{{Path: "scaling", Name: "other"}}},
		},
	}, false)
}()

func decode(t *testing.T, text string) tf.Object {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	check.Must(t, err)
	v, err := tf.DecodeJSON(data)
	check.Must(t, err)
	return v.(tf.Object)
}

func spec(t *testing.T, fields string) tf.Object {
	return decode(t, "{metadata: {name: a}, spec: {forProvider: {"+fields+"}}}")
}

// convert also reads and writes the result as the API server does, which changes how numbers are spelled.
func convert(t *testing.T, v Versions, object tf.Object, from, to string) tf.Object {
	t.Helper()
	out, err := v.Convert(object, from, to)
	check.Must(t, err)
	data, err := json.Marshal(out)
	check.Must(t, err)
	var served tf.Object
	check.Must(t, kjson.Unmarshal(data, &served))
	data, err = json.Marshal(served)
	check.Must(t, err)
	again, err := tf.DecodeJSON(data)
	check.Must(t, err)
	return again.(tf.Object)
}

func annotationsOf(object tf.Object) map[string]string {
	annotations, _ := object["metadata"].(tf.Object)["annotations"].(tf.Object)
	text, _ := annotations[annotation].(string)
	return map[string]string{annotation: text}
}

func TestConvert(t *testing.T) {
	for purpose, c := range map[string]struct {
		from, given, to, want string
		noted                 bool
	}{
		"a list of one is an object":         {"v1", "scaling: [{count: 2, label: x}]", "v3", "scaling: {replicas: 2, label: x}", false},
		"an object is a list of one":         {"v2", "rules: {port: 1}", "v3", "rules: [{port: 1}]", false},
		"an empty list is no object":         {"v1", "scaling: []", "v3", "", true},
		"scalars change their kind":          {"v1", `"on": "true", rules: [{port: "80"}, {port: "0.5"}]`, "v3", `"on": true, rules: [{port: 80}, {port: 0.5}]`, false},
		"a number's spelling is kept":        {"v1", `rules: [{port: "080"}, {port: "1.0"}]`, "v3", "rules: [{port: 80}, {port: 1}]", true},
		"text that is no number is left out": {"v3", "size: auto", "v2", "", true},
		"a number is never rounded":          {"v3", `size: "12345678901234567890123"`, "v2", "", true},
		"the keys of a map are no fields":    {"v1", "byName: {limit: {limit: [{a: 1}]}}", "v3", "byName: {limit: {limit: {a: 1}}}", false},
		"two variants convert to each other": {"v1", `scaling: [], size: big, rules: [{port: "1"}]`, "v2", "rules: {port: 1}", true},
		"a stray name overwrites no field":   {"v1", "scaling: [{count: 1, replicas: 2}]", "v3", "scaling: {replicas: 1, count: 2}", false},
		"the other scope's variant is none":  {"v3", "scaling: {}", "v4", "scaling: {}", false},
	} {
		t.Run(purpose, func(t *testing.T) {
			given := spec(t, c.given)
			got := convert(t, versions, given, c.from, c.to)
			check.Equal(t, "the spec", got["spec"], spec(t, c.want)["spec"])
			check.Equal(t, "whether there is a note", Noted(annotationsOf(got)), c.noted)
			check.Equal(t, "the argument", given, spec(t, c.given))
			check.Equal(t, "the way back", convert(t, versions, got, c.to, c.from), given)
		})
	}
}

func TestAListOfSeveral(t *testing.T) {
	_, err := versions.Convert(spec(t, "byName: {a: {limit: [{}, {}]}}"), "v1", "v3")
	if want := "from v1 to v3: spec.forProvider.byName[a].limit has 2 items, and takes only one"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}

	observed := decode(t, "{metadata: {}, status: {atProvider: {rules: [{port: 1}, {port: 2}]}}}")
	got := convert(t, versions, observed, "v3", "v2")
	check.Equal(t, "a status", got["status"], decode(t, "{status: {atProvider: {rules: {port: 1}}}}")["status"])
	check.Equal(t, "its way back", convert(t, versions, got, "v2", "v3"), observed)
}

func TestAnEditInAnotherVersion(t *testing.T) {
	const two = "rules: [{id: a, port: auto}, {id: b}]"
	for purpose, c := range map[string]struct{ given, edited, want string }{
		"a new value wins over the note":       {"scaling: []", "scaling: {replicas: 1}", "scaling: [{count: 1}]"},
		"a removed value stays removed":        {`rules: [{port: "01"}]`, "rules: [{}]", "rules: [{}]"},
		"an edit elsewhere loses nothing":      {"scaling: []", "name: x", "name: x, scaling: []"},
		"an edit of the item loses nothing":    {two, "rules: [{id: c}, {id: b}]", "rules: [{id: c, port: auto}, {id: b}]"},
		"the note follows an item that moves":  {two, "rules: [{id: c}, {id: b}, {id: a}]", "rules: [{id: c}, {id: b}, {id: a, port: auto}]"},
		"it goes with an item that is removed": {two, "rules: [{id: b}]", "rules: [{id: b}]"},
	} {
		t.Run(purpose, func(t *testing.T) {
			object := convert(t, versions, spec(t, c.given), "v1", "v3")
			object["spec"] = spec(t, c.edited)["spec"]
			check.Equal(t, "the object", convert(t, versions, object, "v3", "v1"), spec(t, c.want))
		})
	}
}

func TestADamagedAnnotationLeavesTheObjectReadable(t *testing.T) {
	for _, text := range []string{"{", "null", `{"v1":null}`, `{"v1":{"in":{"spec":{"in":{"forProvider":{"in":{"rules":{"items":[{"index":-9}]}}}}}}}}`} {
		object := decode(t, fmt.Sprintf("{metadata: {name: a, annotations: {%s: %q}}, spec: {forProvider: {rules: [{port: 1}]}}}", annotation, text))
		check.Equal(t, text, convert(t, versions, object, "v3", "v1"), spec(t, `rules: [{port: "1"}]`))
	}
}

func TestCompleteBringsBackWhatTheStoredVersionCannotHold(t *testing.T) {
	object := convert(t, versions, spec(t, `scaling: [], rules: [{port: auto}, {port: "2"}]`), "v1", "v3")
	got := versions.Complete("forProvider", object["spec"].(tf.Object)["forProvider"], annotationsOf(object))
	check.Equal[any](t, "forProvider", got, decode(t, "{rules: [{port: auto}, {port: 2}]}"))

	// The stored size is one that v2 cannot hold, and the note on the rules is for v2.
	object = convert(t, versions, spec(t, "rules: 1"), "v2", "v3")
	got = versions.Complete("forProvider", decode(t, "{size: auto}"), annotationsOf(object))
	check.Equal[any](t, "what only the stored version holds", got, decode(t, "{size: auto}"))
}

// An inventor makes up a kind with the variants v1 and v2, and objects of it. Some values have the wrong type, as in a free-form part.
type inventor struct {
	*rand.Rand
	resource *descriptor.Resource
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (in inventor) objectType(path string, depth int) *descriptor.Type {
	t := &descriptor.Type{Kind: descriptor.Object}
	for _, name := range []string{"a", "b", "c"} {
		kinds := []descriptor.Kind{descriptor.String, descriptor.Number, descriptor.Bool}
		f := &descriptor.Field{JSON: name, Type: &descriptor.Type{Kind: pick(in.Rand, kinds...)}}
		if depth > 0 && in.IntN(3) > 0 {
			f.Type = in.objectType(path+name+".", depth-1)
			for range in.IntN(3) {
				f.Type = &descriptor.Type{Kind: pick(in.Rand, descriptor.List, descriptor.List, descriptor.Map), Elem: f.Type}
			}
		}
		t.Fields = append(t.Fields, f)
		for i := range in.resource.Variants {
			d := descriptor.Difference{Path: path + name, Name: pick(in.Rand, "", name+"2")}
			switch kind := pick(in.Rand, kinds...); {
			case in.IntN(4) == 0:
			case f.Type.Scalar() && kind != f.Type.Kind:
				d.Kind, d.Stored = kind, f.Type.Kind
			default:
				d.Listed, d.Single = f.Type.Kind == descriptor.Object, f.Type.Kind == descriptor.List && f.Type.Elem.Kind == descriptor.Object
			}
			in.resource.Variants[i].Differences = append(in.resource.Variants[i].Differences, d)
		}
	}
	return t
}

// value returns one for the stored version or for any variant. Its lists have at most that many items.
func (in inventor) value(t *descriptor.Type, most int) any {
	switch {
	case t.Scalar() || in.IntN(15) == 0:
		return pick[any](in.Rand, "", "auto", "7", "007", "1.50", "1e3", "-0", "1e400", "9007199254740993", "true", "True",
			json.Number("7"), json.Number("0.1"), json.Number("1e+21"), true, false, nil, []any{}, []any{nil}, tf.Object{})
	case t.Kind == descriptor.Map:
		return tf.Object{"a": in.value(t.Elem, most), "key": in.value(t.Elem, most)}
	case t.Kind == descriptor.List && in.IntN(3) == 0:
		return in.value(t.Elem, most)
	case t.Kind == descriptor.List || in.IntN(3) == 0:
		items := make([]any, in.IntN(most+1))
		for i := range items {
			items[i] = in.value(cmp.Or(t.Elem, t), most)
		}
		return items
	}
	object := tf.Object{}
	for _, f := range t.Fields {
		for _, name := range []string{f.JSON, f.JSON + "2"} {
			if in.IntN(3) > 0 {
				object[name] = in.value(f.Type, most)
			}
		}
	}
	return object
}

func TestAnyTourOfVersionsLosesNothing(t *testing.T) {
	names := []string{"v1", "v2", "v3"}
	noted := 0
	for seed := range uint64(300) {
		in := inventor{rand.New(rand.NewPCG(seed, 0)), &descriptor.Resource{Variants: []descriptor.Variant{{Version: "v1"}, {Version: "v2"}}}}
		root := in.objectType("", 2)
		in.resource.Root = root
		kind, home := Of(in.resource, false), pick(in.Rand, names...)
		given := tf.Object{
			"metadata": tf.Object{"annotations": tf.Object{"mine": "kept"}},
			"spec":     tf.Object{"forProvider": in.value(root, 1), "initProvider": in.value(root, 1)},
			"status":   tf.Object{"atProvider": in.value(root, 3)},
		}
		object, tour := given, []string{home, pick(in.Rand, names...), pick(in.Rand, names...), pick(in.Rand, names...), home}
		for i, to := range tour[1:] {
			if object = convert(t, kind, object, tour[i], to); Noted(annotationsOf(object)) {
				noted++
			}
		}
		if !reflect.DeepEqual(object, given) {
			t.Fatalf("seed %d, after %v:\n got %v\nwant %v", seed, tour, object, given)
		}
	}
	if noted < 150 {
		t.Errorf("only %d conversions needed a note, so the objects are too tame", noted)
	}
}
