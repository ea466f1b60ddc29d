package proxy_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/jetway-io/jetway/internal/testing/check"
	"github.com/jetway-io/jetway/internal/tf/plugin"
	"github.com/jetway-io/jetway/internal/tf/protocol"
	"github.com/jetway-io/jetway/internal/tf/proxy"
)

// undeclared is field 99 with the value 1, which no message of ours has.
const undeclared = "\x98\x06\x01"

var thing = &plugin.Type{
	Schema:     &protocol.SchemaResponse{ResourceSchemas: map[string][]byte{"x_thing": []byte("schema")}},
	Identities: &protocol.IdentitySchemasResponse{IdentitySchemas: map[string]*protocol.IdentitySchema{"x_thing": {Version: 3}}},
}

// A fakePlugin gives one answer to every call, and keeps the calls.
type fakePlugin struct {
	version int

	mu       sync.Mutex
	response protocol.Raw
	err      error
	calls    []string
}

func (p *fakePlugin) Protocol() int { return p.version }

func (p *fakePlugin) Call(_ context.Context, m protocol.Method, request, response any) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.calls = append(p.calls, string(m)+" "+string(*request.(*protocol.Raw)))
	*response.(*protocol.Raw) = p.response
	return p.err
}

func (p *fakePlugin) answer(response string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.response, p.err = protocol.Raw(response), err
}

func (p *fakePlugin) received() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.calls
}

// A fixture is a proxy, with a client in the CLI's place.
type fixture struct {
	*proxy.Proxy
	plugin *fakePlugin
	conn   *grpc.ClientConn
}

func serve(t *testing.T, version int) *fixture {
	t.Helper()
	dir, err := os.MkdirTemp("", "proxy") // The path of t.TempDir can be too long for a socket.
	check.Must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	f, socket := &fixture{plugin: &fakePlugin{version: version}}, filepath.Join(dir, "socket")
	f.Proxy, err = proxy.Serve(t.Context(), socket, f.plugin, thing)
	check.Must(t, err)
	t.Cleanup(f.Close)
	f.conn, err = grpc.NewClient("unix://"+socket, grpc.WithTransportCredentials(insecure.NewCredentials()))
	check.Must(t, err)
	t.Cleanup(func() { f.conn.Close() })
	return f
}

func (f *fixture) call(ctx context.Context, m protocol.Method, request string) (string, error) {
	var response protocol.Raw
	err := f.conn.Invoke(ctx, m.Path(f.plugin.version), new(protocol.Raw(request)), &response, grpc.ForceCodec(protocol.Codec{}))
	return string(response), err
}

func encode(t *testing.T, m proto.Message) string {
	t.Helper()
	data, err := proto.Marshal(m)
	check.Must(t, err)
	return string(data)
}

func TestCallsThatNeverReachThePlugin(t *testing.T) {
	state, identity := &protocol.DynamicValue{Msgpack: []byte("state")}, &protocol.Identity{IdentityData: &protocol.DynamicValue{Msgpack: []byte("identity")}}
	empty := &protocol.Empty{}
	for purpose, c := range map[string]struct {
		method        protocol.Method
		request, want proto.Message
		code          codes.Code
	}{
		"the schema is that of the one type":             {protocol.GetSchema, empty, thing.Schema, codes.OK},
		"the identity schemas are those of the one type": {protocol.GetIdentitySchemas, empty, thing.Identities, codes.OK},
		"there are no functions":                         {protocol.GetFunctions, empty, empty, codes.OK},
		"the empty provider block is valid":              {protocol.ValidateProvider, empty, empty, codes.OK},
		"the shared plugin is not configured again":      {protocol.Configure, &protocol.ConfigureRequest{Config: state}, empty, codes.OK},
		"the shared plugin is not stopped":               {protocol.Stop, empty, empty, codes.OK},
		"a read repeats the state that it was given": {
			protocol.Read, &protocol.ReadRequest{CurrentState: state, Private: []byte("private"), CurrentIdentity: identity},
			&protocol.ReadResponse{NewState: state, Private: []byte("private"), NewIdentity: identity}, codes.OK,
		},
		"an import is not served":             {protocol.Import, empty, empty, codes.Unimplemented},
		"a data source is not served":         {protocol.ReadData, empty, empty, codes.Unimplemented},
		"an apply is refused until permitted": {protocol.Apply, empty, empty, codes.Unknown},
	} {
		for _, version := range []int{5, 6} {
			t.Run(fmt.Sprint(purpose, " in protocol ", version), func(t *testing.T) {
				f := serve(t, version)
				got, err := f.call(t.Context(), c.method, encode(t, c.request))
				check.Equal(t, "code", status.Code(err), c.code)
				check.Equal(t, "response", got, encode(t, c.want))
				check.Equal(t, "calls to the plugin", f.plugin.received(), nil)
			})
		}
	}
}

// describe returns the paths and messages of a finding.
func describe(err error) string {
	problems, ok := errors.AsType[protocol.Problems](err)
	if !ok && err != nil {
		return err.Error()
	}
	text := ""
	for _, p := range problems {
		text += p.Path.String() + ": " + p.Message
	}
	return text
}

