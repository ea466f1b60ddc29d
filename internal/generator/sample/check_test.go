package sample

import (
	"context"
	"encoding/json"
	"regexp"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/jetway-io/jetway/internal/generator/providerdocs"
	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/protocol"
	"github.com/jetway-io/jetway/internal/tf/schema"
	"github.com/jetway-io/jetway/internal/tf/schema/sdkv2"
)

type rules = map[string]*sdk.Schema

// checked returns what Check makes of a block, under the SDK's own validation.
func checked(t *testing.T, fields rules, written Arguments) (values, refusal string) {
	t.Helper()
	provider := &sdk.Provider{ResourcesMap: map[string]*sdk.Resource{"x_disk": {Schema: fields}}}
	s, err := sdkv2.Convert("example/x", provider)
	check.Must(t, err)
	disk := s.Resources["x_disk"]
	for _, f := range disk.Fields {
		f.Facts = nil // A plugin does not tell them.
	}
	blocks := []providerdocs.Block{{Address: providerdocs.Address{Mode: tf.Managed, Type: "x_disk"}, Arguments: written}}
	docs := &providerdocs.Docs{Resources: map[string]*providerdocs.Page{"x_disk": {Examples: []providerdocs.Example{{Blocks: blocks}}}}}
	_, err = Check(t.Context(), s, docs, func(_ context.Context, _ tf.Mode, name string, values tf.Object) (problems protocol.Problems, _ error) {
		var raw map[string]any
		check.Must(t, json.Unmarshal(encode(t, values), &raw))
		for _, d := range provider.ValidateResource(name, terraform.NewResourceConfigRaw(raw)) {
			var path tf.Path
			if len(d.AttributePath) > 0 {
				path = path.Member(d.AttributePath[0].(cty.GetAttrStep).Name)
			}
			problems = append(problems, protocol.NewProblem(path, d.Summary, d.Detail))
		}
		return problems, nil
	})
	check.Must(t, err)
	subject, _ := subjectOf(s, docs, tf.Managed, "x_disk")
	root := &schema.Type{Kind: schema.Object, Fields: disk.Fields}
	return string(encode(t, terraformValue(root, value{Object: subject.Conform(blocks[0].Arguments)}))), blocks[0].Refusal
}

func encode(t *testing.T, v any) []byte {
	text, err := json.Marshal(v)
	check.Must(t, err)
	return text
}

func required(kind sdk.ValueType, validate func(any, string) ([]string, []error)) *sdk.Schema {
	return &sdk.Schema{Type: kind, Required: true, ValidateDiagFunc: validation.ToDiagFunc(validate)}
}

func TestCheckFindsWhatThePluginAccepts(t *testing.T) {
	tier := required(sdk.TypeString, validation.StringInSlice([]string{"HOT", "COLD"}, false))
	oneOf := func() *sdk.Schema {
		return &sdk.Schema{Type: sdk.TypeString, Optional: true, ExactlyOneOf: []string{"image", "snapshot"}}
	}
	for name, c := range map[string]struct {
		fields  rules
		written Arguments
		want    string
	}{
		"a choice":  {rules{"tier": tier}, nil, `{"tier":"HOT"}`},
		"a range":   {rules{"size": required(sdk.TypeInt, validation.IntBetween(20, 90))}, nil, `{"size":20}`},
		"a length":  {rules{"code": required(sdk.TypeString, validation.StringLenBetween(2, 3))}, nil, `{"code":"ex"}`},
		"a form":    {rules{"at": required(sdk.TypeString, validation.IsRFC3339Time)}, nil, `{"at":"2030-01-01T00:00:00Z"}`},
		"a pattern": {rules{"pool": required(sdk.TypeString, validation.StringMatch(regexp.MustCompile(`^pool-\d{4}$`), ""))}, nil, `{"pool":"pool-1111"}`},
		"a choice in a set": {
			rules{"part": {Type: sdk.TypeSet, Required: true, Elem: &sdk.Resource{Schema: rules{"name": {Type: sdk.TypeString, Required: true}, "tier": tier}}}},
			nil, `{"part":[{"name":"example","tier":"HOT"}]}`,
		},
		"neither of two": {rules{"image": oneOf(), "snapshot": oneOf()}, nil, `{"image":"example"}`},
		"both of two": {
			rules{"image": oneOf(), "snapshot": oneOf()},
			Arguments{"image": providerdocs.String("a"), "snapshot": providerdocs.String("b")}, `{"snapshot":"b"}`,
		},
		"a page that is out of date": {
			rules{"tier": tier, "size": {Type: sdk.TypeInt, Optional: true}, "key": {Type: sdk.TypeString, Optional: true}},
			Arguments{"tier": providerdocs.String("COLD"), "size": providerdocs.String("5"), "gone": providerdocs.String("x"), "key": {Unknown: "var.key"}},
			`{"size":5,"tier":"COLD"}`,
		},
	} {
		got, refusal := checked(t, c.fields, c.written)
		check.Equal(t, name, got+refusal, c.want)
	}
}

func TestCheckKeepsARefusalThatItCannotAnswer(t *testing.T) {
	_, refusal := checked(t, rules{"key": required(sdk.TypeString, validation.StringMatch(regexp.MustCompile(`^z{40}$`), "ask your supplier"))}, nil)
	check.Equal(t, "the refusal", refusal, "invalid value for key (ask your supplier)")
}
