// Package jetway is the root of Jetway, which turns a Terraform provider into a
// Crossplane provider. The command line is in cmd/jetway, the generator in
// internal/generator, and what generated providers import in pkg/runtime.
package jetway

import (
	"embed"
	"io/fs"
)

// Only a package in the module's root can embed these.
//
//go:embed go.mod go.sum LICENSE jetway.schema.json source.go cmd internal pkg templates
var source embed.FS

// Source returns the files of this module that build the command line and the
// runtime. `jetway init` copies them into a project, which then builds without
// asking a registry for Jetway.
func Source() fs.FS {
	return source
}
