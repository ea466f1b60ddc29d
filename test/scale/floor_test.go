//go:build scale

package scale

import (
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/terraform-exec/tfexec"
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server" // It registers the protocol's descriptors.
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/testing/stock"
	"github.com/jetway-io/jetway/internal/testing/testbed"
)

// A floor makes bare read calls to a warm plugin of protocol 5, with no code of
// Jetway's. Its request is encoded once, and the answers are not decoded.
type floor struct {
	t       *testing.T
	pid     int
	conn    *grpc.ClientConn
	request *emptypb.Empty
}

// newFloor starts a plugin that reads the resource which the workspace has applied.
func newFloor(t *testing.T, p stock.Provider, w *stock.Workspace) *floor {
	name := path.Base(p.Source)
	executables, err := filepath.Glob(filepath.Join(testbed.PluginDir(t, p.Source), p.Address(), "*", "*", "terraform-provider-*"))
	if err != nil || len(executables) != 1 {
		t.Fatalf("the mirror has %v for %s: %v", executables, p.Source, err)
	}
	cmd := exec.Command(executables[0])
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	cmd.Env = []string{"HOME=" + w.Dir, "TMPDIR=" + w.Dir, "TF_LOG_SDK=off", "TF_LOG_PROVIDER=off", "TF_LOG_PROVIDER_" + strings.ToUpper(name) + "=off"}
	for variable, value := range p.Env {
		cmd.Env = append(cmd.Env, variable+"="+value)
	}
	process := plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig: plugin.HandshakeConfig{
			ProtocolVersion: 5, MagicCookieKey: "TF_PLUGIN_MAGIC_COOKIE", MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
		},
		Plugins: plugin.PluginSet{}, AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		Cmd: cmd, SkipHostEnv: true, Logger: hclog.New(&hclog.LoggerOptions{Level: hclog.Off}),
	})
	t.Cleanup(process.Kill)
	client, err := process.Client()
	check.Must(t, err)
	f := &floor{t: t, pid: cmd.Process.Pid, conn: client.(*plugin.GRPCClient).Conn, request: &emptypb.Empty{}}

	// A plan that attaches to the plugin leaves it configured.
	w.Plan(tfexec.Reattach(tfexec.ReattachInfo{p.Address(): {
		Protocol: "grpc", ProtocolVersion: 5, Pid: f.pid, Test: true,
		Addr: tfexec.ReattachConfigAddr{Network: "unix", String: process.ReattachConfig().Addr.String()},
	}}))

	var file struct {
		Resources []struct {
			Type      string
			Instances []struct {
				Version    int64 `json:"schema_version"`
				Attributes json.RawMessage
			}
		}
	}
	text, err := os.ReadFile(filepath.Join(w.Dir, "terraform.tfstate"))
	check.Must(t, err)
	check.Must(t, json.Unmarshal(text, &file))
	resource := file.Resources[0]
	_, upgraded := f.call("UpgradeResourceState", message{
		TypeName: resource.Type, Version: resource.Instances[0].Version, RawState: &value{JSON: resource.Instances[0].Attributes},
	})
	request, read := f.call("ReadResource", message{TypeName: resource.Type, CurrentState: upgraded.UpgradedState})
	if read.NewState == nil || len(read.NewState.Msgpack) <= 1 {
		t.Fatalf("the bare read finds no %s", resource.Type)
	}
	// An empty message carries what it does not know as bytes.
	encoded, err := proto.Marshal(request)
	check.Must(t, err)
	check.Must(t, proto.Unmarshal(encoded, f.request))
	return f
}

// A message has, in protobuf's JSON form, the fields that the floor uses.
type message struct {
	TypeName      string            `json:"typeName,omitempty"`
	Version       int64             `json:"version,omitempty"`
	RawState      *value            `json:"rawState,omitempty"`
	CurrentState  *value            `json:"currentState,omitempty"`
	UpgradedState *value            `json:"upgradedState,omitempty"`
	NewState      *value            `json:"newState,omitempty"`
	Diagnostics   []json.RawMessage `json:"diagnostics,omitempty"`
}

type value struct {
	JSON    []byte `json:"json,omitempty"`
	Msgpack []byte `json:"msgpack,omitempty"`
}

func (f *floor) call(method string, in message) (sent proto.Message, out message) {
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName("tfplugin5.Provider." + method))
	check.Must(f.t, err)
	d := found.(protoreflect.MethodDescriptor)
	request, response := dynamicpb.NewMessage(d.Input()), dynamicpb.NewMessage(d.Output())
	text, err := json.Marshal(in)
	check.Must(f.t, err)
	check.Must(f.t, protojson.Unmarshal(text, request))
	check.Must(f.t, f.conn.Invoke(f.t.Context(), "/tfplugin5.Provider/"+method, request, response))
	text, err = protojson.Marshal(response)
	check.Must(f.t, err)
	check.Must(f.t, json.Unmarshal(text, &out))
	if len(out.Diagnostics) > 0 {
		f.t.Fatalf("%s: %s", method, out.Diagnostics)
	}
	return request, out
}

// measure makes n calls, which begin at least gap apart, and returns the CPU that
// one costs the caller and the plugin.
func (f *floor) measure(n int, gap time.Duration) millis {
	cpu := func() millis {
		plugin, _ := processCPU(f.pid)
		return plugin + ownCPU(f.t, syscall.RUSAGE_SELF)
	}
	before, start := cpu(), time.Now()
	for i := range n {
		time.Sleep(time.Until(start.Add(time.Duration(i) * gap)))
		check.Must(f.t, f.conn.Invoke(f.t.Context(), "/tfplugin5.Provider/ReadResource", f.request, &emptypb.Empty{}))
	}
	return (cpu() - before) / float64(n)
}
