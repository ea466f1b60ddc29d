// Package provider regenerates the random provider from jetway.yaml and the
// schema snapshot. It needs no network and no installed jetway.
package provider

//go:generate go run github.com/jetway-io/jetway/cmd/jetway generate
