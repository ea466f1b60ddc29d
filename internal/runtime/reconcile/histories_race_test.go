//go:build race

package reconcile

// The race detector makes the simulation ten times slower, and has nothing to find in it.
const histories = 5_000
