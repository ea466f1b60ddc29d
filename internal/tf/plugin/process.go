package plugin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"github.com/jetway-io/jetway/internal/tf/metrics"
	"github.com/jetway-io/jetway/internal/tf/protocol"
)

var handshake = goplugin.HandshakeConfig{
	MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
	MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
}

// window is a fixed size for gRPC's flow control, which would otherwise follow
// each answer with a ping to measure the link.
const window = 4 << 20

// ErrNotSent marks the failure of a call that never reached the plugin.
var ErrNotSent = errors.New("the call was not sent")

// A process is one running Terraform provider.
type process struct {
	client   *goplugin.Client
	cmd      *exec.Cmd
	conn     *grpc.ClientConn
	dir      string
	protocol int

	calls atomic.Int64
	// lost is set once a call finds the connection gone.
	lost atomic.Bool

	solo bool
	// autopsy waits for the process to end, and tells how it did.
	autopsy func() crash
	mu      sync.Mutex
	// underWay counts the calls that have begun and were not answered.
	underWay map[protocol.Method]int
}

func start(o Options, c Config) (*process, error) {
	dir, err := os.MkdirTemp(o.Dir, "p")
	if err != nil {
		return nil, fmt.Errorf("cannot make a folder for the Terraform provider: %w", err)
	}
	cmd := exec.Command(o.Executable) // It is the pinned plugin, and it outlives any context.
	cmd.Env = environment(o, c, dir)
	if c.Isolated {
		cmd.Dir = dir
	}
	tieToParent(cmd)
	plugins := goplugin.PluginSet{"provider": connector{}}
	printed := &trace{}
	p := &process{cmd: cmd, dir: dir, solo: c.Solo != "", underWay: map[protocol.Method]int{}, client: goplugin.NewClient(&goplugin.ClientConfig{
		HandshakeConfig:  handshake,
		VersionedPlugins: map[int]goplugin.PluginSet{5: plugins, 6: plugins},
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC},
		Cmd:              cmd,
		SkipHostEnv:      true,
		GRPCDialOptions:  []grpc.DialOption{grpc.WithStaticStreamWindowSize(window), grpc.WithStaticConnWindowSize(window)},
		Logger:           hclog.New(&hclog.LoggerOptions{Level: hclog.Off}),
		Stderr:           &lineLog{log: o.Log, trace: printed},
		SyncStdout:       &lineLog{log: o.Log},
		SyncStderr:       &lineLog{log: o.Log},
	})}
	p.autopsy = sync.OnceValue(func() crash {
		for deadline := time.Now().Add(exitWait); !p.client.Exited() && time.Now().Before(deadline); {
			time.Sleep(10 * time.Millisecond)
		}
		p.mu.Lock()
		found := printed.crash(p.protocol, maps.Clone(p.underWay))
		p.mu.Unlock()
		found.exited = p.client.Exited() && cmd.ProcessState.ExitCode() > 0
		if o.Mask != nil {
			found.reason = o.Mask(found.reason)
		}
		metrics.Crashes.Inc()
		return found
	})
	metrics.Plugins.Inc()
	client, err := p.client.Client()
	if err != nil {
		p.stop()
		return nil, fmt.Errorf("cannot start the Terraform provider %s: %w", o.Executable, err)
	}
	p.conn = client.(*goplugin.GRPCClient).Conn // Only gRPC is allowed above.
	p.protocol = p.client.NegotiatedVersion()
	return p, nil
}

// A plugin whose executable is smaller than this holds only a few MiB of schema.
const smallPlugin = 48 << 20

