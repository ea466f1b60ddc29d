package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/jetway-io/jetway/internal/testing/faults/outside"
)

// A codec converts between one kind's attributes and a thing.
type codec struct {
	encode func(*schema.ResourceData) outside.Thing
	decode func(*outside.Thing) map[string]any
}

func thing() *schema.Resource { return resource(thingSchema(), codec{encodeThing, decodeThing}) }

func account() *schema.Resource {
	s := thingSchema()
	s["name"].ForceNew = true
	return resource(s, codec{func(d *schema.ResourceData) outside.Thing {
		t := encodeThing(d)
		t.ID = t.Name
		return t
	}, decodeThing})
}

func bucket() *schema.Resource {
	r := account()
	r.Importer.StateContext = func(ctx context.Context, d *schema.ResourceData, client any) ([]*schema.ResourceData, error) {
		t, err := client.(*outside.Client).Do(ctx, outside.Read, outside.Thing{ID: d.Id()})
		if t == nil && err == nil {
			err = fmt.Errorf("the bucket %q has no settings to import", d.Id())
		}
		return []*schema.ResourceData{d}, err
	}
	return r
}

func volume() *schema.Resource {
	r := account()
	r.Identity = &schema.ResourceIdentity{SchemaFunc: func() map[string]*schema.Schema {
		return map[string]*schema.Schema{"name": {Type: schema.TypeString, RequiredForImport: true}}
	}}
	r.Importer.StateContext = schema.ImportStatePassthroughWithIdentity("name")
	r.CreateContext, r.ReadContext = thenIdentify(r.CreateContext), thenIdentify(r.ReadContext)
	update := r.UpdateContext
	r.UpdateContext = thenIdentify(func(ctx context.Context, d *schema.ResourceData, client any) diag.Diagnostics {
		defer d.Partial(false) // Like most resources, it answers a failure with the planned values.
		return update(ctx, d, client)
	})
	return r
}

type operation = func(context.Context, *schema.ResourceData, any) diag.Diagnostics

// thenIdentify sets the identity as real providers do: last, and only if all went well.
func thenIdentify(call operation) operation {
	return func(ctx context.Context, d *schema.ResourceData, client any) diag.Diagnostics {
		if diags := call(ctx, d, client); diags.HasError() || d.Id() == "" {
			return diags
		}
		identity, err := d.Identity()
		if err != nil {
			return diag.FromErr(err)
		}
		return diag.FromErr(identity.Set("name", d.Id()))
	}
}

func grant() *schema.Resource {
	r := thing()
	r.Importer.StateContext = func(ctx context.Context, d *schema.ResourceData, client any) ([]*schema.ResourceData, error) {
		_, name, ok := strings.Cut(d.Id(), "/")
		if !ok {
			return nil, fmt.Errorf("the import ID %q is not zone/name", d.Id())
		}
		t, err := client.(*outside.Client).Do(ctx, outside.Read, outside.Thing{Name: name})
		if t != nil {
			d.SetId(t.ID)
		}
		return []*schema.ResourceData{d}, err
	}
	return r
}

func note() *schema.Resource {
	r := resource(map[string]*schema.Schema{
		"name":    {Type: schema.TypeString, Required: true},
		"value":   {Type: schema.TypeString, Optional: true},
		"read_at": {Type: schema.TypeString, Computed: true},
	}, codec{
		func(d *schema.ResourceData) outside.Thing {
			return outside.Thing{ID: d.Id(), Name: d.Get("name").(string), Value: d.Get("value").(string)}
		},
		func(t *outside.Thing) map[string]any {
			return map[string]any{"name": t.Name, "value": t.Value, "read_at": time.Now().Format(time.RFC3339Nano)}
		},
	})
	// A note whose value is a time in the past asks for an update, as a certificate does that is due for renewal.
	// With "crash at " before the time, its plan panics instead.
	r.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) error {
		text, fatal := strings.CutPrefix(d.Get("value").(string), "crash at ")
		if due, _ := time.Parse(time.RFC3339, text); !due.IsZero() && time.Now().After(due) {
			if fatal {
				panic("the time has come")
			}
			return d.SetNewComputed("read_at")
		}
		return nil
	}
	return r
}

