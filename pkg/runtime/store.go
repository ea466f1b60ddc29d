package runtime

import (
	"context"
	"fmt"

	"github.com/jetway-io/jetway/internal/runtime/connection"
	"github.com/jetway-io/jetway/pkg/apis"
)

// A ConnectionStore keeps connection details somewhere other than in Secrets. A
// provider config chooses one in its spec.connectionStore.
//
// Calls may overlap. An error is shown in the resource's Synced condition, and
// the call is made again later.
type ConnectionStore interface {
	// Name is what a config calls the store.
	Name() string

	// Put makes the entry hold these details and no earlier ones. It is called
	// at every poll, so it should write only if something differs. It returns
	// [ErrEntryTaken] if the entry exists and has another owner, or none.
	Put(ctx context.Context, entry ConnectionEntry, details map[string][]byte) error

	// Delete removes the entry for good. It does nothing, without an error, if
	// the entry is absent or is not the owner's.
	Delete(ctx context.Context, entry ConnectionEntry) error
}

// ErrEntryTaken says that a store's entry is not the resource's to write.
var ErrEntryTaken = connection.ErrTaken

// A ConnectionEntry is the place of one resource's details, and the way to it.
type ConnectionEntry struct {
	// Namespace and Name are those that the connection Secret would have. They
	// are valid Kubernetes names. A store must keep namespaces apart.
	Namespace, Name string
	// Owner identifies the resource. It stays the same when that is restored from a backup.
	Owner string

	// Settings is the config's spec.connectionStore, and Credential the content
	// of the Secret key that it names, if it names one.
	Settings   apis.ConnectionStore
	Credential string
	// Tenant is set for a namespaced config, whose author may not act as the
	// provider. The store must then use no credential of the pod's.
	Tenant bool
}

func (p Provider) stores() (map[string]connection.Store, error) {
	stores := map[string]connection.Store{}
	for _, s := range p.ConnectionStores {
		if stores[s.Name()] != nil {
			return nil, fmt.Errorf("two connection stores are called %q", s.Name())
		}
		stores[s.Name()] = internalStore{s}
	}
	return stores, nil
}

// internalStore serves the packages that cannot import this one.
type internalStore struct{ store ConnectionStore }

func (s internalStore) Put(ctx context.Context, e connection.Entry, details map[string][]byte) error {
	return s.store.Put(ctx, ConnectionEntry(e), details)
}

func (s internalStore) Delete(ctx context.Context, e connection.Entry) error {
	return s.store.Delete(ctx, ConnectionEntry(e))
}
