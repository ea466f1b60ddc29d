// Command provider is the random provider with a connection store of its own.
package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/jetway-io/jetway/generated/random/internal/controller"
	"github.com/jetway-io/jetway/pkg/runtime"
)

func main() {
	p := controller.Provider()
	p.ConnectionStores = append(p.ConnectionStores, files{})
	runtime.Main(p)
}

// files writes the credential that it was given, and the password.
type files struct{}

func (files) Name() string { return "files" }

func (files) Put(_ context.Context, e runtime.ConnectionEntry, details map[string][]byte) error {
	return os.WriteFile(path(e), append([]byte(e.Credential+" "), details["attribute.result"]...), 0o600)
}

func (files) Delete(_ context.Context, e runtime.ConnectionEntry) error { return os.RemoveAll(path(e)) }

func path(e runtime.ConnectionEntry) string {
	return filepath.Join(e.Settings.Custom.Settings["folder"], e.Namespace+"_"+e.Name)
}
