package publish

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jetway-io/jetway/internal/runtime/connection"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/pkg/apis"
)

// storeTimeout keeps a connection store that hangs from holding a worker.
const storeTimeout = 10 * time.Second

// entry returns the entry at NAMESPACE/NAME in a store.
func (p Publisher) entry(location string) connection.Entry {
	e := p.Store.Entry
	e.Namespace, e.Name, _ = strings.Cut(location, "/")
	e.Owner = p.Key.ID()
	return e
}

// wantedEntry returns the location that the spec asks for, or "".
func (p Publisher) wantedEntry() (string, error) {
	key, err := p.secretKey()
	if key == nil {
		return "", err
	}
	return key.Namespace + "/" + key.Name, nil
}

// writeEntry writes the wanted entry, and then removes the one that the spec asked for before.
func (p Publisher) writeEntry(ctx context.Context, wanted string, details map[string][]byte) error {
	if wanted != "" {
		bounded, cancel := context.WithTimeout(ctx, storeTimeout)
		defer cancel()
		switch err := p.Store.Put(bounded, p.entry(wanted), details); {
		case errors.Is(err, connection.ErrTaken):
			return problem.New(apis.ReasonNotPermitted, "%s: %s in the connection store: %v", connectionField, wanted, err)
		case err != nil:
			return fmt.Errorf("cannot write %s to the connection store: %w", wanted, err)
		}
	}
	if former := p.Object.Status.ConnectionEntry; former != wanted {
		return p.deleteEntry(ctx, former)
	}
	return nil
}

// deleteEntry does not trust a location to be one that this object could have
// written, since it may come from the status.
func (p Publisher) deleteEntry(ctx context.Context, location string) error {
	e := p.entry(location)
	if !isSecretName(e.Namespace, e.Name) || p.Key.Namespace != "" && e.Namespace != p.Key.Namespace {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	if err := p.Store.Delete(ctx, e); err != nil {
		return fmt.Errorf("cannot remove %s from the connection store: %w", location, err)
	}
	return nil
}
