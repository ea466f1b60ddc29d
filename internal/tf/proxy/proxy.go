// Package proxy stands in for a Terraform provider on a Unix socket, for one
// CLI workspace.
//
// The CLI sees a provider with an empty configuration and a single resource
// type, so it has next to no schema to load and never meets a credential. The
// proxy answers all that concerns the provider as a whole by itself, because
// the plugin behind it is shared: a forwarded configure would replace its
// configuration, and a forwarded stop would cancel everyone's calls.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/jetway-io/jetway/internal/tf/plugin"
	"github.com/jetway-io/jetway/internal/tf/protocol"
)

// An ApplyFunc carries out an apply call. It runs apart from the CLI, so that
// its result is not lost when the CLI goes away.
type ApplyFunc func(request protocol.Raw) (protocol.Raw, error)

// Findings are the errors in the calls that a proxy has forwarded.
type Findings struct {
	// Rejected is what the plugin's validation found.
	Rejected error
	// Failed is any other error, of the plugin or of the call.
	Failed error
}

// A Proxy serves one resource type of one plugin.
type Proxy struct {
	plugin   Plugin
	server   *grpc.Server
	handlers map[string]handler
	applies  sync.WaitGroup
	legacy   atomic.Bool

	mu       sync.Mutex
	findings Findings
	apply    ApplyFunc
	// applyingSince is zero unless the CLI is waiting for an apply call.
	applyingSince time.Time
	dismissed     chan struct{}
}

// A Plugin is the provider to which calls are forwarded, such as a [plugin.Lease].
type Plugin interface {
	Protocol() int
	Call(ctx context.Context, m protocol.Method, request, response any) error
}

// A handler answers a request with a protobuf message or a *protocol.Raw.
type handler func(ctx context.Context, request protocol.Raw) (any, error)

// Serve starts a proxy on a new socket. It must be closed.
func Serve(ctx context.Context, socket string, provider Plugin, t *plugin.Type) (*Proxy, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
	if err != nil {
		return nil, fmt.Errorf("cannot listen for the CLI: %w", err)
	}
	p := &Proxy{plugin: provider, dismissed: make(chan struct{}), handlers: map[string]handler{}}
	for method, h := range map[protocol.Method]handler{
		protocol.GetSchema:          respondWith(t.Schema),
		protocol.GetIdentitySchemas: respondWith(t.Identities),
		protocol.GetFunctions:       respondWith(&protocol.Empty{}),
		protocol.ValidateProvider:   respondWith(&protocol.Empty{}),
		protocol.Configure:          respondWith(&protocol.Empty{}),
		protocol.Stop:               respondWith(&protocol.Empty{}),
		protocol.Read:               readPriorState,
		protocol.ValidateResource:   p.forward(protocol.ValidateResource, &protocol.DiagnosticsResponse{}),
		protocol.UpgradeState:       p.forward(protocol.UpgradeState, &protocol.UpgradeStateResponse{}),
		protocol.UpgradeIdentity:    p.forward(protocol.UpgradeIdentity, &protocol.UpgradeIdentityResponse{}),
		protocol.Plan:               p.forward(protocol.Plan, &protocol.PlanResponse{}),
		protocol.Apply:              p.detachApply,
	} {
		p.handlers[method.Path(provider.Protocol())] = h
	}
	p.server = grpc.NewServer(
		grpc.ForceServerCodec(protocol.Codec{}),
		grpc.MaxRecvMsgSize(protocol.MaxMessageSize),
		grpc.UnknownServiceHandler(p.handle),
	)
	go p.server.Serve(listener) //nolint:errcheck // A CLI that cannot connect reports it.
	return p, nil
}

