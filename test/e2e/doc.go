// Package e2e tests generated providers from the outside. Each test talks to a
// real API server, and judges the result by the system that the provider manages.
// docs/testing.md explains how to add one.
package e2e
