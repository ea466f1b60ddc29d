package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/jetway-io/jetway/internal/testing/faults/outside"
)

func shapeSchema() schema.Schema {
	members := map[string]schema.Attribute{
		"item_name": schema.StringAttribute{Optional: true},
		"weight":    schema.Int64Attribute{Optional: true},
	}
	item := schema.NestedAttributeObject{Attributes: members}
	return schema.Schema{
		Attributes: map[string]schema.Attribute{
			"id":      schema.Int64Attribute{Computed: true, PlanModifiers: []planmodifier.Int64{int64planmodifier.UseStateForUnknown()}},
			"name":    schema.StringAttribute{Required: true},
			"text":    schema.StringAttribute{Optional: true},
			"enabled": schema.BoolAttribute{Optional: true},
			"whole":   schema.Int64Attribute{Optional: true},
			"ratio":   schema.Float64Attribute{Optional: true},
			"words":   schema.ListAttribute{Optional: true, ElementType: types.StringType},
			"grid":    schema.MapAttribute{Optional: true, ElementType: types.ListType{ElemType: types.Int64Type}},
			"pair":    schema.ObjectAttribute{Optional: true, AttributeTypes: map[string]attr.Type{"left_side": types.StringType, "right_side": types.BoolType}},
			"free":    schema.DynamicAttribute{Optional: true},

			"one_item":  schema.SingleNestedAttribute{Optional: true, Attributes: members},
			"item_list": schema.ListNestedAttribute{Optional: true, NestedObject: item},
			"item_set":  schema.SetNestedAttribute{Optional: true, NestedObject: item},
			"item_map":  schema.MapNestedAttribute{Optional: true, NestedObject: item},
		},
		Blocks: map[string]schema.Block{
			"stage": schema.ListNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
				"label":     schema.StringAttribute{Optional: true},
				"dynamic":   schema.StringAttribute{Optional: true},
				"vars":      schema.MapAttribute{Optional: true, Sensitive: true, ElementType: types.StringType},
				"one_item":  schema.SingleNestedAttribute{Optional: true, Attributes: members},
				"item_list": schema.ListNestedAttribute{Optional: true, NestedObject: item},
			}}},
		},
	}
}

func settingSchema() schema.Schema {
	return schema.Schema{Attributes: map[string]schema.Attribute{
		"name":    schema.StringAttribute{Required: true},
		"text":    schema.StringAttribute{Optional: true},
		"ballast": schema.Int64Attribute{Optional: true, Description: "How many random bytes to keep as private state."},
	}}
}

func loginSchema() schema.Schema {
	writeOnly := schema.StringAttribute{Optional: true, WriteOnly: true}
	return schema.Schema{
		Attributes: map[string]schema.Attribute{
			"name":            schema.StringAttribute{Required: true},
			"text":            schema.StringAttribute{Optional: true},
			"pin_wo":          writeOnly,
			"key_wo":          writeOnly,
			"key_wo_revision": schema.Int64Attribute{Optional: true},
			"secure_version":  schema.Int64Attribute{Optional: true},
			"client": schema.SingleNestedAttribute{Optional: true, Attributes: map[string]schema.Attribute{
				"id_wo":                  writeOnly,
				"secret_wo":              writeOnly,
				"credentials_wo_version": schema.StringAttribute{Optional: true},
			}},
			// Only jetway.yaml pairs these two.
			"seed":     writeOnly,
			"rotation": schema.Int64Attribute{Optional: true},
		},
		Blocks: map[string]schema.Block{"secure": schema.SingleNestedBlock{Attributes: map[string]schema.Attribute{"token": writeOnly}}},
	}
}

// A document sends its whole configuration to the server as JSON, so that a test
// sees exactly what reached the provider. It is found by its name.
type document struct {
	provider *fw
	typeName string
	schema   schema.Schema
}

func (r *document) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.typeName
}

func (r *document) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.schema
}

func (r *document) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	t := r.write(ctx, &resp.Diagnostics, outside.Create, req.Config)
	if t == nil {
		return
	}
	resp.State.Raw = req.Plan.Raw
	if _, ok := r.schema.Attributes["id"]; ok {
		id, err := strconv.ParseInt(t.ID, 10, 64)
		report(&resp.Diagnostics, err)
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), id)...)
	}
	ballast := make([]byte, r.ballast(ctx, &resp.Diagnostics, resp.State))
	_, _ = rand.Read(ballast) // It never fails.
	encoded, err := json.Marshal(ballast)
	report(&resp.Diagnostics, err)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, "ballast", encoded)...)
}

func (r *document) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	if r.write(ctx, &resp.Diagnostics, outside.Update, req.Config) != nil {
		resp.State.Raw = req.Plan.Raw
	}
}

func (r *document) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var ballast []byte
	encoded, diags := req.Private.GetKey(ctx, "ballast")
	resp.Diagnostics.Append(diags...)
	if err := json.Unmarshal(encoded, &ballast); err != nil || int64(len(ballast)) != r.ballast(ctx, &resp.Diagnostics, req.State) {
		resp.Diagnostics.AddError("Private state was lost", fmt.Sprintf("%d bytes are left", len(ballast)))
	}
	if r.byName(ctx, &resp.Diagnostics, outside.Read, req.State) == nil && !resp.Diagnostics.HasError() {
		resp.State.RemoveResource(ctx)
	}
}

func (r *document) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	r.byName(ctx, &resp.Diagnostics, outside.Delete, req.State)
}

func (r *document) ballast(ctx context.Context, diags *diag.Diagnostics, state tfsdk.State) int64 {
	var size types.Int64
	if _, ok := r.schema.Attributes["ballast"]; ok {
		diags.Append(state.GetAttribute(ctx, path.Root("ballast"), &size)...)
	}
	return size.ValueInt64()
}

func (r *document) byName(ctx context.Context, diags *diag.Diagnostics, op outside.Op, state tfsdk.State) *outside.Thing {
	var t outside.Thing
	diags.Append(state.GetAttribute(ctx, path.Root("name"), &t.Name)...)
	return r.provider.do(ctx, diags, op, t)
}

func (r *document) write(ctx context.Context, diags *diag.Diagnostics, op outside.Op, config tfsdk.Config) *outside.Thing {
	var t outside.Thing
	diags.Append(config.GetAttribute(ctx, path.Root("name"), &t.Name)...)
	value, err := plain(config.Raw)
	report(diags, err)
	t.Document, err = json.Marshal(value)
	report(diags, err)
	return r.provider.do(ctx, diags, op, t)
}

// plain converts a value for encoding/json. Null members of objects are left out.
func plain(v tftypes.Value) (any, error) {
	var (
		text     string
		flag     bool
		number   big.Float
		elements []tftypes.Value
		members  map[string]tftypes.Value
	)
	switch {
	case v.IsNull():
		return nil, nil
	case v.As(&text) == nil:
		return text, nil
	case v.As(&flag) == nil:
		return flag, nil
	case v.As(&number) == nil:
		if number.IsInt() {
			return json.Number(number.Text('f', 0)), nil
		}
		return json.Number(number.Text('f', -1)), nil
	case v.As(&elements) == nil:
		list := make([]any, len(elements))
		var errs error
		for i, element := range elements {
			var err error
			list[i], err = plain(element)
			errs = errors.Join(errs, err)
		}
		return list, errs
	}
	errs := v.As(&members)
	object := map[string]any{}
	for name, member := range members {
		if !member.IsNull() {
			var err error
			object[name], err = plain(member)
			errs = errors.Join(errs, err)
		}
	}
	return object, errs
}
