package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/jetway-io/jetway/internal/plugin"
	"github.com/jetway-io/jetway/internal/state"
)

// Verify fails if the plugin is not the release that the encoded descriptors come from.
func (e *Engine) Verify(ctx context.Context, descriptors []string) error {
	err := e.pool.Verify(ctx, descriptors)
	if _, ok := errors.AsType[*plugin.MismatchError](err); ok {
		return fmt.Errorf("the plugin %s is not the %s %s that this provider was generated from: %w",
			e.options.Plugin, e.options.Address.Source(), e.options.Version, err)
	}
	return err
}

// age is positive if the instance is from an older release than the one that runs,
// and negative if it is from a newer one.
func (c *Client) age(stored *state.Instance) int {
	if stored.ProviderVersion == c.engine.options.Version {
		return 0
	}
	return semver.Compare("v"+c.engine.options.Version, "v"+stored.ProviderVersion)
}

// CheckDowngrade refuses a record from a newer release, if this one would drop a
// value from it that a read is not known to bring back.
func (c *Client) CheckDowngrade(r *state.Record) error {
	stored := r.Instance
	if c.age(stored) >= 0 || stored.SchemaVersion != c.typ.Version {
		return nil // Recall deals with another schema version.
	}
	filled, err := c.typ.Shape.Filled(stored.Attributes)
	if err != nil {
		return err
	}
	var lost []string
	for path, known := range filled {
		if !known && !slices.Contains(r.Readable, path) {
			lost = append(lost, path)
		}
	}
	if len(lost) == 0 {
		return nil
	}
	slices.Sort(lost)
	return &state.UnreadableError{Problem: fmt.Sprintf(
		"it was written by version %s of the Terraform provider, and version %s, which runs now, would drop its values of %s",
		stored.ProviderVersion, c.engine.options.Version, strings.Join(lost, ", "))}
}

// NoteUpgrade records what the first read after an upgrade has filled in. The next
// upgrade would do so again, so a rollback in between may drop it.
func (c *Client) NoteUpgrade(r *state.Record, upgraded, read *Observation) error {
	if read == nil || c.age(r.Instance) <= 0 {
		return nil
	}
	before, beforeErr := c.typ.Shape.Filled(upgraded.Instance.Attributes)
	after, afterErr := c.typ.Shape.Filled(read.Instance.Attributes)
	readable := slices.Clone(r.Readable)
	for path := range after {
		if !before[path] {
			readable = append(readable, path)
		}
	}
	slices.Sort(readable)
	r.Readable = slices.Compact(readable)
	return errors.Join(beforeErr, afterErr)
}
