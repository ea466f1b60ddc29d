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
	// staged is set while the record has a transition that a heartbeat alone would not store.
	staged bool
	stop   context.CancelFunc
}

// NewClaim prepares a claim on a record, which need not be saved. Nothing is written yet.
func (s *Store) NewClaim(stored Stored, log logr.Logger) *Claim {
	return &Claim{store: s, log: log, id: NewID(), stored: stored, stop: func() {}}
}

// Hold stores the record, changed by transitions, under the claim, and keeps the
// claim alive until Release. No call may be sent to the provider unless it succeeds.
func (c *Claim) Hold(ctx context.Context, transitions ...Transition) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stored.Record = c.stored.After(transitions...).After(claimed(c.id))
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

// Stage makes a transition that is stored with the result, or else when the claim is next renewed.
func (c *Claim) Stage(t Transition) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stored.Record, c.staged = c.stored.After(t), true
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
			if err := c.renew(beat); err != nil {
				c.log.V(1).Info("Cannot renew the claim on the state", "error", err.Error())
			}
			cancel()
		}
		c.mu.Unlock()
	}
}

func (c *Claim) renew(ctx context.Context) error {
	if c.stored.Leaving {
		c.stored.Record, c.staged = c.stored.After(lingering()), true
	}
	if !c.staged {
		if err := c.store.heartbeat(ctx, &c.stored); !errors.Is(err, ErrConflict) {
			return err
		}
	}
	err := c.write(ctx, false)
	c.staged = c.staged && err != nil
	return err
}

// Release stores the record, changed by transitions, without the claim. It tries until
// that succeeds or ctx ends, since the record may be the only trace of a
// resource. It returns [ErrConflict] if the record has rightly passed to others.
func (c *Claim) Release(ctx context.Context, transitions ...Transition) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stop()
	c.stored.Record = c.stored.After(transitions...).After(released())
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

// Discard ends the claim of a destroy that has worked, without storing that. It calls letGo, which is to
// release the object, and then removes the state. It reports false if the claim has to be released as usual.
func (c *Claim) Discard(ctx context.Context, letGo func(context.Context) error) (bool, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.stored.Leaving {
		return false, nil
	}
	beat, cancel := context.WithTimeout(ctx, HeartbeatInterval) // The claim is not renewed meanwhile.
	defer cancel()
	if err := letGo(beat); err != nil {
		return false, err
	}
	c.stop()
	return true, c.store.Delete(ctx, c.stored)
}

// Stored returns the record as the claim has it now.
func (c *Claim) Stored() Stored {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stored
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
			c.stored.Version, c.stored.Terminating = "", false
		case current == nil:
			return ErrConflict
		case current.Claim == c.id:
			c.stored.Version, c.stored.Terminating = current.Version, current.Terminating
		case !insist || current.ID != c.stored.ID:
			return ErrConflict
		case current.Claim != "":
			return errors.New("another process holds the state")
		case current.Instance == nil || current.Serial < c.stored.Serial:
			c.stored.Version, c.stored.Terminating = current.Version, current.Terminating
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
