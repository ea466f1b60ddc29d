//go:build !unit

package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// folderVariable makes this test binary run as a plugin, and names the folder that it shares with the test.
const folderVariable = "TEST_PLUGIN_FOLDER"

func TestMain(m *testing.M) {
	folder := os.Getenv(folderVariable)
	if folder == "" {
		os.Exit(m.Run())
	}
	if err := tf6server.Serve("example.com/test/test", func() tfprotov6.ProviderServer { return &testPlugin{folder: folder} }); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// A testPlugin does what each resource's order says, and writes the calls that it gets to the file named calls.
type testPlugin struct {
	tfprotov6.ProviderServer
	folder string
}

var thingSchema = &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{Attributes: []*tfprotov6.SchemaAttribute{
	{Name: "name", Type: tftypes.String, Required: true},
	{Name: "order", Type: tftypes.String, Optional: true},
	{Name: "id", Type: tftypes.String, Computed: true},
}}}

// A thing is nil for null.
type thing map[string]tftypes.Value

func decodeThing(v *tfprotov6.DynamicValue) (t thing) {
	if value, _ := v.Unmarshal(thingSchema.ValueType()); !value.IsNull() {
		_ = value.As((*map[string]tftypes.Value)(&t))
	}
	return t
}

func (t thing) get(name string) (text string) {
	_ = t[name].As(&text)
	return text
}

func (t thing) set(name string, value any) { t[name] = tftypes.NewValue(tftypes.String, value) }

func (t thing) encode() *tfprotov6.DynamicValue {
	v, _ := tfprotov6.NewDynamicValue(thingSchema.ValueType(), tftypes.NewValue(thingSchema.ValueType(), map[string]tftypes.Value(t)))
	return &v
}

// obey notes a call, and waits, fails or crashes if the order names its stage.
func (p *testPlugin) obey(stage string, t thing) []*tfprotov6.Diagnostic {
	if f, err := os.OpenFile(filepath.Join(p.folder, "calls"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		fmt.Fprintln(f, stage, t.get("name"))
		f.Close()
	}
	switch t.get("order") {
	case "fail to " + stage:
		return []*tfprotov6.Diagnostic{{Severity: tfprotov6.DiagnosticSeverityError, Summary: "cannot " + stage + " " + t.get("name")}}
	case "crash to " + stage:
		panic("cannot " + stage + " " + t.get("name"))
	case "wait to " + stage:
		for ; ; time.Sleep(10 * time.Millisecond) {
			if _, err := os.Stat(filepath.Join(p.folder, "proceed")); err == nil {
				break
			}
		}
	}
	return nil
}

func (*testPlugin) GetProviderSchema(context.Context, *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	return &tfprotov6.GetProviderSchemaResponse{
		Provider: &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{}}, ResourceSchemas: map[string]*tfprotov6.Schema{"test_thing": thingSchema},
	}, nil
}

func (*testPlugin) GetResourceIdentitySchemas(context.Context, *tfprotov6.GetResourceIdentitySchemasRequest) (*tfprotov6.GetResourceIdentitySchemasResponse, error) {
	return &tfprotov6.GetResourceIdentitySchemasResponse{}, nil
}

func (*testPlugin) ValidateProviderConfig(context.Context, *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error) {
	return &tfprotov6.ValidateProviderConfigResponse{}, nil
}

func (*testPlugin) ConfigureProvider(context.Context, *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	return &tfprotov6.ConfigureProviderResponse{}, nil
}

func (*testPlugin) StopProvider(context.Context, *tfprotov6.StopProviderRequest) (*tfprotov6.StopProviderResponse, error) {
	return &tfprotov6.StopProviderResponse{}, nil
}

func (p *testPlugin) ValidateResourceConfig(_ context.Context, r *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return &tfprotov6.ValidateResourceConfigResponse{Diagnostics: p.obey("validate", decodeThing(r.Config))}, nil
}

func (p *testPlugin) PlanResourceChange(_ context.Context, r *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	prior, t := decodeThing(r.PriorState), decodeThing(r.ProposedNewState)
	diagnostics := p.obey("plan", t)
	if prior == nil || t.get("order") == "never rest" {
		t.set("id", tftypes.UnknownValue)
	}
	if t.get("order") == "plan another name" {
		t.set("name", "other than "+t.get("name"))
	}
	response := &tfprotov6.PlanResourceChangeResponse{PlannedState: t.encode(), Diagnostics: diagnostics}
	if prior != nil && prior.get("name") != t.get("name") {
		response.RequiresReplace = []*tftypes.AttributePath{tftypes.NewAttributePath().WithAttributeName("name")}
	}
	return response, nil
}

func (p *testPlugin) ApplyResourceChange(_ context.Context, r *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	t := decodeThing(r.PlannedState)
	if t == nil {
		return &tfprotov6.ApplyResourceChangeResponse{NewState: r.PlannedState, Diagnostics: p.obey("destroy", decodeThing(r.PriorState))}, nil
	}
	if diagnostics := p.obey("apply", t); diagnostics != nil {
		return &tfprotov6.ApplyResourceChangeResponse{NewState: r.PriorState, Diagnostics: diagnostics}, nil
	}
	if t.set("id", "id of "+t.get("name")); t.get("order") == "apply another name" {
		t.set("name", "other than "+t.get("name"))
	}
	return &tfprotov6.ApplyResourceChangeResponse{NewState: t.encode()}, nil
}
