package state

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-logr/logr"
)

const (
	// HeartbeatInterval is how often a claim's holder shows that it lives.
	HeartbeatInterval = 4 * time.Second
	// ClaimTimeout is how long a claim must be seen unchanged before its holder
	// counts as dead. It is measured on the observer's clock alone.
	ClaimTimeout = 15 * time.Second

	writeTimeout     = 30 * time.Second
	maxRetryInterval = 2 * time.Second
)

// A Claim is the exclusive right to change one external resource. It lives in
// the record, so taking it also proves that the plan was made from the newest state.
type Claim struct {
	store *Store
	log   logr.Logger
	id    string

	mu     sync.Mutex
	stored Stored
	// held is set once the claim is known to have been written.
	held bool
	stop context.CancelFunc
}

// NewClaim prepares a claim on a saved record. Nothing is written yet.
func (s *Store) NewClaim(stored Stored, log logr.Logger) *Claim {
	return &Claim{store: s, log: log, id: NewID(), stored: stored, stop: func() {}}
}

// Hold stores the record, changed by a transition, under the claim, and keeps the
// claim alive until Release. No call may be sent to the provider unless it succeeds.
func (c *Claim) Hold(ctx context.Context, t Transition) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stored.Record = c.stored.After(t, claimed(c.id))
	if err := c.write(ctx, false); err != nil {
		return err
	}
	if !c.held {
		c.held = true
		ctx, c.stop = context.WithCancel(ctx)
		go c.keepAlive(ctx)
	}
	return nil
}

func (c *Claim) keepAlive(ctx context.Context) {
	for ticks := time.Tick(HeartbeatInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		c.mu.Lock()
		if ctx.Err() == nil {
			beat, cancel := context.WithTimeout(ctx, HeartbeatInterval)
			err := c.store.heartbeat(beat, &c.stored)
			if errors.Is(err, ErrConflict) {
				err = c.write(beat, false)
			}
			if err != nil {
				c.log.V(1).Info("Cannot renew the claim on the state", "error", err.Error())
			}
			cancel()
		}
		c.mu.Unlock()
	}
}

// Release stores the record, changed by a transition, without the claim. It tries until
// that succeeds or ctx ends, since the record may be the only trace of a
// resource. It returns [ErrConflict] if the record has rightly passed to others.
func (c *Claim) Release(ctx context.Context, t Transition) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stop()
	c.stored.Record = c.stored.After(t, released())
	for wait := 100 * time.Millisecond; ; wait = min(2*wait, maxRetryInterval) {
		err := c.write(ctx, c.held)
		if err == nil || errors.Is(err, ErrConflict) {
			return err
		}
		c.log.Info("Cannot store the result of a change; trying again", "error", err.Error())
		select {
		case <-ctx.Done():
			return fmt.Errorf("the result of a change was not stored: %w", err)
		case <-time.After(wait):
		}
	}
}

// Amend stores one more transition after Release, unless the record has changed meanwhile.
func (c *Claim) Amend(ctx context.Context, t Transition) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stored, err = c.store.Save(ctx, c.stored, t)
	return err
}

// write saves the record. A conflict is overridden where the Secret still holds
// our claim, as after a write whose answer was lost, or where the Secret was
// deleted under it. With insist, it is also overridden where another process has
// taken the claim for dead, but knows of no resource that we would wipe out.
func (c *Claim) write(ctx context.Context, insist bool) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	for {
		if err := c.store.write(ctx, &c.stored); !errors.Is(err, ErrConflict) {
			return err
		}
		current, err := c.store.Reload(ctx, c.stored.Key)
		switch {
		case err != nil:
			return err
		case current == nil && c.held:
			c.stored.Version = ""
		case current == nil:
			return ErrConflict
		case current.Claim == c.id:
			c.stored.Version = current.Version
		case !insist || current.ID != c.stored.ID:
			return ErrConflict
		case current.Claim != "":
			return errors.New("another process holds the state")
		case current.Instance == nil || current.Serial < c.stored.Serial:
			c.stored.Version = current.Version
		default:
			return ErrConflict
		}
	}
}

// Held reports whether the claim was ever written, and so whether any call may have been sent.
func (c *Claim) Held() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.held
}
