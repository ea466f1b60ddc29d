package convert_test

import (
	"strings"
	"testing"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/internal/resource/descriptor"
	"github.com/jetway-io/jetway/internal/tf"
)

func TestAliasesAndPlainSecrets(t *testing.T) {
	text := &descriptor.Type{Kind: descriptor.String}
	root := &descriptor.Type{Kind: descriptor.Object, Fields: []*descriptor.Field{
		{Name: "client", JSON: "client", Type: text, Optional: true, Aliases: []descriptor.Alias{{JSON: "samlClient"}}},
		{Name: "ids", JSON: "ids", Type: &descriptor.Type{Kind: descriptor.Set, Elem: text}, Optional: true, Aliases: []descriptor.Alias{{JSON: "samlIds"}}},
		{Name: "key_wo", JSON: "keyWo", Type: text, Optional: true, Sensitive: true, Plain: true, SecretRef: "keyWoSecretRef"},
		{Name: "pin", JSON: "pin", Type: text, Optional: true, Sensitive: true, SecretRef: "pinSecretRef"},
	}}
	for spec, want := range map[string]string{
		`{"samlClient": "a"}`:                        `{"client":"a"}`,
		`{"client": "a", "samlClient": "a"}`:         `{"client":"a"}`,
		`{"client": "a", "samlClient": "b"}`:         "spec.samlClient: is another way to give client",
		`{"ids": ["a", "b"], "samlIds": ["b", "c"]}`: `{"ids":["a","b","c"]}`,
		`{"samlIds": ["a"]}`:                         `{"ids":["a"]}`,
		`{"keyWo": "a"}`:                             `{"key_wo":"a"}`,
		`{"pin": "a"}`:                               "spec.pin: is sensitive",
	} {
		decoded, _ := tf.DecodeJSON([]byte(spec))
		values, err := convert.FromAPI(root, decoded, "spec", nil)
		got := convert.Display(values)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", spec, got, want)
		}
	}
}
