// Package provider is a Terraform provider for tests, built on SDKv2. An Upjet provider
// links it, and Jetway runs it as a plugin. It manages the things of package outside, as
// kinds of which none has an importer:
//
//   - peer_account has its name as its ID. A read gives it values that its validation refuses.
//   - peer_alias has the ID zone:name, and makes a name up if it is given none.
//   - peer_queue makes a name up too, and has an ID that the server assigns. No read sets its list.
//   - peer_key has such an ID, and secrets that only its create returns.
package provider

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/jetway-io/jetway/internal/testing/faults/outside"
)

// New returns the provider.
func New() *schema.Provider {
	return &schema.Provider{
		Schema: map[string]*schema.Schema{
			"endpoint": {Type: schema.TypeString, Required: true},
			"token":    {Type: schema.TypeString, Optional: true, Sensitive: true},
		},
		ConfigureContextFunc: func(ctx context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			client, err := outside.Connect(ctx, d.Get("endpoint").(string), d.Get("token").(string))
			return client, diag.FromErr(err)
		},
		ResourcesMap: map[string]*schema.Resource{"peer_account": account(), "peer_alias": alias(), "peer_queue": queue(), "peer_key": key()},
	}
}

func account() *schema.Resource {
	return resource(map[string]*schema.Schema{
		"size":           {Type: schema.TypeInt, Optional: true, Computed: true, ConflictsWith: []string{"size_text"}},
		"size_text":      {Type: schema.TypeString, Optional: true, Computed: true, ConflictsWith: []string{"size"}},
		"tier":           {Type: schema.TypeString, Optional: true, Computed: true, ValidateFunc: validation.StringInSlice([]string{"gold"}, false)},
		"password":       {Type: schema.TypeString, Optional: true, Sensitive: true},
		"key_wo":         {Type: schema.TypeString, Optional: true, WriteOnly: true},
		"key_wo_version": {Type: schema.TypeInt, Optional: true},
	}, func(d *schema.ResourceData, t *outside.Thing) {
		t.ID, t.Password = t.Name, d.Get("password").(string)
		if size := d.Get("size").(int); size > 0 {
			t.Size = new(int64(size))
		}
		if config := d.GetRawConfig(); !config.IsNull() && !config.GetAttr("key_wo").IsNull() {
			t.Key = config.GetAttr("key_wo").AsString()
		}
	}, func(_ *schema.ResourceData, t *outside.Thing) map[string]any {
		return map[string]any{"size": *t.Size, "size_text": strconv.FormatInt(*t.Size, 10), "tier": "legacy"}
	})
}

func alias() *schema.Resource {
	return resource(map[string]*schema.Schema{"zone": {Type: schema.TypeString, Required: true, ForceNew: true}},
		func(d *schema.ResourceData, t *outside.Thing) {
			t.Zone = d.Get("zone").(string)
			t.ID = t.Zone + ":" + t.Name
		}, func(_ *schema.ResourceData, t *outside.Thing) map[string]any { return map[string]any{"zone": t.Zone} })
}

func queue() *schema.Resource {
	return resource(map[string]*schema.Schema{"shards": {Type: schema.TypeList, Computed: true, Elem: &schema.Schema{Type: schema.TypeString}}},
		func(*schema.ResourceData, *outside.Thing) {}, func(_ *schema.ResourceData, t *outside.Thing) map[string]any {
			if t.Token == "" {
				return nil
			}
			return map[string]any{"shards": []string{}}
		})
}

func key() *schema.Resource {
	text := &schema.Schema{Type: schema.TypeString}
	return resource(map[string]*schema.Schema{
		"account": {Type: schema.TypeString, Optional: true, ForceNew: true},
		"token":   {Type: schema.TypeString, Computed: true, Sensitive: true},
		"codes":   {Type: schema.TypeList, Computed: true, Sensitive: true, Elem: text},
		"headers": {Type: schema.TypeMap, Computed: true, Sensitive: true, Elem: text},
	}, func(d *schema.ResourceData, t *outside.Thing) { t.Zone = d.Get("account").(string) }, func(d *schema.ResourceData, t *outside.Thing) map[string]any {
		if t.Token == "" {
			// Upjet's state has no secrets after a restart, and it would update a resource for ever whose list stays null.
			return map[string]any{"account": t.Zone, "codes": d.Get("codes"), "headers": d.Get("headers")}
		}
		return map[string]any{"account": t.Zone, "token": t.Token, "codes": []string{t.Token + "-0", t.Token + "-1"}, "headers": map[string]string{"auth": t.Token + "-auth"}}
	})
}

// resource adds the attributes that all kinds have. encode and decode convert the others.
func resource(s map[string]*schema.Schema, encode func(*schema.ResourceData, *outside.Thing), decode func(*schema.ResourceData, *outside.Thing) map[string]any) *schema.Resource {
	s["name"] = &schema.Schema{Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true}
	s["value"] = &schema.Schema{Type: schema.TypeString, Optional: true}
	s["tags"] = &schema.Schema{Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}}
	call := func(op outside.Op) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
		return func(ctx context.Context, d *schema.ResourceData, client any) diag.Diagnostics {
			argument := outside.Thing{ID: d.Id()}
			if op == outside.Create || op == outside.Update {
				argument.Name, argument.Value, argument.Tags = cmp.Or(d.Get("name").(string), "random-"+rand.Text()), d.Get("value").(string), map[string]string{}
				for key, value := range d.Get("tags").(map[string]any) {
					argument.Tags[key] = value.(string)
				}
				encode(d, &argument)
			}
			t, err := client.(*outside.Client).Do(ctx, op, argument)
			if t == nil {
				if d.Partial(err != nil); err == nil {
					d.SetId("")
				}
				return diag.FromErr(err)
			}
			d.SetId(t.ID)
			err = errors.Join(err, d.Set("name", t.Name), d.Set("value", t.Value), d.Set("tags", t.Tags))
			for name, value := range decode(d, t) {
				err = errors.Join(err, d.Set(name, value))
			}
			return diag.FromErr(err)
		}
	}
	return &schema.Resource{Schema: s, CreateContext: call(outside.Create), ReadContext: call(outside.Read), UpdateContext: call(outside.Update), DeleteContext: call(outside.Delete)}
}
