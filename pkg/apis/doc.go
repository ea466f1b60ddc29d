// Package apis holds the API types, condition constants and metadata keys that
// every generated provider shares.
//
// The comments on fields become descriptions in every CRD, often many times
// over, so they are kept short. docs/resources.md explains the behaviour.
//
// +kubebuilder:object:generate=true
package apis

//go:generate go tool controller-gen object paths=.
