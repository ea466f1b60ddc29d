package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/jetway-io/jetway/internal/tf"
)

// A DowngradeError means that an instance was stored by a newer release of the
// Terraform provider, and that the one which runs cannot take it whole.
type DowngradeError struct{ problem string }

func (e *DowngradeError) Error() string { return e.problem }

// age is positive if the instance is from an older release than the one that runs,
// and negative if it is from a newer one.
func (c *Client) age(stored *tf.Instance) int {
	if stored.ProviderVersion == c.engine.options.Version {
		return 0
	}
	return semver.Compare("v"+c.engine.options.Version, "v"+stored.ProviderVersion)
}

// CheckDowngrade refuses an instance from a newer release, if this one would drop a
// value from it that is not listed as readable (see [Client.Readable]).
func (c *Client) CheckDowngrade(stored *tf.Instance, readable []string) error {
	if c.age(stored) >= 0 || stored.SchemaVersion != c.typ.Version {
		return nil // Recall deals with another schema version.
	}
	filled, err := c.typ.Shape.Filled(stored.Attributes)
	if err != nil {
		return err
	}
	var lost []string
	for path, known := range filled {
		if !known && !slices.Contains(readable, path) {
			lost = append(lost, path)
		}
	}
	if len(lost) == 0 {
		return nil
	}
	slices.Sort(lost)
	return &DowngradeError{fmt.Sprintf(
		"it was written by version %s of the Terraform provider, and version %s, which runs now, would drop its values of %s",
		stored.ProviderVersion, c.engine.options.Version, strings.Join(lost, ", "))}
}

// Readable returns the attributes that the first read after an upgrade has filled
// in. The next upgrade would do so again, so a rollback in between may drop them.
func (c *Client) Readable(stored *tf.Instance, upgraded, read *Observation) ([]string, error) {
	if read == nil || c.age(stored) <= 0 {
		return nil, nil
	}
	before, beforeErr := c.typ.Shape.Filled(upgraded.Instance.Attributes)
	after, afterErr := c.typ.Shape.Filled(read.Instance.Attributes)
	var readable []string
	for path := range after {
		if !before[path] {
			readable = append(readable, path)
		}
	}
	return readable, errors.Join(beforeErr, afterErr)
}
