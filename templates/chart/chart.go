// Package chart holds the templates of a generated provider's Helm chart.
package chart

import "embed"

// Files holds the chart in the folder files. Jetway fills in what stands between
// [[ and ]], and leaves what stands between {{ and }} to Helm.
//
//go:embed files
var Files embed.FS
