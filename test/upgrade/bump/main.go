// Command bump is two releases of a Terraform provider for tests. It is release
// 2.0.0 if its file name says so, and 1.0.0 otherwise.
//
// Its outside system is a folder, with a JSON file for each resource and a file
// named calls that lists every change.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
)

type fields = map[string]*schema.Schema

func optional(t schema.ValueType) *schema.Schema { return &schema.Schema{Type: t, Optional: true} }

func block(maxItems int) *schema.Schema {
	return &schema.Schema{Type: schema.TypeList, Optional: true, MaxItems: maxItems, Elem: &schema.Resource{Schema: fields{"port": optional(schema.TypeInt)}}}
}

func main() {
	p := &schema.Provider{
		Schema: fields{"folder": optional(schema.TypeString), "legacy_mode": optional(schema.TypeBool)},
		ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			return folder(d.Get("folder").(string)), nil
		},
		ResourcesMap: map[string]*schema.Resource{
			"bump_note": resource("", fields{}),
			"bump_thing": resource("", fields{
				"title": optional(schema.TypeString), "enabled": optional(schema.TypeBool), "legacy": optional(schema.TypeString),
				"rule": block(0), "quota": block(1),
			}),
		},
	}
	if strings.HasSuffix(os.Args[0], "2.0.0") {
		delete(p.Schema, "legacy_mode")
		p.ResourcesMap["bump_thing"], p.ResourcesMap["bump_note"] = secondThing(), secondNote()
	}
	plugin.Serve(&plugin.ServeOpts{ProviderFunc: func() *schema.Provider { return p }})
}

// secondThing has another form of ID, so it finds nothing by state that was not upgraded.
func secondThing() *schema.Resource {
	r := resource("things/", fields{
		"label": optional(schema.TypeString), "enabled": optional(schema.TypeString), "color": optional(schema.TypeString),
		"rule": block(1), "quota": block(0),
	})
	r.SchemaVersion = 1
	r.StateUpgraders = []schema.StateUpgrader{{
		Type: cty.Object(map[string]cty.Type{"id": cty.String}),
		Upgrade: func(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
			state["id"], state["label"], state["enabled"] = fmt.Sprint("things/", state["id"]), state["title"], fmt.Sprint(state["enabled"])
			return state, nil
		},
	}}
	return r
}

// secondNote has the same schema version, and two more outputs. Every read gives
// the url, and only a create gives the receipt.
func secondNote() *schema.Resource {
	r := resource("", fields{})
	create, read := r.CreateContext, r.ReadContext
	r.Schema = fields{"name": r.Schema["name"], "url": {Type: schema.TypeString, Computed: true}, "receipt": {Type: schema.TypeString, Computed: true}}
	r.CreateContext = func(ctx context.Context, d *schema.ResourceData, dir any) diag.Diagnostics {
		return append(create(ctx, d, dir), diag.FromErr(d.Set("receipt", "given once"))...)
	}
	r.ReadContext = func(ctx context.Context, d *schema.ResourceData, dir any) diag.Diagnostics {
		return append(diag.FromErr(d.Set("url", "notes/"+d.Id())), read(ctx, d, dir)...)
	}
	return r
}

func resource(idPrefix string, arguments fields) *schema.Resource {
	arguments["name"] = &schema.Schema{Type: schema.TypeString, Required: true, ForceNew: true}
	write := func(call string) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
		return func(_ context.Context, d *schema.ResourceData, dir any) diag.Diagnostics {
			values := map[string]any{}
			for name := range arguments {
				values[name] = d.Get(name)
			}
			d.SetId(idPrefix + d.Get("name").(string))
			return diag.FromErr(dir.(folder).write(call, d.Get("name").(string), values))
		}
	}
	r := &schema.Resource{
		Schema: arguments, CreateContext: write("create"), DeleteContext: write("delete"),
		ReadContext: func(_ context.Context, d *schema.ResourceData, dir any) diag.Diagnostics {
			name, known := strings.CutPrefix(d.Id(), idPrefix)
			_, err := os.Stat(filepath.Join(string(dir.(folder)), name+".json"))
			if !known || errors.Is(err, fs.ErrNotExist) {
				d.SetId("")
				return nil
			}
			return diag.FromErr(err)
		},
	}
	if len(arguments) > 1 {
		r.UpdateContext = write("update")
	}
	return r
}

type folder string

func (f folder) write(call, name string, values map[string]any) error {
	calls, err := os.OpenFile(filepath.Join(string(f), "calls"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer calls.Close()
	if _, err := fmt.Fprintln(calls, call, name); err != nil {
		return err
	}
	path := filepath.Join(string(f), name+".json")
	if call == "delete" {
		return os.Remove(path)
	}
	content, err := json.Marshal(values)
	return errors.Join(err, os.WriteFile(path, content, 0o600))
}