func TestForwardedCalls(t *testing.T) {
	warning := []*protocol.Diagnostic{{Severity: 2, Summary: "deprecated"}}
	fault := append([]*protocol.Diagnostic{{
		Severity: 1, Summary: "bad", Attribute: &protocol.AttributePath{Steps: []*protocol.PathStep{{AttributeName: new("rule")}, {ElementKeyInt: new(int64(2))}}},
	}}, warning...)
	for purpose, c := range map[string]struct {
		method           protocol.Method
		response         proto.Message
		rejected, failed string
	}{
		"an error of validation is a rejection":   {protocol.ValidateResource, &protocol.DiagnosticsResponse{Diagnostics: fault}, "rule.2: bad", ""},
		"an error of a plan is a failure":         {protocol.Plan, &protocol.PlanResponse{Diagnostics: fault}, "", "rule.2: bad"},
		"an error of a state upgrade is too":      {protocol.UpgradeState, &protocol.UpgradeStateResponse{Diagnostics: fault}, "", "rule.2: bad"},
		"an error of an identity upgrade is too":  {protocol.UpgradeIdentity, &protocol.UpgradeIdentityResponse{Diagnostics: fault}, "", "rule.2: bad"},
		"a warning is passed on and not recorded": {protocol.Plan, &protocol.PlanResponse{Diagnostics: warning}, "", ""},
	} {
		for _, version := range []int{5, 6} {
			t.Run(fmt.Sprint(purpose, " in protocol ", version), func(t *testing.T) {
				f, response := serve(t, version), undeclared+encode(t, c.response)
				f.plugin.answer(response, nil)
				got, err := f.call(t.Context(), c.method, undeclared)
				check.Must(t, err)
				check.Equal(t, "calls to the plugin", f.plugin.received(), []string{string(c.method) + " " + undeclared})
				check.Equal(t, "response", got, response)
				check.Equal(t, "rejected", describe(f.Findings().Rejected), c.rejected)
				check.Equal(t, "failed", describe(f.Findings().Failed), c.failed)
			})
		}
	}
}

func TestTheFirstFailureIsKept(t *testing.T) {
	f := serve(t, 6)
	for _, failure := range []error{errors.New("the plugin crashed"), errors.New("it is still gone"), nil} {
		f.plugin.answer("", failure)
		_, err := f.call(t.Context(), protocol.ValidateResource, "")
		check.Equal(t, "the CLI's call failed", err != nil, failure != nil)
	}
	check.Equal(t, "failed", describe(f.Findings().Failed), "the plugin crashed")
	check.Equal(t, "rejected", describe(f.Findings().Rejected), "")
}

func TestAPermittedApply(t *testing.T) {
	for purpose, c := range map[string]struct {
		err  error
		want string
	}{
		"its response reaches the CLI": {nil, "applied request"},
		"its error reaches the CLI":    {errors.New("the state cannot be saved"), "the state cannot be saved"},
	} {
		t.Run(purpose, func(t *testing.T) {
			f := serve(t, 6)
			f.Permit(func(request protocol.Raw) (protocol.Raw, error) { return append([]byte("applied "), request...), c.err })
			check.Equal(t, "dismissed before the call", f.DismissAfter(0), false)
			got, err := f.call(t.Context(), protocol.Apply, "request")
			check.Equal(t, "response or error", got+status.Convert(err).Message(), c.want)
			check.Equal(t, "dismissed after the call", f.DismissAfter(0), false)
			check.Equal(t, "calls that bypassed the function", f.plugin.received(), nil)
		})
	}
}

func TestAnApplyOutlivesTheCLI(t *testing.T) {
	for purpose, leave := range map[string]func(*testing.T, *fixture){
		"when the CLI dies":        func(_ *testing.T, f *fixture) { f.conn.Close() },
		"when the proxy is closed": func(_ *testing.T, f *fixture) { f.Close() },
		"when the CLI is dismissed": func(t *testing.T, f *fixture) {
			check.Equal(t, "dismissed before its time", f.DismissAfter(time.Hour), false)
			check.Equal(t, "dismissed", f.DismissAfter(0), true)
			check.Equal(t, "dismissed twice", f.DismissAfter(0), false)
			_, err := f.call(t.Context(), protocol.Apply, "")
			check.Equal(t, "a further apply", status.Convert(err).Message(), "no change is permitted now")
		},
	} {
		t.Run(purpose, func(t *testing.T) {
			f, started, proceed, finished := serve(t, 6), make(chan struct{}), make(chan struct{}), false
			f.Permit(func(protocol.Raw) (protocol.Raw, error) {
				close(started)
				<-proceed
				finished = true
				return nil, nil
			})
			cli := make(chan error)
			go func() {
				_, err := f.call(t.Context(), protocol.Apply, "")
				cli <- err
			}()
			<-started
			leave(t, f)
			check.Equal(t, "the CLI's call failed", <-cli != nil, true)
			f.Close()
			close(proceed)
			f.Wait()
			check.Equal(t, "the apply finished before Wait returned", finished, true)
		})
	}
}
