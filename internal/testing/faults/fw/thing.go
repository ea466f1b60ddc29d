package main

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/jetway-io/jetway/internal/testing/faults/outside"
)

type thing struct {
	provider *fw
	typeName string
	namedID  bool
	blanksID bool
}

type thingModel struct {
	ID         types.String      `tfsdk:"id"`
	Name       types.String      `tfsdk:"name"`
	Zone       types.String      `tfsdk:"zone"`
	Value      types.String      `tfsdk:"value"`
	Size       types.Int64       `tfsdk:"size"`
	Ports      types.List        `tfsdk:"ports"`
	Tags       map[string]string `tfsdk:"tags"`
	Scaling    *scalingModel     `tfsdk:"scaling"`
	Password   types.String      `tfsdk:"password"`
	Key        types.String      `tfsdk:"key_wo"`
	KeyVersion types.Int64       `tfsdk:"key_wo_version"`
	Token      types.String      `tfsdk:"token"`
}

type scalingModel struct {
	Replicas types.Int64  `tfsdk:"replicas"`
	Label    types.String `tfsdk:"label"`
}

func (r *thing) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.typeName
}

func (*thing) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	keep := []planmodifier.String{stringplanmodifier.UseStateForUnknown()}
	resp.Schema.Attributes = map[string]schema.Attribute{
		"id":    schema.StringAttribute{Computed: true, PlanModifiers: keep},
		"name":  schema.StringAttribute{Required: true},
		"zone":  schema.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
		"value": schema.StringAttribute{Optional: true},
		"size":  schema.Int64Attribute{Optional: true, Computed: true, Validators: []validator.Int64{notNegative{}}},
		"ports": schema.ListAttribute{Optional: true, Computed: true, ElementType: types.Int64Type},
		"tags":  schema.MapAttribute{Optional: true, ElementType: types.StringType},
		"scaling": schema.SingleNestedAttribute{Optional: true, Attributes: map[string]schema.Attribute{
			"replicas": schema.Int64Attribute{Optional: true, Validators: []validator.Int64{notNegative{}}},
			"label":    schema.StringAttribute{Optional: true},
		}},
		"password":       schema.StringAttribute{Optional: true, Sensitive: true},
		"key_wo":         schema.StringAttribute{Optional: true, WriteOnly: true},
		"key_wo_version": schema.Int64Attribute{Optional: true},
		"token":          schema.StringAttribute{Computed: true, Sensitive: true, PlanModifiers: keep},
	}
}

func (r *thing) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var m thingModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("key_wo"), &m.Key)...)
	if r.namedID {
		m.ID = m.Name
	}
	if t := r.provider.do(ctx, &resp.Diagnostics, outside.Create, m.encode(ctx, &resp.Diagnostics)); t != nil {
		m.Token = types.StringValue(t.Token)
		m.setComputed(ctx, &resp.Diagnostics, t)
		resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
	}
}

func (r *thing) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var m thingModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("key_wo"), &m.Key)...)
	resp.Diagnostics.Append(req.State.GetAttribute(ctx, path.Root("token"), &m.Token)...)
	if t := r.provider.do(ctx, &resp.Diagnostics, outside.Update, m.encode(ctx, &resp.Diagnostics)); t != nil {
		m.setComputed(ctx, &resp.Diagnostics, t)
		resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
	}
}

func (r *thing) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var m thingModel
	resp.Diagnostics.Append(req.State.Get(ctx, &m)...)
	t := r.provider.do(ctx, &resp.Diagnostics, outside.Read, outside.Thing{ID: m.ID.ValueString()})
	if t == nil {
		switch {
		case resp.Diagnostics.HasError():
		case r.blanksID:
			resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), "")...)
		default:
			resp.State.RemoveResource(ctx)
		}
		return
	}
	m.setComputed(ctx, &resp.Diagnostics, t)
	m.Name, m.Zone, m.Value, m.Tags, m.Scaling = text(t.Name), text(t.Zone), text(t.Value), t.Tags, nil
	if t.Scaling != nil {
		m.Scaling = &scalingModel{Label: text(t.Scaling.Label)}
		if t.Scaling.Replicas != 0 {
			m.Scaling.Replicas = types.Int64Value(t.Scaling.Replicas)
		}
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}

func (r *thing) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var id string
	resp.Diagnostics.Append(req.State.GetAttribute(ctx, path.Root("id"), &id)...)
	r.provider.do(ctx, &resp.Diagnostics, outside.Delete, outside.Thing{ID: id})
}

func (*thing) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

func (m *thingModel) encode(ctx context.Context, diags *diag.Diagnostics) outside.Thing {
	t := outside.Thing{
		ID: m.ID.ValueString(), Name: m.Name.ValueString(), Zone: m.Zone.ValueString(), Value: m.Value.ValueString(),
		Tags: m.Tags, Password: m.Password.ValueString(), Key: m.Key.ValueString(),
	}
	if !m.Size.IsUnknown() {
		t.Size = m.Size.ValueInt64Pointer()
	}
	if !m.Ports.IsUnknown() {
		diags.Append(m.Ports.ElementsAs(ctx, &t.Ports, false)...)
	}
	if m.Scaling != nil {
		t.Scaling = &outside.Scaling{Replicas: m.Scaling.Replicas.ValueInt64(), Label: m.Scaling.Label.ValueString()}
	}
	return t
}

func (m *thingModel) setComputed(ctx context.Context, diags *diag.Diagnostics, t *outside.Thing) {
	ports, d := types.ListValueFrom(ctx, types.Int64Type, t.Ports)
	diags.Append(d...)
	m.ID, m.Size, m.Ports = types.StringValue(t.ID), types.Int64PointerValue(t.Size), ports
}

// text takes the server's empty string for null.
func text(s string) types.String {
	if s == "" {
		return types.StringNull()
	}
	return types.StringValue(s)
}

type notNegative struct{}

func (notNegative) Description(context.Context) string { return "at least (0)" }

func (v notNegative) MarkdownDescription(ctx context.Context) string { return v.Description(ctx) }

func (v notNegative) ValidateInt64(ctx context.Context, req validator.Int64Request, resp *validator.Int64Response) {
	if n := req.ConfigValue.ValueInt64(); n < 0 {
		resp.Diagnostics.AddAttributeError(req.Path, "Out of range", fmt.Sprintf("expected it to be %s, got %d", v.Description(ctx), n))
	}
}
