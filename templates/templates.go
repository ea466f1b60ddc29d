// Package templates holds the text that Jetway fills in.
package templates

import "embed"

// Files has three folders. scaffold is what `jetway init` writes once, for the author
// to keep, and reference a provider's reference pages. chart is its Helm chart, in which
// Jetway fills in what stands between [[ and ]], and leaves {{ and }} to Helm.
//
//go:embed chart reference scaffold/*
var Files embed.FS