func (p *Proxy) handle(_ any, stream grpc.ServerStream) error {
	path, _ := grpc.MethodFromServerStream(stream)
	h, ok := p.handlers[path]
	if !ok {
		return status.Errorf(codes.Unimplemented, "%s is not served", path)
	}
	var request protocol.Raw
	if err := stream.RecvMsg(&request); err != nil {
		return err
	}
	response, err := h(stream.Context(), request)
	if err != nil {
		return err
	}
	return stream.SendMsg(response)
}

func respondWith(response proto.Message) handler {
	return func(context.Context, protocol.Raw) (any, error) { return response, nil }
}

// readPriorState answers a read with the state that the CLI was given, which the
// engine has only just read. So a plan is made against exactly the values that
// become the steady-state baseline, and the outside system is asked once.
func readPriorState(_ context.Context, raw protocol.Raw) (any, error) {
	request := &protocol.ReadRequest{}
	if err := proto.Unmarshal(raw, request); err != nil {
		return nil, err
	}
	return &protocol.ReadResponse{NewState: request.GetCurrentState(), Private: request.GetPrivate(), NewIdentity: request.GetCurrentIdentity()}, nil
}

type withDiagnostics interface {
	proto.Message
	GetDiagnostics() []*protocol.Diagnostic
}

// forward passes a call on as raw bytes, and records its errors, whose attribute
// paths the CLI's own output lacks.
func (p *Proxy) forward(m protocol.Method, prototype withDiagnostics) handler {
	return func(ctx context.Context, request protocol.Raw) (any, error) {
		var response protocol.Raw
		if err := p.plugin.Call(ctx, m, &request, &response); err != nil {
			p.record(&p.findings.Failed, err)
			return nil, err
		}
		decoded, _ := proto.Clone(prototype).(withDiagnostics)
		if err := proto.Unmarshal(response, decoded); err != nil {
			return nil, err
		}
		if plan, ok := decoded.(*protocol.PlanResponse); ok && plan.GetLegacyTypeSystem() {
			p.legacy.Store(true)
		}
		finding := &p.findings.Failed
		if m == protocol.ValidateResource {
			finding = &p.findings.Rejected
		}
		p.record(finding, protocol.Errors(decoded.GetDiagnostics()))
		return &response, nil
	}
}

func (p *Proxy) record(finding *error, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if *finding == nil {
		*finding = err
	}
}

// Findings returns the first error of each sort so far.
func (p *Proxy) Findings() Findings {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.findings
}

// Legacy reports whether a plan has come from SDKv2. An apply's answer should say
// so too, but that of a failed one does not if the resource has an identity.
func (p *Proxy) Legacy() bool { return p.legacy.Load() }

// Permit lets apply calls through to f. Without it they are refused.
func (p *Proxy) Permit(f ApplyFunc) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.apply = f
}

func (p *Proxy) detachApply(ctx context.Context, request protocol.Raw) (any, error) {
	p.mu.Lock()
	apply := p.apply
	if apply == nil {
		p.mu.Unlock()
		return nil, errors.New("no change is permitted now")
	}
	var response protocol.Raw
	var err error
	done := make(chan struct{})
	p.applyingSince = time.Now()
	p.applies.Go(func() {
		defer close(done)
		response, err = apply(request)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.applyingSince = time.Time{}
	})
	p.mu.Unlock()

	select {
	case <-done:
		return &response, err
	case <-p.dismissed:
		return nil, errors.New("the change goes on without the CLI")
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// DismissAfter sends the CLI away if it has waited at least d for an apply
// call, and reports whether it did. The call goes on; no further one is permitted.
func (p *Proxy) DismissAfter(d time.Duration) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.apply == nil || p.applyingSince.IsZero() || time.Since(p.applyingSince) < d {
		return false
	}
	p.apply = nil
	close(p.dismissed)
	return true
}

// Close stops serving. An apply call that has begun goes on.
func (p *Proxy) Close() {
	p.Permit(nil)
	p.server.Stop()
}

// Wait returns, after Close, when no apply call is running.
func (p *Proxy) Wait() { p.applies.Wait() }
