// Package sdkv2 builds the schema tree from the Go source of a provider that is
// written with terraform-plugin-sdk/v2. It is apart from package schema so that
// only its callers link the SDK. It reads no JSON, so terraform-json has no part in it.
package sdkv2

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/jetway-io/jetway/internal/tf/install"
	"github.com/jetway-io/jetway/internal/tf/schema"
)

// Convert returns the schema of p, which is published as source, such as
// cyrilgdn/postgresql. It does not configure p.
//
// The tree has the shape that the SDK serves to Terraform, so it has the added id
// and timeouts, and agrees with the plugin at run time.
func Convert(source string, p *sdk.Provider) (*schema.Provider, error) {
	address, err := install.ParseAddress(source)
	if err != nil {
		return nil, err
	}
	// The SDK panics when it serves an invalid schema.
	if err := p.InternalValidate(); err != nil {
		return nil, fmt.Errorf("the provider's schema is invalid: %w", err)
	}
	served, err := sdk.NewGRPCProviderServer(p).GetProviderSchema(context.Background(), &tfprotov5.GetProviderSchemaRequest{})
	if err != nil {
		return nil, err
	}
	for _, d := range served.Diagnostics {
		if d.Severity == tfprotov5.DiagnosticSeverityError {
			return nil, errors.New("the provider cannot serve its schema: " + d.Summary)
		}
	}
	return &schema.Provider{
		Address:     address.String(),
		Config:      resource(served.Provider, p.Schema),
		Resources:   resources(served.ResourceSchemas, p.ResourcesMap),
		DataSources: resources(served.DataSourceSchemas, p.DataSourcesMap),
	}, nil
}

// sourceFields is the Go source of a block's fields. It lacks those that the SDK adds.
type sourceFields = map[string]*sdk.Schema

func resources(served map[string]*tfprotov5.Schema, source map[string]*sdk.Resource) map[string]*schema.Resource {
	out := make(map[string]*schema.Resource, len(served))
	for name, s := range served {
		out[name] = resource(s, source[name].SchemaMap())
	}
	return out
}

func resource(served *tfprotov5.Schema, source sourceFields) *schema.Resource {
	return &schema.Resource{
		Description: served.Block.Description,
		Deprecated:  served.Block.Deprecated,
		Version:     served.Version,
		Fields:      fields(served.Block, source),
	}
}

func fields(served *tfprotov5.SchemaBlock, source sourceFields) schema.Fields {
	var out schema.Fields
	for _, a := range served.Attributes {
		out = append(out, attribute(a, source[a.Name]))
	}
	for _, b := range served.BlockTypes {
		out = append(out, block(b, source[b.TypeName]))
	}
	return sorted(out)
}

func sorted(fields schema.Fields) schema.Fields {
	slices.SortFunc(fields, func(a, b *schema.Field) int { return strings.Compare(a.Name, b.Name) })
	return fields
}

func attribute(served *tfprotov5.SchemaAttribute, source *sdk.Schema) *schema.Field {
	f := &schema.Field{
		Name: served.Name, Description: served.Description, Type: valueType(served.Type, source), Facts: facts(source),
		Required: served.Required, Optional: served.Optional, Computed: served.Computed,
		Sensitive: served.Sensitive, WriteOnly: served.WriteOnly, Deprecated: served.Deprecated,
	}
	if source != nil {
		f.MinItems, f.MaxItems = source.MinItems, source.MaxItems
	}
	return f
}

func block(served *tfprotov5.SchemaNestedBlock, source *sdk.Schema) *schema.Field {
	f := &schema.Field{
		Name: served.TypeName, Form: schema.Block, Description: served.Block.Description, Facts: facts(source),
		Type:     &schema.Type{Kind: schema.Object, Fields: fields(served.Block, members(source))},
		Required: served.MinItems > 0, Optional: served.MinItems == 0, Deprecated: served.Block.Deprecated,
		MinItems: int(served.MinItems), MaxItems: int(served.MaxItems),
	}
	if source != nil {
		f.Computed, f.Sensitive = source.Computed, source.Sensitive
	}
	// The SDK has lists and sets of blocks, and the single block timeouts.
	switch served.Nesting {
	case tfprotov5.SchemaNestedBlockNestingModeList:
		f.Type = &schema.Type{Kind: schema.List, Elem: f.Type}
	case tfprotov5.SchemaNestedBlockNestingModeSet:
		f.Type = &schema.Type{Kind: schema.Set, Elem: f.Type}
	}
	return f
}

func valueType(served tftypes.Type, source *sdk.Schema) *schema.Type {
	switch t := served.(type) {
	case tftypes.List:
		return &schema.Type{Kind: schema.List, Elem: valueType(t.ElementType, element(source))}
	case tftypes.Set:
		return &schema.Type{Kind: schema.Set, Elem: valueType(t.ElementType, element(source))}
	case tftypes.Map:
		return &schema.Type{Kind: schema.Map, Elem: valueType(t.ElementType, element(source))}
	case tftypes.Object:
		return objectType(t, members(source))
	}
	switch {
	case served.Is(tftypes.Bool):
		return &schema.Type{Kind: schema.Bool}
	case !served.Is(tftypes.Number):
		return &schema.Type{Kind: schema.String}
	case source != nil && source.Type == sdk.TypeInt:
		return &schema.Type{Kind: schema.Integer}
	default:
		return &schema.Type{Kind: schema.Number}
	}
}

func objectType(served tftypes.Object, source sourceFields) *schema.Type {
	var out schema.Fields
	for name, memberType := range served.AttributeTypes {
		member := source[name]
		out = append(out, &schema.Field{
			Name: name, Form: schema.Member, Type: valueType(memberType, member), Sensitive: member != nil && member.Sensitive,
		})
	}
	return &schema.Type{Kind: schema.Object, Fields: sorted(out)}
}

// element returns the source of a collection's elements. Where they are objects
// it returns the collection itself, for members to look into.
func element(collection *sdk.Schema) *sdk.Schema {
	if collection == nil {
		return nil
	}
	switch elem := collection.Elem.(type) {
	case *sdk.Schema:
		return elem
	case sdk.ValueType:
		return &sdk.Schema{Type: elem}
	default:
		return collection
	}
}

func members(collection *sdk.Schema) sourceFields {
	if collection != nil {
		if r, ok := collection.Elem.(*sdk.Resource); ok {
			return r.SchemaMap()
		}
	}
	return nil
}

func facts(source *sdk.Schema) *schema.Facts {
	if source == nil {
		return nil
	}
	out := &schema.Facts{
		ForceNew:      source.ForceNew,
		ConflictsWith: paths(source.ConflictsWith),
		ExactlyOneOf:  paths(source.ExactlyOneOf),
		AtLeastOneOf:  paths(source.AtLeastOneOf),
		RequiredWith:  paths(source.RequiredWith),
	}
	// DefaultFunc is left alone because it usually reads the environment, and a
	// sensitive default because defaults are published in docs.
	if source.Default != nil && !source.Sensitive {
		if text, err := json.Marshal(source.Default); err == nil {
			out.Default = string(text)
		}
	}
	related := len(out.ConflictsWith) + len(out.ExactlyOneOf) + len(out.AtLeastOneOf) + len(out.RequiredWith)
	if out.Default == "" && !out.ForceNew && related == 0 {
		return nil
	}
	return out
}

// paths drops the indexes from the SDK's keys, which allow only 0.
func paths(keys []string) []string {
	var out []string
	for _, key := range keys {
		out = append(out, strings.ReplaceAll(key, ".0.", "."))
	}
	return out
}
