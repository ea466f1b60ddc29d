// Package reference holds the templates of a generated provider's reference pages.
package reference

import "embed"

// Files holds index.md.tmpl and kind.md.tmpl.
//
//go:embed *.tmpl
var Files embed.FS
