// Package connection is the reconciler's side of runtime.ConnectionStore, which
// documents the contract.
package connection

import (
	"context"
	"errors"

	"github.com/jetway-io/jetway/pkg/apis"
)

// ErrTaken is runtime.ErrEntryTaken.
var ErrTaken = errors.New("the entry exists and does not belong to this resource")

// A Store is a runtime.ConnectionStore.
type Store interface {
	Put(ctx context.Context, e Entry, details map[string][]byte) error
	Delete(ctx context.Context, e Entry) error
}

// An Entry is a runtime.ConnectionEntry.
type Entry struct {
	Namespace, Name string
	Owner           string
	Settings        apis.ConnectionStore
	Credential      string
	Tenant          bool
}

// A Destination is the store that a config has chosen.
type Destination struct {
	Store
	// Entry is filled in as far as the config decides it.
	Entry Entry
}
