package engine

import (
	"context"
	"fmt"

	"github.com/jetway-io/jetway/internal/tf"
)

// Assume makes a state of values that have the shape of the current schema, without asking the
// outside system. No upgrader sees them. private is the plugin's own data, if that is known.
func (c *Client) Assume(values tf.Object, private []byte) (*Observation, error) {
	state, err := c.typ.Shape.Configuration(values)
	if err != nil {
		return nil, fmt.Errorf("cannot make a state to read from: %w", err)
	}
	return c.observation(encoded{state: state, private: private})
}

// Read reads the resource that such a state stands for. It returns nil if there is none.
func (c *Client) Read(ctx context.Context, values tf.Object) (*Observation, error) {
	assumed, err := c.Assume(values, nil)
	if err != nil {
		return nil, err
	}
	return c.Refresh(ctx, assumed)
}
