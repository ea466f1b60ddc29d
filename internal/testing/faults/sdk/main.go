// Command sdk is a Terraform provider for tests, built on SDKv2 and speaking
// protocol 5. It manages the things of package outside, as several kinds:
//
//   - sdk_thing has an ID that the server assigns.
//   - sdk_account has its name as its ID.
//   - sdk_bucket is like sdk_account, but its importer fails on what is absent.
//   - sdk_volume is like sdk_account, and has its name as its resource identity.
//   - sdk_grant has an assigned ID, but is imported as zone/name.
//   - sdk_note has an assigned ID and nothing sensitive.
//   - sdk_link refers to other resources.
//   - sdk_meta has arguments named like Terraform's meta-arguments.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"github.com/jetway-io/jetway/internal/testing/faults/outside"
)

func main() {
	plugin.Serve(&plugin.ServeOpts{GRPCProviderFunc: func() tfprotov5.ProviderServer {
		p := provider()
		p.ResourcesMap["sdk_meta"] = meta()
		return server{schema.NewGRPCProviderServer(p)}
	}})
}

type server struct{ *schema.GRPCProviderServer }

// PrepareProviderConfig is where the SDK checks its own schemas. It would refuse
// sdk_meta's argument names, which the protocol allows, so it is not shown them.
func (server) PrepareProviderConfig(ctx context.Context, req *tfprotov5.PrepareProviderConfigRequest) (*tfprotov5.PrepareProviderConfigResponse, error) {
	return schema.NewGRPCProviderServer(provider()).PrepareProviderConfig(ctx, req)
}

func provider() *schema.Provider {
	return &schema.Provider{
		Schema: map[string]*schema.Schema{
			"endpoint": {Type: schema.TypeString, Required: true},
			// As in many real providers, the credential is not marked sensitive.
			"token":      {Type: schema.TypeString, Optional: true},
			"token_file": {Type: schema.TypeString, Optional: true},
			// jetway.yaml restricts the first of these, and frees the second.
			"profile":  {Type: schema.TypeString, Optional: true},
			"api_path": {Type: schema.TypeString, Optional: true},
			"exec": {Type: schema.TypeList, Optional: true, MaxItems: 1, Elem: &schema.Resource{
				Schema: map[string]*schema.Schema{"command": {Type: schema.TypeString, Required: true}},
			}},
		},
		ConfigureContextFunc: configure,
		ResourcesMap: map[string]*schema.Resource{
			"sdk_thing":   thing(),
			"sdk_account": account(),
			"sdk_bucket":  bucket(),
			"sdk_volume":  volume(),
			"sdk_grant":   grant(),
			"sdk_note":    note(),
			"sdk_link":    link(),
		},
		DataSourcesMap: map[string]*schema.Resource{"sdk_thing": lookup()},
	}
}

func configure(ctx context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
	token := d.Get("token").(string)
	if path := d.Get("token_file").(string); path != "" {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, diag.FromErr(err)
		}
		token = string(content)
	}
	client, err := outside.Connect(ctx, d.Get("endpoint").(string), token)
	return client, diag.FromErr(err)
}

func lookup() *schema.Resource {
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name":  {Type: schema.TypeString, Required: true},
			"value": {Type: schema.TypeString, Computed: true},
		},
		ReadContext: func(ctx context.Context, d *schema.ResourceData, client any) diag.Diagnostics {
			name := d.Get("name").(string)
			t, err := client.(*outside.Client).Do(ctx, outside.Read, outside.Thing{Name: name})
			if err == nil && t == nil {
				err = fmt.Errorf("no thing is named %s", name)
			}
			if err != nil {
				return diag.FromErr(err)
			}
			d.SetId(t.ID)
			return diag.FromErr(d.Set("value", t.Value))
		},
	}
}
