package plugin

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// The pool runs this test binary as its plugin, and steers it with these variables.
const (
	// folderVariable names the folder that the plugin shares with the test.
	folderVariable = "TEST_PLUGIN_FOLDER"
	// With needsSchemaVariable, the plugin does not call its schema optional.
	needsSchemaVariable = "TEST_PLUGIN_NEEDS_SCHEMA"
	// With refuseVariable, it refuses its configuration.
	refuseVariable = "TEST_PLUGIN_REFUSE"
)

// secret is what the pool is told to mask.
const secret = "hunter2"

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

// A testPlugin writes the calls that it gets to the file named calls.
type testPlugin struct {
	tfprotov6.ProviderServer
	folder string
	leaked []byte
}

func (p *testPlugin) note(call string) error {
	f, err := os.OpenFile(filepath.Join(p.folder, "calls"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = fmt.Fprintln(f, call)
	return err
}

func (p *testPlugin) GetProviderSchema(context.Context, *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	schema := &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{Attributes: []*tfprotov6.SchemaAttribute{{Name: "name", Type: tftypes.String, Optional: true}}}}
	return &tfprotov6.GetProviderSchemaResponse{
		Provider:           schema,
		ResourceSchemas:    map[string]*tfprotov6.Schema{"test_a": schema, "test_b": schema},
		ServerCapabilities: &tfprotov6.ServerCapabilities{GetProviderSchemaOptional: os.Getenv(needsSchemaVariable) == ""},
	}, p.note("schema")
}

func (*testPlugin) GetResourceIdentitySchemas(context.Context, *tfprotov6.GetResourceIdentitySchemasRequest) (*tfprotov6.GetResourceIdentitySchemasResponse, error) {
	return &tfprotov6.GetResourceIdentitySchemasResponse{}, nil
}

func (*testPlugin) ValidateProviderConfig(context.Context, *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error) {
	return &tfprotov6.ValidateProviderConfigResponse{}, nil
}

func (p *testPlugin) ConfigureProvider(context.Context, *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	response := &tfprotov6.ConfigureProviderResponse{}
	if os.Getenv(refuseVariable) != "" {
		response.Diagnostics = []*tfprotov6.Diagnostic{{Severity: tfprotov6.DiagnosticSeverityError, Summary: "refused"}}
	}
	return response, p.note("configure")
}

// ImportResourceState panics, so that a read is a call of another sort.
func (*testPlugin) ImportResourceState(context.Context, *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	panic("cannot import")
}

// ReadResource takes the type's name as an order, and answers with its process ID.
func (p *testPlugin) ReadResource(_ context.Context, r *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	err := p.note(r.TypeName)
	switch r.TypeName {
	case "leak":
		p.leaked = bytes.Repeat([]byte{1}, 2*allowedGrowth)
	case "crash":
		os.Exit(1)
	case "be killed":
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	case "panic":
		panic("the order was " + secret)
	case "wait":
		for ; ; time.Sleep(10 * time.Millisecond) {
			if _, err := os.Stat(filepath.Join(p.folder, "proceed")); err == nil {
				break
			}
		}
	}
	return &tfprotov6.ReadResourceResponse{Private: []byte(strconv.Itoa(os.Getpid()))}, err
}