// environment returns the plugin's variables. Of two with one name, the later wins.
func environment(o Options, c Config, dir string) []string {
	inherited := []string{"HOME=" + dir}
	if !c.Isolated {
		inherited = os.Environ()
	}
	// Logging at its default level doubles the cost of a read.
	defaults := []string{"TF_LOG_SDK=off", "TF_LOG_PROVIDER=off", "TF_LOG_PROVIDER_" + strings.ToUpper(strings.ReplaceAll(o.Name, "-", "_")) + "=off"}
	// With so small a heap, Go would collect garbage every few calls, which takes a fifth of their time.
	if info, err := os.Stat(o.Executable); err == nil && info.Size() < smallPlugin {
		defaults = append(defaults, "GOGC=300")
	}
	return slices.Concat(defaults, inherited, c.Env, []string{"TMPDIR=" + dir, "PLUGIN_UNIX_SOCKET_DIR=" + dir})
}

// connector lets go-plugin negotiate a version. Calls use the bare connection.
type connector struct{ goplugin.Plugin }

func (p *process) stop() {
	p.client.Kill()
	killGroup(p.cmd)
	_ = os.RemoveAll(p.dir) // What is left goes with the work folder.
	metrics.Plugins.Dec()
}

func (p *process) alive() bool { return !p.lost.Load() && !p.client.Exited() }

// call makes one call. request and response are protobuf messages or *protocol.Raw.
func (p *process) call(ctx context.Context, m protocol.Method, request, response any) error {
	p.calls.Add(1)
	p.count(m, 1)
	var reached peer.Peer
	err := p.conn.Invoke(ctx, m.Path(p.protocol), request, response, grpc.ForceCodec(protocol.Codec{}), grpc.Peer(&reached))
	return p.end(ctx, m, reached.Addr != nil, err)
}

// end returns what a call has come to.
func (p *process) end(ctx context.Context, m protocol.Method, sent bool, err error) error {
	died := status.Code(err) == codes.Unavailable
	// A call that was given up still counts, since the plugin may go on with it.
	if abandoned := err != nil && ctx.Err() != nil; !sent || !died && !abandoned {
		p.count(m, -1)
	}
	switch {
	case err == nil:
		return nil
	case died:
		p.lost.Store(true)
		found, blame := p.autopsy(), Bystander
		if sent {
			blame = found.blame(m, p.solo)
		}
		err = found.error(blame, sent)
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	}
	if !sent {
		return fmt.Errorf("%s failed (%w): %w", m, ErrNotSent, err)
	}
	return fmt.Errorf("%s failed: %w", m, err)
}

func (p *process) count(m protocol.Method, change int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.underWay[m] += change
}

func (p *process) stream(ctx context.Context, m protocol.Method, request any) (receive func(any) error, err error) {
	p.calls.Add(1)
	p.count(m, 1)
	s, err := p.conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, m.Path(p.protocol), grpc.ForceCodec(protocol.Codec{}))
	if err == nil {
		err = errors.Join(s.SendMsg(request), s.CloseSend())
	}
	if err != nil {
		return nil, p.end(ctx, m, s != nil, err)
	}
	return func(response any) error {
		switch err := s.RecvMsg(response); {
		case errors.Is(err, io.EOF):
			p.count(m, -1)
			return err
		case err != nil:
			return p.end(ctx, m, true, err)
		}
		return nil
	}, nil
}

// maxLine bounds what is buffered of a line that never ends.
const maxLine = 1 << 20

// A lineLog logs what a plugin prints: a crash always, and the rest at debug level.
type lineLog struct {
	log     logr.Logger
	pending []byte
	// trace is nil for a stream that the Go runtime does not print to.
	trace *trace
}

func (l *lineLog) Write(data []byte) (int, error) {
	l.pending = append(l.pending, data...)
	for {
		line, rest, whole := bytes.Cut(l.pending, []byte("\n"))
		if !whole && len(line) < maxLine {
			return len(data), nil
		}
		if l.trace != nil && l.trace.add(string(line)) {
			l.log.Info("The Terraform provider crashed", "output", string(line))
		} else if debug := l.log.V(1); debug.Enabled() {
			debug.Info("Output of the Terraform provider", "output", string(line))
		}
		l.pending = rest
	}
}
