package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/jetway-io/jetway/internal/testing/faults/outside"
)

// A volume is a thing that has its name as its resource identity.
type volume struct{ *thing }

func (volume) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{"name": identityschema.StringAttribute{RequiredForImport: true}}
}

func (v volume) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	v.thing.Create(ctx, req, resp)
	identify(ctx, &resp.Diagnostics, resp.State, resp.Identity)
}

func (v volume) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	v.thing.Read(ctx, req, resp)
	identify(ctx, &resp.Diagnostics, resp.State, resp.Identity)
}

func (v volume) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	v.thing.Update(ctx, req, resp)
	identify(ctx, &resp.Diagnostics, resp.State, resp.Identity)
}

func (v volume) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	if req.ID == "" {
		var name string
		resp.Diagnostics.Append(req.Identity.GetAttribute(ctx, path.Root("name"), &name)...)
		req.ID = "none" // The read that follows finds nothing.
		if t := v.provider.do(ctx, &resp.Diagnostics, outside.Read, outside.Thing{Name: name}); t != nil {
			req.ID = t.ID
		}
	}
	v.thing.ImportState(ctx, req, resp)
}

// identify sets the identity as real providers do: only of a thing that was found.
func identify(ctx context.Context, diags *diag.Diagnostics, state tfsdk.State, identity *tfsdk.ResourceIdentity) {
	if diags.HasError() || state.Raw.IsNull() {
		return
	}
	var name string
	diags.Append(state.GetAttribute(ctx, path.Root("name"), &name)...)
	diags.Append(identity.SetAttribute(ctx, path.Root("name"), name)...)
}
