package main

import (
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/jetway-io/jetway/internal/testing/faults/outside"
)

// meta has arguments that share their names with Terraform's meta-arguments. It
// sends them to the server as a document.
func meta() *schema.Resource {
	names := []string{"count", "for_each", "provider", "depends_on", "lifecycle", "connection", "provisioner"}
	s := map[string]*schema.Schema{"name": {Type: schema.TypeString, Required: true}}
	for _, name := range names {
		s[name] = &schema.Schema{Type: schema.TypeString, Optional: true}
	}
	return resource(s, codec{
		func(d *schema.ResourceData) outside.Thing {
			arguments := map[string]string{}
			for _, name := range names {
				arguments[name] = d.Get(name).(string)
			}
			document, _ := json.Marshal(arguments) // Strings always encode.
			return outside.Thing{ID: d.Id(), Name: d.Get("name").(string), Document: document}
		},
		func(t *outside.Thing) map[string]any { return map[string]any{"name": t.Name} },
	})
}
