package descriptor_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
)

// formatOne is what a released generator wrote. It must decode for good.
const formatOne = `{"format":1,"type":"x_thing","mode":"managed","nameField":"name","importId":"a/{{name}}","volatile":["seen"],"types":[
{"kind":"string"},
{"kind":"tuple","elems":[0,0]},
{"kind":"object","fields":[{"name":"key_wo","json":"keyWo","optional":true,"sensitive":true,"writeOnly":true,"versionField":"v","secretRef":"keyWoSecretRef","type":0}]},
{"kind":"list","single":true,"elem":2},
{"kind":"object","fields":[{"name":"name","json":"name","required":true,"reference":{"ref":"nameRef","selector":"nameSelector","targets":[{"type":"x_other","mode":"data","attribute":"id"}]},"type":0},{"name":"pair","computed":true,"restricted":true,"type":1},{"name":"rule","json":"rule","block":true,"type":3}]}
]}
`

func thing() *descriptor.Resource {
	text := func() *descriptor.Type { return &descriptor.Type{Kind: descriptor.String} }
	rule := &descriptor.Type{Kind: descriptor.Object, Fields: []*descriptor.Field{{
		Name: "key_wo", JSON: "keyWo", Type: text(), Optional: true, Sensitive: true, WriteOnly: true, VersionField: "v", SecretRef: "keyWoSecretRef",
	}}}
	return &descriptor.Resource{
		Type: "x_thing", Mode: tf.Managed, NameField: "name", ImportID: "a/{{name}}", Volatile: []string{"seen"},
		Root: &descriptor.Type{Kind: descriptor.Object, Fields: []*descriptor.Field{
			{Name: "name", JSON: "name", Type: text(), Required: true, Reference: &descriptor.Reference{
				Ref: "nameRef", Selector: "nameSelector", Targets: []descriptor.Target{{Type: "x_other", Mode: tf.Data, Attribute: "id"}},
			}},
			{Name: "pair", Type: &descriptor.Type{Kind: descriptor.Tuple, Elems: []*descriptor.Type{text(), text()}}, Computed: true, Restricted: true},
			{Name: "rule", JSON: "rule", Type: &descriptor.Type{Kind: descriptor.List, Elem: rule, Single: true}, Block: true},
		}},
	}
}

func TestFormatOneDecodes(t *testing.T) {
	got, err := descriptor.Decode(formatOne)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(thing(), got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEqualTypesAreWrittenOnce(t *testing.T) {
	got, err := descriptor.Encode(thing())
	if err != nil || !bytes.Equal(got, []byte(formatOne)) {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestDamagedDescriptorsAreRefused(t *testing.T) {
	for name, data := range map[string]string{
		"a newer format":    strings.Replace(formatOne, `"format":1`, `"format":2`, 1),
		"a forward pointer": strings.Replace(formatOne, `"elem":2`, `"elem":4`, 1),
		"no types":          `{"format":1}`,
		"cut short":         formatOne[:100],
	} {
		if _, err := descriptor.Decode(data); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}
