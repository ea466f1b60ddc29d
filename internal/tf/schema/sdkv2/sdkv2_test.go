package sdkv2_test

import (
	"bytes"
	"context"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/jetway-io/jetway/internal/tf/schema"
	"github.com/jetway-io/jetway/internal/tf/schema/sdkv2"
)

func provider() *sdk.Provider {
	noop := func(context.Context, *sdk.ResourceData, any) diag.Diagnostics { return nil }
	object := func(fields map[string]*sdk.Schema) *sdk.Resource { return &sdk.Resource{Schema: fields} }
	return &sdk.Provider{
		Schema: map[string]*sdk.Schema{
			"region":   {Type: sdk.TypeString, Optional: true, DefaultFunc: sdk.EnvDefaultFunc("ACME_REGION", "north")},
			"password": {Type: sdk.TypeString, Optional: true, Sensitive: true, Default: "changeme"},
		},
		ResourcesMap: map[string]*sdk.Resource{"acme_server": {
			Description: "A server.", SchemaVersion: 2,
			CreateContext: noop, ReadContext: noop, UpdateContext: noop, DeleteContext: noop,
			Timeouts: &sdk.ResourceTimeout{Create: new(time.Minute)},
			Schema: map[string]*sdk.Schema{
				"name":   {Type: sdk.TypeString, Required: true, ForceNew: true, Description: "The name."},
				"cores":  {Type: sdk.TypeInt, Optional: true, Default: 2, ConflictsWith: []string{"disk.0.size"}},
				"weight": {Type: sdk.TypeFloat, Optional: true},
				"ports":  {Type: sdk.TypeSet, Optional: true, MaxItems: 5, Elem: &sdk.Schema{Type: sdk.TypeInt}},
				"tags":   {Type: sdk.TypeMap, Optional: true},
				"disk": {Type: sdk.TypeList, Optional: true, Computed: true, MaxItems: 1, Elem: object(map[string]*sdk.Schema{
					"size": {Type: sdk.TypeInt, Optional: true},
				})},
				"users": {Type: sdk.TypeList, Computed: true, Elem: object(map[string]*sdk.Schema{
					"pin": {Type: sdk.TypeInt, Computed: true, Sensitive: true},
				})},
			},
		}},
		DataSourcesMap: map[string]*sdk.Resource{"acme_zone": {
			ReadContext: noop,
			SchemaFunc: func() map[string]*sdk.Schema {
				return map[string]*sdk.Schema{"racks": {Type: sdk.TypeInt, Computed: true}}
			},
		}},
	}
}

func TestConvertKeepsWhatTerraformLoses(t *testing.T) {
	got, err := sdkv2.Convert("example/acme", provider())
	if err != nil {
		t.Fatal(err)
	}

	text, integer := &schema.Type{Kind: schema.String}, &schema.Type{Kind: schema.Integer}
	object := func(f *schema.Field) *schema.Type { return &schema.Type{Kind: schema.Object, Fields: schema.Fields{f}} }
	id := &schema.Field{Name: "id", Type: text, Optional: true, Computed: true}
	want := &schema.Provider{
		Address: "registry.terraform.io/example/acme",
		Config: &schema.Resource{Fields: schema.Fields{
			{Name: "password", Type: text, Optional: true, Sensitive: true},
			{Name: "region", Type: text, Optional: true},
		}},
		Resources: map[string]*schema.Resource{"acme_server": {Description: "A server.", Version: 2, Fields: schema.Fields{
			{Name: "cores", Type: integer, Optional: true, Facts: &schema.Facts{Default: "2", ConflictsWith: []string{"disk.size"}}},
			{Name: "disk", Form: schema.Block, Optional: true, Computed: true, MaxItems: 1, Type: &schema.Type{
				Kind: schema.List, Elem: object(&schema.Field{Name: "size", Type: integer, Optional: true}),
			}},
			id,
			{Name: "name", Type: text, Required: true, Description: "The name.", Facts: &schema.Facts{ForceNew: true}},
			{Name: "ports", Type: &schema.Type{Kind: schema.Set, Elem: integer}, Optional: true, MaxItems: 5},
			{Name: "tags", Type: &schema.Type{Kind: schema.Map, Elem: text}, Optional: true},
			{Name: "timeouts", Form: schema.Block, Optional: true, Type: object(&schema.Field{Name: "create", Type: text, Optional: true})},
			{Name: "users", Computed: true, Type: &schema.Type{
				Kind: schema.List, Elem: object(&schema.Field{Name: "pin", Form: schema.Member, Type: integer, Sensitive: true}),
			}},
			{Name: "weight", Type: &schema.Type{Kind: schema.Number}, Optional: true},
		}}},
		DataSources: map[string]*schema.Resource{"acme_zone": {Fields: schema.Fields{
			id, {Name: "racks", Type: integer, Computed: true},
		}}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("Convert (-want +got):\n%s", diff)
	}

	// The file is how the facts reach `jetway init` and the snapshot.
	var file bytes.Buffer
	if err := schema.Write(&file, got); err != nil {
		t.Fatal(err)
	}
	reread, err := schema.Read(&file, "example/acme")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, reread); diff != "" {
		t.Errorf("after Write and Read (-want +got):\n%s", diff)
	}
}

func TestConvertRefusesAnInvalidProvider(t *testing.T) {
	p := provider()
	p.ResourcesMap["acme_server"].Schema["untyped"] = &sdk.Schema{Optional: true}
	if _, err := sdkv2.Convert("example/acme", p); err == nil || !strings.Contains(err.Error(), "untyped") {
		t.Errorf("got %v, want an error that names the field", err)
	}
}
