package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jetway-io/jetway/internal/runtime/connection"
	"github.com/jetway-io/jetway/internal/runtime/problem"
	"github.com/jetway-io/jetway/pkg/apis"
)

// storeTimeout keeps a connection store that hangs from holding a worker.
const storeTimeout = 10 * time.Second

// entry returns the entry at NAMESPACE/NAME in a store.
func (p *pass) entry(store *connection.Destination, location string) connection.Entry {
	e := store.Entry
	e.Namespace, e.Name, _ = strings.Cut(location, "/")
	e.Owner = p.key.ID()
	return e
}

// wantedEntry returns the location that the spec asks for, or "".
func (p *pass) wantedEntry() (string, error) {
	key, err := p.connectionKey()
	if key == nil {
		return "", err
	}
	return key.Namespace + "/" + key.Name, nil
}

// writeEntry writes the entry that the spec asks for, and then removes the one
// that it asked for before.
func (p *pass) writeEntry(ctx context.Context, details map[string][]byte) error {
	wanted, err := p.wantedEntry()
	if err != nil {
		return err
	}
	store := p.config.Store
	if wanted != "" {
		bounded, cancel := context.WithTimeout(ctx, storeTimeout)
		defer cancel()
		switch err := store.Put(bounded, p.entry(store, wanted), details); {
		case errors.Is(err, connection.ErrTaken):
			return problem.New(apis.ReasonNotPermitted, "%s: %s in the connection store: %v", connectionField, wanted, err)
		case err != nil:
			return fmt.Errorf("cannot write %s to the connection store: %w", wanted, err)
		}
	}
	if former := p.status.ConnectionEntry; former != wanted {
		if err := p.deleteEntry(ctx, store, former); err != nil {
			return err
		}
	}
	p.status.ConnectionEntry = wanted
	return nil
}

// deleteEntries removes the entry that the status records, and also the one that
// the spec asks for, which a crash or a restore may have left unrecorded.
func (p *pass) deleteEntries(ctx context.Context) error {
	recorded := p.status.ConnectionEntry
	wanted, _ := p.wantedEntry() // Nothing was ever written to an invalid one.
	if recorded == "" && wanted == "" {
		return nil
	}
	config := p.config
	if p.client == nil {
		// Nothing had to be destroyed, so the pass has not looked at its config.
		var err error
		config, err = p.Resolver.ConfigFor(ctx, p.reader, p.kind.ConfigKey(p.key.Namespace, p.object.Spec.ProviderConfigRef), p.key.Namespace)
		p.secrets.all.Add(config.Secrets...)
		if _, unusable := asProblem(err); err != nil && (recorded != "" || !unusable) {
			return err
		}
	}
	if config.Store == nil {
		return nil
	}
	for _, location := range slices.Compact([]string{recorded, wanted}) {
		if err := p.deleteEntry(ctx, config.Store, location); err != nil {
			return err
		}
	}
	return nil
}

// deleteEntry does not trust a location to be one that this object could have
// written, since it may come from the status.
func (p *pass) deleteEntry(ctx context.Context, store *connection.Destination, location string) error {
	e := p.entry(store, location)
	if !isSecretName(e.Namespace, e.Name) || p.key.Namespace != "" && e.Namespace != p.key.Namespace {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	if err := store.Delete(ctx, e); err != nil {
		return fmt.Errorf("cannot remove %s from the connection store: %w", location, err)
	}
	return nil
}
