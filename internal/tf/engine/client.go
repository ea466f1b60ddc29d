package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/jetway-io/jetway/internal/tf"
	"github.com/jetway-io/jetway/internal/tf/plugin"
	"github.com/jetway-io/jetway/internal/tf/protocol"
)

// longestRead is the default of most providers' own timeouts.
const longestRead = 20 * time.Minute

// A Client works on resources of one type, through one configured plugin.
type Client struct {
	engine *Engine
	plugin *plugin.Lease
	typ    *plugin.Type

	mu    sync.Mutex
	calls Calls
	// timeout bounds each call that changes nothing.
	timeout time.Duration
}

// Calls tells how a client's calls have gone.
type Calls struct {
	// Answered is set if a call to the outside system has worked.
	Answered bool
	// Failure is the error of the last such call, or of a plan since then.
	Failure error
	// Crash is set if a call has failed because its process died. Of several, it has the most blame.
	Crash *plugin.CrashError
	// CreateCutOff is set if that call was a create, which may yet take effect.
	CreateCutOff bool
}

// Open returns a client, starting a plugin if need be. It must be closed.
func (e *Engine) Open(ctx context.Context, config plugin.Config, mode tf.Mode, typeName string) (*Client, error) {
	lease, err := e.pool.Acquire(ctx, config)
	if err != nil {
		return nil, err
	}
	t, err := lease.Type(typeName, mode == tf.Data)
	if err != nil {
		lease.Release()
		return nil, err
	}
	return &Client{engine: e, plugin: lease, typ: t, timeout: e.options.ReadTimeout}, nil
}

// Close lets go of the plugin. Calls, Renew and Cured still work afterwards.
func (c *Client) Close() { c.plugin.Release() }

// AllowMoreTime doubles the timeout of reads n times, up to the longest.
func (c *Client) AllowMoreTime(n int) {
	timeout := c.readTimeout()
	for ; n > 0 && timeout < longestRead; n-- {
		timeout = min(2*timeout, longestRead)
	}
	c.setReadTimeout(timeout)
}

func (c *Client) readTimeout() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.timeout
}

func (c *Client) setReadTimeout(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timeout = d
}

// Renew is [plugin.Lease.Renew].
func (c *Client) Renew(minAge time.Duration) bool { return c.plugin.Renew(minAge) }

// Cured is [plugin.Lease.Cured].
func (c *Client) Cured() { c.plugin.Cured() }

// Calls returns how the calls have gone so far.
func (c *Client) Calls() Calls {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.calls
}

// Aside returns a client for reads that are made while c is at other work, and that no worker waits
// for. It shares c's plugin, so it is not to be closed. Its calls count as c's only through [Client.Count].
func (c *Client) Aside() *Client {
	return &Client{engine: c.engine, plugin: c.plugin, typ: c.typ, timeout: max(c.readTimeout(), longestRead)}
}

// Count records another client's reads as if c had just made them.
func (c *Client) Count(calls Calls) {
	c.note(calls.Answered, nil)
	c.note(false, calls.Failure)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.noteCrash(calls.Crash)
}

// noteCrash is called with the lock held. crash may be nil.
func (c *Client) noteCrash(crash *plugin.CrashError) {
	if crash != nil && (c.calls.Crash == nil || crash.Blame > c.calls.Crash.Blame) {
		c.calls.Crash = crash
	}
}

// note records how a call ended. outside is set if it is one that reaches the outside system.
func (c *Client) note(outside bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	crash, _ := errors.AsType[*plugin.CrashError](err)
	c.noteCrash(crash)
	switch {
	case errors.Is(err, context.Canceled):
	case err != nil:
		c.calls.Failure = err
	case outside:
		c.calls.Answered, c.calls.Failure = true, nil
	}
}

// noteUnanswered is note for a change that got no answer.
func (c *Client) noteUnanswered(err error, creating bool) {
	c.note(true, err)
	if crash, ok := errors.AsType[*plugin.CrashError](err); ok && crash.Sent && creating {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.calls.CreateCutOff = true
	}
}

// send makes a call that changes nothing.
func (c *Client) send(ctx context.Context, m protocol.Method, request, response any) error {
	ctx, cancel := plugin.WithTimeout(ctx, c.readTimeout())
	defer cancel()
	err := c.plugin.Call(ctx, m, request, response)
	c.note(false, err)
	return err
}

// call is send, and returns the errors in the diagnostics too.
func (c *Client) call(ctx context.Context, m protocol.Method, request any, response protocol.Response) error {
	if m == protocol.Read || m == protocol.Import || m == protocol.ReadData {
		if err := c.plugin.AwaitTurn(ctx); err != nil {
			return err
		}
	}
	if err := c.send(ctx, m, request, response); err != nil {
		return err
	}
	err := protocol.Errors(response.GetDiagnostics())
	c.note(m == protocol.Read || m == protocol.ReadData, err) // Most importers only parse the ID.
	return err
}
