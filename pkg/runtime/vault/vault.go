// Package vault keeps connection details in a KV version 2 engine of Vault or
// OpenBao. Generated code links it if jetway.yaml lists it in connectionStores.
//
// It speaks the few calls that it needs itself. Vault's client library takes
// its token, address and trust from the process's environment by default, which
// a tenant's config must never inherit.
package vault

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/utils/lru"

	"github.com/jetway-io/jetway/internal/resource/convert"
	"github.com/jetway-io/jetway/pkg/runtime"
)

// ownerKey names an entry's resource. It is in the data, since only that can be
// written with check-and-set, and in the metadata, which outlasts a deleted version.
const ownerKey = "jetway.owner"

// maxClients bounds what configs can make the store remember.
const maxClients = 256

type store struct{ clients *lru.Cache }

// New returns the store that a config chooses with connectionStore.vault.
func New() runtime.ConnectionStore { return store{lru.New(maxClients)} }

func (store) Name() string { return "vault" }

func (s store) Put(ctx context.Context, e runtime.ConnectionEntry, details map[string][]byte) error {
	if err := requireText(details); err != nil {
		return err
	}
	c, err := s.client(e)
	if err != nil {
		return err
	}
	current, err := read(ctx, c, e)
	if err != nil {
		return err
	}
	if current.Metadata.Version > 0 && !current.belongsTo(e.Owner) {
		return runtime.ErrEntryTaken
	}
	if current.Metadata.Version == 0 {
		if err := checkEngine(ctx, c, mount(e)); err != nil {
			return err
		}
	}
	// Keys that others have added stay.
	data := map[string]any{ownerKey: e.Owner}
	maps.Copy(data, current.Data)
	maps.DeleteFunc(data, func(key string, _ any) bool { return strings.HasPrefix(key, convert.DetailPrefix) })
	for key, value := range details {
		data[key] = string(value)
	}
	if !reflect.DeepEqual(data, current.Data) {
		request := writeRequest{Data: data}
		request.Options.CAS = current.Metadata.Version
		if err := c.call(ctx, http.MethodPost, location(e, "data"), request, nil); err != nil {
			return err
		}
	}
	if current.Metadata.Custom[ownerKey] == e.Owner {
		return nil
	}
	custom := map[string]string{}
	maps.Copy(custom, current.Metadata.Custom)
	custom[ownerKey] = e.Owner
	return c.call(ctx, http.MethodPost, location(e, "metadata"), map[string]map[string]string{"custom_metadata": custom}, nil)
}

// requireText refuses what JSON cannot carry. An encoding of our own would reach
// the entry's readers as if it were the value.
func requireText(details map[string][]byte) error {
	binary := slices.DeleteFunc(slices.Sorted(maps.Keys(details)), func(key string) bool { return utf8.Valid(details[key]) })
	if len(binary) > 0 {
		return fmt.Errorf("these keys hold bytes that are not UTF-8, which Vault cannot store: %s", strings.Join(binary, ", "))
	}
	return nil
}

func (s store) Delete(ctx context.Context, e runtime.ConnectionEntry) error {
	c, err := s.client(e)
	if err != nil {
		return err
	}
	current, err := read(ctx, c, e)
	if err != nil || !current.belongsTo(e.Owner) {
		return err
	}
	// Deleting the data would only hide its latest version.
	return c.call(ctx, http.MethodDelete, location(e, "metadata"), nil, nil)
}

// A version is the latest version of an entry. It has no Data if that is
// deleted, and no Version either if there never was one.
type version struct {
	Data     map[string]any `json:"data"`
	Metadata struct {
		Version int64             `json:"version"`
		Custom  map[string]string `json:"custom_metadata"`
	} `json:"metadata"`
}

func (v version) belongsTo(owner string) bool {
	if named, ok := v.Data[ownerKey]; ok {
		return named == owner
	}
	return v.Metadata.Custom[ownerKey] == owner
}

type writeRequest struct {
	Data    map[string]any `json:"data"`
	Options struct {
		CAS int64 `json:"cas"`
	} `json:"options"`
}

func read(ctx context.Context, c *client, e runtime.ConnectionEntry) (version, error) {
	var response struct {
		Data version `json:"data"`
	}
	err := c.call(ctx, http.MethodGet, location(e, "data"), nil, &response)
	// A missing entry comes without a message, and a missing engine with one.
	if r, ok := errors.AsType[*responseError](err); ok && r.status == http.StatusNotFound && r.fromVault && len(r.messages) == 0 {
		err = nil
	}
	return response.Data, err
}

// checkEngine refuses another kind of engine, which could accept the write and
// keep it where Delete does not reach. Any token with a right in the engine may ask.
func checkEngine(ctx context.Context, c *client, mount string) error {
	var response struct {
		Data struct {
			Options map[string]string `json:"options"`
		} `json:"data"`
	}
	if err := c.call(ctx, http.MethodGet, "sys/internal/ui/mounts/"+mount, nil, &response); err != nil {
		return err
	}
	if response.Data.Options["version"] != "2" {
		return fmt.Errorf("the engine at %s is not KV version 2", mount)
	}
	return nil
}

func mount(e runtime.ConnectionEntry) string { return cmp.Or(e.Settings.Vault.Mount, "secret") }

// location returns the API path of an entry's data or metadata.
func location(e runtime.ConnectionEntry, endpoint string) string {
	return path.Join(mount(e), endpoint, e.Settings.Vault.Prefix, e.Namespace, e.Name)
}
