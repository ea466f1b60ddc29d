// Package scaffold holds the templates of the files that `jetway init` writes
// once, and that belong to the provider's author from then on.
package scaffold

import "embed"

// Files has NAME.tmpl for each such file.
//
//go:embed *.tmpl
var Files embed.FS