func thingSchema() map[string]*schema.Schema {
	return map[string]*schema.Schema{
		"name":  {Type: schema.TypeString, Required: true},
		"zone":  {Type: schema.TypeString, Optional: true, ForceNew: true},
		"value": {Type: schema.TypeString, Optional: true},
		"size":  {Type: schema.TypeInt, Optional: true, Computed: true, ValidateFunc: validation.IntAtLeast(0)},
		"ports": {Type: schema.TypeList, Optional: true, Computed: true, Elem: &schema.Schema{Type: schema.TypeInt}},
		"tags":  {Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
		"scaling": {Type: schema.TypeList, Optional: true, MaxItems: 1, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"replicas": {Type: schema.TypeInt, Optional: true, ValidateFunc: validation.IntAtLeast(0)},
			"label":    {Type: schema.TypeString, Optional: true},
		}}},
		"password":       {Type: schema.TypeString, Optional: true, Sensitive: true},
		"key_wo":         {Type: schema.TypeString, Optional: true, WriteOnly: true},
		"key_wo_version": {Type: schema.TypeInt, Optional: true},
		"token":          {Type: schema.TypeString, Computed: true, Sensitive: true},
	}
}

func encodeThing(d *schema.ResourceData) outside.Thing {
	t := outside.Thing{
		ID: d.Id(), Name: d.Get("name").(string), Zone: d.Get("zone").(string), Value: d.Get("value").(string),
		Password: d.Get("password").(string), Tags: map[string]string{},
	}
	config := d.GetRawConfig()
	if key := config.GetAttr("key_wo"); !key.IsNull() {
		t.Key = key.AsString()
	}
	if !config.GetAttr("size").IsNull() {
		t.Size = new(int64(d.Get("size").(int)))
	}
	if !config.GetAttr("ports").IsNull() {
		t.Ports = []int64{}
		for _, port := range d.Get("ports").([]any) {
			t.Ports = append(t.Ports, int64(port.(int)))
		}
	}
	for key, value := range d.Get("tags").(map[string]any) {
		t.Tags[key] = value.(string)
	}
	if d.Get("scaling.#").(int) > 0 {
		t.Scaling = &outside.Scaling{Replicas: int64(d.Get("scaling.0.replicas").(int)), Label: d.Get("scaling.0.label").(string)}
	}
	return t
}

func decodeThing(t *outside.Thing) map[string]any {
	attributes := map[string]any{"name": t.Name, "zone": t.Zone, "value": t.Value, "size": *t.Size, "ports": t.Ports, "tags": t.Tags, "scaling": nil}
	if t.Scaling != nil {
		attributes["scaling"] = []any{map[string]any{"replicas": t.Scaling.Replicas, "label": t.Scaling.Label}}
	}
	if t.Token != "" {
		attributes["token"] = t.Token
	}
	return attributes
}

func resource(s map[string]*schema.Schema, c codec) *schema.Resource {
	call := func(op outside.Op) operation {
		return func(ctx context.Context, d *schema.ResourceData, client any) diag.Diagnostics {
			argument := outside.Thing{ID: d.Id()}
			if op == outside.Create || op == outside.Update {
				argument = c.encode(d)
			}
			t, err := client.(*outside.Client).Do(ctx, op, argument)
			switch {
			case t != nil:
				d.SetId(t.ID)
				for name, value := range c.decode(t) {
					err = errors.Join(err, d.Set(name, value))
				}
			case err == nil:
				d.SetId("")
			case op == outside.Update:
				d.Partial(true) // Keep the old state.
			}
			return diag.FromErr(err)
		}
	}
	return &schema.Resource{
		Schema:        s,
		CreateContext: call(outside.Create),
		ReadContext:   call(outside.Read),
		UpdateContext: call(outside.Update),
		DeleteContext: call(outside.Delete),
		Importer:      &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
		Timeouts:      &schema.ResourceTimeout{Create: schema.DefaultTimeout(time.Hour)},
	}
}

// link refers to other resources. The outside system keeps what it was given as
// the value and the tags.
func link() *schema.Resource {
	return resource(map[string]*schema.Schema{
		"name":       {Type: schema.TypeString, Required: true},
		"target_id":  {Type: schema.TypeString, Optional: true},
		"member_ids": {Type: schema.TypeSet, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
	}, codec{
		func(d *schema.ResourceData) outside.Thing {
			t := outside.Thing{ID: d.Id(), Name: d.Get("name").(string), Value: d.Get("target_id").(string), Tags: map[string]string{}}
			for _, id := range d.Get("member_ids").(*schema.Set).List() {
				t.Tags[id.(string)] = "member"
			}
			return t
		},
		func(t *outside.Thing) map[string]any {
			// The members come back in a different order each time.
			return map[string]any{"name": t.Name, "target_id": t.Value, "member_ids": slices.Collect(maps.Keys(t.Tags))}
		},
	})
}
